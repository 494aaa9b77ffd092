package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// loosenings errs on the side of naming too much: a rule counts if it may meet a stricter one.
func (l *loader) loosenings(before, project settings) (found []Loosening) {
	add := func(origin, format string, args ...any) *Loosening {
		found = append(found, Loosening{Origin: origin, What: fmt.Sprintf(format, args...)})
		return &found[len(found)-1]
	}
	before[logDir].Value = l.logDir(before)
	for key := range settingCount {
		if s := project[key]; s.Value != "" && s.Value != before.value(key) && !before.tightens(key, s.Value) {
			add(s.Origin, "%s: %s", s.Key, s.Value)
		}
	}
	own, inherited := without(l.project, l.user), rulesByName(l.user)
	oldLimits := mergeLimits(l.user, "")
	for _, limit := range mergeLimits(own, "") {
		for _, old := range oldLimits {
			if old.Name == limit.Name && (limit.MaxCalls > old.MaxCalls || limit.MaxCalls/limit.WindowSeconds > old.MaxCalls/old.WindowSeconds) {
				add(limit.origin, "a higher %s", limit.Name)
			}
		}
	}
	overridden := without(l.user, l.project)
	for _, f := range own {
		for _, e := range f.exceptions {
			if name := e.source.Rule.Value; e.source.Match == nil && inherited[name] != nil {
				add(e.origin, "rule %q switched off", name)
			} else if inherited[name] != nil {
				add(e.origin, "an exception to rule %q", name).where = e.source.Match
			}
		}
		for _, r := range slices.Concat(f.rules, f.outbound) {
			if over := overrides(r, overridden, before); over != "" {
				added := add(r.origin, "%s rule %q overrides %s", r.action, r.name, over)
				added.Partly, added.where = r.action != Allow, r.written
			}
		}
		for _, t := range f.doc.Tools {
			for _, name := range slices.Sorted(maps.Keys(t.Arguments)) {
				add(f.at(t.Line), "argument %q of %s is taken as %s", name, strings.Join(t.Name.Strings(), ", "), t.Arguments[name].Value)
			}
		}
		secrets := &f.doc.Secrets
		if secrets.Builtin != nil && !*secrets.Builtin && usesBuiltin(l.user) {
			add(f.at(secrets.Line), "the built-in secrets switched off")
		}
		for _, ignored := range slices.Concat(secrets.Ignore, secrets.IgnoreValues) {
			add(f.at(ignored.Line), "%q is no secret", ignored.Value)
		}
	}
	return found
}

// overrides names a stricter rule or default action that a project's rule may take the place of.
func overrides(r *rule, files []*file, before settings) string {
	if r.action == LogOnly || !Deny.Stricter(r.action) {
		return ""
	}
	key := defaultAction
	if r.watchers != nil {
		key = outboundDefault
	}
	if actionNamed(before.value(key)).Stricter(r.action) {
		return settingRows[key].key + ": " + before.value(key)
	}
	for _, f := range files {
		others := f.rules
		if r.watchers != nil {
			others = f.outbound
		}
		for _, other := range others {
			if other.action != Hide && other.action.Stricter(r.action) && r.mayMeet(other) {
				return fmt.Sprintf("rules such as %q", other.name)
			}
		}
	}
	return ""
}
