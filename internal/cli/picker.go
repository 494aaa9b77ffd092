package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/mcpwall/mcpwall/internal/display"
)

// A picker is a list to choose from with the keyboard.
type picker struct {
	title    string
	rows     []string // These are safe to print.
	selected []bool
	single   bool // The row under the cursor is the choice.

	cursor, top int
}

// These are the keys that a picker knows, as a terminal sends them.
const (
	keyUp        = "\x1b[A"
	keyDown      = "\x1b[B"
	keyEscape    = "\x1b"
	keyInterrupt = "\x03"
	keyEndOfFile = "\x04"
)

// run shows the list until Enter, and leaves a summary of the choice in its place.
func (p *picker) run(summary func() string) error {
	in := int(os.Stdin.Fd())
	saved, err := term.MakeRaw(in)
	if err != nil {
		return err
	}
	enableEscapes()
	// With wrapping off a row is one line at any width, so the next frame knows where this one began.
	fmt.Print("\x1b[?25l\x1b[?7l")
	rewind := ""
	for done := false; !done && err == nil; {
		width, height, _ := term.GetSize(int(os.Stdout.Fd()))
		lines := p.frame(width, height)
		// Clearing each line as it is drawn does not flicker, and leaves no old frame in the scrollback.
		fmt.Print(rewind, "\x1b[K", strings.Join(lines, "\r\n\x1b[K"), "\x1b[J")
		rewind = fmt.Sprintf("\r\x1b[%dA", len(lines)-1)
		done, err = p.press(readKey())
	}
	fmt.Print(rewind, "\x1b[K\n\x1b[J\x1b[A\x1b[?7h\x1b[?25h")
	err = errors.Join(err, term.Restore(in, saved))
	if err == nil {
		fmt.Println(paint(display.Bold, p.title), paint(display.Cyan, summary()))
	}
	return err
}

// readKey returns one key: a byte, or an escape sequence in its usual form.
func readKey() string {
	b, err := keyboard.ReadByte()
	if err != nil {
		return keyEndOfFile
	}
	key := []byte{b}
	for key[0] == keyEscape[0] && keyboard.Buffered() > 0 && (len(key) < 3 || b < '@') {
		b, _ = keyboard.ReadByte()
		key = append(key, b)
	}
	return strings.Replace(string(key), "\x1bO", "\x1b[", 1)
}

func (p *picker) press(key string) (done bool, err error) {
	switch key {
	case keyUp, "k":
		p.cursor = (p.cursor + len(p.rows) - 1) % len(p.rows)
	case keyDown, "j":
		p.cursor = (p.cursor + 1) % len(p.rows)
	case " ":
		if !p.single {
			p.selected[p.cursor] = !p.selected[p.cursor]
		}
	case "a":
		p.selected = slices.Repeat([]bool{slices.Contains(p.selected, false)}, len(p.selected))
	case "\r", "\n":
		return true, nil
	case "q", keyEscape, keyInterrupt, keyEndOfFile:
		return true, errCanceled
	}
	return false, nil
}

// frame draws as much of the list as fits the terminal, scrolled to the cursor.
func (p *picker) frame(width, height int) []string {
	const otherLines = 3 // These are the title, the help and one to spare.
	shown := len(p.rows)
	if height > otherLines {
		shown = min(shown, height-otherLines)
	}
	p.top = max(min(p.top, p.cursor, len(p.rows)-shown), p.cursor-shown+1)
	lines := []string{paint(display.Bold, p.title)}
	for i := p.top; i < p.top+shown; i++ {
		pointer, box, row := "  ", "", p.rows[i]
		if room := width - len("> [x] "); room > 0 && len([]rune(row)) > room {
			row = string([]rune(row)[:room-1]) + "…"
		}
		if i == p.cursor {
			pointer, row = paint(display.Cyan, "> "), paint(display.Cyan, row)
		}
		if !p.single && p.selected[i] {
			box = "[" + paint(display.Green, "x") + "] "
		} else if !p.single {
			box = "[ ] "
		}
		lines = append(lines, pointer+box+row)
	}
	help := "  up/down move, space toggles, a all, enter goes on, q quits"
	if p.single {
		help = "  up/down move, enter chooses, q quits"
	}
	if shown < len(p.rows) {
		help += fmt.Sprintf(" (%d of %d)", p.cursor+1, len(p.rows))
	}
	return append(lines, paint(display.Dim, help))
}
