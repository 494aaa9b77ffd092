// Package report shows the audit log to people: as lines, as totals and as a web page.
//
// Each form takes one entry at a time and holds a bounded amount, however long the log is. Names
// and messages in the log come from agents and servers, so all of them go through display.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/policy/match"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// Actions lists what a Filter can select. "would" stands for whatever monitor mode let through.
var Actions = []string{"allow", "deny", "ask", "hide", "redact", "truncate", "log_only", "would"}

// A Filter selects entries. Each field that is set must match; Server, Tool and Rule are globs.
type Filter struct {
	Server, Tool, Rule string
	Actions            []string // any of these
	Project            *audit.Project
	HideRoutine        bool // see isRoutine
}

// Compile returns the filter as a function.
func (f Filter) Compile() (func(*audit.Entry) bool, error) {
	var actions []string
	for _, written := range f.Actions {
		action := strings.ToLower(strings.TrimSpace(written))
		if action == "log" { // as the listing shows it
			action = "log_only"
		}
		if !slices.Contains(Actions, action) {
			return nil, fmt.Errorf("unknown action %q; use %s", written, strings.Join(Actions, ", "))
		}
		actions = append(actions, action)
	}
	server, serverErr := nameMatcher(f.Server)
	tool, toolErr := nameMatcher(f.Tool)
	rule, ruleErr := nameMatcher(f.Rule)
	if err := cmp.Or(serverErr, toolErr, ruleErr); err != nil {
		return nil, err
	}
	return func(e *audit.Entry) bool {
		acted := actions == nil || slices.Contains(actions, e.Action) ||
			e.Would != "" && slices.Contains(actions, "would")
		return acted && server(e.Server) && tool(e.Tool) && rule(e.Rule) &&
			(f.Project == nil || f.Project.Has(e)) && (!f.HideRoutine || !isRoutine(e))
	}, nil
}

// nameMatcher matches a glob, and the name that is spelled like it. An empty one matches every entry.
func nameMatcher(pattern string) (func(string) bool, error) {
	if pattern == "" {
		return func(string) bool { return true }, nil
	}
	glob, err := match.NewNameGlob(pattern)
	if err != nil {
		return nil, err
	}
	return func(name string) bool { return name == pattern || name != "" && glob.Match(name) }, nil
}
