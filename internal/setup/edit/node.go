package edit

import (
	"iter"
	"slices"
	"strconv"
)

// A Kind is what a node holds.
type Kind uint8

// These are the kinds. Scalar is any single value other than a string.
const (
	Absent Kind = iota
	String
	Scalar
	List
	Table
)

// A Node is a value, either parsed or made with NewString and its like. A nil Node is Absent, and
// every method works on it.
type Node struct {
	kind   Kind
	text   string // This is a string's content, or a scalar as it is written.
	items  []*Node
	fields []*field
	byKey  map[string]*field
	unread *Doc // This is set while the children of a JSON list or table have not been read.

	// The rest is empty in a made node, and in a TOML table that is written as headers or dotted keys.
	span
	raw   string
	parts []span // These are the stretches that the commas between its brackets separate.
}

type span struct{ start, end int }

// A field is a key of a table. It may be written several times: JSON allows a key to be repeated,
// and TOML names a table in every header and dotted key below it.
type field struct {
	key         string
	value       *Node
	occurrences []occurrence
}

// An occurrence is a key with its value, or a TOML header.
type occurrence struct {
	brackets *Node // This is the table whose brackets enclose it, or nil for a line of TOML.
	index    int   // This is its index in brackets.parts or Doc.lines.
	keyStart int   // This is where it names the field, or -1 if a header does.
}

func (f *field) last() occurrence { return f.occurrences[len(f.occurrences)-1] }

// NewString returns a string value.
func NewString(s string) *Node { return &Node{kind: String, text: s} }

// NewScalar returns a number or Boolean, given as it is to be written.
func NewScalar(text string) *Node { return &Node{kind: Scalar, text: text} }

// NewList returns a list.
func NewList(items ...*Node) *Node { return &Node{kind: List, items: items} }

// NewTable returns an empty table.
func NewTable() *Node { return &Node{kind: Table} }

// Put gives a key of a table a value. It changes no text: a file is changed with Set.
func (n *Node) Put(key string, value *Node) { n.define(key).value = value }

// Kind returns what n holds.
func (n *Node) Kind() Kind {
	if n == nil {
		return Absent
	}
	return n.kind
}

// Text returns a string's content, and "" for anything else.
func (n *Node) Text() string {
	if n.Kind() != String {
		return ""
	}
	return n.text
}

// ScalarText returns a number or Boolean as it is written, and "" for anything else.
func (n *Node) ScalarText() string {
	if n.Kind() != Scalar {
		return ""
	}
	return n.text
}

// Is reports whether n is the Boolean b.
func (n *Node) Is(b bool) bool { return n.ScalarText() == strconv.FormatBool(b) }

// Items returns a list's items, which the caller must not change.
func (n *Node) Items() []*Node { return slices.Clip(n.load().items) }

// Len returns how many items or keys n has.
func (n *Node) Len() int { return len(n.load().items) + len(n.load().fields) }

// Members yields a table's keys and values in order. Of a repeated JSON key the last value counts,
// as it does for the programs that read these files.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for _, f := range n.load().fields {
			if !yield(f.key, f.value) {
				return
			}
		}
	}
}

// Get follows a path of keys and, in lists, decimal indexes.
func (n *Node) Get(path ...string) *Node {
	// A small table is searched anew each time, because nodes for all its keys would outweigh its text.
	// With 3,000 projects in Claude Code's file, that takes a seventh of the memory and a quarter of the time.
	const smallBytes = 16 << 10
	for _, key := range path {
		if n.Kind() == Table && n.unread != nil && len(n.raw) < smallBytes {
			n = n.unread.searchJSON(n, key)
		} else {
			n = n.child(key)
		}
	}
	return n
}

// find is Get for editing. It returns a node that is part of the tree, with its children read.
func (n *Node) find(path []string) *Node {
	for _, key := range path {
		n = n.child(key)
	}
	return n.load()
}

func (n *Node) child(key string) *Node {
	if i, ok := n.itemIndex(key); ok {
		return n.items[i]
	}
	if f := n.field(key); f != nil {
		return f.value
	}
	return nil
}

// load returns n with its children read, or an empty node for nil.
func (n *Node) load() *Node {
	if n == nil {
		return &Node{}
	}
	if d := n.unread; d != nil {
		n.unread = nil
		d.readJSONChildren(n)
	}
	return n
}

// Equal reports whether two values mean the same, however they are written and in any order of keys.
func (n *Node) Equal(other *Node) bool {
	switch {
	case n == nil || other == nil:
		return n == other
	case n.unread != nil && n.raw == other.raw:
		return true
	}
	return n.kind == other.kind && n.text == other.text && n.Len() == other.Len() &&
		slices.EqualFunc(n.items, other.items, (*Node).Equal) &&
		!slices.ContainsFunc(n.fields, func(f *field) bool { return !f.value.Equal(other.child(f.key)) })
}

func (n *Node) itemIndex(key string) (int, bool) {
	if n.Kind() != List {
		return 0, false
	}
	i, err := strconv.Atoi(key)
	return i, err == nil && 0 <= i && i < n.Len()
}

func (n *Node) field(key string) *field { return n.load().byKey[key] }

// define returns a table's field, and adds it first if it is new.
func (n *Node) define(key string) *field {
	if n.byKey == nil {
		n.byKey = make(map[string]*field)
	}
	if n.byKey[key] == nil {
		n.byKey[key] = &field{key: key}
		n.fields = append(n.fields, n.byKey[key])
	}
	return n.byKey[key]
}

// clone returns a copy of a value that can be changed without changing n.
func (n *Node) clone() *Node {
	if n == nil {
		return nil
	}
	c := &Node{kind: n.kind, text: n.text, unread: n.unread, span: n.span, raw: n.raw}
	for _, item := range n.items {
		c.items = append(c.items, item.clone())
	}
	for _, f := range n.fields {
		c.Put(f.key, f.value.clone())
	}
	return c
}
