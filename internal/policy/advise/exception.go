// Package advise tells people about a policy: the exception that would let a call through, the rules
// that will not do what they seem to, and what a project file loosens. Nothing here enforces anything.
package advise

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A Suggestion says how the user can let a refused message through. The zero Suggestion has no advice.
type Suggestion struct {
	// YAML is what to add to the policy. It has been tried, and it holds no secret.
	YAML string
	// File says in words where YAML goes: a path, which may not exist yet, and what else to do.
	File string
	// Managed says that the administrator's policy refuses the message, so no exception helps.
	Managed bool
}

// SuggestException returns an exception for each rule that stops a call, and an allow rule if the
// default action does.
//
// A suggestion opens only the call's own paths, hosts and tables, or only calls with its arguments. If
// the policy language cannot be that narrow, if a check could not finish, or if the call holds a secret,
// there is none. It may quote the call's arguments, so it is for the user and not for the log.
func SuggestException(p *policy.Policy, call policy.Call) Suggestion {
	return newSuggester(p, call, true).suggest()
}

// SuggestExceptionForLog is SuggestException for the audit log. It quotes an argument only if the
// log entry shows that same text anyway: among the logged arguments, or as what the rule matched.
func SuggestExceptionForLog(p *policy.Policy, call policy.Call, logged wire.Value) Suggestion {
	s := newSuggester(p, call, false)
	s.logged = logged
	return s.suggest()
}

// SuggestReplyException returns an exception to the outbound rule that gave a verdict on a tool's
// result. It covers all of that tool's results, and says so, because such an exception cannot be narrower.
func SuggestReplyException(p *policy.Policy, v policy.Verdict, server, tool string) Suggestion {
	if v.Managed {
		return Suggestion{Managed: true}
	}
	if v.Rule == "" || v.Failed || tool == "" {
		return Suggestion{}
	}
	s := newSuggester(p, policy.Call{Server: server, Method: wire.CallTool, Tool: tool}, true)
	scope := s.everyCall()
	scope.Method = config.List(wire.CallTool) // Without this it would cover the tool's definition too.
	s.addException(v.Rule, config.Matches{scope})
	s.comment = "# This covers every result of the tool.\n"
	return s.finish()
}

// Past these bounds a suggestion would be too long to read.
const (
	maxSuggestedRules = 16
	maxSuggestedItems = 16
	maxQuotedBytes    = 1000
)

// A suggester works out one suggestion.
type suggester struct {
	policy   *policy.Policy
	call     policy.Call    // its ExtraExceptions are those in doc
	intent   *intent.Intent // what the call does
	mayQuote bool           // any argument may be quoted
	logged   wire.Value     // else these may
	secrets  *policy.SecretFinder
	doc      config.Document
	comment  string
}

func newSuggester(p *policy.Policy, call policy.Call, mayQuote bool) *suggester {
	call.Approved, call.ExtraExceptions = nil, map[string][]*policy.Condition{}
	return &suggester{policy: p, call: call, mayQuote: mayQuote, secrets: p.NewSecretFinder()}
}

func (s *suggester) suggest() Suggestion {
	managed, own := s.policy.Split()
	verdict := own.JudgeCall(s.call)
	if managed.JudgeCall(s.call).Action != policy.Allow {
		if !s.policy.Settings().ManagedMonitor || verdict.Action == policy.Allow {
			return Suggestion{Managed: true}
		}
	}
	s.policy = own
	if verdict.Action == policy.Allow || verdict.Failed || s.holdsSecret("", s.call.Arguments) {
		return Suggestion{}
	}
	s.intent = verdict.Intent
	if s.intent == nil { // No rule has looked at the items.
		s.intent = own.IntentOf(s.call)
	}
	for range maxSuggestedRules {
		if verdict.Action == policy.Allow {
			return s.finish()
		}
		if verdict.Rule == "" {
			return s.finishWithAllowRule()
		}
		var ok bool
		verdict, ok = s.addExceptionFor(verdict)
		if !ok {
			break
		}
	}
	return Suggestion{}
}

// addExceptionFor adds the first candidate that ends a verdict's objection, and returns the next verdict.
func (s *suggester) addExceptionFor(refusal policy.Verdict) (policy.Verdict, bool) {
	before := s.call.ExtraExceptions[refusal.Rule]
	for _, candidate := range s.candidateExceptions(refusal) {
		conditions, err := load.Conditions(candidate, s.policy.Env())
		if err != nil {
			continue
		}
		s.call.ExtraExceptions[refusal.Rule] = slices.Concat(before, conditions)
		next := s.policy.JudgeCall(s.call)
		if !next.Failed && !sameObjection(refusal, next) {
			s.addException(refusal.Rule, candidate)
			return next, true
		}
	}
	return refusal, false
}

// sameObjection reports whether a later verdict comes from the same rule, and is not about other items.
func sameObjection(before, after policy.Verdict) bool {
	if after.RuleID != before.RuleID {
		return false
	}
	return len(after.Items) == 0 || slices.ContainsFunc(before.Items, func(it item.Item) bool {
		return it.String() == after.Items[0].String()
	})
}

func (s *suggester) addException(rule string, matches config.Matches) {
	i := slices.IndexFunc(s.doc.Exceptions, func(e config.Exception) bool { return e.Rule.Value == rule })
	if i < 0 {
		s.doc.Exceptions = append(s.doc.Exceptions, config.Exception{Rule: config.Text{Value: rule}, Match: matches})
	} else {
		s.doc.Exceptions[i].Match = append(s.doc.Exceptions[i].Match, matches...)
	}
}

func (s *suggester) finishWithAllowRule() Suggestion {
	name := "allow-call"
	if s.call.Method == wire.CallTool {
		name = "allow-" + s.call.Tool
	}
	for _, candidate := range s.candidateAllowRules() {
		conditions, err := load.Conditions(candidate, s.policy.Env())
		if err == nil && s.policy.WouldAllow(s.call, conditions) {
			allow := config.Text{Value: policy.Allow.String()}
			s.doc.Rules = []config.Rule{{Name: config.Text{Value: name}, Match: candidate, Action: allow}}
			return s.finish()
		}
	}
	return Suggestion{}
}

func (s *suggester) finish() Suggestion {
	if s.mayQuote { // By the time that a log is read, the file may be there and have its own.
		s.doc.Extends = config.List(s.policy.ExceptionFile().Extends...)
	}
	text, err := config.YAML(s.doc)
	if err != nil || s.isSecret("", []byte(text)) {
		return Suggestion{}
	}
	return Suggestion{YAML: s.comment + text, File: ExceptionFile(s.policy)}
}

// ExceptionFile says where an exception goes, in words that follow "add this to".
func ExceptionFile(p *policy.Policy) string {
	switch target := p.ExceptionFile(); {
	case target.Path == "":
		return "a new file and name that with -c instead"
	case target.NeedsTrust:
		return target.Path + " and run `mcpwall trust`"
	default:
		return target.Path
	}
}
