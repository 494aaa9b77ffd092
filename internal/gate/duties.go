package gate

import (
	"github.com/mcpwall/mcpwall/internal/gate/mask"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// conclude carries out the duties that come with a decision on the message that entry describes.
// Every message comes through here before it moves on, from the proxy and from hooks alike. A new
// duty belongs here, and may still change the decision.
func (c *decider) conclude(entry audit.Entry, d Decision) Decision {
	if c.call != nil && d.Intent != nil {
		c.intent = d.Intent
	}
	if c.mayReachPeer(entry, d) {
		d = c.saveLosses(d)
	}
	if c.mayReachPeer(entry, d) {
		d = c.setLabels(entry, d)
	} else {
		d.Labels = nil
	}
	if c.call != nil && d.Action.Stricter(policy.Ask) {
		c.masker = mask.For(c.policy.ForRefusal(), c.call.Arguments, c.call.URI)
	}
	d = c.explain(entry, d)
	c.log(entry, d)
	return d
}

// mayReachPeer reports whether a message may reach the other side after a decision.
func (c *decider) mayReachPeer(entry audit.Entry, d Decision) bool {
	return d.passesOrIsEdited() || d.Action == policy.Ask && c.options.ClientAsks ||
		entry.Outbound && c.options.CannotWithhold
}
