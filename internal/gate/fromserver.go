package gate

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A serverMessage is a message from the server that is being judged.
type serverMessage struct {
	*wire.Message
	to    RequestInfo // This describes the request that it answers, or else the message itself.
	body  wire.Value  // This is its result or its parameters.
	texts wire.TextList
}

// FromServer decides on a message from the server. For a reply, to describes the request that it
// answers. For the server's own request or notification, to is InfoOf the message.
func (g *Gate) FromServer(m *wire.Message, to RequestInfo) Decision {
	r := &serverMessage{Message: m, to: to, body: m.Result}
	entry := to.replyEntry(m)
	if m.Kind != wire.Reply {
		r.body, entry = m.Params, to.entry()
		entry.Bytes = len(m.Params.Raw())
	}
	if err := r.checkResult(); err != nil {
		d := g.Reject(wire.Message{Kind: m.Kind, ID: m.ID, Err: err}, true)
		if m.Kind == wire.Reply {
			d.Forward = RejectionReply(to.ID, err, true)
		}
		return d
	}
	entry.Outbound = true
	return g.decide(entry, func(c *decider) Decision { return c.judgeServerMessage(r, entry) })
}

// checkResult checks the body of a reply, or of a message about one task. Others hold no result.
func (r *serverMessage) checkResult() error {
	if r.Kind != wire.Reply && !r.isAboutOneTask() {
		return nil
	}
	return wire.CheckResult(r.to.Method, r.body)
}

func (c *decider) judgeServerMessage(r *serverMessage, entry audit.Entry) Decision {
	r.texts = wire.TextsOfMessage(r.Message, r.to.Method)
	reply := c.policyReply(r.to.Method, r.texts, entry.Bytes)
	reply.Tool, reply.Unprompted = r.to.Tool, r.Kind != wire.Reply
	c.noteTask(r)
	if r.isAboutOneTask() {
		reply.Tool, reply.AnyTool = c.toolOfTask(r.to.taskID)
	}
	if r.Method == wire.ToolsChanged {
		c.tools.markStale()
	}
	c.expectLaterRound(r.Result, r.to)
	instructions := c.observeInstructions(r)

	d := c.applyMonitorMode(func(p *policy.Policy) Decision {
		d := judgeWithCarriedMessages(p, r, reply)
		if p.Settings().Pinning == policy.PinBlock {
			d = stricter(d, instructions)
		}
		return d
	})
	d = c.edit(r.Root, r.texts, d, truncateMessage)
	entry.Tool, entry.Debug = reply.Tool, r.Kind == wire.Notification && d.Action == policy.Allow
	d = c.conclude(entry, d)

	listEdits, strictest := c.filterList(r, d)
	if !d.passesOrIsEdited() {
		d.Forward = c.replacement(r, d)
		return d
	}
	strictest.Forward = d.Forward
	if len(listEdits) > 0 {
		strictest.Forward = wire.Splice(r.Root, append(d.maskEdits(r.texts), listEdits...))
	}
	return strictest
}

// judgeWithCarriedMessages judges a message as what it is, and as each other kind of message that it carries.
func judgeWithCarriedMessages(p *policy.Policy, r *serverMessage, reply policy.Reply) Decision {
	d := judgeReply(p, reply)
	if r.carriesToolResult() { // However late it comes, the rules about results of tools/call cover it.
		reply.Method, reply.Unprompted = wire.CallTool, false
		d = joined(d, judgeReply(p, reply))
	}
	// In the stateless revisions the server's requests travel inside its results.
	var judged []string
	for _, request := range r.body.Get("inputRequests").Members() {
		method := request.Get("method").Text()
		if slices.Contains(wire.ServerRequests, method) && !slices.Contains(judged, method) {
			judged = append(judged, method)
			reply.Method, reply.Unprompted = method, true
			d = joined(d, judgeReply(p, reply))
		}
	}
	return d
}

// joined returns the stricter of two decisions on one message, with the edits and the labels of both.
func joined(a, b Decision) Decision {
	d := stricter(a, b)
	d.Edits.Add(a.Edits)
	d.Edits.Add(b.Edits)
	d.Labels = slices.Concat(a.Labels, b.Labels)
	return d
}

// JudgeResult decides on the result of a call that came in no message of the protocol, as from a hook.
// Forward holds the result as it may go on.
func (g *Gate) JudgeResult(call policy.Call, id []byte, result wire.Value) Decision {
	entry := audit.Entry{Method: replyMethod, Tool: call.Tool, ID: id, Outbound: true, Bytes: len(result.Raw())}
	return g.decide(entry, func(c *decider) Decision {
		texts := wire.TextsOfResult(result)
		reply := c.policyReply(wire.CallTool, texts, entry.Bytes)
		reply.Tool, reply.LooseNames = call.Tool, call.LooseNames
		d := c.applyMonitorMode(func(p *policy.Policy) Decision { return judgeReply(p, reply) })
		d = c.conclude(entry, c.edit(result, texts, d, truncateResult))
		if !d.passesOrIsEdited() {
			d.Forward = nil
		}
		return d
	})
}

// policyReply returns a message, or one entry of a list, as the policy sees it.
func (c *decider) policyReply(method string, texts wire.TextList, size int) policy.Reply {
	return policy.Reply{
		Server: c.options.Server, Method: method, Size: size, Texts: texts, RegexTime: &c.regexTime,
	}
}

func judgeReply(p *policy.Policy, reply policy.Reply) Decision {
	return Decision{Verdict: p.JudgeReply(reply)}
}
