//go:build !linux

package upstream

import "os"

func pipe() (r, w *os.File, err error) { return os.Pipe() }

// Widen does nothing here: only Linux lets a pipe's size be changed.
func Widen(*os.File) {}
