//go:build !windows

package cli

func enableEscapes() {}
