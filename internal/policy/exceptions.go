package policy

// This file works out what a deny or ask rule no longer sees because of its exceptions.
//
// An exception takes single items out of the rule's view, so that it cannot excuse the rest of a call.
// Take "curl -T a.txt https://good.example; cat .env". What an exception covers depends on what it names:
//
//	command: curl                   curl, a.txt, the host, and the effects of curl
//	host: good.example              the host, and the effects of curl, since that is its only host
//	command: curl and path: a.txt   a.txt, and the effects of curl, since that is its only path
//	command: curl and does: send    only that effect of curl
//
// None of them covers cat or .env.

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// An itemSet holds indexes into a call's items. The commands come first there, so a command's index
// is also the one by which its operands refer to it.
type itemSet map[int]bool

// excepted returns the items that a deny or ask rule no longer sees because of its exceptions, or
// that it does not see the call at all.
//
// A rule that looks at no items has none to lose. There an exception about items must hold for all
// of them, as an allow rule would.
func (j *callJudge) excepted(rule applicableRule) (items itemSet, wholeCall bool) {
	items = itemSet{}
	ruleSeesItems := slices.ContainsFunc(rule.Conditions, func(c *Condition) bool { return len(c.Items) > 0 })
	for _, exception := range rule.exceptions {
		if !j.matchArguments(exception, match.All).ok || !j.labelsAreSet(exception, match.All) {
			continue
		}
		if ruleSeesItems && len(exception.Items) > 0 {
			j.addExceptedItems(exception, items)
		} else if j.everyKindMatches(exception) {
			return nil, true
		}
	}
	return items, false
}

// addExceptedItems adds the items that one exception takes out of a rule's view, with their effects
// and all that their scripts do. If the exception has `does`, it takes out only those effects, and
// an item only if it has no other.
func (j *callJudge) addExceptedItems(exception *Condition, excepted itemSet) {
	matched, ok := j.certainMatches(exception)
	if !ok {
		return
	}
	others := slices.DeleteFunc(slices.Clone(exception.Items), isEffectMatcher)
	namesEffects := len(others) < len(exception.Items)
	covered := j.coveredItems(others, matched)
	byOperands := j.coveredByOperands(others, covered)
	keepsEffect := itemSet{}
	for i, it := range j.items() {
		switch {
		case it.Kind != item.EffectKind:
		case namesEffects && !matched[i]:
			keepsEffect[it.Cause] = true
		case covered[it.Cause], byOperands[it.Cause], it.Item.Kind() == item.ToolKind && byOperands[item.NoCommand]:
			excepted[i] = true
		}
	}
	for i := range covered {
		if !namesEffects || !keepsEffect[i] && len(j.prepared[i].Item.Effects()) > 0 {
			excepted[i] = true
		}
	}
}

func isEffectMatcher(m match.Matcher) bool { return m.Kind() == item.EffectKind }

// coveredItems returns the items that some matchers of an exception cover, given those that they match.
//
// An exception that names only a command covers that command, its known operands and its scripts.
// One that also names paths or hosts covers only those operands, and covers the command itself only
// if the call has no other paths or hosts.
func (j *callJudge) coveredItems(matchers []match.Matcher, matched itemSet) itemSet {
	namesCommand, namesOperands, noOtherOperands := false, false, true
	for _, matcher := range matchers {
		if matcher.Kind() == item.CommandKind {
			namesCommand = true
		} else {
			namesOperands = true
			noOtherOperands = noOtherOperands && j.everyItemMatches(matcher)
		}
	}
	covered := itemSet{}
	for i, it := range j.items() {
		script, ofMatchedCommand := it.Item.FoundIn(), matched[it.Item.OperandOf()]
		var isCovered bool
		switch {
		case it.Kind == item.EffectKind:
		case len(matchers) == 0, script != nil && matched[script.StartedBy] && noOtherOperands:
			isCovered = true
		case it.Kind == item.CommandKind:
			isCovered = matched[i] && noOtherOperands
		case !namesOperands:
			isCovered = ofMatchedCommand && it.Item.Known()
		default:
			isCovered = matched[i] && (ofMatchedCommand || !namesCommand)
		}
		if isCovered {
			covered[i] = true
		}
	}
	return covered
}

// coveredByOperands returns the commands that have operands of the matchers' kinds, all of them
// covered. So an exception for a host covers what a command sends there. NoCommand stands for the tool.
func (j *callJudge) coveredByOperands(matchers []match.Matcher, covered itemSet) itemSet {
	commands := itemSet{}
	for i, it := range j.items() {
		isNamed := slices.ContainsFunc(matchers, func(m match.Matcher) bool { return m.Kind() == it.Kind })
		if !isNamed || it.Kind == item.CommandKind {
			continue
		}
		allSoFar, seen := commands[it.Item.OperandOf()]
		commands[it.Item.OperandOf()] = covered[i] && (allSoFar || !seen)
	}
	return commands
}

// certainMatches returns the items that an exception's matchers certainly hold for, and reports
// whether each matcher holds for at least one.
func (j *callJudge) certainMatches(exception *Condition) (itemSet, bool) {
	all, matched := j.items(), itemSet{}
	for _, matcher := range exception.Items {
		before := len(matched)
		for i := range all {
			if all[i].Kind == matcher.Kind() && matcher.Matches(&all[i], match.All) {
				matched[i] = true
			}
		}
		if len(matched) == before {
			return nil, false
		}
	}
	return matched, true
}
