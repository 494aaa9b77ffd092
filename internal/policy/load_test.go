package policy_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/load"
)

// byTool returns rules that each judge one tool, from "ACTION TOOL" pairs. They are named PREFIX-TOOL.
func byTool(prefix string, pairs ...string) string {
	text := "\nrules:\n"
	for _, pair := range pairs {
		action, tool, _ := strings.Cut(pair, " ")
		text += fmt.Sprintf("  - {name: %s-%s, match: {tool: %[2]s}, action: %s}\n", prefix, tool, action)
	}
	return text
}

const readKey = `read_file {"path":"~/.ssh/id_rsa"}`

func TestHowFilesCombine(t *testing.T) {
	for _, c := range []struct {
		name  string
		files files
		named []string
		want  verdicts
	}{
		{"the default pack stands in", files{projectFile: byTool("p", "deny a")}, nil,
			verdicts{readKey: "deny block-ssh-keys", "a": "deny p-a"}},
		{"a global file replaces it", files{globalFile: byTool("g", "deny a")}, nil,
			verdicts{readKey: "allow", "a": "deny g-a"}},
		{"an allow rule does not undo what is inherited", files{globalFile: "extends: local-dev" + byTool("g", "allow read_file")}, nil,
			verdicts{readKey: "deny block-ssh-keys", `read_file {"path":"a"}`: "allow g-read_file"}},
		{"the strictest wins, and paths start from the naming file", files{
			"x/top.yml":   "extends: [sub/b.yml]\nsettings: {default_action: deny}" + byTool("top", "ask a", "deny b", "ask c", "deny e"),
			"x/sub/b.yml": "extends: ../c.yml" + byTool("b", "deny a", "ask b", "ask c"), "x/c.yml": byTool("c", "allow d", "hide e")},
			[]string{"x/top.yml"}, verdicts{"a": "deny b-a", "b": "deny top-b", "c": "ask top-c", "d": "allow c-d", "e": "hide c-e", "f": "deny"}},
		{"-c replaces the usual files", files{globalFile: byTool("g", "deny a"), projectFile: "broken",
			"1.yml": byTool("one", "deny b", "deny c"), "2.yml": "exceptions: [{rule: one-c}]" + byTool("two", "allow b")},
			[]string{"1.yml", "2.yml"}, verdicts{"a": "allow", "b": "deny one-b", "c": "allow"}},
		{"the project overrides", files{
			globalFile:  "settings: {default_action: ask}" + byTool("g", "deny a", "deny b", "deny c", "hide d"),
			projectFile: "exceptions: [{rule: g-c}]" + byTool("p", "allow a", "allow d")}, nil,
			verdicts{"a": "allow p-a", "b": "deny g-b", "c": "ask", "d": "hide g-d"}},
		{"but not what it inherits itself", files{
			globalFile:  "extends: default\nexceptions: [{rule: block-env-files}]" + byTool("g", "deny run_command"),
			projectFile: "extends: default" + byTool("p", "allow read_file")}, nil,
			verdicts{readKey: "deny block-ssh-keys", `read_file {"path":".env"}`: "allow p-read_file", "$ git push -f": "deny g-run_command"}},
		{"an untrusted project only tightens", files{
			globalFile: "settings: {project_config: trusted, default_action: ask}\nextends: default" + byTool("g", "deny a", "allow b", "deny c", "allow f"),
			projectFile: `
settings: {project_config: override, default_action: allow}
exceptions: [{rule: g-c}, {rule: block-ssh-keys}, {rule: nobody-has-this}, {rule: p-f}]
tools: [{name: read_file, arguments: {path: text}}]` + byTool("p", "ask a", "deny b", "allow d", "hide e", "deny f")}, nil,
			verdicts{"a": "deny g-a", "b": "deny p-b", "c": "deny g-c", "d": "ask", "e": "hide p-e", "f": "allow g-f", "g": "ask", readKey: "deny block-ssh-keys"}},
		{"also by denying by default", files{
			globalFile:  "settings: {project_config: trusted}" + byTool("g", "allow a"),
			projectFile: "settings: {default_action: deny}" + byTool("p", "allow b")}, nil,
			verdicts{"a": "allow g-a", "b": "allow p-b", "c": "deny"}},
		{"nothing loosens the managed file", files{
			managedFile: "extends: default" + byTool("m", "deny a", "ask b", "allow c"),
			"p.yml": `
extends: default
exceptions: [{rule: m-a}, {rule: block-ssh-keys}]
tools: [{name: read_file, arguments: {path: text}}]` + byTool("p", "allow a", "deny b", "deny c")}, []string{"p.yml"},
			verdicts{"a": "deny m-a", "b": "deny p-b", "c": "deny p-c", readKey: "deny block-ssh-keys"}},
		{"nor its default action", files{managedFile: "settings: {default_action: deny}" + byTool("m", "allow a"), projectFile: byTool("p", "allow b")}, nil,
			verdicts{"a": "allow m-a", "b": "deny"}},
		{"and it loosens nothing", files{managedFile: "settings: {default_action: allow}" + byTool("m", "allow a"), globalFile: "settings: {default_action: deny}"}, nil,
			verdicts{"a": "deny", "b": "deny"}},
		{"it can demand trust", files{managedFile: "settings: {project_config: trusted}",
			globalFile: "settings: {project_config: override}" + byTool("g", "deny a"), projectFile: byTool("p", "allow a")}, nil,
			verdicts{"a": "deny g-a"}},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, newMachine(t, c.files).load(c.named...), c.want) })
	}
}

