package dryrun

// This file guesses what a real connection would know about a message.

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// isFromServer reports whether a request or notification is one that servers send.
func isFromServer(method string) bool {
	fromClient := []string{wire.Cancelled, "notifications/initialized", "notifications/roots/list_changed"}
	isNotification := strings.HasPrefix(method, "notifications/")
	return slices.Contains(wire.ServerRequests, method) || isNotification && !slices.Contains(fromClient, method)
}

// resultShapes pairs the member that a result has with the method that it answers.
var resultShapes = []struct{ member, method string }{
	{"tools", wire.ListTools},
	{"prompts", "prompts/list"},
	{"resources", "resources/list"},
	{"resourceTemplates", "resources/templates/list"},
	{"tasks", "tasks/list"},
	{"protocolVersion", wire.Initialize},
	{"supportedVersions", wire.Discover},
	{"contents", wire.ReadResource},
	{"messages", wire.GetPrompt},
}

// likelyMethod tells from the shape of a result which request it answers.
func likelyMethod(result wire.Value) string {
	for _, shape := range resultShapes {
		if result.Get(shape.member).Exists() {
			return shape.method
		}
	}
	return wire.CallTool
}
