package clients

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/setup/edit"
)

const (
	claudeSettings  = "~/.claude/settings.json"
	cursorHooks     = "~/.cursor/hooks.json"
	codexHooks      = "~/.codex/hooks.json"
	copilotHooks    = "~/.copilot/hooks/mcpwall.json"
	geminiExtension = "~/.gemini/extensions/mcpwall"
)

func (h *home) addHooks() {
	h.t.Helper()
	h.change(func(inv *Inventory, p *Plan) {
		for _, hooks := range inv.Hooks() {
			p.AddHooks(hooks)
		}
	})
	for _, hooks := range Find(h.Env).Hooks() {
		if missing := hooks.Missing(); missing != nil {
			h.t.Fatalf("%s lacks %v", hooks.File, missing)
		}
	}
}

func (h *home) removeHooks() {
	h.t.Helper()
	h.change(func(inv *Inventory, p *Plan) {
		for _, hooks := range inv.Hooks() {
			p.RemoveHooks(hooks)
		}
	})
}

func TestHooksGoBehindTheUsersOwn(t *testing.T) {
	const own = `{
  "hooks": {
    "PreToolUse": [
      {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint && mcpwall hook claude-code"}]}
    ]
  }
}
`
	h := newHome(t)
	h.write(claudeSettings, own)
	h.addHooks()
	group := func(more string) string {
		return `      {
        "matcher": ".*",
        "hooks": [
          {
            "type": "command",
            "command": "/opt/bin/mcpwall hook claude-code"` + more + `
          }
        ]
      }
    ]`
	}
	before, after := group(",\n            \"onFailure\": \"block\""), group("")
	added := before + ",\n    \"PostToolUse\": [\n" + after + ",\n    \"PreSkillShellCommand\": [\n" + before +
		",\n    \"PostToolUseFailure\": [\n" + after
	want := strings.Replace(own, "]}\n    ]", "]},\n"+added, 1)
	h.want(claudeSettings, want)
	h.addHooks()
	h.want(claudeSettings, want)
	h.removeHooks()
	h.want(claudeSettings, own)
}

func TestHooksComeOutWithoutATrace(t *testing.T) {
	t.Parallel()
	for _, file := range []string{claudeSettings, cursorHooks, geminiFile, codexHooks, copilotHooks} {
		for _, text := range []string{
			"", "// to do\n", "{}", "{ }\n", "{\n}\n", `{"hooks":{}}`, `{"version": 1}`,
			"{\r\n\t\"hooks\": {\"PreToolUse\": [ ], \"preToolUse\": [\r\n]}\r\n}",
		} {
			h := newHome(t)
			h.write(file, text)
			h.addHooks()
			h.removeHooks()
			h.want(file, text)
		}
	}
}

func TestHooksComeOutOfAnyLayout(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		s, h := &configWriter{Rand: rand.New(rand.NewPCG(seed, 2))}, newHome(t)
		s.gaps = []string{"", " ", "\n  ", "\t", "//", "/*"}[:1+s.IntN(6)]
		own := []any{[]pair{{"command", "mine"}, {"hooks", []any{[]pair{{"command", "mine"}}}}}}
		events := []pair{{"Stop", own}, {"PreToolUse", own[:s.IntN(2)]}, {"preToolUse", own[:s.IntN(2)]}}
		events = events[s.IntN(2) : 1+s.IntN(3)]
		file := s.one(claudeSettings, cursorHooks)
		text := s.inline([]pair{{"hooks", events}, {"version", "1"}}[s.IntN(2):1+s.IntN(2)], false)
		h.write(file, text)
		h.addHooks()
		h.removeHooks()
		h.want(file, text)
	}
}

func TestAFileMadeForHooksGoesWithThem(t *testing.T) {
	h := newHome(t)
	h.write(cursorFile, plain)
	h.write(claudeFile, plain)
	h.addHooks()
	const start = `{
  "version": 1,
  "hooks": {
    "beforeShellExecution": [
      {
        "command": "/opt/bin/mcpwall hook cursor"`
	if text := h.read(cursorHooks); !strings.HasPrefix(text, start) {
		t.Error(text)
	}
	h.write(claudeSettings, strings.Replace(h.read(claudeSettings), "{\n", "{\n  \"model\": \"added later\",\n", 1))
	h.removeHooks()
	h.want(claudeSettings, "{\n  \"model\": \"added later\"\n}\n")
	h.wantGone(cursorHooks)
}