func TestSettings(t *testing.T) {
	const loose = "settings: {mode: monitor, log_dir: here, log_level: error, log_args: full, log_redacted: hash, " +
		"tool_pinning: off, max_message_bytes: 100000000, log_retention_days: 1}"
	loosened := func(dir string) func(*policy.Settings) {
		return func(s *policy.Settings) {
			*s = policy.Settings{
				Undo: s.Undo, LogAllowedCalls: true,
				LogDir: dir, LogLevel: "error", LogArgs: true, LogHashes: true, LogRetentionDays: 1,
				Monitor: true, Pinning: policy.PinOff, MaxMessageBytes: 100000000,
			}
		}
	}
	for name, c := range map[string]struct {
		files  files
		change func(*policy.Settings)
	}{
		"defaults":     {files{globalFile: "version: 1"}, func(*policy.Settings) {}},
		"a file's own": {files{globalFile: loose}, loosened("home/.mcpwall/here")},
		"inherited key by key, a later name first": {files{
			globalFile:            "{extends: [a.yml, b.yml], settings: {log_level: debug}}",
			"home/.mcpwall/a.yml": "settings: {log_level: warn, tool_pinning: off, log_dir: ~/logs}",
			"home/.mcpwall/b.yml": "settings: {tool_pinning: block}",
		}, func(s *policy.Settings) { s.LogLevel, s.Pinning, s.LogDir = "debug", policy.PinBlock, "home/logs" }},
		"the project's win":        {files{globalFile: "settings: {mode: enforce}", projectFile: loose}, loosened("home/app/here")},
		"unless it is not trusted": {files{globalFile: "settings: {project_config: trusted}", projectFile: loose}, func(*policy.Settings) {}},
		"then only the stricter win": {files{globalFile: "settings: {project_config: trusted, mode: monitor}",
			projectFile: "settings: {mode: enforce, tool_pinning: block, max_message_bytes: 5000}",
		}, func(s *policy.Settings) { s.Pinning, s.MaxMessageBytes = policy.PinBlock, 5000 }},
		"a project has no say in what the undo store drops": {files{globalFile: "version: 1",
			projectFile: "settings: {undo: {enabled: true, max_bytes: 5, max_total_bytes: 5, keep_days: 1}}",
		}, func(s *policy.Settings) { s.Undo.Enabled, s.Undo.Limits.MaxBytes = true, 5 }},
		"the undo store may be large": {files{globalFile: "settings: {undo: {max_total_bytes: 21_474_836_480}}"},
			func(s *policy.Settings) { s.Undo.Limits.MaxTotalBytes = 20 << 30 }},
		"an untrusted project cannot stop scripts from being read": {files{
			globalFile:  "settings: {project_config: trusted, follow_scripts: true, undo: {enabled: true}}",
			projectFile: "settings: {follow_scripts: false, undo: {enabled: false}, log_chain: true}",
		}, func(s *policy.Settings) { s.FollowScripts, s.Undo.Enabled, s.LogChain = true, true, true }},
		"the managed ones stand": {files{globalFile: "version: 1", managedFile: "settings: {mode: enforce, log_dir: logs}",
			projectFile: "settings: {mode: monitor, log_dir: here, log_level: warn}",
		}, func(s *policy.Settings) { s.LogDir, s.LogLevel = "etc/logs", "warn" }},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, c.files)
			want := policy.Settings{LogDir: "home/.mcpwall/logs", LogLevel: "info", Pinning: policy.PinWarn, MaxMessageBytes: 64 << 20}
			want.Undo.Limits = policy.UndoLimits{MaxBytes: 256 << 20, MaxTotalBytes: 1 << 30, KeepDays: 14}
			c.change(&want)
			if want.LogDir = m.path(want.LogDir); m.load().Settings() != want {
				t.Errorf("got %+v, want %+v", m.load().Settings(), want)
			}
		})
	}
}

