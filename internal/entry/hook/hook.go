// Package hook applies the policy to a client's own tools, through the hooks that the client runs
// before and after a tool call.
//
// It only translates: an event becomes a call or a result for the gate, and the gate's decision
// becomes the client's answer. What differs between clients is in the table in clients.go.
//
// It never answers "allow", which in some clients skips their own prompt. Clients let a call through
// when its hook fails, so the caller must turn any error from here into exit status 2, which blocks.
package hook

import (
	"fmt"
	"strings"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Options are what an event is judged with.
type Options struct {
	// Gate holds the policy, the log and the stores. The event supplies the server.
	Gate gate.Options
	// FindServer returns a server's name in the client's files, or "" if they do not list it, and
	// whether it is sure to run behind the proxy.
	FindServer func(Server) (name string, wrapped bool)
	// IdentifyServer returns the server of each entry in the client's files that could be meant.
	IdentifyServer func(Server) []policy.Server
	// Home is the user's home folder, where the warnings that were given are remembered.
	Home string
	// PolicyWarnings is what the user should know about the policy in force.
	PolicyWarnings []string
	// Warn prints a warning, for a client that shows none of a hook's messages.
	Warn func(string)
}

// Judge returns what to print for the client, which may be nothing.
func (e *Event) Judge(o Options) ([]byte, error) {
	readings, wrapped := e.readings(o)
	if wrapped {
		return e.encode(nil), nil
	}
	call, labels := e.strictest(o.Gate, readings)
	options := o.Gate
	options.Server, options.ExtraLabels = call.Server, labels
	options.ClientAsks, options.CannotWithhold = e.canAsk, !e.canReplace && !e.judgesCall
	options.Record = func(entry audit.Entry) { o.Gate.Record(e.asCarriedOut(entry)) }
	g := gate.New(options)

	if refusal := e.refuseUnlisted(g, call, o); refusal != nil {
		return e.encode(refusal), nil
	}
	a, err := e.judgeCall(g, call)
	if a == nil && err == nil {
		a, err = e.judgeResult(g, call)
	}
	if err != nil {
		return nil, err
	}
	return e.encode(append(a, e.warn(g, o)...)), nil
}

func (e *Event) judgeCall(g *gate.Gate, call policy.Call) (answer, error) {
	if !e.judgesCall {
		return nil, nil
	}
	if err := e.checkSize(g, e.input); err != nil {
		return nil, err
	}
	d := g.JudgeCall(call, e.id)
	switch {
	case d.Passes():
		return nil, nil
	case d.Action == policy.Ask && e.canAsk:
		return e.client.decide(e, "ask", d.Question()), nil
	case d.Action == policy.Ask:
		d = g.CannotAsk(d)
	}
	return e.client.decide(e, "deny", display.Line(d.Refusal())), nil
}

func (e *Event) judgeResult(g *gate.Gate, call policy.Call) (answer, error) {
	if !e.result.Exists() {
		return nil, nil
	}
	if err := e.checkSize(g, e.result); err != nil {
		return nil, err
	}
	d := g.JudgeResult(call, e.id, e.result)
	switch {
	case d.Passes():
		return nil, nil
	case e.canReplace && (d.Action == policy.Redact || d.Action == policy.Truncate):
		result, err := wire.ParseValue(d.Forward)
		if err != nil {
			return nil, fmt.Errorf("masking the result: %w", err)
		}
		return e.client.mask(e, result), nil
	case e.canReplace:
		return e.client.block(e, d.Notice()), nil
	case e.judgesCall && d.Action == policy.Redact:
		const reason = "[mcpwall] This file holds something that must be masked, which cannot be done here " +
			"(rule %s). Ask the user for the part you need."
		return e.client.decide(e, "deny", fmt.Sprintf(reason, d.Rule)), nil
	case e.judgesCall:
		return e.client.decide(e, "deny", d.Notice()), nil
	}
	return nil, nil // The client can do nothing about this result, and the log says so.
}

func (e *Event) checkSize(g *gate.Gate, v wire.Value) error {
	if limit := g.Policy().Settings().MaxMessageBytes; len(v.Raw()) > limit {
		return fmt.Errorf("the %s event is larger than max_message_bytes (%d)", e.name, limit)
	}
	return nil
}

// connection names the client's session in the log.
func (e *Event) connection() string { return strings.TrimSuffix(e.client.ID+":"+e.session, ":") }

// asCarriedOut makes a log entry say what really happens, where the client cannot do to a result
// what the gate decided.
func (e *Event) asCarriedOut(entry audit.Entry) audit.Entry {
	entry.Connection = e.connection()
	passes := entry.Action == policy.Allow.String() || entry.Action == policy.LogOnly.String()
	if !entry.Outbound || passes || e.canReplace {
		return entry
	}
	if e.judgesCall {
		entry.Action, entry.RedactedPatterns = policy.Deny.String(), nil
		return entry
	}
	entry.Action, entry.Would = policy.LogOnly.String(), entry.Action
	entry.Message = "The client lets no hook change this result, so the agent saw it whole."
	return entry
}
