// These tests go from YAML to verdicts and advice, so they cover packages load and advise too.
package policy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Where the files of a test's machine go, below its root.
const (
	globalFile  = "home/.mcpwall/config.yml"
	projectFile = "home/app/.mcpwall.yml"
	managedFile = "etc/config.yml"
)

// A machine is a throw-away home with a project in it.
type machine struct {
	tb   testing.TB
	root string
}

type files map[string]string

func newMachine(tb testing.TB, content files) machine {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	m := machine{tb, root}
	must(tb, os.MkdirAll(m.path("home/app"), 0o700))
	for name, text := range content {
		m.write(name, text)
	}
	return m
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (m machine) path(name string) string { return filepath.Join(m.root, name) }

func (m machine) write(name, text string) {
	m.tb.Helper()
	must(m.tb, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	must(m.tb, os.WriteFile(m.path(name), []byte(text), 0o600))
}

func (m machine) link(name, target string) {
	m.tb.Helper()
	if err := os.Symlink(target, m.path(name)); err != nil {
		m.tb.Skip("no links here:", err)
	}
}

func (m machine) sources(named ...string) load.Sources {
	env := &paths.Env{Home: m.path("home"), Project: m.path("home/app"), Temp: m.path("tmp"), FS: paths.OS}
	return load.Sources{Files: named, Env: env, Cwd: m.root, Managed: m.path(managedFile)}
}

func (m machine) load(named ...string) *load.Result {
	m.tb.Helper()
	p, err := load.Load(m.sources(named...))
	must(m.tb, err)
	return p
}

// imagined loads one file, and judges on a machine whose paths are the same everywhere.
func imagined(tb testing.TB, text string) *load.Result {
	tb.Helper()
	src := newMachine(tb, files{"p.yml": text}).sources("p.yml")
	src.TestMachine = &paths.Env{Home: "/home/sam", Project: "/home/sam/app", Temp: "/tmp"}
	p, err := load.Load(src)
	must(tb, err)
	return p
}

// call reads `[SERVER@]TOOL [JSON]`, `METHOD/NAME [JSON]` or `$ COMMAND`.
func call(tb testing.TB, text string) policy.Call {
	tb.Helper()
	name, arguments, _ := strings.Cut(text, " ")
	if name == "$" {
		name, arguments = "run_command", `{"command":`+string(wire.Quote(arguments))+`}`
	}
	c := policy.Call{Method: wire.CallTool, Tool: name}
	if server, tool, ok := strings.Cut(name, "@"); ok {
		c.Server, c.Tool = server, tool
	} else if strings.Contains(name, "/") || name == wire.Initialize {
		c.Method, c.Tool = name, ""
	}
	if arguments != "" {
		var err error
		c.Arguments, err = wire.ParseValue([]byte(arguments))
		must(tb, err)
		c.URI = c.Arguments.Get("uri").Text()
	}
	return c
}

func short(v policy.Verdict) string { return strings.TrimSpace(v.Action.String() + " " + v.Rule) }

// verdicts maps calls to "ACTION RULE".
type verdicts map[string]string

func expect(t *testing.T, p *load.Result, want verdicts) {
	t.Helper()
	for text, verdict := range want {
		if got := p.JudgeCall(call(t, text)); short(got) != verdict {
			t.Errorf("%s: got %q (%s), want %q", text, short(got), got.Message, verdict)
		}
	}
}

// warned checks that the policy has one warning for each of the given parts of a line.
func warned(t *testing.T, got []string, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got warnings %q, want %q", got, want)
	}
	for i := range want {
		if !strings.Contains(got[i], want[i]) {
			t.Errorf("got warning %q, want %q", got[i], want[i])
		}
	}
}

func suggested(p *load.Result, c policy.Call) string {
	return advise.SuggestException(p.Policy, c).YAML
}

func logged(p *load.Result, c policy.Call) string {
	return advise.SuggestExceptionForLog(p.Policy, c, wire.Value{}).YAML
}

// token returns a made-up secret of a built-in kind.
func token() string { return "ghp" + "_" + "k3Vq9ZtR7mXw2LpN8sYb4HcD6fJg1AeU5oTi" }

// slowRegex backtracks on slowText until its time is up.
const (
	slowRegex = `^(?=a)(a|aa)+\1b$`
	slowText  = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab!"
)
