package gate

import (
	"cmp"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// judgeCall checks the rules, then whether the tool is withheld, then its rate limits, and last the
// user's answer. So nobody is asked about a call that would be refused anyway. inputResponses holds
// the call's replies to the server's own requests, and given is the user's answer to our question.
func (c *decider) judgeCall(inputResponses wire.Value, given answer) Decision {
	d := c.applyMonitorMode(func(p *policy.Policy) Decision {
		given := given // This function may run twice, and each run starts from the same answer.
		d := Decision{Verdict: p.JudgeCall(*c.call)}
		c.intent = cmp.Or(d.Intent, c.intent)
		if given == notAsked && c.isAllowedOnce(p, d) {
			given = userSaidYes
		} else if !d.Passes() && d.Action != policy.Ask {
			return d
		}
		if other := c.judgeRepliesAndTool(p, inputResponses); !other.Passes() {
			other.byOtherCheck = true
			return other
		}
		settle := func() Decision { return c.applyAnswer(p, d, given) }
		switch {
		case given.refuses():
			return d
		case c.call.Method != wire.CallTool, c.isLaterRound: // A later round has been counted with the first.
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

// judgeRepliesAndTool checks the replies that a call carries for the server, and that its tool is not withheld.
func (c *decider) judgeRepliesAndTool(p *policy.Policy, inputResponses wire.Value) Decision {
	d := c.judgeReplyToServer(p, inputResponses)
	if d.Passes() && c.call.Method == wire.CallTool {
		return c.judgeListedTool(p, c.call.Tool)
	}
	return d
}
