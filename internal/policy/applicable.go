package policy

import (
	"maps"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// messageNames are the parts of a message that a Scope is matched against.
type messageNames struct {
	server, method, tool string
	looseNames           bool // see Call.LooseNames
	isReplyToServer      bool // see Call.IsReplyToServer
}

func (s *Scope) covers(names messageNames) bool {
	if s.OtherProject {
		return false
	}
	if names.looseNames {
		return s.Tool.MatchLoosely(names.tool) && s.Server.MatchLoosely(names.server) && s.Method.Match(names.method)
	}
	return s.Tool.Match(names.tool) && s.Server.Match(names.server) && s.Method.Match(names.method)
}

// applicableRules are the rules of a layer that are about one server, method and tool. They are kept, so
// that a call costs nothing for the rules that are about other tools. Selecting them anew makes the
// benchmark's read call take about 60% longer.
type applicableRules struct {
	hide       *Rule
	byFile     [][]applicableRule // in the order of Layer.Files
	labels     []applicableLabel
	roles      map[string]intent.Role
	hasDefault bool // the default action applies to the method
}

// An applicableRule is a rule with those of its conditions and exceptions whose scope covers a call.
type applicableRule struct {
	*Rule
	conditions, exceptions []*Condition
}

// The other side chooses the names, so what is kept of them is bounded.
const (
	maxKeptNames     = 1024
	maxKeptNameBytes = 512
)

func (l *Layer) rulesFor(names messageNames) *applicableRules {
	l.mu.Lock()
	defer l.mu.Unlock()
	if kept := l.applicable[names]; kept != nil {
		return kept
	}
	if l.applicable == nil || len(l.applicable) == maxKeptNames {
		l.applicable = map[messageNames]*applicableRules{}
	}
	rules := l.selectRules(names)
	if len(names.method)+len(names.tool) <= maxKeptNameBytes {
		l.applicable[names] = rules
	}
	return rules
}

func (l *Layer) selectRules(names messageNames) *applicableRules {
	selected := &applicableRules{
		byFile:     make([][]applicableRule, len(l.Files)),
		roles:      l.rolesFor(names),
		hasDefault: wire.HasDefaultAction(names.method) && !names.isReplyToServer,
	}
	for i, file := range l.Files {
		for _, rule := range file.Rules {
			r := applicableRule{rule, rule.conditionsFor(names), l.exceptionsFor(rule, names)}
			switchedOff := slices.ContainsFunc(r.exceptions, (*Condition).OnlyScope)
			if len(r.conditions) == 0 || switchedOff {
				continue
			}
			if rule.Action != Hide {
				selected.byFile[i] = append(selected.byFile[i], r)
			} else if selected.hide == nil {
				selected.hide = rule
			}
		}
	}
	for _, label := range l.Labels {
		if conditions := label.conditionsFor(names); conditions != nil && !names.isReplyToServer {
			selected.labels = append(selected.labels, applicableLabel{label, conditions})
		}
	}
	return selected
}

func (r *Rule) conditionsFor(names messageNames) []*Condition {
	var conditions []*Condition
	for _, c := range r.Conditions {
		if names.isReplyToServer {
			if r.Action != Allow && c.findsAnySecret() && c.coversAsToolCall(names) {
				conditions = append(conditions, &Condition{Arguments: []ArgumentTest{{Name: AnyValue, Secrets: true}}})
			}
		} else if c.covers(names) && (c.Method != nil || r.impliesMethod(c, names.method)) {
			conditions = append(conditions, c)
		}
	}
	return conditions
}

// impliesMethod reports whether a condition that names no method is about this one.
func (r *Rule) impliesMethod(c *Condition, method string) bool {
	if c.Tool != nil || c.Arguments != nil || r.Action == Hide {
		return method == wire.CallTool
	}
	return wire.HasDefaultAction(method)
}

// findsAnySecret reports whether a secret anywhere in the arguments is enough for the condition to hold.
func (c *Condition) findsAnySecret() bool {
	onlyOneTest := len(c.Items)+len(c.After) == 0 && len(c.Arguments) == 1
	return onlyOneTest && c.Arguments[0].Name == AnyValue && c.Arguments[0].Secrets
}

// coversAsToolCall is covers for what the client gives a server outside a call's arguments. A rule
// that keeps secrets out of a server's tool calls keeps them out of that too.
func (c *Condition) coversAsToolCall(names messageNames) bool {
	asToolCall := names
	asToolCall.method = wire.CallTool
	return c.covers(names) || c.covers(asToolCall)
}

func (l *Layer) exceptionsFor(rule *Rule, names messageNames) []*Condition {
	var exceptions []*Condition
	for _, c := range l.Exceptions[rule] {
		if c.covers(names) && (c.Tool == nil || c.Method != nil || names.method == wire.CallTool) {
			exceptions = append(exceptions, c)
		}
	}
	return exceptions
}

// rolesFor returns the roles that the layer's `tools:` give to a tool's arguments, or nil.
func (l *Layer) rolesFor(names messageNames) map[string]intent.Role {
	var roles map[string]intent.Role
	for _, tool := range slices.Backward(l.Tools) {
		if names.method != wire.CallTool || !tool.covers(names) {
			continue
		}
		if roles == nil {
			roles = map[string]intent.Role{}
		}
		maps.Copy(roles, tool.Roles)
	}
	return roles
}