func TestLogLevelFlagYieldsOnlyToTheManagedFile(t *testing.T) {
	for file, want := range map[string]string{globalFile: "error", managedFile: "debug"} {
		src := newMachine(t, files{file: "settings: {log_level: debug}"}).sources()
		src.LogLevel = "error"
		p, err := load.Load(src)
		if must(t, err); p.Settings().LogLevel != want {
			t.Errorf("beside %s the level is %s", file, p.Settings().LogLevel)
		}
	}
}

func TestLimits(t *testing.T) {
	m := newMachine(t, files{
		managedFile: "settings: {rate_limit: {tools: {send_mail: {max_calls: 9, window_seconds: 9}}}}",
		globalFile:  `settings: {rate_limit: {max_calls: 60, window_seconds: 60, tools: {"send_*": {max_calls: 5, window_seconds: 0.5}}}}`,
		projectFile: "settings: {rate_limit: {max_calls: 100, window_seconds: 60}}",
	})
	expectLimits := func(p *policy.Policy, tool, want string) {
		t.Helper()
		var got []string
		for _, limit := range p.Limits(tool) {
			got = append(got, fmt.Sprint(limit.Name, ": ", limit))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %s", tool, got, want)
		}
	}
	const general, managed = "rate_limit: 100 calls in 60 s", "managed rate_limit.tools.send_mail: 9 calls in 9 s"
	expectLimits(m.load().Policy, "send_mail", general+", rate_limit.tools.send_*: 5 calls in 0.5 s, "+managed)
	expectLimits(m.load().Policy, "read", general)
	m.write(globalFile, "settings: {mode: monitor}")
	expectLimits(m.load().Enforced(), "send_mail", managed)
	m.write(globalFile, "settings: {project_config: trusted, rate_limit: {max_calls: 60, window_seconds: 60}}")
	expectLimits(m.load().Policy, "read", "rate_limit: 60 calls in 60 s, project "+general)
}

