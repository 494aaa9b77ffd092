package policy

// This file matches allow rules, for which every reading of every item has to match.

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// matchesAllowRule judges an allow rule.
//
// If several of its conditions are about the same one kind of item, each such item of the call must
// match one of them. So a rule that allows git and ls allows "git status; ls".
func (j *callJudge) matchesAllowRule(rule applicableRule) bool {
	byKind := map[item.Kind][]match.Matcher{}
	for _, condition := range rule.conditions {
		if !j.matchArguments(condition, match.All).ok || !j.labelsAreSet(condition, match.All) {
			continue
		}
		var holds bool
		if len(condition.Items) == 1 {
			kind := condition.Items[0].Kind()
			byKind[kind] = append(byKind[kind], condition.Items[0])
			holds = j.everyItemMatches(byKind[kind]...)
		} else {
			holds = j.everyKindMatches(condition)
		}
		if holds {
			// If an exception matches any item of the call, the allow rule does not apply.
			_, excepted := j.matchAnyCondition(rule.exceptions, nil)
			return !excepted
		}
	}
	return false
}

// everyItemMatches reports whether the call has items of the matchers' kind, and each of them
// certainly matches one of the matchers. It leaves out what was found in scripts on disk.
func (j *callJudge) everyItemMatches(matchers ...match.Matcher) bool {
	all, kind, some := j.items(), matchers[0].Kind(), false
	for i := range all {
		if all[i].Kind != kind || all[i].Item.FoundIn() != nil {
			continue
		}
		if !slices.ContainsFunc(matchers, func(m match.Matcher) bool { return m.Matches(&all[i], match.All) }) {
			return false
		}
		some = true
	}
	return some && j.intent.Unreadable == ""
}

// everyKindMatches is everyItemMatches for each of a condition's matchers.
func (j *callJudge) everyKindMatches(c *Condition) bool {
	for _, matcher := range c.Items {
		if !j.everyItemMatches(matcher) {
			return false
		}
	}
	return true
}
