package policy

// This file matches deny and ask rules, for which one reading of one item is enough.

import (
	"errors"
	"fmt"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// matchDenyRule judges a deny or ask rule. Its exceptions are looked at only once it would match.
func (j *callJudge) matchDenyRule(rule applicableRule) (evidence, bool) {
	matched, ok := j.matchAnyCondition(rule.conditions, nil)
	if !ok && j.failure == nil || rule.exceptions == nil {
		return matched, ok
	}
	j.failure = nil
	excepted, wholeCall := j.excepted(rule)
	if wholeCall {
		return evidence{}, false
	}
	return j.matchAnyCondition(rule.conditions, excepted)
}

// matchAnyCondition finds the first condition that holds in some reading of the call.
// The excepted items do not count.
func (j *callJudge) matchAnyCondition(conditions []*Condition, excepted itemSet) (evidence, bool) {
	for _, condition := range conditions {
		if matched, ok := j.matchCondition(condition, excepted); ok || j.failure != nil {
			return matched, ok
		}
	}
	return evidence{}, false
}

func (j *callJudge) matchCondition(c *Condition, excepted itemSet) (evidence, bool) {
	argument := j.matchArguments(c, match.Any)
	if !argument.ok {
		return evidence{}, false
	}
	matched := evidence{condition: c, text: argument.what}
	for _, matcher := range c.Items {
		items := j.matchingItems(matcher, excepted)
		if len(items) == 0 {
			return evidence{}, false
		}
		matched.text = describe(items[0])
		matched.items = append(matched.items, items...)
	}
	return matched, !j.isApproved(matched) && j.labelsAreSet(c, match.Any)
}

// describe names an item, and the place in a script where it was found.
func describe(it item.Item) string {
	if script := it.FoundIn(); script != nil {
		return fmt.Sprintf("%s in %s:%d", it, script.File, script.Line)
	}
	return it.String()
}

// matchingItems returns the items that a deny or ask rule's matcher may hold for.
func (j *callJudge) matchingItems(matcher match.Matcher, excepted itemSet) []item.Item {
	all := j.items()
	if j.intent.Unreadable != "" {
		j.failure = errors.New(j.intent.Unreadable)
		return nil
	}
	var matching []item.Item
	kind := matcher.Kind()
	for i := range all {
		if all[i].Kind == kind && matcher.Matches(&all[i], match.Any) && !excepted[i] {
			matching = append(matching, all[i].Item)
		}
	}
	return matching
}
