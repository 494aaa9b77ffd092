package gate

import (
	"fmt"
	"slices"

	"github.com/mcpwall/mcpwall/internal/gate/mask"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A response is a message from the server that is being judged.
type response struct {
	*wire.Message
	to    RequestInfo // This describes the request that it answers, or else the message itself.
	body  wire.Value  // This is its result or its parameters.
	texts wire.TextList
}

// FromServer decides on a message from the server. For a reply, to describes the request that it
// answers. For the server's own request or notification, to is InfoOf the message.
func (g *Gate) FromServer(m *wire.Message, to RequestInfo) Decision {
	r := &response{Message: m, to: to, body: m.Result}
	entry := to.replyEntry(m)
	if m.Kind != wire.Reply {
		r.body, entry = m.Params, to.entry()
		entry.Bytes = len(m.Params.Raw())
	}
	if m.Kind == wire.Reply || r.isAboutOneTask() {
		if err := wire.CheckResult(to.Method, r.body); err != nil {
			d := g.Unreadable(wire.Message{Kind: m.Kind, ID: m.ID, Err: err}, true)
			if m.Kind == wire.Reply {
				d.Forward = UnreadableReply(to.ID, err, true)
			}
			return d
		}
	}
	entry.Outbound = true
	return g.decide(entry, func(c *decider) Decision { return c.judgeResponse(r, entry) })
}

func (c *decider) judgeResponse(r *response, entry audit.Entry) Decision {
	r.texts = wire.TextsOfMessage(r.Message, r.to.Method)
	reply := c.replyOf(r.to.Method, r.texts, entry.Bytes)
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
	if !d.goesOn() {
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
func judgeWithCarriedMessages(p *policy.Policy, r *response, reply policy.Reply) Decision {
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
		reply := c.replyOf(wire.CallTool, texts, entry.Bytes)
		reply.Tool, reply.LooseNames = call.Tool, call.LooseNames
		d := c.applyMonitorMode(func(p *policy.Policy) Decision { return judgeReply(p, reply) })
		d = c.conclude(entry, c.edit(result, texts, d, truncateResult))
		if !d.goesOn() {
			d.Forward = nil
		}
		return d
	})
}

// replyOf returns a message, or one item of a list, as the policy sees it.
func (c *decider) replyOf(method string, texts wire.TextList, size int) policy.Reply {
	return policy.Reply{
		Server: c.options.Server, Method: method, Size: size, Texts: texts, RegexTime: &c.regexTime,
	}
}

func judgeReply(p *policy.Policy, reply policy.Reply) Decision {
	return Decision{Verdict: p.JudgeReply(reply)}
}

// A truncateFunc returns a value in about limit bytes, or nil if it cannot be that short.
type truncateFunc func(value wire.Value, limit int) []byte

// edit sets Forward to a message, or a hook's result, after masking and then truncating it.
// If it cannot be truncated, the decision becomes a refusal.
func (c *decider) edit(root wire.Value, texts wire.TextList, d Decision, shorten truncateFunc) Decision {
	d.redactions = c.countMasks(texts, d.Edits.Masks)
	d.Forward = wire.Splice(root, d.maskEdits(texts))
	if !d.Action.IsEdit() || d.Edits.MaxSize == 0 {
		return d
	}
	masked, err := wire.ParseValue(d.Forward)
	d.Forward = nil
	if err == nil {
		d.Forward = shorten(masked, d.Edits.MaxSize)
	}
	if d.Forward == nil {
		d.Action, d.Rule, d.redactions = policy.Deny, d.Edits.SizeRule, nil
		d.Message = fmt.Sprintf("The result cannot be shortened to %d bytes. Ask for less at a time.", d.Edits.MaxSize)
	} else if d.Action == policy.Redact {
		d.Message += fmt.Sprintf("; shortened by rule %q", d.Edits.SizeRule)
	}
	return d
}

// maskEdits returns the edits that the decision calls for. Monitor mode counts masks, but makes none.
func (d Decision) maskEdits(texts wire.TextList) []wire.Edit {
	if d.Action != policy.Redact {
		return nil
	}
	return mask.Edits(texts, d.Edits.Masks, scan.Mask)
}

// countMasks counts the masks of each kind for the log.
func (c *decider) countMasks(texts wire.TextList, spans []policy.Span) []audit.Redaction {
	var counts []audit.Redaction
	for _, span := range spans {
		i := slices.IndexFunc(counts, func(r audit.Redaction) bool { return r.Name == span.Kind })
		if i < 0 {
			i, counts = len(counts), append(counts, audit.Redaction{Name: span.Kind})
		}
		counts[i].Count++
		// The hash of a phone number or a salary would give it away, since there are few enough to try them all.
		isGuessable := span.Class == scan.Personal || span.Class == scan.Field
		if c.policy.Settings().LogHashes && !isGuessable && counts[i].Count <= audit.MaxHashes {
			secret := texts.Value(span.Text).Bytes()[span.Start:span.End]
			counts[i].Hashes = append(counts[i].Hashes, hashOf(secret))
		}
	}
	return counts
}
