package gate

import (
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// filterList judges each entry of a list alone, so that only the offending ones are left out. Given
// the decision on the rest of the message, it returns the entries' edits and the strictest decision of all.
func (c *decider) filterList(r *serverMessage, rest Decision) ([]wire.Edit, Decision) {
	method, list := r.to.Method, r.List(r.to.Method)
	if list.Kind() != wire.Array {
		return nil, rest
	}
	if method == wire.ListTools {
		c.tools.mu.Lock()
		defer c.tools.mu.Unlock()
		// Most clients stop at an empty cursor. If that did not end the listing, every later tool would be trusted.
		c.observeTools(list, r.Result.Get("nextCursor").Text() == "")
	}
	var masks []wire.Edit
	strictest := rest
	removals := wire.Remove(list, func(_ string, value wire.Value) bool {
		texts := wire.TextsOfListEntry(value, method)
		d := c.applyMonitorMode(func(p *policy.Policy) Decision { return c.judgeListEntry(p, method, value, texts) })
		if method == wire.ListTools {
			d.Listed = value.Get("name").Text()
		}
		if d.Action != policy.Allow && (d.Rule != rest.Rule || len(d.Edits.Masks) > 0) || len(d.Labels) > 0 {
			d.redactions = c.countMasks(texts, d.Edits.Masks)
			d = c.conclude(audit.Entry{Method: replyMethod, Tool: d.Listed, ID: r.to.ID, Outbound: true}, d)
		}
		masks = append(masks, d.maskEdits(texts)...)
		strictest = stricter(strictest, d)
		return !d.passesOrIsEdited()
	})
	return append(removals, masks...), strictest
}

func (c *decider) judgeListEntry(p *policy.Policy, method string, entry wire.Value, texts wire.TextList) Decision {
	reply := c.policyReply(method, texts, len(entry.Raw()))
	switch method {
	case wire.ListTools:
		return c.judgeDefinition(p, entry, reply)
	case listTasks:
		reply.Tool, reply.AnyTool = c.toolOfTask(entry.Get("taskId").Text())
		if hasOutcome(entry) {
			asResult := reply
			asResult.Method, asResult.Size = wire.CallTool, 0 // Rules about size leave listings alone.
			return joined(judgeReply(p, reply), judgeReply(p, asResult))
		}
	}
	return judgeReply(p, reply)
}
