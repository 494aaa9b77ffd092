package clients

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcpwall/mcpwall/internal/store"
)

// A Binary is the path by which a user's files run mcpwall. Desktop apps do not get the shell's
// PATH, so it is absolute, and it has to outlive an upgrade and the caches of go run and npx.
type Binary struct {
	Path    string
	running string
	copy    string // where a copy is kept when there is no lasting path
}

// FindBinary returns the path on the PATH that leads to the running program, such as Homebrew's
// link, if that will last. Otherwise it returns the place for a copy.
func FindBinary(env Env, running string) Binary {
	name := programName
	if env.OS == "windows" {
		name += ".exe"
	}
	b := Binary{running: running, copy: filepath.Join(store.Dir(env.Home), "bin", name)}
	b.Path = b.copy
	self, _ := os.Stat(running) // then nothing is the same file
	for _, dir := range filepath.SplitList(env.Getenv("PATH")) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && os.SameFile(info, self) && filepath.IsAbs(path) && env.lasting(dir) {
			b.Path = path
			break
		}
	}
	return b
}

// lasting reports whether a folder is likely to be there next month.
func (e Env) lasting(dir string) bool {
	passing := regexp.MustCompile(`(?i)/(\.?caches?|te?mp|var/folders|go-build\d*|node_modules|_npx|fnm_multishells|nix/store|v?\d+\.\d+[^/]*)/`)
	return !passing.MatchString(filepath.ToSlash(strings.TrimPrefix(dir, e.Home)) + "/")
}

// Outdated returns the path of the copy if there is one and it differs from the running program.
func (b Binary) Outdated() string {
	copied, err := os.ReadFile(b.copy)
	if running, _ := os.ReadFile(b.running); err != nil || bytes.Equal(copied, running) {
		return ""
	}
	return b.copy
}

// Install makes the copy if b.Path needs one, and brings an existing one up to date.
func (b Binary) Install() error {
	if _, err := os.Stat(b.Path); err == nil && b.Outdated() == "" {
		return nil
	}
	program, err := os.ReadFile(b.running)
	if err != nil {
		return err
	}
	fresh, aside := b.copy+".new", b.copy+".old"
	return store.Locked(b.copy, func() error {
		if err := errors.Join(store.WriteFile(fresh, program), os.Chmod(fresh, 0o700)); err != nil {
			return err
		}
		if os.Rename(fresh, b.copy) == nil {
			return nil
		}
		// Windows does not let a running program be replaced, but lets it be renamed.
		_ = os.Remove(aside)
		return errors.Join(os.Rename(b.copy, aside), os.Rename(fresh, b.copy))
	})
}

// ErrTypeScript marks an entry that is wrapped, but by the other program of this name.
var ErrTypeScript = errors.New("it runs the TypeScript mcpwall")

// Diagnose returns why a wrapped server would not start behind this mcpwall, or nil.
func (inv *Inventory) Diagnose(s *Server) error {
	switch {
	case !s.Wrapped():
		return nil
	case s.Wrapper.TypeScript:
		return ErrTypeScript
	}
	err := inv.diagnose(s.line[s.Wrapper.launcher-1].Text())
	if errors.Is(err, ErrTypeScript) && s.Wrapper.Name != "" {
		return fmt.Errorf("%s is the TypeScript mcpwall here, which does not know --name", s.Wrapper.Program)
	}
	return err
}

// DiagnoseHooks returns why installed hooks would not work, or nil.
func (inv *Inventory) DiagnoseHooks(h *Hooks) error {
	for _, found := range h.handlers {
		if err := inv.diagnose(found.program); err != nil {
			return err
		}
	}
	return nil
}

// DiagnoseName returns why the bare name, as project files have it, would not start this mcpwall.
func (inv *Inventory) DiagnoseName() error { return inv.diagnose(programName) }

// diagnose looks a program up. It never runs it, since a project's file may have named it.
func (inv *Inventory) diagnose(command string) error {
	if command = inv.env.Expand(command); strings.ContainsAny(command, "${%") || strings.HasPrefix(command, "~") || program(command) != programName {
		return nil // only the client knows what it stands for
	}
	path, err := exec.LookPath(command)
	switch {
	case err != nil && command == filepath.Base(command):
		return fmt.Errorf("%s is not on the PATH", command)
	case err != nil:
		return fmt.Errorf("%s is missing", command)
	}
	// npm links a command to its script, or on Windows puts a shim beside node_modules.
	target, _ := filepath.EvalSymlinks(path)
	_, err = os.Stat(filepath.Join(filepath.Dir(path), "node_modules", programName, "dist", "index.js"))
	if isTypeScriptFile(target) || err == nil && strings.EqualFold(filepath.Ext(path), ".cmd") {
		return ErrTypeScript
	}
	return nil
}
