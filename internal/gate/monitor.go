package gate

import (
	"github.com/mcpwall/mcpwall/internal/policy"
)

// applyMonitorMode runs judge on the whole policy and, if that stops the message, again on the part
// that is enforced. A message that only rules in monitor mode stop goes on, with their action in Would.
// The user's answers count only in the enforced part, or a yes to a monitored rule would skip the rules below it.
func (c *decider) applyMonitorMode(judge func(*policy.Policy) Decision) Decision {
	d := judge(c.policy)
	enforced := c.policy.Enforced()
	if enforced == c.policy || d.Passes() {
		return d
	}
	actual := judge(enforced)
	if !actual.Passes() {
		return actual
	}
	if actual.approved && actual.RuleID == d.RuleID && actual.Rule == d.Rule { // No monitored rule had a part in it.
		actual.Labels = d.Labels
		return actual
	}
	if actual.approved {
		d.approved, d.approvedThisCall = true, actual.approvedThisCall
		d.Message = asSentence(d.Message) + " " + ApprovedMessage
	}
	d.Would, d.Action = d.Action.String(), policy.LogOnly
	return d
}
