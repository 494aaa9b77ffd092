package gate

import (
	"fmt"

	"github.com/mcpwall/mcpwall/internal/gate/mask"
	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// A decider makes the decision on one message. It holds one snapshot of the policy, so a reload
// cannot come between the verdict, the masks and the log entry.
type decider struct {
	*Gate
	policy *policy.Policy
	call   *policy.Call   // It is set if the message is a call from the client.
	intent *intent.Intent // Use whatCallDoes, which works it out at first need.
	labels *readLabels    // Use labelsSet, which reads them at first need.
	masker *mask.Masker   // Use callMasker, which builds it at first need.

	isLaterRound bool         // The call has come back with the input that the server asked for.
	regexTime    regex.Budget // All parts of a reply share it.
}

// decide runs judge on a snapshot of the policy. If anything in it panics, including a duty or the
// search for an exception, the message is refused and logged as entry describes it.
func (g *Gate) decide(entry audit.Entry, judge func(*decider) Decision) Decision {
	c := &decider{Gate: g, policy: g.Policy()}
	var d Decision
	cause := panicOf(func() { d = judge(c) })
	if cause == nil {
		return d
	}
	// Masking or logging may be what panics. The refusal then stands without its cause or its entry.
	d = refusal(internalRule, "A check failed inside mcpwall.")
	_ = panicOf(func() { d.Message = "A check failed inside mcpwall: " + c.quoteCall(fmt.Sprint(cause)) })
	_ = panicOf(func() { c.log(entry, d) })
	return d
}

func panicOf(f func()) (cause any) {
	defer func() { cause = recover() }()
	f()
	return nil
}

// whatCallDoes returns the intent of the call. The rules have worked it out already, if they needed it.
func (c *decider) whatCallDoes() *intent.Intent {
	if c.intent == nil {
		c.intent = c.policy.IntentOf(*c.call)
	}
	return c.intent
}