func TestMonitorModeCoversOnlyTheRulesOfWhoeverSetsIt(t *testing.T) {
	for _, c := range []struct{ managedMode, userMode, managedRule, userRule string }{
		{"", "", "ask m-b", "deny g-a"},
		{"", "monitor", "ask m-b", "allow"},
		{"monitor", "", "allow", "deny g-a"},
		{"monitor", "monitor", "allow", "allow"},
		{"enforce", "monitor", "ask m-b", "deny g-a"},
	} {
		mode := map[string]string{"monitor": "settings: {mode: monitor}", "enforce": "settings: {mode: enforce}"}
		p := newMachine(t, files{
			managedFile: mode[c.managedMode] + byTool("m", "ask b"), globalFile: mode[c.userMode] + byTool("g", "deny a"),
		}).load()
		expect(t, p, verdicts{"a": "deny g-a", "b": "ask m-b"})
		expect(t, &load.Result{Policy: p.Enforced()}, verdicts{"a": c.userRule, "b": c.managedRule})
		if !p.JudgeCall(call(t, "b")).Managed || p.JudgeCall(call(t, "a")).Managed {
			t.Errorf("%+v: the verdicts do not tell the layers apart", c)
		}
	}
}

func TestADanglingHomeFolderIsNotAMissingPolicy(t *testing.T) {
	m := newMachine(t, nil)
	m.link("home/.mcpwall", "dotfiles/mcpwall")
	if _, err := load.Load(m.sources()); err == nil || !strings.Contains(err.Error(), ".mcpwall") {
		t.Errorf("got %v", err)
	}
}

