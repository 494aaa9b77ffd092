package wire

import (
	"bytes"
	"slices"
	"strings"
)

// A Text is a string in a message that a model or a person may come to read.
type Text struct {
	Value  Value
	IsName bool // the string is itself a member's name
	key    Value
	place  place
}

// longestKey keeps a huge name over a long list from being read once for each item.
const longestKey = 200

// Key returns the name of the member that holds the text, directly or in a list, or the end of a long one.
func (t Text) Key() string {
	key := t.key.Bytes()
	return string(key[max(0, len(key)-longestKey):])
}

// A place is where in a message a value stands. Whether a string is opaque depends on its place,
// never on its key alone: "data" is an image in a content block and text anywhere else.
type place uint8

const (
	anywhere place = iota
	opaque
	binary64 // opaque, and may be repeated in structured content
	structured
	envelope
	body // params or a result
	block
	source // of an image, in the form that a client's hooks get it
	resource
	turn // a message of a prompt or of a sampling request
	described
	icon
	meta
	task
	inputRequests
)

// Texts returns the strings of a message from the server, given the method of the message or of
// the request that it answers. It leaves out the opaque fields, which must reach the client
// unchanged (images, cursors, ids), and the protocol's own words. If the message is a list, the
// strings of each item come apart from the rest.
func (m *Message) Texts(method string) (own []Text, items []Item) {
	w := walker{texts: make([]Text, 0, 4), method: method}
	if key := ListKey(method); key != "" && m.Result.Get(key).Kind() == Array {
		w.list = m.Result.Get(key)
		for item := range w.list.Items() {
			items = append(items, ItemOf(item, method))
		}
	}
	w.walk(m.Root, Value{}, envelope)
	return w.withoutRepeatedBlobs(), items
}

// An Item is one tool, prompt, resource or task of a list, with its strings.
type Item struct {
	Value Value
	Texts []Text
}

// ItemOf returns v as an item of the list that a method gives.
func ItemOf(v Value, method string) Item {
	w := walker{method: method}
	w.walk(v, Value{}, w.inBody(ListKey(method)))
	return Item{v, w.texts}
}

// ResultTexts returns the strings of a tool's result that stands alone, outside any message.
func ResultTexts(result Value) []Text {
	w := walker{method: CallTool, alone: true}
	if result.Kind() == Array {
		w.walk(result, Value{}, block)
	} else {
		w.walk(result, Value{}, body)
	}
	return w.withoutRepeatedBlobs()
}

// AllTexts returns every string in a value.
func AllTexts(v Value) []Text {
	var w walker
	w.walk(v, Value{}, anywhere)
	return w.texts
}

type walker struct {
	method string
	alone  bool  // the value is in no message
	list   Value // walked apart
	texts  []Text
	blobs  [][]byte
}

func (w *walker) walk(v, key Value, at place) {
	switch v.Kind() {
	case String:
		if at == binary64 {
			w.blobs = append(w.blobs, v.Bytes())
		} else if at != opaque {
			w.texts = append(w.texts, Text{Value: v, key: key, place: at})
		}
	case Array:
		for item := range v.Items() {
			if v != w.list {
				w.walk(item, key, at)
			}
		}
	case Object:
		for name, value := range v.pairs {
			if at < envelope || at != inputRequests && !isProtocolWord(string(name.Bytes())) {
				w.texts = append(w.texts, Text{Value: name, IsName: true})
			}
			w.walk(value, keyOf(v, name), w.child(at, v, string(name.Bytes()), value))
		}
	default:
	}
}

// keyOf returns what says most about a member: its name, or in {"name": N, "value": …} the N.
func keyOf(object, name Value) Value {
	if bytes.EqualFold(name.Bytes(), []byte("value")) {
		for _, label := range [...]string{"name", "Name", "key", "Key"} {
			if key := object.Get(label); key.Kind() == String {
				return key
			}
		}
	}
	return name
}

// child returns the place of an object's member.
func (w *walker) child(at place, object Value, name string, value Value) place {
	switch {
	case at == structured:
		return structured
	case at < envelope:
		return anywhere
	case at == inputRequests:
		return envelope
	case name == "_meta":
		return meta
	case name == "icons":
		return icon
	case (name == "type" || name == "resultType" || name == "role") && isProtocolWord(string(value.Bytes())):
		return opaque
	}
	switch at {
	case envelope:
		return inEnvelope(name, value)
	case body:
		return w.inBody(name)
	case block:
		return w.inBlock(object, name)
	case meta:
		return inMeta(name)
	case source:
		return placeIf(name == "data", binary64)
	case resource:
		return placeIf(name == "blob", binary64)
	case turn:
		return placeIf(name == "content", block)
	case icon:
		return placeIf(name == "src" && bytes.HasPrefix(value.Bytes(), []byte("data:")), opaque)
	case task:
		return placeIf(name == "taskId", opaque)
	default:
		return anywhere
	}
}

