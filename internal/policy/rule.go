package policy

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/policy/match"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
)

// A Rule is a compiled rule. It matches if any of its conditions holds.
type Rule struct {
	Name string
	// ID tells the rule from one of the same name in another file, which may not be trusted.
	ID      string
	Origin  string // FILE:LINE
	Action  Action
	Message string
	Monitor bool // the rule only logs what it would do

	Conditions      []*Condition      // of a rule for what the client sends
	ReplyConditions []*ReplyCondition // of a rule for what the server sends
}

// isDefault reports whether the rule stands for a default action. Every other rule has a name.
func (r *Rule) isDefault() bool { return r.Name == "" }

// A Scope says which messages a condition is about. A nil list of names matches every name.
type Scope struct {
	Method, Server, Tool *match.Names
	OtherProject         bool // it is about other projects than this one, and so about no message
}

// A Condition is one entry of the `match` of a rule or an exception. All of its parts must hold.
type Condition struct {
	Scope
	Arguments []ArgumentTest
	Items     []match.Matcher // at most one for each kind of item
	After     []string        // labels that must all be set
	// AnswersPerItem says that a remembered answer covers only the same programs, tables or paths.
	AnswersPerItem bool
	// NeedsProject says that one of the patterns names ${PROJECT_DIR}.
	NeedsProject bool
}

// OnlyScope reports whether the condition looks at nothing but the method, server and tool.
func (c *Condition) OnlyScope() bool { return len(c.Arguments)+len(c.Items)+len(c.After) == 0 }

// AnyValue is the argument name that stands for every string, number and boolean at any depth.
const AnyValue = "_any_value"

// An ArgumentTest holds if any of its parts matches the argument.
type ArgumentTest struct {
	Name     string // an argument's name, or AnyValue
	Regex    *regex.Regexp
	Pattern  *match.Pattern
	NotUnder *match.NotUnder
	Secrets  bool
}

// HasPatterns reports whether the test looks for anything but secrets.
func (t *ArgumentTest) HasPatterns() bool {
	return t.Regex != nil || t.Pattern != nil || t.NotUnder != nil
}

// A ReplyCondition is one entry of the `match` of an outbound rule. All of its parts must hold.
type ReplyCondition struct {
	Scope
	Contents    []ContentTest
	SizeExceeds float64 // 0 if any size will do
}

// A ContentTest holds if a scan of the reply has a finding of its class.
type ContentTest struct {
	Class scan.Class
	// Listed holds the phrases, regexes, fields or kinds of personal data, as written.
	Listed []string
	// Index is where the scanner has the first of these phrases or regexes, or this list of fields.
	Index int
}

func (t ContentTest) satisfiedBy(s Span) bool {
	switch {
	case s.Class != t.Class:
		return false
	case t.Class == scan.Phrase:
		return t.Index <= s.Needle && s.Needle < t.Index+len(t.Listed)
	case t.Class == scan.Field:
		return s.Needle == t.Index
	case t.Class == scan.Personal:
		return slices.Contains(t.Listed, s.Kind)
	}
	return true
}

// nameOf returns how a verdict names a span that satisfies the test.
func (t ContentTest) nameOf(s Span) string {
	switch s.Class {
	case scan.Phrase:
		return t.Listed[s.Needle-t.Index]
	case scan.Field:
		return "fields " + strings.Join(t.Listed, ", ")
	default:
		return s.Kind
	}
}