func TestHandWrittenHooksAreFoundRepairedAndRemoved(t *testing.T) {
	const before, after = `{"hooks": {"PreToolUse": [{"hooks": [{"command": "mine"}`, `]}]}}`
	h := newHome(t)
	h.write(".claude/settings.json", before+`, {"command": "mcpwall", "args": ["hook", "claude-code"]}`+after)
	h.write(claudeSettings, before+`, {"command": "\"/gone away/mcpwall\" hook claude-code"}`+after)
	inv := Find(h.Env)
	found := inv.Hooks()
	if len(found) != 2 || found[0].Diagnose() == nil || found[1].Scope != ProjectScope || found[1].Missing() == nil {
		t.Fatalf("found %+v", found)
	}
	h.change(func(inv *Inventory, p *Plan) { p.AddHooks(inv.Hooks()[0]) })
	if text := h.read(claudeSettings); strings.Count(text, testBinary) != 4 || strings.Contains(text, "gone") {
		t.Error(text)
	}
	h.removeHooks()
	h.want(claudeSettings, before+after)
	h.want(".claude/settings.json", before+after)
}

func TestHooksOfAnotherShapeAreLeftAlone(t *testing.T) {
	for _, text := range []string{`[]`, `{"hooks": []}`, `{"hooks": {"PreToolUse": "x"}}`} {
		h := newHome(t)
		h.write(claudeSettings, text)
		if _, problems := h.plan(func(inv *Inventory, p *Plan) { p.AddHooks(inv.Hooks()[0]) }); len(problems) == 0 {
			t.Errorf("no error for %s", text)
		}
	}
}

// The files in testdata/released-hooks are what the first release wrote.
func TestHooksOfTheFirstReleaseAreUpgradedAndRemoved(t *testing.T) {
	for id, c := range map[string]struct{ file, missing string }{
		"claude-code": {claudeSettings, "onFailure for PreToolUse, PreSkillShellCommand, PostToolUseFailure"},
		"cursor":      {cursorHooks, ""},
		"codex":       {codexHooks, ""},
		"gemini":      {geminiFile, "the extension that runs them in untrusted folders"},
	} {
		released, err := os.ReadFile("testdata/released-hooks/" + id + ".json")
		must(t, err)
		for _, upgrade := range []bool{false, true} {
			h := newHome(t)
			h.write(c.file, string(released))
			found := Find(h.Env).Hooks()[0]
			if missing := strings.Join(found.Missing(), ", "); !found.Installed() || missing != c.missing {
				t.Errorf("%s: installed: %v, missing: %s", id, found.Installed(), missing)
			}
			if upgrade {
				h.addHooks()
				if n := strings.Count(h.read(c.file), testBinary); n != len(found.layout.events) {
					t.Errorf("%s has %d handlers", id, n)
				}
			}
			h.removeHooks()
			h.wantGone(c.file)
			h.wantGone(geminiExtension)
		}
	}
}

func (h *home) wantGone(name string) {
	h.t.Helper()
	if _, err := os.Stat(h.path(name)); !os.IsNotExist(err) {
		h.t.Errorf("%s is still there: %v", name, err)
	}
}

func TestAHandlerThatMissesCallsDoesNotCount(t *testing.T) {
	const handler = `"hooks": [{"command": "mcpwall hook claude-code"`
	for _, group := range []string{
		`"matcher": "Bash", ` + handler, handler + `, "async": true`, handler + `, "if": "Bash(rm *)"`,
	} {
		h := newHome(t)
		h.write(claudeSettings, `{"hooks": {"PreToolUse": [{`+group+`}]}]}}`)
		if missing := Find(h.Env).Hooks()[0].Missing(); !slices.Contains(missing, "PreToolUse") {
			t.Errorf("%s lacks only %v", group, missing)
		}
		h.addHooks()
	}
}

