package personal

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
	"github.com/mcpwall/mcpwall/internal/scan/fields"
)

// contextWords announce a number of each kind. The kind's own name is one of them.
var contextWords = map[string][]string{
	"card":  {"card", "cards", "cc", "pan"},
	"ssn":   {"ssn", "social security", "social_security", "socialsecurity"},
	"phone": {"phone", "phones", "telephone", "cellphone", "tel", "telefon", "mobile", "fax", "whatsapp"},
}

// isAnnounced reports whether the words before text[start], or else the key, end in a context word of the kind.
func (p place) isAnnounced(start int, kind string) bool {
	const reach = 40
	before := bytes.TrimRight(p.text[max(0, start-reach):start], " \t\"'\\:=#.*>/")
	return announces(cmp.Or(string(before), p.key), kind)
}

// announces reports whether a name ends in a context word of the kind, perhaps with a word for "number".
func announces(name, kind string) bool {
	lower := strings.ToLower(name)
	for _, suffix := range []string{"numbers", "number", "num", "no", "nr"} {
		lower = strings.TrimRight(strings.TrimSuffix(lower, suffix), " _-")
	}
	return slices.ContainsFunc(contextWords[kind], func(word string) bool {
		rest, found := strings.CutSuffix(lower, word)
		if !found || rest == "" || !ascii.IsLetter(rest[len(rest)-1]) {
			return found
		}
		return len(rest) < len(name) && ascii.IsUpper(name[len(rest)]) // It is a word of a name such as homePhone.
	})
}

// findInColumns returns the numbers of a kind that stand below a heading which announces it.
func findInColumns(kind string, text []byte) (found []Span) {
	lower := bytes.ToLower(text)
	if !slices.ContainsFunc(contextWords[kind], func(word string) bool { return bytes.Contains(lower, []byte(word)) }) {
		return nil // This spares most texts the slower search.
	}
	fields.Find(text, func(heading string) bool { return announces(heading, kind) }, func(start, end int) {
		for _, span := range findAtPlaces([]string{kind}, kind, text[start:end]) {
			found = append(found, Span{start + span.Start, start + span.End, kind})
		}
	})
	return found
}
