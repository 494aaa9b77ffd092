package policy

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// A result is what one rule, file or layer says about a message, before it is put into words.
// The zero result says nothing.
type result struct {
	rule    *Rule
	layer   *Layer
	action  Action // the rule's, unless there is nothing to mask or a check could not finish
	failure error  // why a check could not finish
	evidence
}

// evidence is what a rule has matched.
type evidence struct {
	text      string
	condition *Condition  // of a call
	items     []item.Item // of a call
	spans     []Span      // of a reply
}

func (l *Layer) resultOf(rule *Rule, matched evidence) result {
	return result{rule: rule, layer: l, action: rule.Action, evidence: matched}
}

// failureOf returns the result of a rule whose check could not finish.
func (l *Layer) failureOf(rule *Rule, err error) result {
	return result{rule: rule, layer: l, action: Deny, failure: err}
}

func (r result) decided() bool { return r.rule != nil }

// tighten replaces r with next if that is stricter, or if it is as strict and r is only a default action.
func (r *result) tighten(next result) {
	if !next.decided() {
		return
	}
	if !r.decided() || next.action.Stricter(r.action) ||
		next.action == r.action && r.rule.isDefault() && !next.rule.isDefault() {
		*r = next
	}
}

// fileResults holds the strictest result so far from the owner's files, from the project's files,
// and from the files that both extend.
type fileResults [UsedByProject + 1]result

// ownerDecided reports whether a rule matched in a file that the owner uses.
func (f *fileResults) ownerDecided() bool { return f[UsedByOwner].decided() || f[UsedByBoth].decided() }

// combine returns the layer's result. The project's rules override the owner's and the default
// action, except that a log_only rule overrides nothing.
func (f *fileResults) combine(byDefault result) result {
	combined := f[UsedByProject]
	projectOverrides := combined.decided() && combined.action != LogOnly
	combined.tighten(f[UsedByBoth])
	if projectOverrides {
		return combined
	}
	combined.tighten(f[UsedByOwner])
	if !f.ownerDecided() {
		combined.tighten(byDefault)
	}
	return combined
}

const noProjectAdvice = " (No project is set, so nothing is inside it: start mcpwall with --project-dir.)"

// verdict puts a result into words.
func (p *Policy) verdict(r result) Verdict {
	if !r.decided() || r.rule.isDefault() && r.action == Allow {
		return Verdict{Action: Allow}
	}
	v := Verdict{
		Action: r.action, Rule: r.rule.Name, RuleID: r.rule.ID, Origin: r.rule.Origin, Message: r.rule.Message,
		Managed: r.layer.Managed, Matched: r.text, Items: r.items, Found: r.spans,
	}
	if r.condition != nil {
		v.Subjects, v.After = r.subjects(), r.condition.After
	}
	if r.failure != nil {
		v.Failed = true
		v.Message = "This could not be checked, so it is refused: " + r.failure.Error()
	}
	if p.Project() == "" && r.action.Stricter(Redact) && r.layer.needsProject(r.rule) {
		v.Message += noProjectAdvice
	}
	return v
}

// needsProject reports whether a refusal by a rule may be for want of a project.
func (l *Layer) needsProject(rule *Rule) bool {
	namesProject := func(c *Condition) bool { return c.NeedsProject }
	if !rule.isDefault() {
		return slices.ContainsFunc(rule.Conditions, namesProject) || slices.ContainsFunc(l.Exceptions[rule], namesProject)
	}
	for _, file := range l.Files {
		for _, other := range file.Rules {
			if other.Action == Allow && slices.ContainsFunc(other.Conditions, namesProject) {
				return true
			}
		}
	}
	return false
}
