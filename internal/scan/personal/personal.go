// Package personal finds personal data that has a fixed form: e-mail addresses, payment cards, bank
// accounts, US social security numbers and phone numbers.
//
// Each kind is checked by its checksum or its ranges. A number that could be anything, such as nine
// digits in a row, counts only after a context word, such as "ssn", that says what it is.
package personal

import (
	"bytes"
	"slices"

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
var kinds = [...]struct {
	name    string
	atDigit bool
	find    func(place) (start, end int)
}{
	{"email", false, findEmail},
	{"card", true, findCard},
	{"iban", true, findIBAN},
	{"ssn", true, findSSN},
	{"phone", true, findPhone},
}

// Find returns the data of the wanted kinds in a text, sorted by Start. Spans may overlap.
// key is the JSON member that holds the text, or "".
func Find(wanted []string, key string, text []byte) []Span {
	spans := findAtPlaces(wanted, key, text)
	for _, kind := range []string{"ssn", "phone"} { // The other kinds seldom need a context word.
		if slices.Contains(wanted, kind) {
			spans = append(spans, findInColumns(kind, text)...)
		}
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	return slices.Compact(spans)
}

// findAtPlaces examines each place within a fixed distance, so time is linear.
func findAtPlaces(wanted []string, key string, text []byte) (found []Span) {
	var ends [len(kinds)]int // For each kind, this is where its last span ends.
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
