package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Change is one step of an edit, addressed by a path as Node.Get takes it. Adding something and
// removing it again gives back the same bytes.
type Change struct {
	// inText returns the splices that make the change, in order of position, or none if the change has
	// no place. If again is set, they make a part of it, and inText is called on the result for the rest.
	inText func(d *Doc) (splices []splice, again bool)
	// inTree makes the same change in a tree, against which the new text is checked.
	inTree func(root *Node)
}

// A splice replaces a stretch of the file with other text.
type splice struct {
	span
	text string
}

func insert(at int, text string) splice { return splice{span{at, at}, text} }
func cut(start, end int) splice         { return splice{span: span{start, end}} }

func splitPath(path []string) (parent []string, key string) {
	return path[:len(path)-1], path[len(path)-1]
}

// Set gives a key of a table a value. A new key goes behind the key named after, or else last.
func Set(path []string, value *Node, after string) Change {
	parent, key := splitPath(path)
	return Change{
		inText: func(d *Doc) ([]splice, bool) {
			table := d.Root.find(parent)
			switch f := table.field(key); {
			case table.kind != Table:
				return nil, false
			case f == nil:
				return d.addMember(table, key, value, after), false
			case f.value.raw == "": // A TOML table in several parts is removed first.
				return d.removeLastOccurrence(parent, f), true
			default:
				return []splice{{f.value.span, d.format(value, d.spaceBefore(f.last().keyStart))}}, false
			}
		},
		inTree: func(root *Node) { root.find(parent).Put(key, value.clone()) },
	}
}

// Prepend puts items at the front of a list.
func Prepend(path []string, items ...*Node) Change {
	return Change{
		inText: func(d *Doc) ([]splice, bool) { return d.addFirstItems(d.Root.find(path), items), false },
		inTree: func(root *Node) {
			list := root.find(path)
			list.items = slices.Concat(items, list.items)
		},
	}
}

// Append puts an item at the end of a list.
func Append(path []string, item *Node) Change {
	return Change{
		inText: func(d *Doc) ([]splice, bool) {
			list := d.Root.find(path)
			if list.kind != List || list.raw == "" {
				return nil, false
			}
			return d.addPart(list, len(list.parts)-1, func(lead string) string { return d.format(item, lead) }), false
		},
		inTree: func(root *Node) {
			list := root.find(path)
			list.items = append(list.items, item)
		},
	}
}

// Remove takes a key out of its table, or an item out of its list. Comments beside it stay.
func Remove(path []string) Change {
	parent, key := splitPath(path)
	return Change{
		inText: func(d *Doc) ([]splice, bool) {
			container := d.Root.find(parent)
			if f := container.field(key); f != nil {
				return d.removeLastOccurrence(parent, f), len(f.occurrences) > 1
			}
			if i, ok := container.itemIndex(key); ok && container.raw != "" {
				return d.removePart(container, i), false
			}
			return nil, false
		},
		inTree: func(root *Node) {
			container := root.find(parent)
			if i, ok := container.itemIndex(key); ok {
				container.items = slices.Delete(container.items, i, i+1)
			}
			container.fields = slices.DeleteFunc(container.fields, func(f *field) bool { return f.key == key })
			delete(container.byKey, key)
		},
	}
}

// Apply makes edits, each a series of changes to its own part of the file. It returns an error
// unless the new text parses and means exactly what the changes say.
func (d *Doc) Apply(edits ...[]Change) (*Doc, error) {
	result, err := d.applyInRounds(slices.Clone(edits))
	if err != nil {
		return nil, fmt.Errorf("its layout cannot be edited safely: %w", err)
	}
	want := d.Root.clone()
	for _, change := range slices.Concat(edits...) {
		change.inTree(want)
	}
	if !want.Equal(result.Root) {
		return nil, errors.New("its layout cannot be edited safely: the result would mean something else")
	}
	return result, nil
}

// applyInRounds makes the next change of every edit and then parses once, until none is left. So the
// number of parses follows the longest edit, and not the number of edits.
func (d *Doc) applyInRounds(edits [][]Change) (*Doc, error) {
	for {
		edits = slices.DeleteFunc(edits, func(e []Change) bool { return len(e) == 0 })
		if len(edits) == 0 {
			return d, nil
		}
		var round []splice
		var taken []span // These are the sorted stretches that this round changes.
		for i, edit := range edits {
			splices, again := edit[0].inText(d)
			if len(splices) == 0 {
				return nil, errors.New("there is no place for a change")
			}
			changed := span{splices[0].start, splices[len(splices)-1].end}
			at, touches := slices.BinarySearchFunc(taken, changed, compareSpans)
			if touches {
				continue // It waits for the next round.
			}
			taken = slices.Insert(taken, at, changed)
			round = append(round, splices...)
			if !again {
				edits[i] = edit[1:]
			}
		}
		var err error
		d, err = Parse(d.spliced(round), d.syntax)
		if err != nil {
			return nil, err
		}
	}
}

// compareSpans orders spans by position, and calls them equal if they overlap or touch.
func compareSpans(a, b span) int {
	if a.start <= b.end && b.start <= a.end {
		return 0
	}
	return cmp.Compare(a.start, b.start)
}

// spliced returns the text that results from splices which do not overlap.
func (d *Doc) spliced(splices []splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var pieces []string
	done := 0
	for _, s := range splices {
		pieces = append(pieces, d.text[done:s.start], s.text)
		done = s.end
	}
	return strings.Join(append(pieces, d.text[done:]), "")
}
