package policy

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// An Action is what is to become of a message.
type Action uint8

// The actions. The zero Action denies.
const (
	Deny Action = iota
	Hide
	Ask
	Redact
	Truncate
	LogOnly
	Allow
)

var actionNames = []string{"deny", "hide", "ask", "redact", "truncate", "log_only", "allow"}

// String returns the action as a policy spells it.
func (a Action) String() string { return actionNames[a] }

// ActionNamed returns the action that a policy calls name. Any other word denies.
func ActionNamed(name string) Action { return Action(max(slices.Index(actionNames, name), 0)) }

// Stricter reports whether a wins over b. Hide is the strictest, and the others follow in the order above.
func (a Action) Stricter(b Action) bool { return b != Hide && (a == Hide || a < b) }

// IsEdit reports whether the action changes a reply and lets it go on.
func (a Action) IsEdit() bool { return a == Redact || a == Truncate }

// A Verdict is what a policy says about a message, and why.
type Verdict struct {
	Action  Action
	Rule    string // "" for a default action, or if there is nothing to say
	RuleID  string // see Rule.ID
	Message string
	Matched string // what the rule matched, in words. It may hold a secret, so mask it before showing it
	Origin  string // FILE:LINE of the rule or setting
	Managed bool   // the managed file decided, so no exception of the user's helps
	Failed  bool   // the message is denied because a check could not finish

	// Items are those of the call that the rule matched.
	Items []item.Item
	// Subjects say what a remembered answer to the rule covers. See Call.Approved.
	Subjects []string
	// After holds the labels that the rule waited for, and Labels those that the message sets if it goes on.
	After  []string
	Labels []*Label
	// Intent is everything that the call does. It is nil if no rule needed to know.
	Intent *intent.Intent

	// Found are the parts of a reply that the rule matched.
	Found []Span
	Edits Edits
}
