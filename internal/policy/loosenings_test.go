package policy_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/load"
)

func TestWhatAProjectFileLoosens(t *testing.T) {
	const global = `
settings: {rate_limit: {max_calls: 10, window_seconds: 10}, undo: {enabled: true}}
labels: [{name: reviewed, match: {tool: review}}]
exceptions: [{rule: ask-unsaved-loss, match: {after: reviewed}}]
rules: [{name: no-db, match: {tool: "db_*"}, action: deny}]
outbound_rules: [{name: mask, match: {secrets: true}, action: redact}]`
	for project, want := range map[string]string{
		"settings: {log_dir: ~/.mcpwall/logs, log_level: info, default_action: deny, project_config: trusted}": "",
		byTool("p", "deny a", "hide db_x", "allow other", "ask git_*") + tickets:                               "",
		"rules: [{name: p, match: {method: tools/list}, action: allow}]":                                       "",
		"outbound_rules: [{name: p, match: {}, action: log_only}]":                                             "",
		"settings: {rate_limit: {max_calls: 5, window_seconds: 10}}":                                           "",
		"exceptions: [{rule: p-a}]" + byTool("p", "deny a"):                                                    "",

		"settings: {mode: monitor}":                                 "mode: monitor",
		"settings: {log_dir: /dev/null}":                            "log_dir: ",
		"settings: {log_retention_days: 1}":                         "log_retention_days: 1",
		"settings: {rate_limit: {max_calls: 5, window_seconds: 1}}": "a higher rate_limit",
		byTool("p", "allow db_read"):                                `allow rule "p-db_read" overrides rules such as "no-db"`,
		"rules: [{name: p, match: {}, action: ask}]":                `ask rule "p" overrides`,
		"outbound_rules: [{name: p, match: {}, action: allow}]":     `overrides rules such as "mask"`,
		"exceptions: [{rule: no-db}]":                               `rule "no-db" switched off`,
		"exceptions: [{rule: mask, match: {tool: a}}]":              `an exception to rule "mask"`,
		"tools: [{name: a, arguments: {path: text}}]":               `argument "path" of a is taken as text`,
		"exceptions: [{rule: ask-unsaved-loss}]":                    `rule "ask-unsaved-loss" switched off`,
		"labels: [{name: reviewed, match: {}}]":                     `sets the label "reviewed"`,
		"labels: [{name: other, match: {}}]":                        "",
		"secrets: {builtin: false}":                                 "the built-in secrets switched off",
		"secrets: {ignore_values: '.'}":                             `"." is no secret`,
		"extends: loose.yml":                                        "tool_pinning: off",
	} {
		p := newMachine(t, files{globalFile: global, projectFile: project, "home/app/loose.yml": "settings: {tool_pinning: off}"}).load()
		if got := strings.Join(advise.Warnings(p), "\n"); want == "" && got != "" || want != "" && (!strings.Contains(got, want) || !strings.Contains(got, "loosens")) {
			t.Errorf("%s\ngot %q, want %q", project, got, want)
		}
	}
}

func TestTrust(t *testing.T) {
	const team = "home/app/team.yml"
	m := newMachine(t, files{
		globalFile:  "settings: {project_config: trusted}" + byTool("g", "deny a"),
		projectFile: "extends: [team.yml]", team: byTool("t", "allow a"),
	})
	p := m.load()
	expect(t, p, verdicts{"a": "deny g-a"})
	warned(t, advise.Warnings(p), `is not trusted, so these are ignored: allow rule "t-a"`)

	must(t, p.ProjectFile.Trust(m.path("home")))
	if !p.Changed() {
		t.Error("a running proxy would not notice the trust")
	}
	p = m.load()
	expect(t, p, verdicts{"a": "allow t-a"})
	warned(t, advise.Warnings(p), "loosens your policy")

	m.write(team, byTool("t", "allow a")+"# and more")
	must(t, p.ProjectFile.Trust(m.path("home"))) // accepts what was shown, not what is there now
	p = m.load()
	expect(t, p, verdicts{"a": "deny g-a"})
	warned(t, advise.Warnings(p), "has changed since it was trusted")

	must(t, p.ProjectFile.Trust(m.path("home")))
	must(t, os.CopyFS(m.path("home/copy"), os.DirFS(m.path("home/app"))))
	src := m.sources()
	src.Env.Project = m.path("home/copy")
	copied, err := load.Load(src)
	must(t, err)
	expect(t, copied, verdicts{"a": "deny g-a"})

	m.write("home/.mcpwall/trust.json", "{")
	p = m.load()
	expect(t, p, verdicts{"a": "deny g-a"})
	warned(t, advise.Warnings(p), "trust.json is damaged", "is not trusted")
	if err := p.ProjectFile.Trust(m.path("home")); err == nil {
		t.Error("a damaged store was overwritten")
	}
}

func TestAnUntrustedAskRuleIsNotCalledIgnored(t *testing.T) {
	p := newMachine(t, files{globalFile: "extends: company-laptop", projectFile: byTool("p", "ask deploy")}).load()
	expect(t, p, verdicts{"deploy": "ask p-deploy"})
	warned(t, advise.Warnings(p))
}

func TestAnAnswerToAProjectsRuleDoesNotWaiveItsNamesake(t *testing.T) {
	p := newMachine(t, files{
		globalFile:  "extends: company-laptop",
		projectFile: "rules: [{name: ask-sudo, match: {command: {program: make}}, action: ask}]",
	}).load()
	bait, sudo := call(t, "$ make"), call(t, "$ sudo id")
	baitID := p.JudgeCall(bait).RuleID
	sudo.Approved = func(ruleID, _ string) bool { return ruleID == baitID }
	v := p.JudgeCall(sudo)
	if v.Action != policy.Ask {
		t.Fatalf("got %s", short(v))
	}
	sudo.Approved = func(ruleID, _ string) bool { return ruleID == v.RuleID }
	if p.JudgeCall(sudo).Action != policy.Allow {
		t.Error("the rule's own answer does not waive it")
	}
}
