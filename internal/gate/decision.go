package gate

import (
	"fmt"
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// The gate's own refusals are logged under these rule names.
const (
	internalRule = "internal_error"
	protocolRule = "protocol"
	pinRule      = "tool_pinning"
	limitRule    = "rate_limit"
	labelRule    = "labels"
)

// IsOwnRule reports whether a rule name stands for one of the gate's own checks, which rest on more
// than the message and the policy.
func IsOwnRule(name string) bool {
	own := []string{internalRule, protocolRule, pinRule, limitRule, labelRule, policy.UnsavedLossRule}
	return slices.Contains(own, name)
}

// A Decision is what happens to a message. The zero Decision refuses it.
type Decision struct {
	policy.Verdict
	// Forward is what the receiver gets: the message, its masked form, or a notice in its place.
	// If it is nil, nothing goes on and the request concerned gets RefusalReply.
	Forward []byte
	// NeedsListing says that nothing is decided until the server has listed its tools. See Gate.AfterListing.
	NeedsListing bool
	// Would is the action that monitor mode did not take. Action is then LogOnly.
	Would string
	// Listed names the tool that the decision is about, if that is one tool of a listing.
	Listed string
	// Exception says how the user can let the message through.
	Exception advise.Suggestion
	// Ref names a stopped call to `mcpwall allow`.
	Ref string
	// Does lists the effects of a call.
	Does []string

	approved         bool   // The user has said yes to this call, or to all like it.
	approvedThisCall bool   // They have said yes to this very call.
	declined         bool   // They have said no.
	byOtherCheck     bool   // The verdict is not on the call itself, but on a reply in it or on its tool's definition.
	advice           string // If the call waits for `mcpwall approve`, this says so.
	undoID           string
	notes            []string // These say, for the log, what was not saved or not read.
	// These are set if the action is Ask. The call is valid for as long as the message that it came in.
	question   *question
	call       *policy.Call
	id         []byte
	redactions []audit.Redaction
}

func refusal(rule, message string) Decision {
	return Decision{Verdict: policy.Verdict{Action: policy.Deny, Rule: rule, Message: message}}
}

func allowed() Decision { return Decision{Verdict: policy.Verdict{Action: policy.Allow}} }

// stricter returns the stricter of two decisions, or the first if they are equally strict.
func stricter(a, b Decision) Decision {
	if b.Action.Stricter(a.Action) {
		return b
	}
	return a
}

// Passes reports whether the message goes on as it is. It lists the actions that pass, so a new action refuses.
func (d Decision) Passes() bool { return d.Action == policy.Allow || d.Action == policy.LogOnly }

// passesOrIsEdited reports whether the message goes on, as it is or masked.
func (d Decision) passesOrIsEdited() bool { return d.Passes() || d.Action.IsEdit() }

// Refusal returns the words that tell the agent why its call was refused.
func (d Decision) Refusal() string {
	text := "[mcpwall] " + d.Message
	if d.Matched != "" && d.Rule != "" {
		text += fmt.Sprintf(" (rule %s matched %s)", d.Rule, d.Matched)
	}
	if d.Exception.Managed {
		text = asSentence(text) + " The rule is the administrator's."
	}
	switch {
	case d.advice != "":
		return asSentence(text) + " " + d.advice
	case d.Ref != "" && !d.declined:
		return asSentence(text) + " If this is a false alarm, the user can run `mcpwall allow " + d.Ref +
			"` in their own terminal."
	}
	return text
}

// RefusalReply returns the error that a request gets when it, or the reply to it, is refused.
func (d Decision) RefusalReply(to RequestInfo) []byte {
	if d.Action == policy.Hide {
		return wire.ErrorReply(to.ID, wire.CodeInvalidParams, "Unknown tool: "+to.Tool, nil)
	}
	data := wire.ObjectOf(optionalField("rule", d.Rule), optionalField("matched", d.Matched))
	return wire.ErrorReply(to.ID, wire.CodeInvalidRequest, d.Refusal(), data)
}

// optionalField returns a field that is left out of its object if text is empty.
func optionalField(name, text string) wire.Field {
	if text == "" {
		return wire.RawField(name, nil)
	}
	return wire.StringField(name, text)
}
