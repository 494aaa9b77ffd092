package cli

import "golang.org/x/sys/windows"

// enableEscapes has the console act on escape sequences, which it otherwise prints.
func enableEscapes() {
	var mode uint32
	if windows.GetConsoleMode(windows.Stdout, &mode) == nil {
		_ = windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
}
