// Package fields finds the values that stand under given names in a text: under keys in JSON and in
// printed objects, and under column headings in CSV and in text tables.
package fields

import (
	"bytes"
	"encoding/json"
	"strings"
)

// longestName bounds the names that are compared. Databases allow far less.
const longestName = 256

// A search is the state of one call of Find.
type search struct {
	text   []byte
	wanted func(name string) bool
	found  func(start, end int)
}

// Find calls found with each value whose name is wanted. Names are given in lower case. Values come
// in no order and may overlap. Empty and null ones are left out.
func Find(text []byte, wanted func(name string) bool, found func(start, end int)) {
	s := search{text, wanted, found}
	s.members()
	if !isWholeJSON(text) { // A line of a JSON list may look like headings, and a mask below it would break the JSON.
		s.tables()
		s.unalignedRecords()
	}
}

// isWholeJSON reports whether the whole text is one JSON list or object.
func isWholeJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '[' || text[0] == '{') && json.Valid(text)
}

// wants reports whether a key or a heading is wanted, with or without its table, as in users.salary.
func (s *search) wants(name []byte) bool {
	name = bytes.Trim(name, " \t\r*`\"'\uFEFF")
	if len(name) == 0 || len(name) > longestName {
		return false
	}
	lower := strings.ReplaceAll(strings.ToLower(string(name)), `\_`, "_") // Markdown escapes an underscore.
	dot := strings.LastIndexByte(lower, '.')
	return s.wanted(lower) || dot >= 0 && s.wanted(lower[dot+1:])
}

// report passes on a value without the spaces around it.
func (s *search) report(start, end int) {
	value := bytes.TrimLeft(s.text[start:end], " \t\r")
	start = end - len(value)
	value = bytes.TrimRight(value, " \t\r")
	if len(value) > 0 && !isNull(value) {
		s.found(start, start+len(value))
	}
}

func isNull(value []byte) bool {
	return string(value) == "null" || string(value) == "NULL" || string(value) == "None"
}

// lineEnd returns the offset of the first line feed at or after text[at], or the end of the text.
func lineEnd(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}
