package gate

// This file keeps secrets out of the words that the gate logs or sends back.

import (
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/gate/mask"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// maxQuote is the most characters of a name or a match that are logged or sent back.
const maxQuote = 300

// Quote returns a peer's text without secrets, cut to a length that suits a log line.
func (g *Gate) Quote(text string) string { return quote(g.Policy(), text) }

func quote(p *policy.Policy, text string) string {
	if text == "" {
		return ""
	}
	return display.Clip(mask.Text(p, text), maxQuote)
}

// callMasker returns the masker that knows the secrets of the call. A call that is plainly allowed never needs it.
func (c *decider) callMasker() *mask.Masker {
	switch {
	case c.masker != nil:
	case c.call != nil:
		c.masker = mask.For(c.policy, c.call.Arguments, c.call.URI)
	default:
		c.masker = mask.For(c.policy, wire.Value{})
	}
	return c.masker
}

// quoteCall is Quote for text that was derived from the call. It masks before it cuts.
func (c *decider) quoteCall(text string) string {
	return display.Clip(c.callMasker().Text(text), maxQuote)
}
