// Package replay judges logged calls again, to show what another policy would have done with them.
//
// It runs nothing and writes nothing. Paths and scripts are looked at as they are now. The log holds
// a summary of each call, so where a verdict may rest on what was left out, the call counts as undecided.
package replay

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A Change is a logged call that gets another verdict now.
type Change struct {
	Entry *audit.Entry
	Was   policy.Action
	Now   gate.Decision // Its Action is that of the rules, also where they are in monitor mode.
}

// Counts say what has become of the logged calls.
type Counts struct{ Same, Changed, Undecided int }

// maxKept bounds the projects and the open questions that are remembered.
const maxKept = 1024

// A Session takes the entries of a log in order.
type Session struct {
	Counts
	loadPolicy func(Folders) (*load.Result, error)
	policies   map[Folders]*load.Result
	labels     map[machineProject]*labelStore
	asked      map[request]bool // The next entry of such a request is only the user's answer.
}

// Folders are what ${PROJECT_DIR} and "~" stood for in a call. Either is "" if its entry does not say.
type Folders struct{ Project, Home string }

// A machineProject is a project on one machine.
type machineProject struct{ hostname, project string }

type request struct{ connection, id, ref string }

// New returns a Session that judges each call under the policy for its folders.
func New(loadPolicy func(Folders) (*load.Result, error)) *Session {
	return &Session{
		loadPolicy: loadPolicy,
		policies:   map[Folders]*load.Result{}, labels: map[machineProject]*labelStore{}, asked: map[request]bool{},
	}
}

// Judge takes the next entry, and returns a Change if it is a call whose verdict changes.
func (s *Session) Judge(e *audit.Entry) (*Change, error) {
	isCall := e.IsCall()
	if isCall && s.isAnswer(e) || !isCall && len(e.Labels) == 0 {
		return nil, nil
	}
	p, err := s.policyFor(Folders{e.Project, e.Home})
	if err != nil {
		return nil, err
	}
	labels := s.labelsAt(e)
	labels.follow(e, p)
	if !isCall {
		return nil, nil
	}
	call, ok := callOf(e)
	if !ok || gate.IsOwnRule(e.Rule) {
		s.Undecided++
		return nil, nil
	}
	// A gate of its own keeps rate limits, which the log's pace would trip, out of it.
	now := gate.New(gate.Options{Policy: p.Policy, Server: e.Server, Labels: labels}).JudgeCall(call, nil)
	now.Action = policy.ActionNamed(cmp.Or(now.Would, now.Action.String()))
	was := loggedAction(e, now)
	switch {
	case isCut(e) && !canDecide(e, call, p, was, now):
		s.Undecided++
	case was == now.Action:
		s.Same++
	default:
		s.Changed++
		return &Change{e, was, now}, nil
	}
	return nil, nil
}

// isAnswer reports whether an entry only settles a question that an earlier one has put.
func (s *Session) isAnswer(e *audit.Entry) bool {
	key := request{e.Connection, string(e.ID), e.Ref}
	if e.Ref != "" {
		key.id = "" // In the stateless revisions the answer comes with a new request.
	}
	wasAsked := s.asked[key]
	delete(s.asked, key)
	if e.Action != policy.Ask.String() {
		return wasAsked
	}
	if len(s.asked) == maxKept {
		clear(s.asked)
	}
	s.asked[key] = true
	return false
}

func (s *Session) policyFor(folders Folders) (*load.Result, error) {
	if p := s.policies[folders]; p != nil {
		return p, nil
	}
	if len(s.policies) == maxKept {
		clear(s.policies)
	}
	p, err := s.loadPolicy(folders)
	s.policies[folders] = p
	return p, err
}

// callOf rebuilds a call from its entry, and reports whether the entry holds its arguments.
func callOf(e *audit.Entry) (policy.Call, bool) {
	text := e.Call
	if hasAllArguments(e) {
		text = e.Args
	}
	arguments, err := wire.ParseValue(bytes.Clone(text))
	call := policy.Call{
		Server: e.Server, Method: e.Method, Tool: e.Tool, Arguments: arguments, Cwd: e.Cwd, ClientTool: e.ClientTool,
	}
	if e.Method == wire.ReadResource {
		call.URI = arguments.Get("uri").Text()
	}
	return call, err == nil && arguments.Exists()
}

func hasAllArguments(e *audit.Entry) bool { return bytes.HasPrefix(e.Args, []byte("{")) }

func hasMask(e *audit.Entry) bool {
	return bytes.Contains(e.Call, []byte(scan.Mask)) || bytes.Contains(e.Args, []byte(scan.Mask))
}

func isCut(e *audit.Entry) bool { return e.CallCut && !hasAllArguments(e) || hasMask(e) }

// loggedAction returns what the rules said at the time, before monitor mode or the user had their say.
func loggedAction(e *audit.Entry, now gate.Decision) policy.Action {
	action := policy.ActionNamed(cmp.Or(e.Would, e.Action))
	switch {
	case e.Message != gate.ApprovedMessage:
		return action
	case now.Rule == e.Rule && now.Action == policy.Deny: // The user let it through with `allow --once`.
		return policy.Deny
	default:
		return policy.Ask
	}
}

// canDecide reports whether the new verdict on a call stands although the log lacks part of it.
func canDecide(e *audit.Entry, call policy.Call, p *load.Result, was policy.Action, now gate.Decision) bool {
	switch {
	case hasMask(e): // The rules would judge the mask in the place of the secret.
		return was == now.Action && now.Rule == e.Rule
	case now.Action == policy.Deny && now.Rule != "":
		return true
	case readsArguments(p, call):
		return false
	case was == now.Action:
		return true
	}
	items := p.IntentOf(call).Items()
	if now.Action.Stricter(was) { // The default action also meets a call that has lost all its items.
		return now.Rule != "" || len(items) > 0
	}
	return e.Rule == "" && len(items) > 0 ||
		slices.ContainsFunc(items, func(it item.Item) bool { return strings.HasPrefix(e.Matched, it.String()) })
}

// readsArguments reports whether a rule of the user's own looks for a pattern in an argument of the
// call that the log may have left out.
func readsArguments(p *load.Result, call policy.Call) bool {
	isLeftOut := func(t policy.ArgumentTest) bool {
		return t.HasPatterns() && call.Arguments.Get(t.Name).Kind() != wire.String
	}
	for _, file := range slices.Concat(p.ManagedFiles, p.ProjectFiles, p.UserFiles) {
		for _, rule := range file.Rules {
			for _, c := range rule.Conditions {
				isAboutCall := c.Tool.Match(call.Tool) && c.Server.Match(call.Server)
				if !file.IsPack() && isAboutCall && slices.ContainsFunc(c.Arguments, isLeftOut) {
					return true
				}
			}
		}
	}
	return false
}
