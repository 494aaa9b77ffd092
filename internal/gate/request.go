package gate

import (
	"bytes"
	"fmt"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// An Origin is what must be remembered of a request to judge and replace its reply.
type Origin struct {
	ID     []byte
	Method string
	Tool   string
	Modern bool

	uri      string
	task     string // the task that the request is about
	approved string // the call's digest, if the user approved it
	sent     time.Time
}

// OriginOf returns the Origin of a request. It shares no memory with the message.
func (g *Gate) OriginOf(m *wire.Message) Origin {
	o := Origin{ID: bytes.Clone(m.ID.Raw()), Method: m.Method, Modern: m.Modern(), sent: g.now()}
	switch {
	case m.Method == wire.CallTool:
		o.Tool = m.Params.Get("name").Text()
	case m.Method == wire.ReadResource:
		o.uri = m.Params.Get("uri").Text()
	case aboutTask(m.Method):
		o.task = m.Params.Get("taskId").Text()
	}
	return o
}

// CallOf returns a request or notification from the client as the policy sees it. Where a method
// has no arguments, its parameters stand in for them.
func (g *Gate) CallOf(m *wire.Message, o *Origin) policy.Call {
	call := policy.Call{Server: g.server, Method: m.Method, Tool: o.Tool, URI: o.uri, Arguments: m.Params.Get("arguments")}
	if m.Method == wire.GetPrompt {
		call.Prompt = m.Params.Get("name").Text()
	} else if m.Method != wire.CallTool {
		call.Arguments = m.Params
		edits := wire.Remove(m.Params, func(name string, _ wire.Value) bool {
			return name == "_meta" || wire.Acts(m.Method) && (name == stateKey || name == responsesKey)
		})
		if len(edits) > 0 {
			call.Arguments, _ = wire.ParseValue(wire.Splice(m.Params, edits)) // JSON less some members is JSON
		}
	}
	return call
}

// A Ruling is the decision on a message from the client, with what is needed to carry it out.
type Ruling struct {
	Decision
	Call    policy.Call
	Forward []byte // the message, less any answer to our own question
}

// Inbound judges a request or notification from the client. It notes an approval in the Origin.
func (g *Gate) Inbound(m *wire.Message, o *Origin) Ruling {
	r := Ruling{Call: g.CallOf(m, o), Forward: m.Root.Raw()}
	r.Decision = g.decide(r.Call, o.ID, g.resume(m, &r))
	if r.approved && o.Modern {
		o.approved = g.digest(r.Call)
	}
	return r
}

// Answered judges a call again, now that the user has replied to the Form about it.
// An absent result is no answer.
func (g *Gate) Answered(r Ruling, id []byte, result wire.Value) Ruling {
	r.Decision = g.decide(r.Call, id, g.readAnswer(subjectOf(r.Call, r.Decision), result))
	return r
}

// Request judges a call that came in no message of the protocol.
func (g *Gate) Request(call policy.Call, id []byte) Decision {
	if call.Server == "" {
		call.Server = g.server
	}
	return g.decide(call, id, unasked)
}

func (g *Gate) decide(call policy.Call, id []byte, given answer) Decision {
	d := g.inMode(func(p *policy.Policy) Decision {
		d := Decision{Verdict: p.Request(call)}
		if d.Action == policy.Deny || d.Action == policy.Hide {
			return d
		}
		if call.Method != wire.CallTool {
			return g.consent(p, call, d, given)
		}
		if refusal, ok := g.withheld(p, call.Tool); ok {
			return refusal
		}
		if given == nextRound { // the same call goes on, and is counted already
			return g.consent(p, call, d, given)
		}
		return g.limited(p, call.Tool, func() Decision { return g.consent(p, call, d, given) })
	})
	if d.Passes() && given.refuses() { // monitor mode may have begun since the question
		d = g.consent(g.Policy(), call, Decision{Verdict: d.Verdict}, given)
	}
	g.recordCall(call, id, d)
	return d
}

// digest names one exact call. The client may space and order the arguments anew when it tries again.
func (g *Gate) digest(call policy.Call) string {
	text := fmt.Appendf(nil, "%q ", []string{call.Server, g.Policy().Project(), call.Cwd, call.Method, call.Tool, call.Prompt, call.URI})
	return hashOf(wire.AppendCanonical(text, call.Arguments))
}
