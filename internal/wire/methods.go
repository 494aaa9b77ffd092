package wire

import (
	"slices"
	"strings"
)

// The methods that mcpwall treats specially.
const (
	Initialize   = "initialize"
	Discover     = "server/discover"
	CallTool     = "tools/call"
	ListTools    = "tools/list"
	ReadResource = "resources/read"
	GetPrompt    = "prompts/get"
	Listen       = "subscriptions/listen"
	Elicit       = "elicitation/create"
	ListRoots    = "roots/list"
	TaskResult   = "tasks/result"
	Cancelled    = "notifications/cancelled"
	ToolsChanged = "notifications/tools/list_changed"
)

// MetaPrefix starts the keys that the protocol reserves in _meta.
const MetaPrefix = "io.modelcontextprotocol/"

// ServerRequests are what a server can ask of a client: in a request, or in the stateless revisions
// among the inputRequests of a result.
var ServerRequests = []string{Elicit, "sampling/createMessage", ListRoots}

// requests lists every request of the revisions from 2024-11-05 to 2026-07-28.
var requests = []string{
	CallTool, ReadResource, GetPrompt, Initialize, Discover, ListTools, Listen, Elicit, TaskResult,
	"ping", "logging/setLevel", "completion/complete", "prompts/list", "resources/list",
	"resources/templates/list", "resources/subscribe", "resources/unsubscribe", ListRoots,
	"sampling/createMessage", "tasks/get", "tasks/list", "tasks/update", "tasks/cancel",
}

// Acts reports whether a method has the server do something for the model: a tool call, a resource
// read or a prompt. Only these may be answered with input_required.
func Acts(method string) bool {
	return method == CallTool || method == ReadResource || method == GetPrompt
}

// HasDefaultAction reports whether default actions, and rules that name no method, apply to a method. They
// apply only to those that act and to unknown ones, so that a policy that denies by default still connects.
func HasDefaultAction(method string) bool {
	return Acts(method) || isUnknown(method)
}

func isUnknown(method string) bool {
	return !slices.Contains(requests, method) && !isNotification(method)
}

func isNotification(method string) bool { return strings.HasPrefix(method, "notifications/") }

// Stateless reports whether a request belongs to a stateless revision (2026-07-28 and later).
func (m *Message) Stateless() bool {
	return m.Params.Get("_meta", MetaPrefix+"protocolVersion").Exists()
}

// ShowsForms reports whether a client with these capabilities can put a form before its user.
func ShowsForms(capabilities Value) bool {
	elicitation := capabilities.Get("elicitation")
	return elicitation.Kind() == Object && (elicitation.Get("form").Exists() || !elicitation.Get("url").Exists())
}
