package wire

// This file knows the methods that return a list, page by page.

import (
	"bytes"
	"strings"
)

// ListKey returns the member of a method's result that holds its list, or "".
func ListKey(method string) string {
	switch method {
	case ListTools, "prompts/list", "resources/list", "tasks/list":
		return strings.TrimSuffix(method, "/list")
	case "resources/templates/list":
		return "resourceTemplates"
	}
	return ""
}

// List returns the array of tools, prompts, resources or tasks in a reply to the given method.
// It is absent if the reply has none.
func (m *Message) List(method string) Value {
	if key := ListKey(method); key != "" && m.Result.Get(key).Kind() == Array {
		return m.Result.Get(key)
	}
	return Value{}
}

// PageParams returns the parameters that ask for a page of a list in the name and revision of the
// client that sent this request. The first page has no cursor.
func (m *Message) PageParams(cursor Value) []byte {
	if !m.Stateless() {
		return ObjectOf(RawField("cursor", cursor.Raw()))
	}
	var meta []Field
	for _, key := range []string{"protocolVersion", "clientCapabilities", "clientInfo"} {
		meta = append(meta, RawField(MetaPrefix+key, m.Params.Get("_meta", MetaPrefix+key).Raw()))
	}
	return ObjectOf(RawField("cursor", cursor.Raw()), RawField("_meta", ObjectOf(meta...)))
}

// NextPage returns the cursor that follows the page fetched with the given one, if there is another
// page. Some servers end with an empty cursor, and answer that with the same again.
func NextPage(result, cursor Value) (next Value, more bool) {
	next = result.Get("nextCursor")
	return next, next.Exists() && !bytes.Equal(next.Raw(), cursor.Raw())
}