func TestARepeatLoadsOnce(t *testing.T) {
	m := newMachine(t, files{"a.yml": "extends: [b.yml, local-dev, ./same.yml, default]", "b.yml": "extends: default"})
	m.link("same.yml", "b.yml")
	if got, want := m.load("a.yml", "b.yml").Files(), []string{m.path("a.yml"), m.path("b.yml"), "pack default"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLoadErrors(t *testing.T) {
	rule := func(match string) string {
		return "rules:\n  - name: a\n    action: deny\n    match:\n      " + match + "\n"
	}
	chain := files{}
	for i := range 2 * 100 {
		chain[fmt.Sprintf("home/app/%d.yml", i)] = fmt.Sprintf("extends: %d.yml", i+1)
	}
	for _, c := range []struct {
		project string
		others  files
		place   string
		want    string
	}{
		{"", nil, ".mcpwall.yml", "the file is empty"},
		{"extends:\n  - default\n  - strikt", nil, ".mcpwall.yml:3", `did you mean "strict"?`},
		{"extends: team.yml", nil, ".mcpwall.yml:1", "there is no policy file"},
		{"extends: ${TEAM}/a.yml", nil, ".mcpwall.yml:1", `unknown variable "${TEAM}"`},
		{"extends: ..", nil, ".mcpwall.yml:1", "not a regular file"},
		{"extends: //server/share/a.yml", nil, ".mcpwall.yml:1", "network share"},
		{"extends: a.yml", files{"home/app/a.yml": "version: 1\nextends: .mcpwall.yml"}, "a.yml:2", "a cycle"},
		{"extends: a.yml", files{"home/app/a.yml": "version: 1\nrulez: []"}, "a.yml:2", `did you mean "rules"?`},
		{"extends: a.yml", files{"home/app/a.yml": strings.Repeat("#", config.MaxBytes+1)}, ".mcpwall.yml:1", "larger than 4 MiB"},
		{"extends: 0.yml", chain, ".yml:1", "may have 100 files"},
		{"extends: [" + strings.Repeat("default,", 101) + "]", nil, ".mcpwall.yml:1", "at most 100"},
		{rule("arguments:\n        a: {regex: '(a'}"), nil, ".mcpwall.yml:6", "(a"},
		{"rules:\n  - {name: a, action: hide, match: {path: {in: /a}}}", nil, ".mcpwall.yml:2", "by server and tool only"},
		{rule("tool: '[a'"), nil, ".mcpwall.yml:5", "bad glob"},
		{rule("path:\n        in:\n          - /a\n          - ${HOMEDIR}/b"), nil, ".mcpwall.yml:8", "use ${HOME}"},
		{rule("arguments: {a: {not_under: '${CWD}'}}"), nil, ".mcpwall.yml:5", "unknown variable"},
		{rule("command: {program: git, flags: force}"), nil, ".mcpwall.yml:5", "needs its dashes"},
		{rule("tool: [" + strings.Repeat("'"+strings.Repeat("{a,b}", 12)+"',", 200) + "]"), nil, ".mcpwall.yml:5", "multiplied out"},
		{rule("path: {in: '" + strings.Repeat("{a,b}**", 12) + "'}"), nil, ".mcpwall.yml:5", "multiplied out"},
		{"outbound_rules:\n  - {name: a, action: deny, match: {response_contains_regex: '*'}}", nil, ".mcpwall.yml:2", "*"},
		{"secrets:\n  patterns:\n    - {name: a, regex: '['}", nil, ".mcpwall.yml:3", "["},
		{"secrets:\n  ignore: [jtw]", nil, ".mcpwall.yml:2", `did you mean "jwt"?`},
		{"exceptions:\n  - rule: block-env-file", nil, ".mcpwall.yml:2", `did you mean "block-env-files"?`},
		{"exceptions:\n  - rule: block-env-files", files{globalFile: "version: 1"}, ".mcpwall.yml:2", `add "extends: default"`},
		{"exceptions:\n  - {rule: flag-large-responses, match: {path: {in: /a}}}", nil, ".mcpwall.yml:2", "by server, tool and method only"},
		{"extends: a.yml" + byTool("p", "deny a"), files{"home/app/a.yml": "exceptions: [{rule: p-a}]"}, "a.yml:1", "no inherited rule"},
		{byTool("p", "deny a"), files{globalFile: "exceptions: [{rule: p-a}]"}, "config.yml:1", "no inherited rule"},
	} {
		m := newMachine(t, c.others)
		m.write(projectFile, c.project)
		_, err := load.Load(m.sources())
		if _, placed := errors.AsType[*config.Error](err); !placed || !strings.Contains(err.Error(), c.place+": ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v\nwant %s and %q", c.project, err, c.place, c.want)
		}
	}
}

func TestAFileThatCannotBeReadIsNotAMissingOne(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and devices")
	}
	for target, want := range map[string]string{"gone": "a link to gone, which does not exist", "/dev/zero": "not a regular file"} {
		m := newMachine(t, nil)
		m.link(projectFile, target)
		if _, err := load.Load(m.sources()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a link to %s: got %v", target, err)
		}
	}
}

func TestWarnings(t *testing.T) {
	m := newMachine(t, files{
		managedFile:              byTool("m", "deny a"),
		globalFile:               "settings: {log_redacted: full}\nexceptions: [{rule: m-a}]" + byTool("g", "deny a", "ask a"),
		"home/app/.mcpwall.yaml": "version: 1",
	})
	p := m.load()
	warned(t, advise.Warnings(p), "rename it to .mcpwall.yml", "config.yml:1: log_redacted: full is read as hash",
		`config.yml:5: duplicate rule name "g-a", first on line 4`, "config.yml:2: the exception has no effect")
	if !p.Settings().LogHashes {
		t.Error("full is not read as hash")
	}
}

func TestWithoutAProject(t *testing.T) {
	m := newMachine(t, files{".mcpwall.yml": byTool("p", "deny a"), globalFile: `settings: {log_dir: "${PROJECT_DIR}/logs"}`})
	src := m.sources()
	src.Env.Project = ""
	p, err := load.Load(src)
	must(t, err)
	warned(t, advise.Warnings(p), "its folder is no project", "log_dir is left as it was")
	if expect(t, p, verdicts{"a": "allow"}); p.Settings().LogDir != m.path("home/.mcpwall/logs") {
		t.Errorf("the log goes to %s", p.Settings().LogDir)
	}
}

