package policy

import (
	"maps"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy/match"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A Call is a request or a notification from the client.
type Call struct {
	Server, Method, Tool string
	Arguments            wire.Value
	URI                  string // of resources/read
	Prompt               string // of prompts/get
	Cwd                  string // what relative paths start from; the project if ""

	// ClientTool says that the tool is built into the client, and belongs to no server.
	ClientTool bool
	// LooseNames says that the client rewrites "-", "." and "_" in the names of servers and tools.
	LooseNames bool
	// IsReplyToServer says that Arguments holds the client's reply to a request of the server's. Only
	// the rules that look for a secret in any argument apply to it.
	IsReplyToServer bool

	// Labels returns the names of the labels that are set. If it is nil, none is.
	Labels func() ([]string, error)
	// Unsaved, if set, is a path or command of the call whose loss undo cannot save.
	Unsaved item.Item
	// Approved reports whether the user has said yes to an ask rule for one of Verdict.Subjects. The
	// rule then does not match, which shows whether anything else asks too. It may be nil.
	Approved func(ruleID, subject string) bool
	// ApprovedItems holds the items, as text, that such a yes is about. A deny rule that finds
	// nothing else does not match either.
	ApprovedItems map[string]bool
	// ExtraExceptions holds exceptions by rule name, to learn whether they would let the call through.
	ExtraExceptions map[string][]*Condition
}

func (c *Call) names() messageNames {
	return messageNames{
		server: c.Server, method: c.Method, tool: c.Tool, looseNames: c.LooseNames, isReplyToServer: c.IsReplyToServer,
	}
}

// JudgeCall returns the verdict on a call.
func (p *Policy) JudgeCall(call Call) Verdict {
	j := callJudge{Call: call, spec: &p.spec}
	var strictest result
	for _, layer := range p.spec.Layers {
		// Once a rule has denied the call, only hiding is stricter, so no further rule needs to run.
		denied := strictest.decided() && !strictest.rule.isDefault() && !Deny.Stricter(strictest.action)
		if !denied || layer.rulesFor(call.names()).hide != nil {
			strictest.tighten(j.judgeIn(layer))
		}
	}
	verdict := p.verdict(strictest)
	for _, layer := range p.spec.Layers {
		verdict.Labels = append(verdict.Labels, j.labelsIn(layer)...)
	}
	verdict.Intent = j.intent
	return verdict
}

// Hidden reports whether a hide rule takes a tool out of listings.
func (p *Policy) Hidden(server, tool string) (Verdict, bool) {
	for _, layer := range p.spec.Layers {
		if rule := layer.rulesFor(messageNames{server: server, method: wire.CallTool, tool: tool}).hide; rule != nil {
			return p.verdict(layer.resultOf(rule, evidence{})), true
		}
	}
	return Verdict{Action: Allow}, false
}

// IntentOf returns what a call does, as the user's rules see it.
func (p *Policy) IntentOf(call Call) *intent.Intent {
	j := p.usersView(call)
	j.items()
	return j.intent
}

// Summary returns the arguments of a call that the log keeps, given its intent. See intent.Summary.
func (p *Policy) Summary(call Call, in *intent.Intent) (summary []byte, cut bool) {
	return intent.Summary(p.usersView(call).intentCall(), in)
}

// WouldAllow reports whether an allow rule of the user's with these conditions would match a call.
// Their scopes are taken to cover it.
func (p *Policy) WouldAllow(call Call, conditions []*Condition) bool {
	j := p.usersView(call)
	return j.matchesAllowRule(applicableRule{conditions: conditions}) && j.failure == nil
}

// usersView returns a judge that sees the call with the argument roles of the last layer, the user's own.
func (p *Policy) usersView(call Call) *callJudge {
	j := &callJudge{Call: call, spec: &p.spec, scanner: p.spec.LogScanner}
	if layers := p.spec.Layers; len(layers) > 0 {
		j.enter(layers[len(layers)-1])
	}
	return j
}

// A callJudge judges one call, and holds what has been worked out about it so far.
type callJudge struct {
	Call
	spec      *Spec
	regexTime regex.Budget
	rule      *Rule // the one being judged
	failure   error // why a check of it could not finish

	// These belong to the layer that is judging.
	scanner *scan.Scanner
	roles   map[string]intent.Role

	// These are worked out at first need, and shared by the rules and, where they agree, the layers.
	intent      *intent.Intent
	prepared    []match.Item
	scalars     []scalar
	scannedWith *scan.Scanner // the scanner that has searched all the arguments
	secret      argumentMatch // what it found
}

// enter makes a layer's scanner and argument roles the current ones, and returns its rules for the call.
func (j *callJudge) enter(layer *Layer) *applicableRules {
	rules := layer.rulesFor(j.names())
	if !maps.Equal(j.roles, rules.roles) {
		j.intent = nil
	}
	j.scanner, j.roles = layer.Scanner, rules.roles
	return rules
}

// items returns what the call does: its commands, paths, hosts, SQL and effects.
func (j *callJudge) items() []match.Item {
	if j.intent == nil {
		j.intent = new(intent.Of(j.intentCall(), j.spec.Env))
		j.prepared = match.Prepare(j.intent.Items(), j.spec.Env)
	}
	return j.prepared
}

func (j *callJudge) intentCall() intent.Call {
	return intent.Call{
		Server: j.Server, Tool: j.Tool, ClientTool: j.ClientTool, Arguments: j.Arguments, URI: j.URI, Cwd: j.Cwd,
		Roles: j.roles, FollowScripts: j.spec.Settings.FollowScripts,
	}
}

func (j *callJudge) judgeIn(layer *Layer) result {
	rules := j.enter(layer)
	if rules.hide != nil && j.ExtraExceptions[rules.hide.Name] == nil {
		return layer.resultOf(rules.hide, evidence{})
	}
	var results fileResults
	for i, file := range layer.Files {
		results[file.UsedBy].tighten(j.firstMatch(layer, rules.byFile[i]))
	}
	var byDefault result
	if rules.hasDefault {
		byDefault = layer.resultOf(layer.CallDefault, evidence{})
	}
	combined := results.combine(byDefault)
	combined.tighten(j.judgeUnsavedLoss(layer))
	return combined
}

// firstMatch returns the result of one file.
func (j *callJudge) firstMatch(layer *Layer, rules []applicableRule) result {
	for _, rule := range rules {
		if extra := j.ExtraExceptions[rule.Name]; extra != nil {
			rule.exceptions = slices.Concat(rule.exceptions, extra)
		}
		j.rule, j.failure = rule.Rule, nil
		var matched evidence
		var ok bool
		if rule.Action == Allow {
			ok = j.matchesAllowRule(rule)
		} else {
			matched, ok = j.matchDenyRule(rule)
		}
		if j.failure != nil {
			return layer.failureOf(rule.Rule, j.failure)
		}
		if ok {
			return layer.resultOf(rule.Rule, matched)
		}
	}
	return result{}
}
