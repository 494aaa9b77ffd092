package secret

import (
	"math"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// alphabets are the names that a shape may use.
var alphabets = [...]struct {
	name, what string
	set        ascii.Set
}{
	{"alnum", "letters and digits", alnums},
	{"url", "letters, digits, `-` and `_`", urlSafe},
	{"hex", "hexadecimal digits", hexes},
	{"digit", "digits", digits},
	{"upper", "capitals and digits", ascii.SetOf("0-9A-Z")},
	{"lower", "small letters and digits", ascii.SetOf("0-9a-z")},
	{"uuid", "hexadecimal digits and `-`", uuids},
	{"word", "letters, digits and `_`", words},
	{"dotted", "`url` and `.`", dotted},
	{"tilde", "`dotted` and `~`", ascii.SetOf("0-9A-Za-z_.~-")},
	{"base64", "letters, digits, `+`, `/` and `=`", base64s},
	{"mixed", "`base64` and `url`", anyBase64},
	{"django", "`lower` and `!@#$%^&*(-_=+)`", ascii.SetOf("0-9a-z!@#$%^&*(_=+)-")},
	{"escaped", "`mixed` and `%`", ascii.SetOf("0-9A-Za-z+/=_%-")},
}

// A part is one <alphabet n-m> of a shape.
type part struct {
	set      *ascii.Set
	min, max int
}

// cutPart reads the part that shape starts with.
func cutPart(shape string) (p part, rest string) {
	for i := range alphabets {
		if a := &alphabets[i]; strings.HasPrefix(shape[1:], a.name) {
			p.set, rest = &a.set, shape[len(a.name)+2:]
			break
		}
	}
	number := func() (n int) {
		for ; digits.Has(rest[0]); rest = rest[1:] {
			n = n*10 + int(rest[0]-'0')
		}
		return n
	}
	p.min = number()
	p.max = p.min
	switch rest[0] {
	case '+':
		p.max, rest = math.MaxInt, rest[1:]
	case '-':
		rest = rest[1:]
		p.max = number()
	}
	return p, rest[1:]
}

// matchShape matches shape against text[at:]. It returns where the shape's ^ fell, or 0, and how far it read.
func matchShape(shape string, text []byte, at int) (from, end int, ok bool) {
	for shape != "" {
		switch {
		case shape[0] == '^':
			from, shape = at, shape[1:]
		case shape[0] == '<':
			var p part
			p, shape = cutPart(shape)
			start := at
			at = p.set.Skip(text[:start+min(p.max, len(text)-start)], start)
			for shape == "" && at > start+p.min && text[at-1] == '.' { // This dot ends a sentence.
				at--
			}
			if at-start < p.min {
				return 0, at, false
			}
		case at < len(text) && text[at] == shape[0]:
			at, shape = at+1, shape[1:]
		default:
			return 0, at, false
		}
	}
	return from, at, at == len(text) || !alnums.Has(text[at])
}
