package gate

import (
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/approval"
)

// This file holds the gate's side of `mcpwall approve` and `mcpwall allow --once`.

// canBeAllowed reports whether a decision stops a call because of a rule or a default action, which
// the user can overrule. Pins, rate limits and hidden tools have their own remedies.
func (c *decider) canBeAllowed(d Decision) bool {
	stops := d.Action == policy.Deny || d.Action == policy.Ask || d.approvedThisCall
	return stops && c.call != nil && !c.call.IsReplyToServer && d.Origin != "" && !d.byOtherCheck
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
	if d.Action != policy.Deny || c.options.Approvals == nil || p != c.policy.Enforced() {
		return false
	}
	managed, _ := p.Split()
	return !managed.JudgeCall(*c.call).Action.Stricter(policy.Ask) && c.takeApproval(c.ref())
}

// leaveForApproval stores the call for `mcpwall approve`, and returns advice for the agent.
func (c *decider) leaveForApproval(v policy.Verdict) string {
	if c.options.Approvals != nil {
		waiting := approval.Call{Digest: c.digest(), Summary: c.questionText(v), Project: c.policy.Project()}
		if err := c.options.Approvals.Add(waiting); err != nil {
			return "It could not be left for `mcpwall approve`: " + err.Error()
		}
	}
	return "To let it through once, the user can run `mcpwall approve` in their own terminal. " +
		"Then make the same call again."
}
