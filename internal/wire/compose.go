package wire

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// The JSON-RPC error codes that mcpwall sends.
const (
	CodeParse          = -32700
	CodeInvalidRequest = -32600
	CodeInvalidParams  = -32602
	CodeInternal       = -32603
)

// A Field is a member's name and the JSON text of its value.
type Field struct {
	Name string
	JSON []byte
}

// RawField returns a Field whose value is JSON text. With nil, [ObjectOf] leaves the field out.
func RawField(name string, json []byte) Field { return Field{name, json} }

// StringField returns a Field that holds a string.
func StringField(name, text string) Field { return Field{name, Quote(text)} }

// ObjectOf returns a JSON object of the fields that have a value.
func ObjectOf(fields ...Field) []byte {
	out := []byte{'{'}
	for _, f := range fields {
		if f.JSON != nil {
			out = append(appendName(out, f.Name), f.JSON...)
		}
	}
	return append(out, '}')
}

// ArrayOf returns a JSON array of the items.
func ArrayOf(items ...[]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}

// RequestOf returns a request, or with a nil id a notification.
func RequestOf(id []byte, method string, params []byte) []byte {
	return ObjectOf(StringField("jsonrpc", "2.0"), RawField("id", id), StringField("method", method),
		RawField("params", params))
}

// ResultReply returns a successful reply.
func ResultReply(id, result []byte) []byte {
	return ObjectOf(StringField("jsonrpc", "2.0"), RawField("id", id), RawField("result", result))
}

// ErrorReply returns an error reply. A nil id is sent as null, and nil data is left out.
func ErrorReply(id []byte, code int, message string, data []byte) []byte {
	if id == nil {
		id = []byte("null")
	}
	failure := ObjectOf(RawField("code", []byte(strconv.Itoa(code))), StringField("message", message),
		RawField("data", data))
	return ObjectOf(StringField("jsonrpc", "2.0"), RawField("id", id), RawField("error", failure))
}

// AppendCanonical appends v in a form that key order, spacing and escapes do not change.
// Numbers stay as written, so that large ones stay distinct.
func AppendCanonical(dst []byte, v Value) []byte {
	switch v.Kind() {
	case String:
		return AppendQuote(dst, v.Text())
	case Array:
		dst = append(dst, '[')
		for item := range v.Items() {
			dst = AppendCanonical(appendComma(dst), item)
		}
		return append(dst, ']')
	case Object:
		members := maps.Collect(v.Members())
		dst = append(dst, '{')
		for _, name := range slices.Sorted(maps.Keys(members)) {
			dst = AppendCanonical(appendName(dst, name), members[name])
		}
		return append(dst, '}')
	default:
		return append(dst, v.Raw()...)
	}
}

// appendName starts the next member of an object.
func appendName(dst []byte, name string) []byte {
	return append(AppendQuote(appendComma(dst), name), ':')
}

// appendComma separates what follows from the item before it, if there is one.
func appendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ',')
}

// Quote returns s as a JSON string.
func Quote(s string) []byte { return AppendQuote(nil, s) }

// AppendQuote appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendQuote(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // The only error is invalid UTF-8.
	return dst
}
