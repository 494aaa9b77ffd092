package upstream

import (
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// pair returns two connected ends, as a process would inherit them.
func pair(t *testing.T, socket bool, flags int) (near, far *os.File) {
	t.Helper()
	var fds [2]int
	var err error
	if socket {
		fds, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|flags, 0)
	} else {
		err = unix.Pipe2(fds[:], flags)
	}
	if err != nil {
		t.Fatal(err)
	}
	return os.NewFile(uintptr(fds[0]), "near"), os.NewFile(uintptr(fds[1]), "far")
}

func blocks(t *testing.T, f *os.File) bool {
	t.Helper()
	flags, err := unix.FcntlInt(f.Fd(), unix.F_GETFL, 0)
	if err != nil {
		t.Fatal(err)
	}
	return flags&unix.O_NONBLOCK == 0
}

func TestPolledInputWaitsAndGetsItsModeBack(t *testing.T) {
	for _, socket := range []bool{false, true} {
		for _, flags := range []int{0, unix.O_NONBLOCK} {
			in, far := pair(t, socket, flags)
			polled, undo := Polled(in, os.Stdout)
			if err := polled.SetDeadline(time.Now().Add(time.Millisecond)); err != nil {
				t.Fatalf("socket %v, flags %d: not polled: %v", socket, flags, err)
			}
			if _, err := polled.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("socket %v, flags %d: a read with nothing to take gave %v", socket, flags, err)
			}
			_, err := far.WriteString("line\n")
			if err := errors.Join(err, far.Close(), polled.SetDeadline(time.Time{})); err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(polled); string(got) != "line\n" || err != nil {
				t.Errorf("socket %v, flags %d: read %q, %v", socket, flags, got, err)
			}
			if undo(); blocks(t, in) != (flags == 0) {
				t.Errorf("socket %v, flags %d: the mode was not put back", socket, flags)
			}
			in.Close()
			polled.Close()
		}
	}
}

func TestSharedInputIsNotPolled(t *testing.T) {
	socket, far := pair(t, true, 0)
	defer far.Close()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	for _, in := range []*os.File{socket, terminal} {
		if polled, _ := Polled(in, os.Stdout, socket); polled != in || !blocks(t, in) {
			t.Errorf("%s was changed", in.Name())
		}
		in.Close()
	}
}
