package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/approval"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// AskTimeout is how long a question waits for its answer.
const AskTimeout = 5 * time.Minute

// ApprovedMessage is the message of a call that passes because the user has said yes.
const ApprovedMessage = "Approved by the user."

// An answer is what has become of the question about one call.
type answer uint8

const (
	notAsked       answer = iota
	userSaidYes           // The user has approved this call.
	rememberedYes         // The user has approved all such calls.
	laterRound            // The server wanted more input for a call that the user had approved.
	userSaidNo            // The user sent the form back without approving.
	clientDeclined        // The form was not filled in. Headless clients do this without showing it.
	cannotAsk             // The client cannot show a form.
	noAnswer              // No reply came in time.
	invalidAnswer         // The answer is to another call, has been used, or is late.
)

func (a answer) refuses() bool {
	return a != notAsked && a != userSaidYes && a != rememberedYes && a != laterRound
}

// An answerScope is what a remembered answer covers. See [policy.Verdict.Subjects].
type answerScope struct{ ruleID, subject, method, tool string }

func (c *decider) scopesOf(v policy.Verdict) []answerScope {
	subjects := v.Subjects
	if subjects == nil { // The default action asks.
		subjects = []string{""}
	}
	var scopes []answerScope
	for _, subject := range subjects {
		scopes = append(scopes, c.scopeOf(v.RuleID, subject))
	}
	return scopes
}

// scopeOf holds the content of the call's scripts too, so that an answer does not outlast a change to them.
func (c *decider) scopeOf(ruleID, subject string) answerScope {
	return answerScope{ruleID, hashOf([]byte(subject + c.scriptsDigest())), c.call.Method, c.call.Tool}
}

func (c *decider) scriptsDigest() string {
	if !c.policy.Settings().FollowScripts {
		return ""
	}
	return c.whatCallDoes().ScriptsDigest
}

// digest identifies one exact call. The client may space and order the arguments anew when it tries again.
func (c *decider) digest() string {
	call := c.call
	names := []string{call.Server, c.policy.Project(), call.Cwd, call.Method, call.Tool, call.Prompt, call.URI}
	if scripts := c.scriptsDigest(); scripts != "" {
		names = append(names, scripts)
	}
	return hashOf(wire.AppendCanonical(fmt.Appendf(nil, "%q ", names), call.Arguments))
}

// applyAnswer settles a verdict of ask with the user's answer, or else with one that they gave earlier.
func (c *decider) applyAnswer(p *policy.Policy, d Decision, given answer) Decision {
	if given == notAsked && d.Action == policy.Ask {
		d.Verdict, given = c.rememberedAnswer(p, d.Verdict)
	}
	if given == notAsked && d.Action == policy.Ask && (c.takeApproval(c.digest()) || c.takeApproval(c.ref())) {
		given = userSaidYes
	}
	switch {
	case given.refuses():
		return c.refuseUnapproved(d.Verdict, given)
	case given != notAsked:
		d.Action, d.Message, d.approved = policy.Allow, ApprovedMessage, true
		d.approvedThisCall = given != rememberedYes
	}
	return d
}

// rememberedAnswer looks for an answer that the user has asked us to remember. A yes covers one
// rule, so if another rule asks about the same call, that rule's verdict is returned. If a rule below
// would deny the call for something else in it, the user is asked again.
func (c *decider) rememberedAnswer(p *policy.Policy, v policy.Verdict) (policy.Verdict, answer) {
	remembers := func(given answer) func(answerScope) bool {
		return func(scope answerScope) bool {
			remembered, _ := c.remembered.get(scope)
			return remembered == given
		}
	}
	if slices.ContainsFunc(c.scopesOf(v), remembers(userSaidYes)) {
		call := *c.call
		call.Approved = func(ruleID, subject string) bool { return remembers(userSaidYes)(c.scopeOf(ruleID, subject)) }
		switch below := p.JudgeCall(call); {
		case below.Action == policy.Ask && below.Rule != "":
			v = below
		case below.Action == policy.Allow || !findsMore(below, v):
			return v, rememberedYes
		}
	}
	if slices.ContainsFunc(c.scopesOf(v), remembers(userSaidNo)) {
		return v, userSaidNo
	}
	return v, notAsked
}

// findsMore reports whether a verdict rests on something in the call that another one has not matched.
func findsMore(v, other policy.Verdict) bool {
	if len(v.Items) == 0 {
		return v.Matched != "" || v.Failed
	}
	matched := map[string]bool{}
	for _, it := range other.Items {
		matched[it.String()] = true
	}
	return slices.ContainsFunc(v.Items, func(it item.Item) bool { return !matched[it.String()] })
}

// readAnswer reads the client's result for a Form. Only an accepted form with approve set is a yes.
func (c *decider) readAnswer(q *question, result wire.Value) answer {
	switch {
	case !result.Exists():
		return noAnswer
	case result.Get("action").Text() != "accept" || !result.Get("content", "approve").Exists():
		return clientDeclined
	}
	given := userSaidNo
	if result.Get("content", "approve").IsTrue() {
		given = userSaidYes
	}
	if given == userSaidYes && c.digest() != q.digest { // A script that the call runs has changed meanwhile.
		return invalidAnswer
	}
	if result.Get("content", "remember").IsTrue() {
		for _, scope := range q.scopes {
			c.remembered.put(scope, given)
		}
	}
	if given == userSaidYes && len(q.labels) > 0 && result.Get("content", "clear_labels").IsTrue() {
		c.clearLabels(q.labels)
	}
	return given
}

// refuseUnapproved refuses a call that did not get a yes. It says that the user said no only where that is known.
func (c *decider) refuseUnapproved(v policy.Verdict, given answer) Decision {
	var advice string
	switch given {
	case userSaidNo:
		v.Message = "The user declined this call. Do not try another way to do the same; ask what they want instead."
	case clientDeclined:
		v.Message = "This call needs the user's approval. The client declined the question, and may not have " +
			"shown it to them. Do not try another way to do the same."
		advice = c.leaveForApproval(v)
	case cannotAsk:
		v.Message = asSentence(v.Message) + " This call needs the user's approval."
		advice = c.leaveForApproval(v)
	case noAnswer:
		v.Message = "This call needs the user's approval, and no answer came. Ask them before you try again."
	default:
		v.Message = "This approval is for another call, or has been used or has lapsed. Make the call again to ask anew."
	}
	v.Action = policy.Deny
	return Decision{Verdict: v, declined: given == userSaidNo, advice: advice}
}

// leaveForApproval stores the call for `mcpwall approve`, and returns advice for the agent.
func (c *decider) leaveForApproval(v policy.Verdict) string {
	if c.options.Approvals != nil {
		waiting := approval.Call{Digest: c.digest(), Summary: c.summary(v), Project: c.policy.Project()}
		if err := c.options.Approvals.Add(waiting); err != nil {
			return "It could not be left for `mcpwall approve`: " + err.Error()
		}
	}
	return "To let it through once, the user can run `mcpwall approve` in their own terminal. " +
		"Then make the same call again."
}

func asSentence(text string) string {
	text = strings.TrimSpace(text)
	if strings.TrimRight(text, ".!?") == text {
		return text + "."
	}
	return text
}
