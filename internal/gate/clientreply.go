package gate

import (
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// ReplyFromClient decides on the client's reply to a request of the server's, such as a sampled message.
func (g *Gate) ReplyFromClient(m *wire.Message, to RequestInfo) Decision {
	entry := to.replyEntry(m)
	return g.decide(entry, func(c *decider) Decision {
		reply := m.Result
		if m.Error.Exists() {
			reply = m.Error
		}
		c.call = &policy.Call{Server: c.options.Server, Method: to.Method, Arguments: reply, IsReplyToServer: true}
		d := c.applyMonitorMode(func(p *policy.Policy) Decision { return c.judgeReplyToServer(p, reply) })
		d = c.conclude(entry, d)
		if d.Passes() {
			d.Forward = m.Root.Raw()
		}
		return d
	})
}

// judgeReplyToServer looks for secrets in the client's reply to a server's request. There is no way
// to put a question about a reply, so a rule that would ask refuses it.
func (c *decider) judgeReplyToServer(p *policy.Policy, reply wire.Value) Decision {
	if !reply.Exists() {
		return allowed()
	}
	call := *c.call
	call.Arguments, call.IsReplyToServer = reply, true
	d := Decision{Verdict: p.JudgeCall(call)}
	if d.Action == policy.Ask {
		d.Action = policy.Deny
	}
	return d
}
