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
		return c.judgeRequest(forServer, info, given)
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
			return c.judgeRequest(m, info, cannotAsk)
		}
		return c.judgeRequest(m, info, c.readAnswer(asked.question, reply.Result))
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
		return c.conclude(entry, c.judgeCall(wire.Value{}, given))
	})
}

// callOf returns a message as the policy sees it. Where a method has no arguments, its parameters stand in for them.
func (c *decider) callOf(m *wire.Message, info *RequestInfo) *policy.Call {
	call := &policy.Call{Server: c.options.Server, Method: m.Method, Tool: info.Tool, URI: info.uri}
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

func (c *decider) judgeRequest(m *wire.Message, info *RequestInfo, given answer) Decision {
	d := c.conclude(info.entry(), c.judgeCall(m.Params.Get(responsesKey), given))
	if !d.Passes() {
		return d
	}
	if d.approved && info.Stateless {
		info.approvedDigest = c.digest()
	}
	d.Forward = m.Root.Raw()
	return d
}

// judgeCall checks the rules, then whether the tool is withheld, then its rate limits, and last the
// user's answer. So nobody is asked about a call that would be refused anyway. inputResponses holds
// what the call answers to the server's own questions, and given is the user's answer to ours.
func (c *decider) judgeCall(inputResponses wire.Value, given answer) Decision {
	if c.options.Labels != nil {
		c.call.Labels = c.labelNames
	}
	d := c.applyMonitorMode(func(p *policy.Policy) Decision {
		given := given // This function may run twice, and each run starts from the same answer.
		d := Decision{Verdict: p.JudgeCall(*c.call)}
		c.intent = cmp.Or(d.Intent, c.intent)
		if given == notAsked && c.isAllowedOnce(p, d) {
			given = userSaidYes
		} else if !d.Passes() && d.Action != policy.Ask {
			return d
		}
		if other := c.judgeAnswerAndTool(p, inputResponses); !other.Passes() {
			other.byOtherCheck = true
			return other
		}
		settle := func() Decision { return c.applyAnswer(p, d, given) }
		switch {
		case given.refuses():
			return d
		case c.call.Method != wire.CallTool, given == laterRound: // A later round has been counted with the first.
			return settle()
		}
		return c.withinLimits(p, c.call.Tool, settle)
	})
	// A no stands even if the policy has stopped asking, or monitor mode has begun, since the question.
	if given.refuses() && (d.Passes() || d.Action == policy.Ask) {
		return c.refuseUnapproved(d.Verdict, given)
	}
	return d
}

// judgeAnswerAndTool checks the answers that a call carries for the server, and that its tool is not withheld.
func (c *decider) judgeAnswerAndTool(p *policy.Policy, inputResponses wire.Value) Decision {
	d := c.judgeAnswerToServer(p, inputResponses)
	if d.Passes() && c.call.Method == wire.CallTool {
		return c.judgeListedTool(p, c.call.Tool)
	}
	return d
}

// ReplyFromClient decides on the client's reply to a request of the server's, such as a sampled message.
func (g *Gate) ReplyFromClient(m *wire.Message, to RequestInfo) Decision {
	entry := to.replyEntry(m)
	return g.decide(entry, func(c *decider) Decision {
		answer := cmp.Or(m.Result, m.Error)
		c.call = &policy.Call{Server: c.options.Server, Method: to.Method, Arguments: answer, SecretsOnly: true}
		d := c.applyMonitorMode(func(p *policy.Policy) Decision { return c.judgeAnswerToServer(p, answer) })
		d = c.conclude(entry, d)
		if d.Passes() {
			d.Forward = m.Root.Raw()
		}
		return d
	})
}

// judgeAnswerToServer looks for secrets in what the client answers to a server's request. There is no way
// to put a question about an answer, so a rule that would ask refuses it.
func (c *decider) judgeAnswerToServer(p *policy.Policy, answer wire.Value) Decision {
	if !answer.Exists() {
		return allowed()
	}
	call := *c.call
	call.Arguments, call.SecretsOnly = answer, true
	d := Decision{Verdict: p.JudgeCall(call)}
	if d.Action == policy.Ask {
		d.Action = policy.Deny
	}
	return d
}
