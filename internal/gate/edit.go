package gate

import (
	"fmt"
	"slices"

	"github.com/mcpwall/mcpwall/internal/gate/mask"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A truncateFunc returns a value in about limit bytes, or nil if it cannot be that short.
type truncateFunc func(value wire.Value, limit int) []byte

// edit sets Forward to a message, or a hook's result, after masking and then truncating it.
// If it cannot be truncated, the decision becomes a refusal.
func (c *decider) edit(root wire.Value, texts wire.TextList, d Decision, shorten truncateFunc) Decision {
	d.redactions = c.countMasks(texts, d.Edits.Masks)
	d.Forward = wire.Splice(root, d.maskEdits(texts))
	if !d.Action.IsEdit() || d.Edits.MaxSize == 0 {
		return d
	}
	masked, err := wire.ParseValue(d.Forward)
	d.Forward = nil
	if err == nil {
		d.Forward = shorten(masked, d.Edits.MaxSize)
	}
	if d.Forward == nil {
		d.Action, d.Rule, d.redactions = policy.Deny, d.Edits.SizeRule, nil
		d.Message = fmt.Sprintf("The result cannot be shortened to %d bytes. Ask for less at a time.", d.Edits.MaxSize)
	} else if d.Action == policy.Redact {
		d.Message += fmt.Sprintf("; shortened by rule %q", d.Edits.SizeRule)
	}
	return d
}

// maskEdits returns the edits that the decision calls for. Monitor mode counts masks, but makes none.
func (d Decision) maskEdits(texts wire.TextList) []wire.Edit {
	if d.Action != policy.Redact {
		return nil
	}
	return mask.Edits(texts, d.Edits.Masks, scan.Mask)
}

// countMasks counts the masks of each kind for the log.
func (c *decider) countMasks(texts wire.TextList, spans []policy.Span) []audit.Redaction {
	var counts []audit.Redaction
	for _, span := range spans {
		i := slices.IndexFunc(counts, func(r audit.Redaction) bool { return r.Name == span.Kind })
		if i < 0 {
			i, counts = len(counts), append(counts, audit.Redaction{Name: span.Kind})
		}
		counts[i].Count++
		// The hash of a phone number or a salary would give it away, since there are few enough to try them all.
		isGuessable := span.Class == scan.Personal || span.Class == scan.Field
		if c.policy.Settings().LogHashes && !isGuessable && counts[i].Count <= audit.MaxHashes {
			secret := texts.Value(span.Text).Bytes()[span.Start:span.End]
			counts[i].Hashes = append(counts[i].Hashes, digestOf(secret))
		}
	}
	return counts
}
