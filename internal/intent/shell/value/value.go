// Package value holds text of which only some parts are known.
//
// A [Value] is a word, a variable, what flows through a pipe or the contents of a file. What each
// part stands for is recorded beside the text and never in it, so no input can pass itself off as
// an unknown part or a wildcard: [Of] gives literal text, whatever its characters.
package value

import (
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// A Value is a sequence of known and unknown parts. Values can be compared with ==.
type Value struct {
	text  string // It has item.Unknown in the place of each part that has no text.
	kinds string // It has one kind for each byte of text, or is empty if all are literal.
}

// These are the kinds of byte in a value.
const (
	literal  byte = iota
	wildcard      // an unquoted *, ? or [
	anyName
	someEntries
	allEntries
	separator
	environment
	unknown byte = 0x80 // The lower bits hold the Taint.
)

var (
	// Unknown is text that only running the command could tell.
	Unknown = UnknownFrom(0)
	// AnyName is unknown text that can neither leave its folder nor spell a name on purpose: a
	// number, a date, the random part of a temporary file. It is shown as XXXX.
	AnyName = Value{item.AnyName, string([]byte{anyName, anyName, anyName, anyName})}
	// SomeEntries is a path element for some entries at any depth, as a filtered find prints them.
	SomeEntries = withoutText(someEntries)
	// AllEntries is a path element for all entries at any depth.
	AllEntries = withoutText(allEntries)
	// Separator stands between the items of a list in inline code or PowerShell.
	Separator = withoutText(separator)
	// Environment is the value of os.environ and its relatives in inline code.
	Environment = withoutText(environment)
	// Newline ends a line of output.
	Newline = Of("\n")
)

func withoutText(kind byte) Value { return Value{item.Unknown, string([]byte{kind})} }

// Of returns literal text. Like a shell, it drops NUL bytes, which in a result mean item.Unknown.
func Of(text string) Value { return Value{text: strings.ReplaceAll(text, "\x00", "")} }

// OfItem is the reverse of String: it takes each item.Unknown for an unknown part.
func OfItem(text string) Value {
	var parts []Value
	for known := range strings.SplitSeq(text, item.Unknown) {
		parts = append(parts, Of(known))
	}
	return Join(parts, Unknown)
}

// UnknownFrom returns unknown text of the given taint.
func UnknownFrom(from Taint) Value { return withoutText(unknown | byte(from)) }

// UnknownLine is UnknownFrom with a line break, as the output of a program or a file's contents.
func UnknownLine(from Taint) Value { return Concat(UnknownFrom(from), Newline) }

// String returns the text as an item holds it, with item.Unknown for each part that has no text.
// An index into it is an index into v.
func (v Value) String() string { return v.text }

// Strings applies String to each value.
func Strings(values []Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.text
	}
	return texts
}

// Equal reports whether v == other.
func (v Value) Equal(other Value) bool { return v == other }

func (v Value) kind(i int) byte {
	if v.kinds == "" {
		return literal
	}
	return v.kinds[i]
}

// IsExact reports whether v stands for a single text: it is no glob, and all its parts have text.
func (v Value) IsExact() bool { return !v.IsGlob() && item.IsKnown(v.text) }

// IndexUnknown returns the position of the first unknown part, or -1.
func (v Value) IndexUnknown() int {
	for i := range len(v.kinds) {
		if v.kinds[i] >= unknown {
			return i
		}
	}
	return -1
}

// HasUnknown reports whether any part is unknown.
func (v Value) HasUnknown() bool { return v.IndexUnknown() >= 0 }

// StartsUnknown reports whether the first part is unknown.
func (v Value) StartsUnknown() bool { return v.kinds != "" && v.kinds[0] >= unknown }

// AllUnknown reports whether v, which may be a list or several lines, has no known part.
func (v Value) AllUnknown() bool {
	for i := range len(v.text) {
		if v.kind(i) < unknown && v.kind(i) != separator && v.text[i] != '\n' {
			return false
		}
	}
	return true
}

// UnknownAsName returns v with AnyName in the place of each unknown part.
func (v Value) UnknownAsName() Value {
	var out Builder
	for i := range len(v.text) {
		if v.kind(i) >= unknown {
			out.Add(AnyName)
		} else {
			out.addByte(v.text[i], v.kind(i))
		}
	}
	return out.Value()
}

// A Builder joins values. The zero value is empty.
type Builder struct{ text, kinds strings.Builder }

// Add appends a value.
func (b *Builder) Add(v Value) {
	if v.kinds != "" || b.kinds.Len() > 0 {
		b.padKinds(b.text.Len())
		b.kinds.WriteString(v.kinds)
		b.padKinds(b.text.Len() + len(v.text))
	}
	b.text.WriteString(v.text)
}

func (b *Builder) addByte(c, kind byte) {
	if kind != literal || b.kinds.Len() > 0 {
		b.padKinds(b.text.Len())
		b.kinds.WriteByte(kind)
	}
	b.text.WriteByte(c)
}

func (b *Builder) padKinds(length int) {
	for b.kinds.Len() < length {
		b.kinds.WriteByte(literal)
	}
}

// Value returns what has been added so far.
func (b *Builder) Value() Value { return Value{b.text.String(), b.kinds.String()} }

// Concat returns the values one after another.
func Concat(values ...Value) Value { return Join(values, Value{}) }

// Join returns the values with between in the gaps.
func Join(values []Value, between Value) Value {
	if len(values) == 1 {
		return values[0]
	}
	var out Builder
	for i, v := range values {
		if i > 0 {
			out.Add(between)
		}
		out.Add(v)
	}
	return out.Value()
}
