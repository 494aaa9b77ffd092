package wire

import (
	"bytes"
	"iter"
	"slices"
)

// A Text is a string in a message that a model or a person may come to read.
type Text struct {
	Value  Value
	IsName bool // The string is itself a member's name.
	key    Value
}

// longestKey keeps a huge name over a long list from being read once for each item.
// The whole name is still read once, as a text of its own.
const longestKey = 200

// Key returns the name of the member that holds the text, directly or in a list. Of a long name it
// returns only the end.
func (t Text) Key() string {
	key := t.key.Bytes()
	return string(key[max(0, len(key)-longestKey):])
}

// A TextList holds the texts of one value in the order written. It takes eight bytes for each, so
// callers should not copy it into a slice. The zero TextList is empty.
type TextList struct {
	doc     *document
	entries []textEntry
	data    []Value
}

// A textEntry holds the node indexes of a text and of its key. A name is its own key.
// Node 0 is the root, which is never a key, so 0 means that there is none.
type textEntry struct{ text, key uint32 }

// All yields each text with the ID of its value.
func (l TextList) All() iter.Seq2[int, Text] {
	return func(yield func(int, Text) bool) {
		for _, entry := range l.entries {
			text := Text{Value: Value{l.doc, entry.text}}
			if entry.key != 0 && entry.key == entry.text {
				text.IsName = true
			} else if entry.key != 0 {
				text.key = Value{l.doc, entry.key}
			}
			if !yield(text.Value.ID(), text) {
				return
			}
		}
	}
}

// Value returns the value with the given ID, in the JSON text that the list was made from.
func (l TextList) Value(id int) Value { return Value{l.doc, uint32(id)} }

// Data returns the lists and objects that hold the server's own data, such as structured content.
// Nothing in them has a meaning in the protocol, so their numbers may be replaced too.
func (l TextList) Data() []Value { return l.data }

// TextsOfMessage returns the strings of a message, given its method or that of the request that it
// answers. It leaves out the protocol's own words, and the opaque fields, which must arrive unchanged
// (images, cursors, ids). It also leaves out the entries of [Message.List], which are judged one by one.
func TextsOfMessage(m *Message, method string) TextList {
	w := walker{method: method, list: m.List(method)}
	return w.collect(m.Root, envelope)
}

// TextsOfListEntry returns the strings of one tool, prompt, resource or task in a method's list.
func TextsOfListEntry(entry Value, method string) TextList {
	w := walker{method: method}
	return w.collect(entry, w.inBody(ListKey(method)))
}

// TextsOfResult returns the strings of a tool's result as a client's hook gets it, outside any message.
func TextsOfResult(result Value) TextList {
	w := walker{method: CallTool, fromHook: true}
	at, hasBlocks := body, result.Get("content").Kind() == Array
	for first := range result.Items() {
		at, hasBlocks = contentBlock, first.Get("type").Exists()
		break
	}
	texts := w.collect(result, at)
	if !hasBlocks && result.Kind() >= Array {
		texts.data = []Value{result}
	}
	return texts
}

// TextsOf returns every string in a value.
func TextsOf(v Value) TextList { return new(walker).collect(v, anywhere) }

// A walker collects texts. It follows the place of each value on the way down.
type walker struct {
	method   string
	fromHook bool
	list     Value // The walker does not enter this array.

	entries    []textEntry
	data       []Value
	blobs      []Value
	structured []Value // The values of the members named structuredContent, in the order written.
}

func (w *walker) collect(root Value, at place) TextList {
	w.entries = make([]textEntry, 0, root.countStrings()-w.list.countStrings())
	w.walk(root, Value{}, at)
	if len(w.blobs) > 0 {
		w.dropRepeatedBlobs(root)
	}
	return TextList{root.doc, w.entries, w.data}
}

func (w *walker) walk(v, key Value, at place) {
	switch kind := v.Kind(); {
	case kind == String && at == blob:
		w.blobs = append(w.blobs, v)
	case kind == String && at != opaque:
		w.entries = append(w.entries, textEntry{v.index, key.index})
	case kind == Array && v != w.list:
		for item := range v.Items() {
			w.walk(item, key, at)
		}
	case kind == Object:
		for name, value := range v.pairs {
			w.walkMember(v, name, value, at)
		}
	}
}

func (w *walker) walkMember(object, name, value Value, at place) {
	// The names in inputRequests are ids that the client must send back.
	if !at.definedByProtocol() || at != inputRequests && !isProtocolWord(string(name.Bytes())) {
		w.entries = append(w.entries, textEntry{name.index, name.index})
	}
	inner := w.placeOf(at, object, string(name.Bytes()), value)
	if inner == structuredContent && at != structuredContent {
		w.structured = append(w.structured, value)
	}
	if value.Kind() >= Array && holdsData(at, string(name.Bytes()), inner) {
		w.data = append(w.data, value)
	}
	w.walk(value, keyOf(object, name), inner)
}

// keyOf returns what says most about a member: its name, or in {"name": N, "value": …} the N.
func keyOf(object, name Value) Value {
	if bytes.EqualFold(name.Bytes(), []byte("value")) {
		for _, sibling := range [...]string{"name", "Name", "key", "Key"} {
			if key := object.Get(sibling); key.Kind() == String {
				return key
			}
		}
	}
	return name
}

// dropRepeatedBlobs drops the copies of images and blobs that servers put in structured content.
// A copy that is not base64 stays, or calling prose an image would hide it.
func (w *walker) dropRepeatedBlobs(root Value) {
	byContent := func(a, b Value) int { return bytes.Compare(a.Bytes(), b.Bytes()) }
	slices.SortFunc(w.blobs, byContent)
	w.entries = slices.DeleteFunc(w.entries, func(entry textEntry) bool {
		for len(w.structured) > 0 && w.structured[0].next().index <= entry.text {
			w.structured = w.structured[1:]
		}
		if len(w.structured) == 0 || entry.text < w.structured[0].index || entry.key == entry.text {
			return false
		}
		text := root.at(entry.text)
		_, repeated := slices.BinarySearchFunc(w.blobs, text, byContent)
		return repeated && isBase64(text.Bytes())
	})
}

func isBase64(text []byte) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\r\n"
	return len(bytes.TrimLeft(text, alphabet)) == 0
}
