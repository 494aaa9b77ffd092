// Package personal finds personal data that has a fixed form: e-mail addresses, payment cards, bank
// accounts, US social security numbers and phone numbers.
//
// Each kind is checked by its checksum or its ranges. A number that could be anything, such as nine
// digits in a row, counts only after a label that says what it is.
package personal

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// A Span is the personal data at text[Start:End].
type Span struct {
	Start, End int
	Kind       string
}

// A place is an "@", or the first digit of a number, in a text that stands under a JSON key.
type place struct {
	key  string
	text []byte
	at   int
}

// A kind's find function returns the data around a place. The end is 0 if there is none.
type kind struct {
	name    string
	atDigit bool
	find    func(place) (start, end int)
}

var kinds = []kind{
	{"email", false, findEmail},
	{"card", true, findCard},
	{"iban", true, findIBAN},
	{"ssn", true, findSSN},
	{"phone", true, findPhone},
}

// Find returns the data of the wanted kinds in a text. key is the JSON member that holds the text, or "".
// Spans may overlap. Each place is examined within a fixed distance, so time is linear.
func Find(wanted []string, key string, text []byte) (found []Span) {
	var ends [5]int // For each kind, this is where its last span ends.
	for at := 0; at < len(text) && len(wanted) > 0; at++ {
		c := text[at]
		atDigit := ascii.IsDigit(c)
		if !atDigit && c != '@' && (c != '%' || !bytes.HasPrefix(text[at:], []byte(encodedAt))) {
			continue
		}
		for i, k := range kinds {
			if k.atDigit != atDigit || at < ends[i] || !slices.Contains(wanted, k.name) {
				continue
			}
			if start, end := k.find(place{key, text, at}); end > 0 {
				found, ends[i] = append(found, Span{start, end, k.name}), end
			}
		}
		for atDigit && ascii.IsDigit(ascii.At(text, at+1)) {
			at++
		}
	}
	return found
}

// standsAlone reports whether text[start:end] is neither a part of a word nor of a longer number,
// such as a fraction, a version or a UUID.
func (p place) standsAlone(start, end int) bool {
	before, after := ascii.At(p.text, start-1), ascii.At(p.text, end)
	if ascii.IsAlnum(before) || ascii.IsAlnum(after) || before == '\\' {
		return false
	}
	if (before == '.' || before == '-') && ascii.IsDigit(ascii.At(p.text, start-2)) {
		return false
	}
	wholeFloat := after == '.' && ascii.At(p.text, end+1) == '0' && !ascii.IsAlnum(ascii.At(p.text, end+2))
	return wholeFloat || after != '.' && after != '-' || !ascii.IsDigit(ascii.At(p.text, end+1))
}

// labels are the words that announce a number of each kind. The kind's own name is one of them.
var labels = map[string][]string{
	"card":  {"card", "cards", "cc", "pan"},
	"ssn":   {"ssn", "social security", "social_security", "socialsecurity"},
	"phone": {"phone", "phones", "telephone", "cellphone", "tel", "telefon", "mobile", "fax", "whatsapp"},
}

// IsLabel reports whether a name, such as a column's heading, announces a number of the kind.
func IsLabel(name, kind string) bool { return place{key: name}.labelled(0, kind) }

// HasLabel reports whether a label of the kind is anywhere in a text. It spares most texts a slower search.
func HasLabel(text []byte, kind string) bool {
	lower := bytes.ToLower(text)
	return slices.ContainsFunc(labels[kind], func(label string) bool { return bytes.Contains(lower, []byte(label)) })
}

// labelled reports whether the words before text[start], or else the key, end in a label of the kind.
func (p place) labelled(start int, kind string) bool {
	const reach = 40
	before := bytes.TrimRight(p.text[max(0, start-reach):start], " \t\"'\\:=#.*>/")
	label := p.key
	if len(before) > 0 {
		label = string(before)
	}
	lower := strings.ToLower(label)
	for _, suffix := range []string{"numbers", "number", "num", "no", "nr"} {
		lower = strings.TrimRight(strings.TrimSuffix(lower, suffix), " _-")
	}
	return slices.ContainsFunc(labels[kind], func(want string) bool {
		rest, found := strings.CutSuffix(lower, want)
		if !found || rest == "" || !ascii.IsLetter(rest[len(rest)-1]) {
			return found
		}
		return len(rest) < len(label) && ascii.IsUpper(label[len(rest)]) // It is a word of a name such as homePhone.
	})
}

// match reads the text at the place by a layout, in which # is a digit and any other byte is itself.
// It returns the digits, or "" if the text has another form or does not stand alone.
func (p place) match(layout string) string {
	end := p.at + len(layout)
	if end > len(p.text) || !ascii.IsDigit(p.text[end-1]) {
		return ""
	}
	for i, c := range p.text[p.at:end] {
		if layout[i] == '#' && !ascii.IsDigit(c) || layout[i] != '#' && layout[i] != c {
			return ""
		}
	}
	if !p.standsAlone(p.at, end) {
		return ""
	}
	return digitsOf(p.text[p.at:end])
}

func digitsOf(text []byte) string {
	return string(slices.DeleteFunc(slices.Clone(text), func(c byte) bool { return !ascii.IsDigit(c) }))
}
