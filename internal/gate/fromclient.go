package gate

import (
	"cmp"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// FromClient decides on a request or notification from the client. It notes an approval in info.
func (g *Gate) FromClient(m *wire.Message, info *RequestInfo) Decision {
	return g.decide(info.entry(), func(c *decider) Decision {
		c.call = c.callOf(m, info)
		if !info.listed && c.needsListing() {
			return Decision{NeedsListing: true}
		}
		forServer, given := c.takeAnswer(m)
		return c.judgeClientMessage(forServer, info, given)
	})
}

// AfterListing decides on a call that has waited for the server's list of tools. If there is no
// complete list, failure says why.
func (g *Gate) AfterListing(m *wire.Message, info *RequestInfo, failure error) Decision {
	if failure == nil {
		info.listed = true
		return g.FromClient(m, info)
	}
	message := "The server did not list its tools (" + failure.Error() +
		"), so this one could not be compared with its pin. Try again."
	return g.decide(info.entry(), func(c *decider) Decision {
		return c.conclude(info.entry(), refusal(pinRule, message))
	})
}

// AfterQuestion decides on a call again, given the client's reply to the Form of the first decision.
// An empty reply means that none came.
func (g *Gate) AfterQuestion(m *wire.Message, info *RequestInfo, asked Decision, reply *wire.Message) Decision {
	return g.decide(info.entry(), func(c *decider) Decision {
		c.call = c.callOf(m, info)
		c.call.Unsaved = asked.question.unsaved
		if reply.Error.Exists() {
			return c.judgeClientMessage(m, info, cannotAsk)
		}
		return c.judgeClientMessage(m, info, c.readAnswer(asked.question, reply.Result))
	})
}

// JudgeCall decides on a call that came in no message of the protocol, as from a hook.
func (g *Gate) JudgeCall(call policy.Call, id []byte) Decision {
	return g.decideWithoutMessage(call, id, notAsked)
}

// CannotAsk decides again on a call whose question the client cannot show, and leaves it for `mcpwall approve`.
func (g *Gate) CannotAsk(asked Decision) Decision {
	return g.decideWithoutMessage(*asked.call, asked.id, cannotAsk)
}

func (g *Gate) decideWithoutMessage(call policy.Call, id []byte, given answer) Decision {
	call.Server = cmp.Or(call.Server, g.options.Server)
	entry := audit.Entry{Method: call.Method, Tool: call.Tool, ID: id}
	return g.decide(entry, func(c *decider) Decision {
		c.call = &call
		if c.options.Labels != nil { // A policy's test brings its own.
			c.call.Labels = c.labelNames
		}
		return c.conclude(entry, c.judgeCall(wire.Value{}, given))
	})
}

// callOf returns a message as the policy sees it. Where a method has no arguments, its parameters stand in for them.
func (c *decider) callOf(m *wire.Message, info *RequestInfo) *policy.Call {
	call := &policy.Call{Server: c.options.Server, Method: m.Method, Tool: info.Tool, URI: info.uri}
	call.Labels = c.labelNames
	switch m.Method {
	case wire.CallTool:
		call.Arguments = m.Params.Get("arguments")
	case wire.GetPrompt:
		call.Prompt, call.Arguments = m.Params.Get("name").Text(), m.Params.Get("arguments")
	default:
		call.Arguments = m.Params
		edits := wire.Remove(m.Params, func(name string, _ wire.Value) bool {
			return name == "_meta" || wire.Acts(m.Method) && (name == stateKey || name == responsesKey)
		})
		if len(edits) > 0 {
			call.Arguments, _ = wire.ParseValue(wire.Splice(m.Params, edits)) // Removing members leaves valid JSON.
		}
	}
	return call
}

func (c *decider) judgeClientMessage(m *wire.Message, info *RequestInfo, given answer) Decision {
	d := c.conclude(info.entry(), c.judgeCall(m.Params.Get(responsesKey), given))
	if !d.Passes() {
		return d
	}
	if info.Stateless && (d.approved || c.policy.Limits(c.call.Tool) != nil) {
		info.digest, info.approved = c.digest(), d.approved
	}
	d.Forward = m.Root.Raw()
	return d
}
