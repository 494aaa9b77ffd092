package policy

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/config"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Lint returns what is legal in the policy but unlikely to be meant, a line each. It looks at every
// file on disk, and at a pack only if that is all there is to look at.
func (p *Policy) Lint() []string {
	l := linter{layer: p.layers[len(p.layers)-1], texts: map[*matcher]string{}, shadowing: map[*rule]bool{}}
	for _, s := range l.sheets {
		if s.pack != "" && (len(p.roots) > 1 || s.file != p.roots[0]) {
			continue
		}
		for i, r := range s.rules {
			l.rule(r, s.rules[:i])
			l.inherited(r, s)
		}
		for i, r := range s.outbound {
			l.rule(r, s.outbound[:i])
		}
		for _, e := range s.exceptions {
			l.exception(e)
		}
		for i, pattern := range s.patterns {
			if hash := masksHash(pattern); hash != "" {
				l.warn(s.at(s.doc.Secrets.Patterns[i].Regex.Line), "pattern %q also matches %s, so it would mask lockfiles and "+
					"digests; give it a fixed prefix, or use the built-in kinds (secrets.builtin: true)", pattern.Name, hash)
			}
		}
	}
	return l.warnings
}

type linter struct {
	*layer
	texts     map[*matcher]string
	shadowing map[*rule]bool
	warnings  []string
}

func (l *linter) warn(origin, format string, args ...any) {
	if warning := origin + ": " + fmt.Sprintf(format, args...); !slices.Contains(l.warnings, warning) {
		l.warnings = append(l.warnings, warning)
	}
}

const oneValueIsEnough = "%s uses _any_value, and one matching value is enough to let a whole call through; name the arguments instead"

func (l *linter) rule(r *rule, earlier []*rule) {
	for _, m := range r.matchers {
		if why := l.impossible(m); why != "" {
			l.warn(r.origin, "%s can never match: %s", r.subject(), why)
		}
		if _, ok := m.source.Arguments[config.AnyValue]; ok && r.action == Allow {
			l.warn(r.origin, oneValueIsEnough, fmt.Sprintf("allow rule %q", r.name))
		}
	}
	for _, w := range r.watchers {
		if why := l.impossibleOutbound(w); why != "" {
			l.warn(r.origin, "%s can never match: %s", r.subject(), why)
		}
	}
	for _, region := range r.regions() {
		for _, key := range []reach{region.method, region.server, region.tool} {
			if len(key.written) > 1 && slices.ContainsFunc(key.written, func(t config.Text) bool { return t.Value[0] == '!' }) {
				l.warn(r.origin, `rule %q has a negated name in a list, and a list means any of these; write "!{a,b}" for neither`, r.name)
			}
		}
	}
	for _, before := range earlier {
		switch {
		case r.action == Hide || len(l.exceptions[before]) > 0:
		case l.covers(before, r):
			l.warn(r.origin, "rule %q can never match: rule %q (%s) comes first and shadows it; move it up or remove it", r.name, before.name, before.origin)
			return
		case !l.shadowing[before] && before.shadows(r):
			l.shadowing[before] = true // moving it down mends all at once
			l.warn(before.origin, "%s rule %q shadows the stricter rule %q (%s) where both match; move it below the stricter rules",
				before.action, before.name, r.name, r.origin)
		}
	}
}

func (r *rule) subject() string {
	if len(r.matchers)+len(r.watchers) > 1 {
		return fmt.Sprintf("one alternative of rule %q", r.name)
	}
	return fmt.Sprintf("rule %q", r.name)
}

// inherited finds an allow rule that was meant to be an exception.
func (l *linter) inherited(r *rule, in sheet) {
	for _, s := range l.sheets {
		if r.action != Allow || s.file == in.file || in.standing == projectOnly && s.standing == baseOnly {
			continue
		}
		for _, other := range s.rules {
			if other.action == Allow && other.mayMeet(r) {
				break
			}
			if len(l.exceptions[other]) == 0 && l.covers(other, r) {
				l.warn(r.origin, "allow rule %q has no effect, because rule %q (%s) is stricter; write an exception to that rule instead",
					r.name, other.name, other.origin)
				return
			}
		}
	}
}

func (l *linter) exception(e *exception) {
	var sees [kindCount]bool
	for r, exceptions := range l.exceptions {
		for _, m := range r.matchers {
			for k := range kindCount {
				sees[k] = sees[k] || m.has(k) && r.action != Allow && slices.Contains(exceptions, e)
			}
		}
	}
	name := fmt.Sprintf("the exception to %q", e.source.Rule.Value)
	for _, m := range e.matchers {
		why := l.impossible(m)
		if m.command == nil && m.source.HasItems() && sees != [kindCount]bool{} &&
			(m.path == nil || !sees[pathKind]) && (m.host == nil || !sees[hostKind]) {
			why = "that rule looks at other things than these; name the command as well"
		}
		if why != "" {
			l.warn(e.origin, "%s can never match: %s", name, why)
		}
		if _, ok := m.source.Arguments[config.AnyValue]; ok {
			l.warn(e.origin, oneValueIsEnough, name)
		}
	}
}

const noSecrets = "no kind of secret is defined; add secrets.patterns or set secrets.builtin: true"

