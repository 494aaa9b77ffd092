package clients

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (h *home) planAll() ([]Rewrite, []Problem) {
	inv := Find(h.Env)
	p := inv.NewPlan(testBinary)
	for _, s := range inv.Servers {
		must(h.t, p.Wrap(s))
	}
	return p.Rewrites()
}

func TestWritingKeepsLinkAndModeAndBacksUpInPrivate(t *testing.T) {
	needUnix(t)
	h := newHome(t)
	target := h.write("shared/servers.json", plain)
	must(t, errors.Join(os.Chmod(target, 0o664), os.Symlink(target, h.path(".mcp.json"))))
	h.each((*Plan).Wrap)
	if info, _ := os.Lstat(target); info.Mode() != 0o664 || !strings.Contains(h.read("shared/servers.json"), "--name") {
		t.Errorf("mode %v, text %s", info.Mode(), h.read("shared/servers.json"))
	}
	if beside, _ := os.ReadDir(filepath.Dir(target)); len(beside) != 1 {
		t.Errorf("the project holds %v", beside)
	}
	dir := backupsOf(h.Home, target)
	backups, err := os.ReadDir(dir)
	must(t, err)
	text, _ := os.ReadFile(filepath.Join(dir, backups[0].Name()))
	if info, _ := backups[0].Info(); string(text) != plain || info.Mode() != 0o600 {
		t.Errorf("the backup has mode %v and holds %s", info.Mode(), text)
	}
}

func TestAChangeMadeMeanwhileIsKept(t *testing.T) {
	h := newHome(t)
	h.write(claudeFile, plain)
	rewrites, _ := h.planAll()
	h.write(claudeFile, plain+"\n")
	if err := rewrites[0].Write(h.Home); err == nil || !strings.Contains(err.Error(), "meanwhile") {
		t.Errorf("got %v", err)
	}
	h.want(claudeFile, plain+"\n")
}

func TestNoBackupNoChange(t *testing.T) {
	h := newHome(t)
	h.write(claudeFile, plain)
	h.write("~/.mcpwall/backups", "in the way")
	if rewrites, _ := h.planAll(); rewrites[0].Write(h.Home) == nil {
		t.Error("no error")
	}
	h.want(claudeFile, plain)
}

func TestAReadOnlyFileCostsOnlyItself(t *testing.T) {
	h := newHome(t)
	must(t, os.Chmod(h.write(claudeFile, plain), 0o400))
	h.write(cursorFile, plain)
	rewrites, problems := h.planAll()
	if len(rewrites) != 1 || rewrites[0].File != h.path(cursorFile) || len(problems) != 1 || !strings.Contains(problems[0].Error(), "read-only") {
		t.Errorf("got %v and %v", rewrites, problems)
	}
}

func TestThePathToTheBinaryLasts(t *testing.T) {
	needUnix(t)
	const kept = "~/.mcpwall/bin/mcpwall"
	for _, c := range []struct{ running, onPath, want string }{
		{"~/go/bin/mcpwall", "~/go/bin/mcpwall", "~/go/bin/mcpwall"},
		{"~/brew/Cellar/mcpwall/1.0/bin/mcpwall", "~/brew/bin/mcpwall", "~/brew/bin/mcpwall"},
		{"~/tools/mcpwall/v1.2.0/mcpwall", "~/tools/mcpwall/v1.2.0/mcpwall", kept},
		{"~/.npm/_npx/1f/bin/mcpwall", "~/.npm/_npx/1f/bin/mcpwall", kept},
		{"~/.cache/go-build/1f/mcpwall", "", kept},
		{"~/Downloads/mcpwall-linux", "", kept},
	} {
		h := newHome(t)
		running := h.write(c.running, "first")
		h.vars["PATH"] = filepath.Dir(h.write("~/other/mcpwall", "another program")) + ":" + filepath.Dir(h.path(c.onPath))
		if c.onPath != "" && c.onPath != c.running {
			must(t, errors.Join(os.MkdirAll(filepath.Dir(h.path(c.onPath)), 0o700), os.Symlink(running, h.path(c.onPath))))
		}
		b := FindBinary(h.Env, running)
		if must(t, b.Install()); b.Path != h.path(c.want) || b.Outdated() != "" {
			t.Fatalf("%s is run as %s", c.running, b.Path)
		}
		h.write(c.running, "upgraded")
		if outdated := b.Outdated() != ""; outdated != (c.want == kept) {
			t.Errorf("%s: outdated is %v", c.running, outdated)
		}
		must(t, b.Install())
		h.want(c.want, "upgraded")
		if info, _ := os.Stat(b.Path); c.want == kept && info.Mode() != 0o700 {
			t.Errorf("the copy has mode %v", info.Mode())
		}
	}
}

func TestDiagnoseKnowsAnInstalledTypeScriptMcpwall(t *testing.T) {
	needUnix(t)
	h := newHome(t)
	script := h.write("~/lib/node_modules/mcpwall/dist/index.js", "")
	must(t, errors.Join(os.Chmod(script, 0o700), os.Symlink(script, h.path("~/mcpwall"))))
	t.Setenv("PATH", h.Home)
	h.write(claudeFile, in(claudeFile, `"command": "mcpwall", "args": ["--", "srv"]`))
	if err := Find(h.Env).Diagnose(h.only()); !errors.Is(err, ErrTypeScript) {
		t.Errorf("got %v", err)
	}
	h.write(claudeFile, in(claudeFile, `"command": "mcpwall", "args": ["--name", "s", "--", "srv"]`))
	if err := Find(h.Env).Diagnose(h.only()); err == nil || errors.Is(err, ErrTypeScript) {
		t.Errorf("an entry that cannot start got %v", err)
	}
}
