package intent

// This file picks the arguments that say what a call does, for the log.

import (
	"bytes"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	maxShortValue  = 64      // bytes of a value that is kept although it is not known what it is
	maxKeptValue   = 8 << 10 // bytes of a command, path, URL or statement
	maxKeptMembers = 100     // of one list or object
)

// Summary returns a call's arguments as JSON without prose and file contents. Commands, paths, URLs,
// SQL and short values stay under their own names. cut reports whether anything was left out.
// in is what the call does.
func Summary(call Call, in *Intent) (summary []byte, cut bool) {
	s := summarizer{tool: parseToolName(call.Tool), roles: call.Roles, hasSQL: len(in.SQL) > 0}
	s.writesFile = s.tool.verb == writes && len(in.Paths) > 0
	return s.keep(call.Arguments, argument{}), s.cut
}

type summarizer struct {
	tool               tool
	roles              map[string]Role
	hasSQL, writesFile bool
	cut                bool
}

// keep returns what stays of a value, or nil.
func (s *summarizer) keep(v wire.Value, a argument) []byte {
	switch v.Kind() {
	case wire.Object:
		var fields []wire.Field
		for name, member := range v.Members() {
			if len(fields) == maxKeptMembers || len(name) > maxKeptValue {
				s.cut = true
				break
			}
			fields = append(fields, wire.RawField(name, s.keep(member, s.tool.classify(name, a, s.roles))))
		}
		return wire.ObjectOf(fields...)
	case wire.Array:
		var elements [][]byte
		for element := range v.Items() {
			if len(elements) == maxKeptMembers {
				s.cut = true
				break
			}
			elements = append(elements, s.keep(element, a))
		}
		return wire.ArrayOf(slices.DeleteFunc(elements, func(e []byte) bool { return e == nil })...)
	case wire.String:
		return s.keepString(v, a)
	default:
		return v.Raw()
	}
}

func (s *summarizer) keepString(v wire.Value, a argument) []byte {
	isCommand := a.kind == commandKind || a.kind == scriptKind || a.kind == argsKind
	if isCommand && bytes.Contains(v.Bytes(), []byte("<<")) {
		if text := shell.WithoutFileContents(v.Text()); text != v.Text() {
			s.cut = true
			v, _ = wire.ParseValue(wire.Quote(text))
		}
	}
	if len(v.Bytes()) <= maxKeptValue && s.isTelling(v, a) {
		return v.Raw()
	}
	s.cut = true
	return nil
}

// isTelling reports whether a string says what the call does, and is not the content that it carries.
func (s *summarizer) isTelling(v wire.Value, a argument) bool {
	text := v.Bytes()
	isOneLine := !bytes.ContainsAny(text, "\r\n")
	isShort := isOneLine && len(text) <= maxShortValue
	switch a.kind {
	case textKind, patchKind:
		return false
	case inputKind:
		return s.tool.has(terminal)
	case sqlKind:
		return s.hasSQL || isShort
	case commandKind, scriptKind, codeKind:
		return !s.tool.appliesPatches() && (a.kind == commandKind || !s.writesFile)
	case dataKind:
		return isShort && !s.writesFile
	case unknownKind, placeKind:
		return isShort || isOneLine && (paths.LooksLikePath(v.Text()) || bytes.Contains(text, []byte("://")))
	default:
		return true
	}
}
