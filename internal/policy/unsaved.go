package policy

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// UnsavedLossRule is the name of the rule that asks before a loss that undo cannot save.
const UnsavedLossRule = "ask-unsaved-loss"

// JudgeUnsavedLoss returns the verdict of that rule alone.
func (p *Policy) JudgeUnsavedLoss(call Call) Verdict {
	j := callJudge{Call: call, spec: &p.spec}
	var strictest result
	for _, layer := range p.spec.Layers {
		j.enter(layer)
		strictest.tighten(j.judgeUnsavedLoss(layer))
	}
	return p.verdict(strictest)
}

// judgeUnsavedLoss applies that rule to Call.Unsaved. It is judged like any ask rule, so exceptions,
// remembered answers and monitor mode all work on it.
func (j *callJudge) judgeUnsavedLoss(layer *Layer) result {
	if j.Unsaved == nil || layer.UnsavedLoss == nil {
		return result{}
	}
	rule := *layer.UnsavedLoss
	rule.Conditions = []*Condition{{Items: []match.Matcher{sameItem{j.Unsaved}}, AnswersPerItem: true}}
	exceptions := layer.exceptionsFor(layer.UnsavedLoss, j.names())
	if slices.ContainsFunc(exceptions, (*Condition).OnlyScope) {
		return result{}
	}
	return j.firstMatch(layer, []applicableRule{{&rule, rule.Conditions, exceptions}})
}

// sameItem matches the items that read the same as a given one.
type sameItem struct{ item.Item }

func (m sameItem) Matches(it *match.Item, _ match.Mode) bool { return it.Item.String() == m.String() }
