package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// maxEventBytes bounds an event until the policy can, which is found through the project in the event.
const maxEventBytes = 256 << 20

// An Event is a tool call that is about to be made, or has been.
type Event struct {
	// Project is the project's folder. If it is empty, the hook's working directory is the project.
	Project string
	// Cwd is the folder in which the tool runs, if the client says.
	Cwd string

	eventKind
	client        *Client
	name, session string
	id            []byte
	fromCursor    bool // Cursor sent it, which also runs Claude Code's hooks.

	tool          string     // This is the name as the client gives it.
	mcpTools      []mcpTool  // These are the tools of MCP servers that the name may stand for.
	input, result wire.Value // The result is absent if there is none to judge.
	unreadable    error      // If it is set, only enough is known of the event to replace its result.
}

// readEvent parses what the client sent.
func (c *Client) readEvent(in io.Reader, getenv func(string) string) (*Event, error) {
	data, err := readBounded(in)
	var object wire.Value
	if err == nil {
		object, err = wire.ParseValue(data)
	}
	if err == nil {
		return c.eventOf(object, getenv)
	}
	err = fmt.Errorf("cannot read the hook event: %w", err)
	if e, _ := c.eventOf(readableMembers(data), getenv); e != nil && e.canReplaceUnread() {
		e.unreadable = err
		return e, nil
	}
	return nil, err
}

// readBounded returns what it has read even with an error.
func readBounded(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxEventBytes+1))
	if len(data) > maxEventBytes {
		err = fmt.Errorf("it is larger than %d MiB", maxEventBytes>>20)
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), err // PowerShell puts a byte order mark on a pipe.
}

func (c *Client) eventOf(object wire.Value, getenv func(string) string) (*Event, error) {
	e := &Event{
		Cwd:        object.Get("cwd").Text(),
		client:     c,
		name:       object.Get("hook_event_name").Text(),
		session:    object.Get("session_id").Text(),
		id:         object.Get("tool_use_id").Raw(),
		fromCursor: c.ID == "cursor" || object.Get("cursor_version").Exists(),
		tool:       object.Get("tool_name").Text(),
		input:      object.Get("tool_input"),
	}
	if e.name == "" {
		return nil, errors.New(`cannot read the hook event: it has no "hook_event_name"`)
	}
	e.eventKind = c.events[e.name]
	if !e.needsJudging() {
		return e, nil
	}
	if e.resultKey != "" {
		e.result = object.Get(e.resultKey)
	}
	if c.projectVariable != "" {
		e.Project = getenv(c.projectVariable)
	}
	if err := e.complete(object); err != nil {
		return nil, fmt.Errorf("cannot read the %s event: %w", e.name, err)
	}
	return e, nil
}

// needsJudging reports whether the event holds a call or a result for the policy.
func (e *Event) needsJudging() bool { return e.judgesCall || e.resultKey != "" }

// complete reads the client's own fields, and checks that the event has all that is to be judged.
func (e *Event) complete(object wire.Value) error {
	if len(e.tool) > maxNameBytes {
		return fmt.Errorf("the tool's name is longer than %d bytes", maxNameBytes)
	}
	if err := e.client.read(e, object); err != nil {
		return err
	}
	switch {
	case e.mcpTools != nil && slices.Contains([]string{"", `""`, "null", `"null"`}, string(e.input.Raw())):
		e.input = objectOf() // MCP lets a call go without arguments.
	case e.mcpTools == nil && e.takesBarePatch():
		e.input = objectOf(wire.RawField("patch", e.input.Raw()))
	}
	switch {
	case !e.needsJudging():
		return nil
	case e.tool == "":
		return errors.New("it names no tool")
	case e.judgesCall && e.input.Kind() != wire.Object:
		return errors.New("the tool's input is not an object")
	case e.resultKey != "" && !e.result.Exists():
		return errors.New("it holds no result")
	}
	return nil
}

// takesBarePatch reports whether the tool's whole input is the text of a patch. Copilot CLI calls
// such a tool Edit, like the one that takes an object.
func (e *Event) takesBarePatch() bool {
	isPatch := e.tool == "ApplyPatch" || strings.HasPrefix(strings.TrimSpace(e.input.Text()), "*** Begin Patch")
	return isPatch && e.input.Kind() == wire.String
}

// skipResult leaves the event's result unjudged.
func (e *Event) skipResult() { e.resultKey, e.result = "", wire.Value{} }

// objectOf returns an object of fields that are JSON already. Should it not parse, it is absent,
// and the call is refused for having no input.
func objectOf(fields ...wire.Field) wire.Value {
	object, _ := wire.ParseValue(wire.ObjectOf(fields...))
	return object
}
