package gate

import (
	"fmt"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy"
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
	userSaidNo            // The user sent the form back without approving.
	clientDeclined        // The form was not filled in. Headless clients do this without showing it.
	cannotAsk             // The client cannot show a form.
	noAnswer              // No reply came in time.
	invalidAnswer         // The answer is to another call, has been used, or is late.
)

func (a answer) refuses() bool { return a != notAsked && a != userSaidYes && a != rememberedYes }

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
	return digestOf(wire.AppendCanonical(fmt.Appendf(nil, "%q ", names), call.Arguments))
}

// applyAnswer settles a verdict of ask with the user's answer, or else with one that they gave earlier.
func (c *decider) applyAnswer(p *policy.Policy, d Decision, given answer) Decision {
	if p != c.policy.Enforced() && !d.Passes() { // See applyMonitorMode.
		return d
	}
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
		for _, key := range q.keys {
			c.remembered.put(key, given)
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
