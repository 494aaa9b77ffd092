package gate

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// explain adds what the user needs in order to act on a decision, and takes the call's secrets out of its words.
func (c *decider) explain(entry audit.Entry, d Decision) Decision {
	d.Exception = c.suggestException(entry, d)
	if c.canBeAllowed(d) && !d.Exception.Managed {
		d.Ref = c.ref()
	}
	if len(d.After) > 0 && !d.approved {
		d.Message = asSentence(d.Message) + c.describeLabels(d.After)
	}
	if c.call != nil && (c.intent != nil || c.options.DryRun) {
		d.Does = c.whatCallDoes().Effects().Names()
	}
	if d.Matched != "" && !slices.Contains(scan.Kinds(), d.Matched) { // The name of a kind of secret is no secret.
		d.Matched = c.quoteCall(d.Matched)
	}
	if d.Message != "" {
		d.Message = c.callMasker().Known(d.Message)
	}
	if d.Action == policy.Ask && c.call != nil {
		d.question, d.call, d.id = c.newQuestion(d.Verdict), c.call, entry.ID
	}
	return d
}

// suggestException returns an exception for a message that a rule has stopped, or would have.
// One that holds a secret of the call is dropped, since it would not work with a mask in it.
func (c *decider) suggestException(entry audit.Entry, d Decision) advise.Suggestion {
	dryRun := c.options.DryRun
	denies := d.Action == policy.Deny || d.Would == policy.Deny.String()
	p := c.policy
	if d.Would == "" { // Rules that are only on trial need no exception.
		p = p.Enforced()
	}
	var exception advise.Suggestion
	switch {
	case d.Passes() && d.Would == "", d.byOtherCheck, c.call != nil && c.call.IsReplyToServer:
		return exception
	case !dryRun && c.options.Record == nil: // Nobody would see it.
		return exception
	case c.call != nil && dryRun:
		exception = advise.SuggestException(p, *c.call)
	case c.call != nil:
		var logged wire.Value
		if c.policy.Settings().LogRefusedCalls {
			summary, _ := c.callSummary()
			logged, _ = wire.ParseValue(summary)
		}
		exception = advise.SuggestExceptionForLog(p, *c.call, logged)
	case entry.Outbound && d.Origin != "" && d.Listed == "" && (dryRun || denies):
		exception = advise.SuggestReplyException(c.policy, d.Verdict, c.options.Server, quote(c.policy, entry.Tool))
	}
	if c.callMasker().Known(exception.YAML) != exception.YAML {
		return advise.Suggestion{}
	}
	return exception
}

func asSentence(text string) string {
	text = strings.TrimSpace(text)
	if strings.TrimRight(text, ".!?") == text {
		return text + "."
	}
	return text
}
