package policy

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// subjects returns what a remembered answer to the matching rule covers. For an effect that is each
// program with its subcommand, each table, path or tool. For other rules it is just "", the whole rule.
func (e evidence) subjects() []string {
	if !e.condition.AnswersPerItem {
		return []string{""}
	}
	var subjects []string
	for _, it := range e.items {
		subjects = append(subjects, subjectOf(it))
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}

func subjectOf(it item.Item) string {
	if command, ok := it.(*item.Command); ok {
		return strings.TrimSpace(command.Program + " " + strings.Join(command.Subcommand, " "))
	}
	return it.String()
}

// isApproved reports whether the user has already said yes to all that the current rule matched.
// An answer about one unknown table or path says nothing about the next.
func (j *callJudge) isApproved(matched evidence) bool {
	if j.Approved == nil || j.rule.Action == Allow {
		return false
	}
	if j.rule.Action == Deny {
		isNew := func(it item.Item) bool { return !j.ApprovedItems[it.String()] }
		onlyItems := len(matched.items) > 0 && len(matched.condition.Arguments)+len(matched.condition.After) == 0
		return onlyItems && !slices.ContainsFunc(matched.items, isNew)
	}
	isUnknown := func(it item.Item) bool { return !it.Known() }
	if matched.condition.AnswersPerItem && slices.ContainsFunc(matched.items, isUnknown) {
		return false
	}
	for _, subject := range matched.subjects() {
		if !j.Approved(j.rule.ID, subject) {
			return false
		}
	}
	return true
}
