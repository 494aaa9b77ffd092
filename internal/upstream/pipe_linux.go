package upstream

import (
	"os"

	"golang.org/x/sys/unix"
)

func pipe() (r, w *os.File, err error) {
	if r, w, err = os.Pipe(); err == nil {
		Widen(r)
	}
	return r, w, err
}

// Widen lets a pipe hold a megabyte, so that a large message crosses it in a few steps.
// It leaves anything else, and a pipe that the system will not widen, as it is.
func Widen(f *os.File) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
