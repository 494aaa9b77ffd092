package gate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/gate/mask"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Notice returns the words that stand in for a denied message of the server's. They never quote the server.
func (d Decision) Notice() string { return "[BLOCKED BY MCPWALL] " + d.Message }

// DeclineReply returns the reply to a request of the server's that was denied.
func (d Decision) DeclineReply(m *wire.Message) []byte {
	switch m.Method {
	case wire.Elicit:
		return wire.ResultReply(m.ID.Raw(), []byte(`{"action":"decline"}`))
	case wire.ListRoots:
		return wire.ResultReply(m.ID.Raw(), []byte(`{"roots":[]}`))
	}
	return wire.ErrorReply(m.ID.Raw(), wire.CodeInvalidRequest, "[mcpwall] "+d.Message, nil)
}

// replacement returns what stands in for a denied message, in a shape that is valid for its method
// and revision. Nothing stands in for a request, or for a notification that the client can do without.
func (c *decider) replacement(r *serverMessage, d Decision) []byte {
	to := r.to
	isTaskStatus := r.isAboutOneTask() && to.Method != wire.TaskResult
	switch {
	case r.Kind == wire.Request, r.Kind == wire.Notification && !isTaskStatus:
		return nil
	case r.Error.Exists():
		code, err := strconv.Atoi(string(r.Error.Get("code").Raw()))
		if err != nil {
			code = wire.CodeInternal
		}
		return wire.ErrorReply(to.ID, code, d.Notice(), nil)
	case to.Method == wire.Initialize, to.Method == wire.Discover:
		removals := wire.Remove(r.body, func(name string, _ wire.Value) bool { return name == "inputRequests" })
		return wire.Splice(r.Root, append(c.hideTexts(r, d), removals...))
	case isTaskStatus, r.createdTask() != "":
		return wire.Splice(r.Root, append(c.hideTexts(r, d), keepOnlyTaskStatus(r.body, d.Notice())...))
	}
	fields, ok := smallestResult(r.body, to, d.Notice())
	if !ok {
		return wire.ErrorReply(to.ID, wire.CodeInvalidRequest, d.Notice(), nil)
	}
	if to.Stateless {
		fields = append(fields, wire.StringField("resultType", "complete"))
		if to.Method == wire.ReadResource || wire.ListKey(to.Method) != "" {
			fields = append(fields, wire.RawField("ttlMs", []byte("0")), wire.StringField("cacheScope", "private"))
		}
	}
	return wire.ResultReply(to.ID, wire.ObjectOf(fields...))
}

// smallestResult returns the fields that a method's result must have. For an unknown method they are not known.
func smallestResult(result wire.Value, to RequestInfo, notice string) (_ []wire.Field, ok bool) {
	if key := wire.ListKey(to.Method); key != "" {
		var cursor []byte
		if next := result.Get("nextCursor"); next.Kind() == wire.String {
			cursor = next.Raw()
		}
		return []wire.Field{wire.RawField(key, wire.ArrayOf()), wire.RawField("nextCursor", cursor)}, true
	}
	switch to.Method {
	case wire.CallTool:
		return toolFailure(notice), true
	case wire.TaskResult:
		task := wire.ObjectOf(wire.StringField("taskId", to.taskID))
		related := wire.ObjectOf(wire.RawField(wire.MetaPrefix+"related-task", task))
		return append(toolFailure(notice), wire.RawField("_meta", related)), true
	case wire.ReadResource:
		content := wire.ObjectOf(
			wire.StringField("uri", to.uri),
			wire.StringField("mimeType", "text/plain"),
			wire.StringField("text", notice),
		)
		return []wire.Field{wire.RawField("contents", wire.ArrayOf(content))}, true
	case wire.GetPrompt:
		message := wire.ObjectOf(wire.StringField("role", "user"), wire.RawField("content", textBlock(notice)))
		return []wire.Field{wire.RawField("messages", wire.ArrayOf(message))}, true
	case "completion/complete":
		return []wire.Field{wire.RawField("completion", []byte(`{"values":[]}`))}, true
	}
	return nil, !wire.HasDefaultAction(to.Method)
}

// toolFailure returns a failed result without structured content. That is the one form that every
// client accepts from a tool with an output schema.
func toolFailure(notice string) []wire.Field {
	return []wire.Field{
		wire.RawField("content", wire.ArrayOf(textBlock(notice))),
		wire.RawField("isError", []byte("true")),
	}
}

func textBlock(text string) []byte {
	return wire.ObjectOf(wire.StringField("type", "text"), wire.StringField("text", text))
}

// hideTexts is for a handshake or a task's status, of which the client needs the other fields. It puts
// the notice in the place of the prose, of any secret, and of whatever a rule has matched or would mask.
func (c *decider) hideTexts(r *serverMessage, d Decision) []wire.Edit {
	hidden := map[int]bool{}
	for _, span := range slices.Concat(d.Found, d.Edits.Masks) {
		hidden[span.Text] = true
	}
	secrets := c.policy.NewSecretFinder()
	for id, t := range r.texts.All() {
		if isProse(t.Key()) || len(secrets.Find(t.Key(), t.Value.Bytes())) > 0 {
			hidden[id] = true
		}
	}
	var spans []policy.Span
	for _, id := range slices.Sorted(maps.Keys(hidden)) {
		spans = append(spans, policy.Span{Text: id, Finding: scan.Finding{End: len(r.texts.Value(id).Bytes())}})
	}
	return mask.Edits(r.texts, spans, d.Notice())
}

func isProse(key string) bool {
	keys := []string{"instructions", "statusMessage", "title", "description", "message", "text", "systemPrompt"}
	return slices.Contains(keys, key) || strings.HasSuffix(key, "/model-immediate-response")
}
