package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// A Client is one client's hook format.
type Client struct {
	ID string

	// projectVariable names the project in the hook's environment. Without one, the project is the
	// folder in which the client starts the hook.
	projectVariable string
	// events holds the events that are judged, by name. All others pass.
	events map[string]eventKind
	// read completes an event from the fields that only this client sends.
	read func(e *Event, object wire.Value) error
	// renames is set if the client changes the punctuation in the names of MCP servers and tools.
	renames bool
	// needsShape is set if the result of the client's own tools can be replaced only by one of the same shape.
	needsShape bool

	// decide answers before a call. The word is "deny" or "ask".
	decide func(e *Event, word, reason string) answer
	// mask and block answer after a call, with the masked result or with a notice in its place.
	mask  func(e *Event, masked wire.Value) answer
	block func(e *Event, notice string) answer
	// messageKey is the field of an answer that the client shows to its user, if it has one.
	messageKey string
}

// An eventKind says what is judged in an event, and what the client can do about it.
type eventKind struct {
	judgesCall bool   // The call has not been made yet, so it can be refused.
	canAsk     bool   // The client asks its user if it is told to.
	resultKey  string // This field holds a result to judge.
	canReplace bool   // The client takes another result in its place.
}

var clients = []*Client{
	{
		ID:              "claude-code",
		projectVariable: "CLAUDE_PROJECT_DIR",
		events: map[string]eventKind{
			"PreToolUse": {judgesCall: true, canAsk: true},
			// This is a command inside a skill or slash command. An answer of "ask" only refuses it.
			"PreSkillShellCommand": {judgesCall: true},
			"PostToolUse":          {resultKey: "tool_response", canReplace: true},
			"PostToolUseFailure":   {resultKey: "error"},
		},
		read:       readClaudeCode,
		renames:    true,
		needsShape: true,
		decide:     permissionDecision,
		mask:       maskForClaudeCode,
		block:      blockForClaudeCode,
		messageKey: "systemMessage",
	},
	{
		ID:              "cursor",
		projectVariable: "CURSOR_PROJECT_DIR",
		events: map[string]eventKind{
			"beforeShellExecution": {judgesCall: true, canAsk: true},
			"beforeMCPExecution":   {judgesCall: true, canAsk: true},
			"beforeReadFile":       {judgesCall: true, resultKey: "content"},
			"preToolUse":           {judgesCall: true},
			"postToolUse":          {resultKey: "tool_output", canReplace: true},
		},
		read:   readCursor,
		decide: decideForCursor,
		mask:   maskForCursor,
		block:  blockForCursor,
	},
	{
		ID:              "gemini",
		projectVariable: "GEMINI_PROJECT_DIR",
		events: map[string]eventKind{
			// An answer of "ask" would take the place of a denial by Gemini CLI's own policy.
			"BeforeTool": {judgesCall: true},
			"AfterTool":  {resultKey: "tool_response", canReplace: true},
		},
		read:       readGemini,
		decide:     func(_ *Event, word, reason string) answer { return decision(word, reason) },
		mask:       func(_ *Event, masked wire.Value) answer { return decision("deny", maskedAsReason(masked)) },
		block:      func(_ *Event, notice string) answer { return decision("deny", notice) },
		messageKey: "systemMessage",
	},
	{
		// The "cwd" of Codex's events is that of the command, which the agent chooses. It is not the project.
		ID: "codex",
		events: map[string]eventKind{
			// After an answer of "ask", Codex makes the call without asking.
			"PreToolUse":  {judgesCall: true},
			"PostToolUse": {resultKey: "tool_response", canReplace: true},
		},
		read:       readCodex,
		renames:    true,
		decide:     permissionDecision,
		mask:       func(_ *Event, masked wire.Value) answer { return decision("block", maskedAsReason(masked)) },
		block:      func(_ *Event, notice string) answer { return decision("block", notice) },
		messageKey: "systemMessage",
	},
	{
		ID:              "copilot",
		projectVariable: "COPILOT_PROJECT_DIR",
		events: map[string]eventKind{
			"PreToolUse":         {judgesCall: true, canAsk: true},
			"PostToolUse":        {resultKey: "tool_result", canReplace: true},
			"PostToolUseFailure": {resultKey: "error"},
		},
		read:    readCopilot,
		renames: true,
		decide:  permissionDecision,
		mask:    func(_ *Event, masked wire.Value) answer { return modifiedResult(asText(masked)) },
		block:   func(_ *Event, notice string) answer { return modifiedResult(notice) },
	},
}

// IDs lists the clients that have hooks.
func IDs() (ids []string) {
	for _, c := range clients {
		ids = append(ids, c.ID)
	}
	return ids
}

// ClientNamed returns the client with an ID.
func ClientNamed(id string) (*Client, error) {
	if i := slices.Index(IDs(), id); i >= 0 {
		return clients[i], nil
	}
	return nil, fmt.Errorf("unknown client %q; give one of %s", id, strings.Join(IDs(), ", "))
}