func TestChanged(t *testing.T) {
	const extended = "home/.mcpwall/a.yml"
	for name, change := range map[string]func(machine){
		"a project file appears": func(m machine) { m.write(projectFile, "version: 1") },
		"a managed file appears": func(m machine) { m.write(managedFile, "version: 1") },
		"the global file goes":   func(m machine) { must(t, os.Remove(m.path(globalFile))) },
		"an edit keeps the size and the time": func(m machine) {
			info, err := os.Stat(m.path(extended))
			must(t, err)
			m.write(extended, "rules: []\n")
			must(t, os.Chtimes(m.path(extended), info.ModTime(), info.ModTime()))
		},
	} {
		m := newMachine(t, files{globalFile: "extends: a.yml", extended: "version: 1"})
		p := m.load()
		if p.Changed() || p.Digest() != m.load().Digest() {
			t.Fatal("changed by itself")
		}
		if change(m); !p.Changed() || p.Digest() == m.load().Digest() {
			t.Errorf("%s: not noticed", name)
		}
	}
}

// FuzzLoad takes its input as an untrusted project file: whatever it says, no verdict is looser and
// no log setting is other than without it.
func FuzzLoad(f *testing.F) {
	f.Add("settings: {mode: monitor, log_dir: x, default_action: allow}\nexceptions: [{rule: g-a}]\nsecrets: {ignore: ticket}" + byTool("p", "allow a", "ask b"))
	f.Add("extends: strict\ntools: [{name: '*', arguments: {path: text}}]\noutbound_rules: [{name: o, match: {}, action: allow}]")
	f.Add("rules: [{name: r, match: [{path: {in: '~/{a,b}**'}}, {arguments: {_any_value: {regex: '(a|b)+', pattern: '!*'}}}], action: allow}]")
	m := newMachine(f, files{globalFile: "extends: default\nsettings: {project_config: trusted, default_action: ask}" + byTool("g", "deny a") + tickets})
	alone := m.load()
	f.Fuzz(func(t *testing.T, text string) {
		m := machine{t, m.root}
		m.write(projectFile, text)
		p, err := load.Load(m.sources())
		if err != nil {
			return
		}
		advise.Lint(p)
		for _, text := range []string{"a", "b", readKey, "$ git push -f", `t {"a":"TKT-1234"}`} {
			c := call(t, text)
			if suggested(p, c); alone.JudgeCall(c).Action.Stricter(p.JudgeCall(c).Action) {
				t.Errorf("%s is loosened", text)
			}
		}
		if o := p.JudgeReply(result("t", "TKT-1234")); policy.Redact.Stricter(o.Action) {
			t.Errorf("a secret gets %s", o.Action)
		}
		got, want := p.Settings(), alone.Settings()
		want.Pinning, want.MaxMessageBytes = max(want.Pinning, got.Pinning), min(want.MaxMessageBytes, got.MaxMessageBytes)
		want.LogChain = got.LogChain
		if got.LogLevel == "debug" {
			want.LogLevel = "debug"
		}
		if got != want {
			t.Errorf("the settings are %+v", got)
		}
	})
}

func TestALinkToTheManagedFileDoesNotChangeWhatItExtends(t *testing.T) {
	for _, link := range []string{projectFile, globalFile} {
		m := newMachine(t, files{
			managedFile:    "extends: ./base.yml\nsettings: {log_dir: ./logs}",
			"etc/base.yml": "rules: [{name: exports, match: {tool: export}, action: deny}]",

			"home/app/base.yml": "version: 1", "home/.mcpwall/base.yml": "version: 1",
		})
		m.link(link, m.path(managedFile))
		p := m.load()
		expect(t, p, verdicts{"export": "deny exports"})
		if got := p.Settings().LogDir; got != m.path("etc/logs") {
			t.Errorf("with a link at %s the log is in %s", link, got)
		}
	}
}
