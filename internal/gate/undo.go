package gate

import (
	"cmp"
	"errors"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/state/undo"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// saveLosses copies what a call that may go on would destroy. If that cannot be done, the decision
// becomes a question.
func (c *decider) saveLosses(d Decision) Decision {
	settings := c.policy.Settings().Undo
	isToolCall := c.call != nil && c.call.Method == wire.CallTool && !c.call.IsReplyToServer
	if !settings.Enabled || c.options.Undo == nil || !isToolCall {
		return d
	}
	losses := undo.Find(c.whatCallDoes().Items(), c.policy.Env())
	if losses.Empty() {
		return d
	}
	allSaved := true
	call := undo.Call{Project: c.policy.Project(), Tool: quote(c.policy, c.call.Tool), Summary: c.undoTitle}
	call.MayGoUnsaved = func(it item.Item) bool {
		allSaved = false
		if d.Passes() && !d.approvedThisCall { // Nobody is asked twice about one call.
			d = c.judgeUnsaved(it, d)
		}
		return c.mayReachPeer(audit.Entry{}, d)
	}
	saved, err := c.options.Undo.Save(losses, call, undo.Limits(settings.Limits))
	d.undoID, d.notes = saved.ID, saved.Notes
	switch {
	case err != nil:
		d.Message = asSentence(d.Message) + " " + asSentence("The cause: "+errors.Unwrap(err).Error())
	case !allSaved && d.Action == policy.Ask:
		d.Message = asSentence(d.Message) + " " + asSentence("Undo: "+strings.Join(saved.Notes, "; "))
	}
	return d
}

// judgeUnsaved decides anew on a call that would pass, now that the loss of an item cannot be saved.
func (c *decider) judgeUnsaved(it item.Item, before Decision) Decision {
	c.call.Unsaved = it
	d := c.applyMonitorMode(func(p *policy.Policy) Decision {
		return c.applyAnswer(p, Decision{Verdict: p.JudgeUnsavedLoss(*c.call)}, notAsked)
	})
	if d.Rule == "" {
		return before
	}
	d.Labels = before.Labels
	return d
}

// undoTitle returns the call in words that the user will recognize in the list of undo points:
// its command as typed, or else its tool and the files that it changes.
func (c *decider) undoTitle() string {
	in := c.whatCallDoes()
	var words []string
	if len(in.Commands) > 0 {
		summary, _ := c.callSummary()
		arguments, _ := wire.ParseValue(summary)
		for _, name := range []string{"command", "cmd", "script"} {
			words = append(words, arguments.Get(name).Text())
		}
		return c.quoteCall(cmp.Or(cmp.Or(words...), in.Commands[0].String()))
	}
	words = append(words, c.call.Tool)
	for _, path := range in.Paths[:min(len(in.Paths), maxInList)] {
		words = append(words, strings.TrimPrefix(item.Visible(path.Readings[0]), c.policy.Project()+"/"))
	}
	return c.quoteCall(strings.Join(words, " "))
}
