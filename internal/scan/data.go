package scan

import (
	"github.com/mcpwall/mcpwall/internal/scan/fields"
	"github.com/mcpwall/mcpwall/internal/scan/literal"
	"github.com/mcpwall/mcpwall/internal/scan/personal"
)

// FindsData reports whether the scanner looks for personal data or for fields. Unlike its other
// findings, these can also be the numbers and booleans of a JSON value.
func (s *Scanner) FindsData() bool { return len(s.spec.Personal) > 0 || len(s.spec.Fields) > 0 }

// SearchJSON returns the personal data and the fields in JSON text, in no order. It finds what [Scanner.Search]
// cannot see in the single strings: numbers, and values that the JSON around them puts under a name.
func (s *Scanner) SearchJSON(json []byte) []Finding {
	return s.appendData(nil, "", &literal.Text{Bytes: json})
}

// searchData returns the personal data and the fields of a text, and of the strings inside it.
func (s *Scanner) searchData(key string, text []byte) (found []Finding) {
	literal.Walk(text, func(t *literal.Text) { found = s.appendData(found, key, t) })
	return found
}

func (s *Scanner) appendData(found []Finding, key string, t *literal.Text) []Finding {
	for _, span := range personal.Find(s.spec.Personal, key, t.Bytes) {
		start, end := t.Offset(span.Start), t.Offset(span.End)
		found = append(found, Finding{Start: start, End: end, Class: Personal, Kind: span.Kind})
	}
	for i, wanted := range s.spec.Fields {
		add := func(start, end int) {
			found = append(found, Finding{Start: t.Offset(start), End: t.Offset(end), Class: Field, Needle: i})
		}
		if t.TooDeep { // It may hold the field.
			add(0, len(t.Bytes))
		} else {
			fields.Find(t.Bytes, wanted, add)
		}
	}
	return found
}
