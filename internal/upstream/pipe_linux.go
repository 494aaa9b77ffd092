package upstream

import (
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// widen leaves anything but a pipe, and a pipe that the system will not widen, as it is.
func widen(f *os.File) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, widePipe) })
	}
}

// Polled returns a file that reads in through Go's poller, and a function that undoes the change.
// A blocking read ties up a thread, and the runtime then passes work between threads at every message.
//
// The mode belongs to all who share the file, so a terminal is left as it is, and so is a
// socket that is also one of the outputs.
func Polled(in *os.File, outputs ...*os.File) (polled *os.File, undo func()) {
	info, err := in.Stat()
	isIn := func(out *os.File) bool {
		other, err := out.Stat()
		return err == nil && os.SameFile(info, other)
	}
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 || slices.ContainsFunc(outputs, isIn) {
		return in, func() {}
	}
	flags, err := unix.FcntlInt(in.Fd(), unix.F_GETFL, 0)
	twin, dupErr := unix.FcntlInt(in.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil || dupErr != nil {
		return in, func() {}
	}
	_, _ = unix.FcntlInt(in.Fd(), unix.F_SETFL, flags|unix.O_NONBLOCK) // failing that, reads block
	return os.NewFile(uintptr(twin), in.Name()), func() { _, _ = unix.FcntlInt(in.Fd(), unix.F_SETFL, flags) }
}