func TestHooksThatTheClientDoesNotRun(t *testing.T) {
	type files map[string]string
	const (
		off, on    = `{"disableAllHooks": true}`, `{"disableAllHooks": false}`
		codex      = "~/.codex/config.toml"
		enablement = "~/.gemini/extensions/extension-enablement.json"
		disabled   = `{"mcpwall": {"overrides": ["!/*"]}}`
	)
	for _, c := range []struct {
		hooks string
		files files
		want  string
	}{
		{claudeSettings, files{claudeSettings: off}, "disableAllHooks in ~"},
		{claudeSettings, files{".claude/settings.json": off}, "disableAllHooks in ."},
		{claudeSettings, files{claudeSettings: off, ".claude/settings.local.json": on}, ""},
		{cursorHooks, files{cursorHooks: off}, ""},
		{copilotHooks, nil, ""},
		{copilotHooks, files{copilotHooks: off}, "disableAllHooks in ~"},
		{copilotHooks, files{".github/copilot/settings.json": off}, "disableAllHooks in ."},
		{codexHooks, nil, "their state in its /hooks screen"},
		{codexHooks, files{codex: "[features]\nhooks = false"}, "features.hooks in ~"},
		{codexHooks, files{".codex/config.toml": "features.hooks = false"}, "features.hooks in ."},
		{codexHooks, files{codex: "[hooks.state.'HOOKS:pre_tool_use:0:0']\nenabled = false"}, "hooks.state in ~"},
		{codexHooks, files{codex: "[hooks.state.'HOOKS:pre_tool_use:0:0']\ntrusted_hash = 'sha256:00'"}, "their state"},
		{geminiFile, nil, ""},
		{geminiFile, files{geminiFile: `{"hooksConfig": {"enabled": false}}`}, "hooksConfig.enabled in ~"},
		{geminiFile, files{".gemini/settings.json": `{"hooksConfig": {"disabled": ["lint"]}}`}, ""},
		{
			geminiFile,
			files{".gemini/settings.json": `{"hooksConfig": {"disabled": ["/opt/bin/mcpwall hook gemini"]}}`},
			"hooksConfig.disabled in .",
		},
		{
			geminiFile, files{geminiFile: `{"security": {"allowedExtensions": ["x"]}}`},
			"security.allowedExtensions in ~",
		},
		{geminiFile, files{enablement: disabled}, "the entry for mcpwall in ~"},
		{geminiFile, files{enablement: `{"mcpwall": {"overrides": ["/*"]}}`}, ""},
		{geminiFile, files{enablement: disabled, geminiFile: `{"security": {"folderTrust": {"enabled": false}}}`}, ""},
	} {
		h := newHome(t)
		paths := strings.NewReplacer("HOOKS", h.write(c.hooks, "{}"))
		for name, text := range c.files {
			h.write(name, paths.Replace(text))
		}
		h.addHooks()
		got := Find(h.Env).Hooks()[0].SwitchedOff()
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestHookCommand(t *testing.T) {
	for _, c := range []struct{ client, system, path, want string }{
		{"claude-code", "windows", `C:\Users\sam\mcpwall.exe`, `C:/Users/sam/mcpwall.exe hook c`},
		{"claude-code", "windows", `C:\Sam O'Neil 100%\mcpwall.exe`, `C:/Sam O'Neil 100%/mcpwall.exe`},
		{"claude-code", "linux", "/home/$USER/mcpwall", "/home/$USER/mcpwall"},
		{"claude-code", "linux", "/home/${USER}/mcpwall", ""},
		{"codex", "windows", `C:\Users\Sam O'Neil\mcpwall.exe`, `"C:/Users/Sam O'Neil/mcpwall.exe" hook c`},
		{"gemini", "windows", `C:\R&D\mcpwall.exe`, `& "C:/R&D/mcpwall.exe" hook c`},
		{"codex", "windows", `C:\100%\mcpwall.exe`, ""},
		{"gemini", "linux", "/home/$USER/mcpwall", ""},
		{
			"claude-code", "linux", "/home/it's `a` \"b\"; c\\*/mcpwall", `'/home/it'"'"'s ` + "`a`" +
				` "b"; c\*/mcpwall' hook c`,
		},
	} {
		got, err := hookLayouts[c.client].command(c.path, c.system, "c")
		if got.command != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %s (%v), want %s", c.path, got, err, c.want)
		}
		if err != nil {
			continue
		}
		handler := edit.NewTable()
		got.putIn(handler)
		if hookWords(handler) == nil {
			t.Errorf("%s is not recognized", got)
		}
		if sh, _ := exec.LookPath("sh"); got.args == nil && c.system != "windows" && sh != "" {
			out, _ := exec.Command(sh, "-c", "printf '%s|' "+got.command).Output()
			if string(out) != c.path+"|hook|c|" {
				t.Errorf("a shell reads %s as %s", got, out)
			}
		}
	}
}

func TestAQuotedPathOnWindowsBecomesAProgramWithArguments(t *testing.T) {
	h := newHome(t)
	h.OS = "windows"
	h.write(claudeSettings,
		`{"hooks": {"PreToolUse": [{"hooks": [{"command": "\"C:/a b/mcpwall.exe\" hook claude-code"}]}]}}`)
	inv := Find(h.Env)
	found, p := inv.Hooks()[0], inv.NewPlan(`C:\a b\mcpwall.exe`)
	if err := found.Diagnose(); err == nil || !strings.Contains(err.Error(), "PowerShell") {
		t.Errorf("diagnosed %v", err)
	}
	p.AddHooks(found)
	rewrites, problems := p.Rewrites()
	const want = `{"command": "C:/a b/mcpwall.exe", "args": ["hook", "claude-code"], "onFailure": "block"}`
	if len(problems) > 0 || !strings.Contains(rewrites[0].After, want) {
		t.Error(rewrites, problems)
	}
}
