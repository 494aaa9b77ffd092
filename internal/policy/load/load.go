// Package load finds the policy files that apply, and compiles them into a policy.Policy.
//
// It has three steps: read each file and what it extends, compile each file by itself, and then put
// the files into layers and merge their settings.
package load

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state"
)

// ProjectFileName is the name of the policy file in a project's folder.
const ProjectFileName = ".mcpwall.yml"

// GlobalFile returns the path of a user's own policy file.
func GlobalFile(home string) string { return filepath.Join(state.Dir(home), "config.yml") }

// Sources says where a policy comes from.
type Sources struct {
	Files   []string   // files or packs that replace the global and project files
	Env     *paths.Env // where those two are, and the machine on which calls are judged
	Cwd     string     // what Files are relative to
	Managed string     // the path of the managed file; "" to look for none

	// LogLevel, if set, replaces the log_level of every file but the managed one.
	LogLevel string
	// ProjectFile, if set, is read instead of the project's own file, and must exist.
	ProjectFile string
	// AssumeTrust loads the project file as it will be once `mcpwall trust` has accepted it.
	AssumeTrust bool
	// Machine, if set, is where calls are judged instead, such as another user's whose log is replayed.
	Machine *paths.Env
	// TestMachine, if set, is an imaginary machine on which calls are judged instead, for a policy's
	// tests. Packs then keep their tests, and monitor mode is off.
	TestMachine *paths.Env
}

// A Result is a policy, and the files that it was made from.
type Result struct {
	*policy.Policy
	Sources Sources
	// Warnings is what the user should hear about the files, a line each.
	Warnings []string
	// Roots are the files that were named or found, and not only extended.
	Roots []*File
	// These lists hold a file and all that it extends, the most specific first.
	UserFiles, ProjectFiles, ManagedFiles []*File
	// ProjectFile is nil if none was read.
	ProjectFile *ProjectFile
	Layers      []*Layer
	// Values are the settings in force, and RateLimits the rate limits.
	Values     Values
	RateLimits []policy.Limit

	snapshots []snapshot
}

// Files returns the files in force, the most specific first. A built-in one is "pack NAME".
func (r *Result) Files() []string {
	var names []string
	for _, f := range withExtended(r.Roots...) {
		names = append(names, f.Name)
	}
	return names
}

// Changed reports whether a file that Load read, or looked for, is no longer as it was.
func (r *Result) Changed() bool { return slices.ContainsFunc(r.snapshots, snapshot.changed) }

// A loader holds what the steps of Load share.
type loader struct {
	reader
	compiler
	result *Result
}

// Load reads and compiles a policy. An error in a file is a *config.Error.
func Load(src Sources) (*Result, error) {
	l := loader{
		reader:   reader{env: src.Env, withTests: src.TestMachine != nil},
		compiler: compiler{machine: cmp.Or(src.TestMachine, src.Machine, src.Env)},
		result:   &Result{Sources: src},
	}
	if err := l.readAll(src); err != nil {
		return nil, err
	}
	for _, f := range l.files {
		if err := l.compile(f); err != nil {
			return nil, err
		}
	}
	if err := l.assemble(); err != nil {
		return nil, err
	}
	l.result.snapshots, l.result.Warnings = l.snapshots, l.warnings
	return l.result, nil
}
