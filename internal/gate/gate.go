// Package gate has the final word on every message.
//
// The proxy, hooks, `check` and policy tests all decide here, so a dry run cannot disagree with
// enforcement. The policy gives a Verdict on one message alone. The gate adds what needs memory
// (pins, rate limits, labels and the user's answers) and makes a Decision.
//
// Every decision takes the same steps. [Gate.decide] takes one snapshot of the policy and turns a
// panic into a refusal. The client's messages are judged in fromclient.go and the server's in
// fromserver.go. Then [decider.conclude] carries out the duties that come with the decision, before the
// caller can act on it: it saves what a call would destroy, sets labels and writes the log.
package gate

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync/atomic"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/approval"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/state/pin"
	"github.com/mcpwall/mcpwall/internal/state/undo"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Options are what a Gate works with. All but Policy may be left out.
type Options struct {
	Policy    *policy.Policy
	Server    string // Rules know the server by this name.
	Record    func(audit.Entry)
	Approvals *approval.Store
	Pins      *pin.Server
	Labels    LabelStore
	Undo      *undo.Store // It is nil for a remote server, whose calls destroy nothing here.
	// ExtraLabels are set by any message that goes on. A hook gives those of the other servers that a
	// tool may belong to.
	ExtraLabels []*policy.Label
	// DryRun says that decisions are only shown to the user. A suggested exception may then quote
	// arguments, and labels are read but not set.
	DryRun bool
	// ClientAsks says that the client shows a question itself and never tells the answer, as after a
	// hook. A call that is asked about may then go on.
	ClientAsks bool
	// CannotWithhold says that a result reaches the agent whatever is decided, as with some hooks.
	CannotWithhold bool
}

// A Gate judges one connection. It is safe for concurrent use.
type Gate struct {
	options    Options
	connection string
	inForce    atomic.Pointer[policy.Policy]

	tools      listedTools
	limiter    limiter
	taskTools  recentMap[string, string]
	retries    recentMap[string, expectedRetry]
	remembered recentMap[answerKey, answer]
}

// New returns a Gate with no history.
func New(o Options) *Gate {
	g := &Gate{options: o, connection: strings.ToLower(rand.Text()[:12])}
	g.options.Policy = nil // A decision must use its own snapshot.
	g.limiter.buckets, g.tools.byName = map[bucketKey]bucket{}, map[string]*listedTool{}
	g.SetPolicy(o.Policy)
	return g
}

// Policy returns the policy in force.
func (g *Gate) Policy() *policy.Policy { return g.inForce.Load() }

// SetPolicy puts another policy in force. Limits, pins and approvals carry on.
func (g *Gate) SetPolicy(p *policy.Policy) { g.inForce.Store(p) }

// NewID returns an id for a request or question of mcpwall's own. The server cannot guess it.
func (g *Gate) NewID() string { return g.idPrefix() + rand.Text() }

// IsOwnID reports whether a value has the form of the ids from NewID.
func (g *Gate) IsOwnID(id wire.Value) bool { return bytes.HasPrefix(id.Bytes(), []byte(g.idPrefix())) }

func (g *Gate) idPrefix() string { return "mcpwall-" + g.connection + "-" }

func digestOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
