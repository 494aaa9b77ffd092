package gate

import (
	"bytes"
	"time"

	"github.com/mcpwall/mcpwall/internal/state/approval"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	stateKey     = "requestState"
	responsesKey = "inputResponses"
	approvalKey  = "mcpwall_approval"
)

// In the stateless revisions a question is a result, and its answer comes with the client's retry
// of the call. An expectedRetry ties the two together. It stays in memory and is good for one use.
// The client holds only its random name, and the server never sees even that.
type expectedRetry struct {
	digest           string
	question         *question // It is nil for a later round.
	approved         bool      // The user has approved the earlier rounds.
	expires          time.Time
	state, responses []byte // The call had these members for the server before we asked.
}

// AskInResult returns the reply that puts a decision's Form to a client of a stateless revision.
func (g *Gate) AskInResult(m *wire.Message, asked Decision) []byte {
	name := g.NewID()
	g.retries.put(name, expectedRetry{
		digest:    asked.question.digest,
		question:  asked.question,
		expires:   time.Now().Add(AskTimeout),
		state:     bytes.Clone(m.Params.Get(stateKey).Raw()),
		responses: bytes.Clone(m.Params.Get(responsesKey).Raw()),
	})
	request := wire.ObjectOf(wire.StringField("method", wire.Elicit), wire.RawField("params", asked.Form(true)))
	return wire.ResultReply(m.ID.Raw(), wire.ObjectOf(
		wire.StringField("resultType", "input_required"),
		wire.StringField(stateKey, name),
		wire.RawField("inputRequests", wire.ObjectOf(wire.RawField(approvalKey, request))),
	))
}

// expectLaterRound lets a call come back once more without a new question and without counting against
// a rate limit, if the server has asked for input of its own.
func (c *decider) expectLaterRound(result wire.Value, to RequestInfo) {
	if to.digest != "" && result.Get("resultType").Text() == "input_required" {
		retry := expectedRetry{digest: to.digest, approved: to.approved, expires: time.Now().Add(approval.Lifetime)}
		c.retries.put(roundName(to.digest, result.Get(stateKey)), retry)
	}
}

func roundName(digest string, state wire.Value) string { return digest + digestOf(state.Bytes()) }

// takeAnswer returns the answer that a call carries, and the call as it was before we asked.
func (c *decider) takeAnswer(m *wire.Message) (*wire.Message, answer) {
	state, responses := m.Params.Get(stateKey), m.Params.Get(responsesKey)
	if !wire.Acts(m.Method) || !state.Exists() && !responses.Exists() {
		return m, notAsked
	}
	digest, isOurs := c.digest(), c.IsOwnID(state)
	name := roundName(digest, state)
	if isOurs {
		name = state.Text()
	}
	retry, found := c.retries.take(name)
	valid := found && retry.digest == digest && time.Now().Before(retry.expires)
	switch {
	case valid && isOurs:
		c.call.Unsaved = retry.question.unsaved
		return retry.restore(m), c.readAnswer(retry.question, responses.Get(approvalKey))
	case isOurs:
		return m, invalidAnswer
	}
	c.isLaterRound = valid
	if valid && retry.approved {
		return m, userSaidYes
	}
	return m, notAsked
}

// restore takes our state and its answer out of a retry, and puts back the server's own.
func (r expectedRetry) restore(m *wire.Message) *wire.Message {
	before := map[string][]byte{stateKey: r.state, responsesKey: r.responses}
	var replaced []wire.Edit
	removed := wire.Remove(m.Params, func(name string, value wire.Value) bool {
		original, isOurs := before[name]
		if original != nil {
			replaced = append(replaced, wire.Replace(value, original))
		}
		return isOurs && original == nil
	})
	restored, _ := wire.Parse(wire.Splice(m.Root, append(removed, replaced...)))
	return &restored[0]
}
