package fields

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
	"github.com/mcpwall/mcpwall/internal/scan/literal"
)

// headingKeys are the keys under which servers list a result's columns, when each row is a list.
var headingKeys = []string{"columns", "column_names", "columnnames", "cols", "fields", "headers", "header", "meta"}

// A container is a list, a tuple or an object that is open.
type container struct {
	isList     bool
	wanted     bool // Every value in it is wanted, at any depth.
	isHeadings bool // It lists the columns, or describes one of them.
	isRow      bool // It is a list in a list.
	isTopRow   bool // It is the first of them.
	index      int32
}

// A memberReader follows the keys and brackets of a text.
type memberReader struct {
	*search
	open []container // The first one stands for the text itself.

	key       []byte // This is the key of the value that comes next, or nil.
	keyWanted bool

	columns  []bool // For each of the latest headings, whether it is wanted.
	rowFirst bool   // A row came before any headings.
	// topRow holds the places of wanted names in the first row of a list. Without headings, it stands for them.
	topRow map[int32]bool
}

func (s *search) members() {
	r := memberReader{search: s, topRow: map[int32]bool{}}
	r.read()
	if r.rowFirst && slices.Contains(r.columns, true) {
		r.read()
	}
}

func (r *memberReader) read() {
	r.open = append(r.open[:0], container{})
	for t := literal.Read(r.text, 0); t.Kind != literal.End; {
		next := literal.Read(r.text, t.Next)
		isScalar := t.Kind == literal.Word || t.Kind == literal.String
		switch {
		case isScalar && next.Is(":=") && (!r.keyWanted || t.Kind != literal.Word) && !r.inWantedWord(t):
			next = r.readKey(t, next)
		case t.Kind == literal.Word && next.Kind == '(' && next.Start == t.End: // The value is as in Decimal('1').
		default:
			r.readValue(t)
			r.key, r.keyWanted = nil, false
		}
		t = next
	}
}

// inWantedWord reports whether what looks like a key is the start of a wanted value, such as the time 12:30.
func (r *memberReader) inWantedWord(t literal.Token) bool {
	return t.Kind == literal.Word && r.isWanted() && literal.IsBare(r.text[t.Start:t.End])
}

// readKey notes a key and returns the token to go on with.
func (r *memberReader) readKey(key, separator literal.Token) literal.Token {
	r.key = key.Content(r.text)
	r.keyWanted = r.wants(r.key)
	value := literal.Read(r.text, separator.Next)
	if !r.keyWanted {
		return value
	}
	onNextLine := bytes.IndexByte(r.text[separator.End:value.Start], '\n') >= 0
	if key.Kind == literal.Word && onNextLine && !value.Is("[{") {
		r.keyWanted = false
		return value
	}
	isCall := ascii.At(r.text, value.End) == '('
	isJSON := key.Kind == literal.String && literal.IsBare(value.Content(r.text)) &&
		literal.Read(r.text, value.Next).Is(",}")
	if value.Kind != literal.Word || isCall || isJSON {
		return value
	}
	end := r.unquotedEnd(key, separator, value.Start)
	r.report(value.Start, end)
	r.key, r.keyWanted = nil, false
	return literal.Read(r.text, end)
}

// unquotedEnd returns the end of a value without quotes. In "name: Kim Lee" on a line of its own, that
// is the end of the line. Among other members, it is the next separator.
func (r *memberReader) unquotedEnd(key, separator literal.Token, start int) int {
	before := bytes.TrimRight(r.text[:key.Start], " \t-")
	startsLine := len(before) == 0 || before[len(before)-1] == '\n'
	stops := ",;)]}>&|\"\n"
	switch {
	case separator.Kind == '=' && separator.End == start:
		stops += " "
	case startsLine && key.Kind == literal.Word:
		return start + len(bytes.TrimRight(r.text[start:lineEnd(r.text, start)], ",\r"))
	}
	for end := start; end < len(r.text); end++ {
		groupsDigits := r.text[end] == ',' && ascii.IsDigit(ascii.At(r.text, end+1))
		if strings.IndexByte(stops, r.text[end]) >= 0 && !groupsDigits {
			return end
		}
	}
	return len(r.text)
}

// isWanted reports whether the value that comes next is wanted.
func (r *memberReader) isWanted() bool {
	in := r.open[len(r.open)-1]
	inColumn := int(in.index) < len(r.columns) && r.columns[in.index] || r.columns == nil && r.topRow[in.index]
	return r.keyWanted || in.wanted || in.isRow && inColumn
}

func (r *memberReader) readValue(t literal.Token) {
	in := &r.open[len(r.open)-1]
	switch t.Kind {
	case '[', '(', '{':
		r.enter(t, *in)
	case ']', ')', '}':
		r.open = r.open[:max(1, len(r.open)-1)]
	case ',':
		in.index++
	case literal.String, literal.Word:
		switch {
		case in.isHeadings && t.Kind == literal.String && (in.isList || bytes.EqualFold(r.key, []byte("name"))):
			r.columns = append(r.columns, r.wants(t.Content(r.text)))
		case r.isWanted():
			r.report(t.Start, t.End)
		case in.isTopRow && t.Kind == literal.String && r.wants(t.Content(r.text)):
			r.topRow[in.index] = true
		}
	default:
	}
}

func (r *memberReader) enter(bracket literal.Token, outer container) {
	inner := container{isList: bracket.Kind != '{', wanted: r.isWanted()}
	isKey := func(key string) bool { return strings.EqualFold(key, string(r.key)) }
	switch {
	case inner.wanted:
	case bracket.Kind == '[' && slices.ContainsFunc(headingKeys, isKey) && !outer.isRow:
		inner.isHeadings, r.columns = true, nil
	case outer.isHeadings:
		inner.isHeadings = outer.isList && !inner.isList
	case inner.isList && outer.isList && !outer.isRow:
		inner.isRow, inner.isTopRow = true, outer.index == 0
		if inner.isTopRow && len(r.topRow) > 0 {
			r.topRow = map[int32]bool{}
		}
		r.rowFirst = r.rowFirst || r.columns == nil
	}
	r.open = append(r.open, inner)
}
