package advise

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/load"
)

// This file finds rules that get in each other's way.

// A conditionSummary is one condition of a rule, in the form that is compared with others.
type conditionSummary struct {
	scope
	content string   // all but the scope, as YAML; "" if the condition has only a scope
	looksAt []string // the arguments and the kinds of item that it looks at
}

func summarize(files []*load.File) map[*policy.Rule][]conditionSummary {
	summaries := map[*policy.Rule][]conditionSummary{}
	for _, f := range files {
		for i, rule := range f.Rules {
			for j, condition := range rule.Conditions {
				summaries[rule] = append(summaries[rule], summarizeCondition(condition, f.Doc.Rules[i].Match[j]))
			}
		}
		for i, rule := range f.Outbound {
			for j, written := range f.Doc.Outbound[i].Match {
				written.Scope = config.Scope{}
				summary := conditionSummary{scope: scope{Scope: rule.ReplyConditions[j].Scope}}
				if c := rule.ReplyConditions[j]; c.Contents != nil || c.SizeExceeds > 0 {
					summary.content = config.Line(written)
				}
				summaries[rule] = append(summaries[rule], summary)
			}
		}
	}
	return summaries
}

func summarizeCondition(c *policy.Condition, written config.Match) conditionSummary {
	summary := conditionSummary{scope: scopeOf(c)}
	if !c.OnlyScope() {
		written.Scope = config.Scope{}
		summary.content = config.Line(written)
	}
	for _, test := range c.Arguments {
		summary.looksAt = append(summary.looksAt, "argument "+test.Name)
	}
	for _, matcher := range c.Items {
		summary.looksAt = append(summary.looksAt, string(matcher.Kind()))
	}
	return summary
}

// checkOrder compares a rule with those above it in its file.
func (l *linter) checkOrder(rule *policy.Rule, above []*policy.Rule) {
	for _, earlier := range above {
		switch {
		case rule.Action == policy.Hide || earlier.Monitor || len(l.layer.Exceptions[earlier]) > 0:
			// A hide rule applies wherever it stands, and such an earlier rule lets some messages by.
		case earlier.Action.IsEdit() && rule.Action != policy.LogOnly:
			// The search goes on below a redact or truncate rule, so the rule is still reached.
		case l.covers(earlier, rule):
			l.warn(rule.Origin, "rule %q can never match: rule %q (%s) comes first and shadows it; move it up or remove it",
				rule.Name, earlier.Name, earlier.Origin)
			return
		case !l.reportedShadowing[earlier] && l.shadows(earlier, rule):
			l.reportedShadowing[earlier] = true // Moving it down mends all such cases at once.
			l.warn(earlier.Origin, "%s rule %q shadows the stricter rule %q (%s) where both match; "+
				"move it below the stricter rules", earlier.Action, earlier.Name, rule.Name, rule.Origin)
		}
	}
}

// checkAllowAgainstOtherFiles finds an allow rule that was meant to be an exception.
// own is the index of the rule's file in the layer.
func (l *linter) checkAllowAgainstOtherFiles(rule *policy.Rule, own int) {
	files := l.layer.Compiled.Files
	for i, file := range files {
		overrides := files[own].UsedBy == policy.UsedByProject && file.UsedBy == policy.UsedByOwner
		if rule.Action != policy.Allow || i == own || overrides {
			continue
		}
		for _, other := range file.Rules {
			if other.Action == policy.Allow && mayOverlap(other, rule) {
				break
			}
			if len(l.layer.Exceptions[other]) == 0 && !other.Monitor && l.covers(other, rule) {
				l.warn(rule.Origin, "allow rule %q has no effect, because rule %q (%s) is stricter; "+
					"write an exception to that rule instead", rule.Name, other.Name, other.Origin)
				return
			}
		}
	}
}

// covers reports whether rule surely matches every message that other does.
func (l *linter) covers(rule, other *policy.Rule) bool {
	if slices.ContainsFunc(l.summaries[rule], func(s conditionSummary) bool { return s.OtherProject }) {
		return false
	}
	// An allow rule needs every item to match, so the same words match less there than in other rules.
	sameWordsSuffice := rule.ReplyConditions != nil || rule.Action != policy.Allow || other.Action == policy.Allow
	for _, inner := range l.summaries[other] {
		covered := slices.ContainsFunc(l.summaries[rule], func(outer conditionSummary) bool {
			return (outer.content == "" || sameWordsSuffice && outer.content == inner.content) && outer.contains(inner.scope)
		})
		if !covered {
			return false
		}
	}
	return true
}

// shadows reports whether rule can take a message from a later, stricter rule by accident.
//
// It is usual to exempt some tools from a rule about tools, or some paths from a rule about paths. It is
// rarely meant to exempt a tool from a rule about content, or to let a server escape a rule by what
// else it puts in a reply.
func (l *linter) shadows(rule, later *policy.Rule) bool {
	if !later.Action.Stricter(rule.Action) {
		return false
	}
	for _, a := range l.summaries[rule] {
		exemptsReplies := rule.ReplyConditions != nil && rule.Action == policy.Allow && a.content == ""
		for _, b := range l.summaries[later] {
			looksAtSame := slices.ContainsFunc(a.looksAt, func(s string) bool { return slices.Contains(b.looksAt, s) })
			if b.content != "" && !exemptsReplies && !looksAtSame && a.mayOverlap(b.scope) {
				return true
			}
		}
	}
	return false
}
