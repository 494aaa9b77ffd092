package intent

// This file walks through a call's arguments, and hands each string to the reader for its kind.

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A member is one name and value of an object.
type member struct {
	argument
	name  string
	value wire.Value
	done  bool // It has been read together with other members.
}

func (m member) isEnvironment() bool {
	return !m.declared && m.value.Kind() == wire.Object && (m.name == "env" || m.name == "environment")
}

func (f *finder) readValue(v wire.Value, a argument, s *siblings) {
	if f.refused() || a.declared && a.kind == textKind {
		return
	}
	switch v.Kind() {
	case wire.Object:
		f.readObject(v, a, *s)
	case wire.Array:
		if a.kind == commandKind && isFlatList(v) {
			f.readCommandList(appendWords(nil, v), false, invocation{}, s) // {"commands": [["rm", "a"], ["ls"]]}
			return
		}
		for element := range v.Items() {
			f.readValue(element, a, s)
		}
	case wire.String:
		isText := a.kind.isText() && !a.isNamedSQL() && (a.noun != "content" || !f.tool.has(joinsFiles))
		if isText || !f.readEmbeddedJSON(v, a, s) || hasSubstitution(v) {
			f.readString(v, a, s)
		}
	default:
	}
}

// readEmbeddedJSON reads the JSON that a string holds, and reports whether it holds any.
func (f *finder) readEmbeddedJSON(v wire.Value, a argument, s *siblings) bool {
	inner, ok := f.embeddedJSON(v)
	if ok {
		f.jsonLayers++
		f.readValue(inner, a, s)
		f.jsonLayers--
	}
	return ok
}

// embeddedJSON parses a string that holds a JSON list or object, perhaps quoted once more. Many
// servers parse such a string before they use it, so JSON that mcpwall cannot read refuses the call.
func (f *finder) embeddedJSON(v wire.Value) (wire.Value, bool) {
	text := bytes.TrimSpace(beforeNUL(v.Bytes()))
	start := bytes.TrimLeft(text, `"\`)
	if len(start) == 0 || start[0] != '[' && start[0] != '{' {
		return wire.Value{}, false
	}
	inner, err := wire.ParseValue(bytes.Clone(text))
	switch {
	case errors.Is(err, wire.ErrSyntax):
	case err != nil:
		f.refuse("an argument holds JSON that cannot be read safely: " + err.Error())
	case f.jsonLayers >= maxJSONLayers:
		f.refuse(fmt.Sprintf("an argument holds JSON inside strings more than %d deep", maxJSONLayers))
	default:
		f.refuseNUL(v.Text())
		return inner, true
	}
	return wire.Value{}, false
}

// hasSubstitution reports whether a string would run a command if a shell were given it. A shell
// does that even inside what looks like JSON.
func hasSubstitution(v wire.Value) bool {
	return bytes.Contains(v.Bytes(), []byte("$(")) || bytes.Contains(v.Bytes(), []byte("`"))
}

func (f *finder) readObject(v wire.Value, parent argument, s siblings) {
	var members []member
	for name, value := range v.Members() {
		a := f.tool.classify(name, parent, f.call.Roles)
		members = append(members, member{argument: a, name: name, value: value})
	}
	folders := f.workingFolders(members, s.cwd)
	f.noteSiblings(members, &s)
	// Where several members name a working folder, the server may heed any one of them.
	for i, folder := range folders {
		if i > 0 {
			f.countRepeated(len(v.Raw()))
		}
		if f.refused() {
			return
		}
		s.cwd = folder
		f.readCommands(members, &s)
		f.readGitTool(members, s)
		for _, m := range members {
			f.readMember(m, parent, &s)
		}
	}
}

func (f *finder) readMember(m member, parent argument, s *siblings) {
	if parent.kind == mountKind && f.readMount(m.name, s) {
		return // {"volumes": {"/data": {"bind": "/mnt"}}}
	}
	namesAreFiles := parent.kind == pathKind || f.tool.verb == writes && f.tool.has(onFiles) && !parent.kind.isText()
	if namesAreFiles && paths.LooksLikeFileName(m.name) {
		f.readPath(m.name, parent, s) // {"files": {"a.txt": "content"}}
		if m.kind != pathKind {
			m.argument = argument{kind: textKind}
		}
	}
	// A document that is to be saved is text, whatever its keys are.
	isDocument := m.kind == textKind && strings.TrimSuffix(m.noun, "s") == "content" &&
		m.value.Kind() != wire.String && s.hasPath && f.tool.verb == writes && !f.tool.has(joinsFiles)
	// The variables of a container or another machine say nothing about this one.
	isRemoteEnvironment := m.isEnvironment() && f.tool.has(connects)
	if !m.done && !isDocument && !isRemoteEnvironment {
		f.readValue(m.value, m.argument, s)
	}
}

// codeNouns name the code that is given to a tool that runs code.
var codeNouns = wordSet(`source src input`)

func (f *finder) readString(v wire.Value, a argument, s *siblings) {
	if codeNouns[a.noun] && f.tool.has(executes) && (s.hasLanguage() || f.tool.has(interpreter)) {
		a.kind = codeKind
	}
	switch a.kind {
	case pathKind, folderKind, cwdKind:
		f.readPathList(v.Text(), a, s)
	case placeKind:
		verbNeedsFiles := f.tool.verb != noVerb && f.tool.verb != reads && f.tool.verb != writes
		if f.tool.has(onFiles) || verbNeedsFiles && !f.tool.has(onOtherThings) {
			f.readPath(v.Text(), a, s)
		} else {
			f.readByShape(v.Text(), a, s)
		}
	case dataKind:
		isContent := s.hasPath && f.tool.verb == writes
		if text := v.Text(); !isContent && (paths.IsRooted(text) || strings.Contains(text, "://")) {
			f.readByShape(text, a, s)
		}
	case globKind:
		f.readGlobs(v.Text(), s)
	case mountKind:
		f.readMount(v.Text(), s)
	case scriptKind, codeKind:
		f.readCode(v.Text(), a, s)
	case urlKind:
		f.readURLArgument(v.Text(), a, s)
	case hostKind:
		f.refuseNUL(v.Text())
		f.addHosts(v.Text(), item.NoCommand)
	case textKind, inputKind, patchKind, sqlKind:
		f.readText(v, a, s)
	default:
		f.readByShape(v.Text(), a, s)
	}
	f.readInNamedFolders(v, a, s)
}

// readText reads what is text to most tools, but means more to a few.
func (f *finder) readText(v wire.Value, a argument, s *siblings) {
	switch {
	case a.kind == inputKind && f.tool.has(terminal):
		f.readTerminalInput(v.Text(), s)
	case f.tool.appliesPatches(), a.kind == patchKind && (f.tool.verb != reads || f.tool.program == "git"):
		f.readPatch(v.Text(), s)
	case a.kind == sqlKind:
		f.readSQL(v.Text(), a, s)
	case a.noun == "prompt" && f.tool.has(fetches) && !s.hasURL:
		f.readURLsInPrompt(v.Text(), s)
	case a.noun == "prompt":
		f.readMentions(v.Text(), s)
	case a.kind == inputKind && a.noun != "text" && a.noun != "line" && a.noun != "lines":
		f.readByShape(v.Text(), a, s)
	}
}
