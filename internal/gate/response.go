package gate

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Response judges a message from the server: the reply to the request that to describes, or, with
// a zero Origin, a request or notification of its own. It returns what the client gets instead,
// which is nil for a denied request or notification.
func (g *Gate) Response(m wire.Message, to Origin) (Decision, []byte) {
	body := m.Result
	if m.Kind != wire.Reply {
		to, body = g.OriginOf(&m), m.Params
	} else if err := wire.CheckResult(to.Method, body); err != nil {
		m.Err = err
		return g.Unreadable(m, true), UnreadableReply(to.ID, err, true)
	}
	g.followTask(body, &to)
	g.carryApproval(m.Result, to)

	texts, items := m.Texts(to.Method)
	reply := policy.Reply{Server: g.server, Method: to.Method, Tool: to.Tool, Unprompted: m.Kind != wire.Reply,
		Size: len(body.Raw()) + len(m.Error.Raw()), Texts: policyTexts(texts)}
	instructions, pinned := g.observeInstructions(body, to)
	d := g.inMode(func(p *policy.Policy) Decision {
		d := judgeReply(p, reply)
		if carriesToolResult(body, to) {
			// However late it comes, a rule about the results of tools/call covers it.
			asCall := reply
			asCall.Method, asCall.Unprompted = wire.CallTool, false
			d = stricter(d, judgeReply(p, asCall))
		}
		for _, method := range inputRequested(body) {
			asRequest := reply
			asRequest.Method, asRequest.Unprompted = method, true
			d = stricter(d, judgeReply(p, asRequest))
		}
		if pinned && p.Settings().Pinning == policy.PinBlock {
			d = stricter(d, instructions)
		}
		return d
	})
	edits := g.masks(&d, texts)
	g.recordReply(&m, to, reply.Size, d)
	itemEdits, strictest := g.filter(&m, items, to, d)
	if d.Action == policy.Deny {
		return d, g.blocked(&m, body, texts, to, d)
	}
	return strictest, wire.Splice(m.Root, append(edits, itemEdits...))
}

// Result judges a tool's result that came in no message of the protocol. It returns the result
// with its masks, if the action is Redact.
func (g *Gate) Result(tool string, result wire.Value) (Decision, []byte) {
	texts := wire.ResultTexts(result)
	reply := policy.Reply{Server: g.server, Method: wire.CallTool, Tool: tool, Size: len(result.Raw()), Texts: policyTexts(texts)}
	d := g.inMode(func(p *policy.Policy) Decision { return judgeReply(p, reply) })
	edits := g.masks(&d, texts)
	g.recordReply(&wire.Message{Kind: wire.Reply}, Origin{Tool: tool}, reply.Size, d)
	return d, wire.Splice(result, edits)
}

// ReplyException returns the exception that would let a tool's results pass, if a rule has stopped or masked one.
func (g *Gate) ReplyException(d Decision, tool string) string {
	if d.Passes() && d.Would == "" || d.Origin == "" { // mcpwall's own refusals have no origin, and no exception
		return ""
	}
	return g.Policy().ReplyException(d.Verdict, g.server, g.Quotable(tool))
}

func policyTexts(texts []wire.Text) []policy.Text {
	out := make([]policy.Text, len(texts))
	for i, t := range texts {
		out[i] = policy.Text{Key: t.Key(), Bytes: t.Value.Bytes()}
	}
	return out
}

func judgeReply(p *policy.Policy, reply policy.Reply) Decision {
	outcome := p.Response(reply)
	return Decision{Verdict: outcome.Verdict, masks: outcome.Masks, found: outcome.Found}
}

// stricter prefers a, if neither is.
func stricter(a, b Decision) Decision {
	if b.Action.Stricter(a.Action) {
		return b
	}
	return a
}

// masks returns the edits that a decision calls for, and notes in it what they mask.
func (g *Gate) masks(d *Decision, texts []wire.Text) []wire.Edit {
	d.redactions = g.countMasks(d.masks, texts)
	if d.Action != policy.Redact {
		return nil
	}
	return maskEdits(texts, d.masks, scan.Mask)
}

func aboutTask(method string) bool {
	return strings.HasPrefix(method, "tasks/") || strings.HasPrefix(method, "notifications/tasks")
}

// followTask notes which tool a new task belongs to, and names that tool in later messages about the task.
func (g *Gate) followTask(body wire.Value, to *Origin) {
	created := createdTask(body, *to)
	if created == "" && to.task == "" {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if created != "" {
		g.tasks.put(hashOf([]byte(created)), to.Tool)
	} else {
		to.Tool, _ = g.tasks.get(hashOf([]byte(to.task)))
	}
}

// createdTask returns the id of the task that a tool call was answered with, or "".
func createdTask(result wire.Value, to Origin) string {
	switch {
	case to.Method != wire.CallTool:
		return ""
	case string(result.Get("resultType").Bytes()) == "task":
		return result.Get("taskId").Text()
	}
	return result.Get("task", "taskId").Text()
}

// inputRequested returns the methods of the requests that a stateless server has put inside a result.
func inputRequested(body wire.Value) (methods []string) {
	for _, request := range body.Get("inputRequests").Members() {
		if method := request.Get("method").Text(); slices.Contains(wire.ServerRequests, method) && !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	return methods
}

func carriesToolResult(body wire.Value, to Origin) bool {
	return to.Method == wire.TaskResult || aboutTask(to.Method) && body.Get("result").Exists()
}
