package app

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, file, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(t, os.WriteFile(file, []byte(text), 0o600))
}

// newApp returns an App whose home holds its project, "project", and its managed file, "managed.yml".
func newApp(t *testing.T) *App {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	a, err := New(Options{Workspace: filepath.Join(home, "project")})
	must(t, err)
	a.Sources.Managed = filepath.Join(home, "managed.yml")
	return a
}

// A watched is what a running proxy has been told about its policy.
type watched struct {
	mu       sync.Mutex
	policy   *policy.Policy
	warnings []string
}

func watch(t *testing.T, a *App) *watched {
	t.Helper()
	first, err := a.LoadPolicy()
	must(t, err)
	w := &watched{policy: first.Policy}
	warn := func(text string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.warnings = append(w.warnings, text)
	}
	go a.watchPolicy(t.Context(), first, warn, func(p *policy.Policy) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.policy = p
	})
	return w
}

// after waits, and returns the action for the tool "t" with the warnings since the last call.
func (w *watched) after(d time.Duration) (policy.Action, []string) {
	time.Sleep(d)
	w.mu.Lock()
	defer w.mu.Unlock()
	warnings := w.warnings
	w.warnings = nil
	return w.policy.JudgeCall(policy.Call{Method: wire.CallTool, Tool: "t"}).Action, warnings
}

func TestOnlyAGoodEditIsAppliedAndWithinASecond(t *testing.T) {
	a := newApp(t)
	synctest.Test(t, func(t *testing.T) {
		file := filepath.Join(a.Home, ".mcpwall", "config.yml")
		write(t, file, "version: 1\n")
		w := watch(t, a)
		for _, step := range []struct {
			text string
			want policy.Action
		}{
			{"version: 1\nsettings: {default_action: deny}\n", policy.Deny},
			{"settings: [", policy.Deny},
			{"", policy.Deny},
			{"version: 1\nsettings: {default_action: ask}\n", policy.Ask},
		} {
			write(t, file, step.text)
			if got, _ := w.after(time.Second); got != step.want {
				t.Errorf("after %q: %v, want %v", step.text, got, step.want)
			}
		}
	})
}

const denyingPolicy = "version: 1\nrules: [{name: no-t, match: {tool: t}, action: deny}]\n"

func TestAFileThatGoesMissingStaysInForce(t *testing.T) {
	for _, test := range []struct{ name, file, removed, global string }{
		{"global", ".mcpwall/config.yml", ".mcpwall/config.yml", ""},
		{"folder of the global file", ".mcpwall/config.yml", ".mcpwall", ""},
		{"project", "project/.mcpwall.yml", "project/.mcpwall.yml", ""},
		{"whole project", "project/.mcpwall.yml", "project", ""},
		{"managed", "managed.yml", "managed.yml", ""},
		{"extended", "team.yml", "team.yml", "version: 1\nextends: [../team.yml]\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			a := newApp(t)
			file, removed := filepath.Join(a.Home, test.file), filepath.Join(a.Home, test.removed)
			write(t, file, denyingPolicy)
			if test.global != "" {
				write(t, filepath.Join(a.Home, ".mcpwall", "config.yml"), test.global)
			}
			synctest.Test(t, func(t *testing.T) {
				w := watch(t, a)
				must(t, os.Rename(removed, removed+".away"))
				action, warnings := w.after(time.Minute)
				if action != policy.Deny || len(warnings) != 1 ||
					!strings.Contains(warnings[0], file+" is gone") || !strings.Contains(warnings[0], "restart") {
					t.Fatalf("while it is away: %v, with the warnings %q", action, warnings)
				}
				must(t, os.Rename(removed+".away", removed))
				action, warnings = w.after(time.Minute)
				if action != policy.Deny || len(warnings) != 1 || !strings.Contains(warnings[0], "reloaded") {
					t.Fatalf("once it is back: %v, with the warnings %q", action, warnings)
				}
				write(t, file, "version: 1\n")
				if action, _ := w.after(time.Second); action != policy.Allow {
					t.Errorf("after an edit: %v", action)
				}
			})
		})
	}
}

func TestAFileThatCameLaterStaysInForceToo(t *testing.T) {
	a := newApp(t)
	synctest.Test(t, func(t *testing.T) {
		w := watch(t, a)
		write(t, a.Sources.Managed, denyingPolicy)
		w.after(time.Second)
		must(t, os.Remove(a.Sources.Managed))
		if action, _ := w.after(time.Minute); action != policy.Deny {
			t.Errorf("the action is %v", action)
		}
	})
}

func TestAnEditMayStopExtendingAFile(t *testing.T) {
	a := newApp(t)
	synctest.Test(t, func(t *testing.T) {
		global := filepath.Join(a.Home, ".mcpwall", "config.yml")
		write(t, filepath.Join(a.Home, "team.yml"), denyingPolicy)
		write(t, global, "version: 1\nextends: [../team.yml]\n")
		w := watch(t, a)
		write(t, global, "version: 1\n")
		if action, warnings := w.after(time.Second); action != policy.Allow {
			t.Errorf("%v, with the warnings %q", action, warnings)
		}
	})
}
