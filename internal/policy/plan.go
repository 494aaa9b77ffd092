package policy

import (
	"maps"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A subject is the part of a call that scopes match.
type subject struct{ server, method, tool string }

// A plan holds the rules that are about one subject. Plans are kept, so that a call costs nothing
// for the rules that are about other tools.
type plan struct {
	hide     *rule
	sheets   [][]candidate // as in layer.sheets
	roles    map[string]intent.Role
	governed bool
}

// A candidate is a rule with those of its alternatives and exceptions whose scope holds.
type candidate struct {
	*rule
	alternatives, exceptions []*matcher
}

// The other side chooses the names, so what is kept of them is bounded.
const (
	maxPlans       = 1024
	maxSubjectSize = 512
)

func (l *layer) plan(s subject) *plan {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.plans[s]
	if p == nil {
		p = l.newPlan(s)
		if len(l.plans) == maxPlans {
			clear(l.plans)
		}
		if len(s.method)+len(s.tool) <= maxSubjectSize {
			l.plans[s] = p
		}
	}
	return p
}

func (l *layer) newPlan(s subject) *plan {
	p := &plan{sheets: make([][]candidate, len(l.sheets)), governed: wire.Governed(s.method)}
	for i, sheet := range l.sheets {
		for _, r := range sheet.rules {
			c := candidate{rule: r}
			for _, m := range r.matchers {
				if m.covers(s) && (m.method != nil || m.coversUnnamed(r, s, p.governed)) {
					c.alternatives = append(c.alternatives, m)
				}
			}
			if c.alternatives == nil {
				continue
			}
			for _, e := range l.exceptions[r] {
				for _, m := range e.matchers {
					if m.covers(s) && (m.tool == nil || m.method != nil || s.method == wire.CallTool) {
						c.exceptions = append(c.exceptions, m)
					}
				}
			}
			switch {
			case slices.ContainsFunc(c.exceptions, func(m *matcher) bool { return !m.source.HasConditions() }):
			case r.action != Hide:
				p.sheets[i] = append(p.sheets[i], c)
			case p.hide == nil:
				p.hide = r
			}
		}
	}
	for _, t := range slices.Backward(l.tools) {
		if s.method == wire.CallTool && t.covers(s) {
			if p.roles == nil {
				p.roles = map[string]intent.Role{}
			}
			maps.Copy(p.roles, t.roles)
		}
	}
	return p
}

func (sc *scope) covers(s subject) bool {
	return sc.tool.match(s.tool) && sc.server.match(s.server) && sc.method.match(s.method)
}

// coversUnnamed reports whether a matcher that names no method is about the method of s.
func (m *matcher) coversUnnamed(of *rule, s subject, governed bool) bool {
	if m.tool != nil || m.arguments != nil || of.action == Hide {
		return s.method == wire.CallTool
	}
	return governed
}
