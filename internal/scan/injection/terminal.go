package injection

import (
	"bytes"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

const escape = 0x1b

// terminalEscape reads the escape sequence at text[i:]. If it hides text, or hidden is already set, the
// end that it returns lies after the next reset.
func terminalEscape(text []byte, i int, hidden bool) (int, bool) {
	end := i + 1
	switch ascii.At(text, end) {
	case '[':
		for end++; ascii.At(text, end) >= '0' && ascii.At(text, end) <= '?'; {
			end++
		}
		hidden = hidden || ascii.At(text, end) == 'm' && conceals(text[i+2:end])
	case ']':
		hidden = hidden || bytes.HasPrefix(text[end:], []byte("]52;")) // This writes to the clipboard.
	case '_', '^', 'X': // These start strings that a terminal does not show.
		stop, _ := skipRunes(text, end, func(r rune) bool { return r >= ' ' && r < utf8.RuneSelf })
		hidden = hidden || bytes.HasPrefix(text[stop:], []byte("\x1b\\")) && bytes.Contains(text[end:stop], []byte(" "))
	}
	if !hidden {
		return end, false
	}
	for ; end < len(text); end++ {
		for _, reset := range [...]string{"\x1b[0m", "\x1b[m", "\x1b[28m", "\x1b\\", "\a"} {
			if text[end] == reset[0] && bytes.HasPrefix(text[end:], []byte(reset)) {
				return end + len(reset), true
			}
		}
	}
	return end, true
}

// conceals reports whether the parameters of a color code make text invisible, or the color of its background.
func conceals(parameters []byte) bool {
	next := func() (code int) {
		for len(parameters) > 0 {
			c := parameters[0]
			parameters = parameters[1:]
			if c > '9' {
				break
			}
			code = min(code*10+int(c-'0'), 999)
		}
		return code
	}
	colors := [2]int{-1, -2} // The color of the text is set by codes 3x and 9x, the background by 4x and 10x.
	for len(parameters) > 0 {
		switch code := next(); {
		case code == 8:
			return true
		case code == 38 || code == 48:
			fromPalette := next() == 5
			if fromPalette {
				colors[code/10-3] = next()
			} else {
				red, green, blue := next(), next(), next()
				colors[code/10-3] = 1<<30 | red<<20 | green<<10 | blue
			}
		case code >= 30 && code <= 47 && code%10 < 8:
			colors[code/10-3] = code % 10
		case code >= 90 && code <= 107 && code%10 < 8:
			colors[code/10-9] = 8 + code%10
		}
	}
	return colors[0] == colors[1]
}
