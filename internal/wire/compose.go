package wire

import (
	"bytes"
	"strconv"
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

// F returns a Field.
func F(name string, json []byte) Field { return Field{name, json} }

// S returns a Field that holds a string.
func S(name, text string) Field { return Field{name, Quote(text)} }

// ObjectOf returns a JSON object of the fields that have a value.
func ObjectOf(fields ...Field) []byte {
	out := []byte{'{'}
	for _, f := range fields {
		if f.JSON != nil {
			out = append(append(AppendQuote(appendComma(out), f.Name), ':'), f.JSON...)
		}
	}
	return append(out, '}')
}

// ArrayOf returns a JSON array of the items.
func ArrayOf(items ...[]byte) []byte {
	return append(append([]byte{'['}, bytes.Join(items, []byte{','})...), ']')
}

// Call returns a request, or with a nil id a notification.
func Call(id []byte, method string, params []byte) []byte {
	return ObjectOf(S("jsonrpc", "2.0"), F("id", id), S("method", method), F("params", params))
}

// ResultReply returns a successful reply.
func ResultReply(id, result []byte) []byte {
	return ObjectOf(S("jsonrpc", "2.0"), F("id", id), F("result", result))
}

// ErrorReply returns an error reply. A nil id is sent as null, and nil data is left out.
func ErrorReply(id []byte, code int, message string, data []byte) []byte {
	if id == nil {
		id = []byte("null")
	}
	return ObjectOf(S("jsonrpc", "2.0"), F("id", id),
		F("error", ObjectOf(F("code", strconv.AppendInt(nil, int64(code), 10)), S("message", message), F("data", data))))
}
