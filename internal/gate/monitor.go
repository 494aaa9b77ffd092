package gate

import (
	"github.com/mcpwall/mcpwall/internal/policy"
)

// applyMonitorMode runs judge on the whole policy and, if that stops the message, again on the part
// that is enforced. A message that only rules in monitor mode stop goes on, with their action in Would.
func (c *decider) applyMonitorMode(judge func(*policy.Policy) Decision) Decision {
	d := judge(c.policy)
	enforced := c.policy.Enforced()
	if enforced == c.policy || d.Passes() {
		return d
	}
	if stopped := judge(enforced); !stopped.Passes() {
		return stopped
	}
	d.Would, d.Action = d.Action.String(), policy.LogOnly
	return d
}
