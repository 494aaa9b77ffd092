package gate

// This file holds the answers that the user has asked us to remember until the connection ends.

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy"
)

// An answerKey is what a remembered answer covers. See [policy.Verdict.Subjects].
type answerKey struct{ ruleID, subject, method, tool string }

func (c *decider) answerKeys(v policy.Verdict) []answerKey {
	subjects := v.Subjects
	if subjects == nil { // The default action asks.
		subjects = []string{""}
	}
	var keys []answerKey
	for _, subject := range subjects {
		keys = append(keys, c.answerKey(v.RuleID, subject))
	}
	return keys
}

// answerKey holds the content of the call's scripts too, so that an answer does not outlast a change to them.
func (c *decider) answerKey(ruleID, subject string) answerKey {
	return answerKey{ruleID, digestOf([]byte(subject + c.scriptsDigest())), c.call.Method, c.call.Tool}
}

// rememberedAnswer looks for an answer that the user has asked us to remember. A yes covers one
// rule, so if another rule asks about the same call, that rule's verdict is returned. If a rule below
// would deny the call for something else in it, the user is asked again.
func (c *decider) rememberedAnswer(p *policy.Policy, v policy.Verdict) (policy.Verdict, answer) {
	remembers := func(given answer) func(answerKey) bool {
		return func(key answerKey) bool {
			remembered, _ := c.remembered.get(key)
			return remembered == given
		}
	}
	if slices.ContainsFunc(c.answerKeys(v), remembers(userSaidYes)) {
		call := *c.call
		call.Approved = func(ruleID, subject string) bool { return remembers(userSaidYes)(c.answerKey(ruleID, subject)) }
		call.ApprovedItems = map[string]bool{}
		for _, it := range v.Items {
			call.ApprovedItems[it.String()] = true
		}
		switch below := p.JudgeCall(call); {
		case below.Action == policy.Ask && below.Rule != "":
			below.Labels = v.Labels
			v = below
		case below.Matched == "" && below.After == nil && !below.Failed:
			// What is below allows the call, or denies it only for its tool.
			return v, rememberedYes
		}
	}
	if slices.ContainsFunc(c.answerKeys(v), remembers(userSaidNo)) {
		return v, userSaidNo
	}
	return v, notAsked
}