func placeIf(condition bool, at place) place {
	if condition {
		return at
	}
	return anywhere
}

func inEnvelope(name string, value Value) place {
	switch name {
	case "params", "result":
		return body
	case "error":
		return described
	case "method":
		return placeIf(slices.Contains(requests, string(value.Bytes())), opaque)
	}
	return placeIf(name == "jsonrpc" || name == "id", opaque)
}

func (w *walker) inBody(name string) place {
	switch name {
	case "content":
		return block
	case "structuredContent":
		return structured
	case "contents":
		return resource
	case "messages":
		return turn
	case "result": // of a task
		return body
	case "task", "tasks":
		return task
	case "inputRequests":
		return inputRequests
	case "tools", "prompts", "resources", "resourceTemplates", "serverInfo":
		return described
	case "requestState", "taskId":
		return opaque
	case "nextCursor", "cursor":
		return placeIf(strings.HasSuffix(w.method, "/list"), opaque)
	case "protocolVersion", "supportedVersions":
		return placeIf(w.method == Initialize || w.method == Discover, opaque)
	case "progressToken", "requestId", "elicitationId":
		return placeIf(w.method == Elicit || strings.HasPrefix(w.method, notifications), opaque)
	}
	return anywhere
}

// inBlock looks up the block's type for a few names only. Doing so for each would take quadratic time.
func (w *walker) inBlock(object Value, name string) place {
	is := func(kind string) bool { return string(object.Get("type").Bytes()) == kind }
	switch name {
	case "data":
		return placeIf(is("image") || is("audio"), binary64)
	case "source":
		return placeIf(w.alone && is("image"), source)
	case "resource":
		return placeIf(is("resource"), resource)
	case "id":
		return placeIf(is("tool_use"), opaque)
	case "content":
		return placeIf(is("tool_result"), block)
	}
	return placeIf(name == "toolUseId" && is("tool_result"), opaque)
}

func inMeta(name string) place {
	switch name {
	case "traceparent", "tracestate", "baggage", "progressToken", MetaPrefix + "subscriptionId":
		return opaque
	case MetaPrefix + "related-task":
		return task
	}
	return placeIf(name == MetaPrefix+"serverInfo", described)
}

// isProtocolWord reports whether a key or tag is the protocol's and not the server's own. A rule
// about the phrase "content" would otherwise match every result, and a mask there would break it.
func isProtocolWord(word string) bool {
	switch word {
	case "jsonrpc", "id", "method", "params", "result", "error", "code", "message", "data", "_meta",
		"content", "structuredContent", "isError", "resultType", "complete", "input_required", "type",
		"text", "image", "audio", "resource", "resource_link", "tool_use", "tool_result", "mimeType",
		"contents", "uri", "blob", "messages", "role", "user", "assistant", "name", "title", "description",
		"tools", "prompts", "resources", "resourceTemplates", "inputSchema", "outputSchema", "annotations",
		"nextCursor", "protocolVersion", "capabilities", "serverInfo", "version", "instructions",
		"task", "taskId", "status", "requestState", "inputRequests", "progressToken", "progress", "level":
		return true
	}
	return false
}

// withoutRepeatedBlobs drops the copies of images and blobs that servers put in structured content.
func (w *walker) withoutRepeatedBlobs() []Text {
	if len(w.blobs) == 0 {
		return w.texts
	}
	slices.SortFunc(w.blobs, bytes.Compare)
	return slices.DeleteFunc(w.texts, func(t Text) bool {
		if t.place != structured {
			return false
		}
		_, repeated := slices.BinarySearchFunc(w.blobs, t.Value.Bytes(), bytes.Compare)
		return repeated && isBase64(t.Value.Bytes())
	})
}

func isBase64(text []byte) bool {
	var allowed [256]bool
	for _, c := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\r\n") {
		allowed[c] = true
	}
	return !slices.ContainsFunc(text, func(c byte) bool { return !allowed[c] })
}