// impossible says why no call can match, or returns "".
func (l *linter) impossible(m *matcher) string {
	for _, a := range m.arguments {
		switch {
		case a.regex != nil || a.pattern != nil || a.notUnder != nil:
		case !a.secrets:
			return fmt.Sprintf("argument %q has no test; give it a regex, a pattern, not_under or secrets: true", a.name)
		case !l.catalog.builtin && l.catalog.patterns == nil:
			return noSecrets
		}
	}
	if p := m.source.Path; p != nil && excluded(p.In, p.NotIn) {
		return "not_in takes out all of the paths that in names"
	}
	if h := m.source.Host; h != nil && excluded(h.In, h.NotIn) {
		return "not_in takes out all of the hosts that in names"
	}
	if m.tool != nil && !m.tool.match("") && !m.method.match(wire.CallTool) {
		return "only tools/call has a tool"
	}
	return misspelledMethod(m.source.Method)
}

func (l *linter) impossibleOutbound(w *watcher) string {
	switch {
	case slices.ContainsFunc(w.wants, func(w want) bool { return w.class == scan.Phrase && len(w.needles) == 0 }):
		return "its list of phrases is empty"
	case w.source.Secrets && !l.catalog.builtin && l.catalog.patterns == nil:
		return noSecrets
	}
	return misspelledMethod(w.source.Method)
}

func excluded(in, notIn config.Texts) bool {
	return in != nil && !slices.ContainsFunc(in, func(inner config.Text) bool {
		return !slices.ContainsFunc(notIn, func(outer config.Text) bool {
			dir, isTree := strings.CutSuffix(outer.Value, "/**")
			return outer.Value == inner.Value || outer.Value == "**" || isTree && strings.HasPrefix(inner.Value+"/", dir+"/")
		})
	})
}

// misspelledMethod leaves unknown methods alone, as a server may have its own, unless one is
// nearly a common one.
func misspelledMethod(methods config.Texts) string {
	common := []string{wire.CallTool, wire.ListTools, wire.ReadResource, wire.GetPrompt, wire.Initialize}
	for _, m := range methods {
		if strings.ContainsAny(m.Value, globCharacters) || wire.Acts(m.Value) || !wire.Governed(m.Value) {
			continue
		}
		if meant := config.Nearest(m.Value, common); meant != "" {
			return fmt.Sprintf("MCP has no method %q; did you mean %q?", m.Value, meant)
		}
	}
	return ""
}

// covers reports whether r surely matches every message that other does.
func (l *linter) covers(r, other *rule) bool {
	for _, inner := range other.matchers {
		if !slices.ContainsFunc(r.matchers, func(outer *matcher) bool {
			// An allow rule needs every item, so the same words match less there than elsewhere.
			same := (r.action != Allow || other.action == Allow) && l.conditions(outer) == l.conditions(inner)
			return (!outer.source.HasConditions() || same) && outer.region().contains(inner.region())
		}) {
			return false
		}
	}
	for _, inner := range other.watchers {
		if !slices.ContainsFunc(r.watchers, func(outer *watcher) bool {
			return outer.region().contains(inner.region()) && (!outer.source.HasConditions() || outer.conditions() == inner.conditions())
		}) {
			return false
		}
	}
	return true
}

// conditions returns all of a match but its scope as text, which is equal where they are.
func (l *linter) conditions(m *matcher) string {
	if _, known := l.texts[m]; !known {
		c := *m.source
		c.Scope = config.Scope{}
		l.texts[m] = config.Line(c)
	}
	return l.texts[m]
}

func (w *watcher) conditions() string {
	c := *w.source
	c.Scope = config.Scope{}
	return config.Line(c)
}

// shadows reports whether r can take a message from a later, stricter rule by accident. To exempt
// some tools from a rule about tools, or some paths from a rule about paths, is how rules are
// written. To exempt a tool from a rule about content rarely is, and neither is to let a server
// escape a rule by what else it puts in a reply.
func (r *rule) shadows(later *rule) bool {
	if !later.action.Stricter(r.action) {
		return false
	}
	for _, a := range r.matchers {
		for _, b := range later.matchers {
			if a.region().mayMeet(b.region()) && b.source.HasConditions() && !sameSubject(a.source, b.source) {
				return true
			}
		}
	}
	for _, a := range r.watchers {
		for _, b := range later.watchers {
			if a.region().mayMeet(b.region()) && b.source.HasConditions() && (r.action != Allow || a.source.HasConditions()) {
				return true
			}
		}
	}
	return false
}

// sameSubject reports whether two matches look at the same argument or kind of item.
func sameSubject(a, b *config.Match) bool {
	return a.Path != nil && b.Path != nil || a.Command != nil && b.Command != nil || a.Host != nil && b.Host != nil ||
		slices.ContainsFunc(slices.Collect(maps.Keys(a.Arguments)), func(name string) bool {
			_, shared := b.Arguments[name]
			return shared
		})
}

// masksHash names a kind of hash that a pattern takes for a secret, or returns "".
func masksHash(p scan.Pattern) string {
	scanner := scan.New(scan.Spec{Patterns: []scan.Pattern{p}})
	const samples = 8
	for _, kind := range []struct {
		name string
		make func(seed []byte) string
	}{
		{"a commit id", func(seed []byte) string { sum := sha256.Sum256(seed); return hex.EncodeToString(sum[:20]) }},
		{"a SHA-256 digest", func(seed []byte) string { sum := sha256.Sum256(seed); return hex.EncodeToString(sum[:]) }},
		{"a base64 hash", func(seed []byte) string { sum := sha512.Sum512(seed); return base64.StdEncoding.EncodeToString(sum[:]) }},
	} {
		masked := 0
		for seed := range byte(samples) {
			if found, _ := scanner.Find("", []byte(kind.make([]byte{seed}))); len(found) > 0 {
				masked++
			}
		}
		if masked >= samples/2 {
			return kind.name
		}
	}
	return ""
}
