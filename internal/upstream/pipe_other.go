//go:build !linux

package upstream

import "os"

// widen does nothing here: only Linux lets a pipe's size be changed.
func widen(*os.File) {}

// Polled returns in as it is: macOS's poller misses the end of a named pipe, and Windows cannot poll an inherited one.
func Polled(in *os.File, _ ...*os.File) (polled *os.File, undo func()) { return in, func() {} }
