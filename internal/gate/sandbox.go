package gate

import (
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// sandboxRule is the rule, and the method, under which the log tells of a server's sandbox.
const sandboxRule = "sandbox"

// RecordSandbox logs what a server's sandbox allows, has refused or, with LogOnly, cannot enforce.
// The texts may hold the server's own words.
func (g *Gate) RecordSandbox(action policy.Action, message, matched string) {
	entry := audit.Entry{Method: sandboxRule}
	g.decide(entry, func(c *decider) Decision {
		d := Decision{Verdict: policy.Verdict{Action: action, Rule: sandboxRule, Matched: matched}}
		d.Message = c.callMasker().Text(message)
		if action == policy.LogOnly {
			d.Would = policy.Deny.String() // Without best_effort, the start would have been refused.
		}
		return c.conclude(entry, d)
	})
}
