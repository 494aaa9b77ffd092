package gate

import "github.com/mcpwall/mcpwall/internal/policy"

// This file holds the gate's side of `mcpwall approve` and `mcpwall allow --once`.

// canBeAllowed reports whether a decision stops a call because of a rule or a default action, which
// the user can overrule. Pins, rate limits and hidden tools have their own remedies.
func (c *decider) canBeAllowed(d Decision) bool {
	stops := d.Action == policy.Deny || d.Action == policy.Ask || d.approvedThisCall
	return stops && c.call != nil && !c.call.SecretsOnly && d.Origin != "" && !d.byOtherCheck
}

// ref returns the name of the call for `mcpwall allow`, or "" if it cannot have one.
func (c *decider) ref() string {
	if c.options.Approvals == nil {
		return ""
	}
	ref, _ := c.options.Approvals.Ref(c.digest()) // Without a name, the refusal only lacks its advice.
	return ref
}

// takeApproval uses up the user's approval of the call with this digest or ref.
func (c *decider) takeApproval(name string) bool {
	return c.options.Approvals != nil && name != "" && c.options.Approvals.Take(name)
}

// isAllowedOnce reports whether the user has let a denied call through, and uses that up. Nobody
// can do so against the managed file.
func (c *decider) isAllowedOnce(p *policy.Policy, d Decision) bool {
	if d.Action != policy.Deny || c.options.Approvals == nil {
		return false
	}
	managed, _ := p.Split()
	return !managed.JudgeCall(*c.call).Action.Stricter(policy.Ask) && c.takeApproval(c.ref())
}
