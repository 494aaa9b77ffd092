// Package git finds what a git command would throw away, and puts branches and stashes back.
//
// It asks the user's own git, which alone reads every kind of repository. But an agent can write a
// repository's config, and a config can name programs, which would then run outside any sandbox
// that the agent is in. So git is run in two ways only:
//
//   - With the repository's config, for commands that never open a working file and so apply no
//     filter. Hooks, the file system monitor and all transports are switched off.
//   - With no config at all, apart from a few plain values, for the one command that compares
//     working files with the index. It finds no filter to run.
//
// Git never enters a submodule by itself: each is opened as a repository of its own. Until a
// restore, no command writes to a repository.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpwall/mcpwall/internal/state"
)

// ErrNoRepository says that a command would find no repository, and so would lose nothing.
var ErrNoRepository = errors.New("there is no git repository there")

var safeOptions = []string{
	"--no-pager",
	"-c", "core.fsmonitor=", // Before git 2.35, "false" would be the name of a program.
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.quotePath=true",
}

var safeVariables = []string{
	"LC_ALL=C",
	"GIT_OPTIONAL_LOCKS=0",
	// A partial clone fetches what it lacks, through a program that its config may name.
	"GIT_NO_LAZY_FETCH=1",
	"GIT_ALLOW_PROTOCOL=none",
}

// plainSettings decide whether a working file counts as changed. None names a program.
var plainSettings = []string{
	"core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode", "core.autocrlf", "core.eol",
	"core.trustctime", "core.checkstat",
}

// A repository is a place to run git in.
type repository struct {
	ctx       context.Context
	dir       string
	variables []string

	gitDir    string
	commonDir string            // It differs from gitDir in a linked worktree.
	top       string            // the working tree, or "" if git runs outside one
	config    map[string]string // the last value of each key
}

func open(ctx context.Context, at location) (*repository, error) {
	dir, err := filepath.EvalSymlinks(filepath.FromSlash(at.dir))
	if err != nil || at.gitDir == "" && !mayBeInRepository(dir) {
		return nil, ErrNoRepository
	}
	r := &repository{ctx: ctx, dir: dir, config: map[string]string{}}
	named := map[string]string{"GIT_DIR": at.gitDir, "GIT_WORK_TREE": at.workTree, "GIT_INDEX_FILE": at.index}
	for name, value := range named {
		if value != "" {
			r.variables = append(r.variables, name+"="+value)
		}
	}
	// A folder's name may hold a line break, so each needs a command of its own.
	r.gitDir, err = r.folder("--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	r.commonDir, err = r.folder("--git-common-dir")
	if err != nil {
		return nil, err
	}
	r.top, err = r.folder("--show-toplevel")
	if err != nil && !strings.Contains(err.Error(), "work tree") {
		return nil, err
	}
	settings, err := r.output("config", "--list", "-z")
	for setting := range records(settings) {
		key, value, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			value = "true"
		}
		r.config[key] = value
	}
	return r, err
}

// mayBeInRepository needs no git, so that a missing git matters only where there is a repository.
func mayBeInRepository(dir string) bool {
	for _, name := range []string{".git", "HEAD"} { // A bare repository has no .git.
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return dir != filepath.Dir(dir) && mayBeInRepository(filepath.Dir(dir))
}

func (r *repository) folder(option string) (string, error) {
	out, err := r.output("rev-parse", option)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(r.path(strings.TrimSuffix(out, "\n")))
}

// path returns the absolute form of a name that git printed.
func (r *repository) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.dir, name)
}

// withoutConfig returns the repository as git sees it when the config is taken from a folder of ours
// below blank. The index, the objects and the working tree are still the real ones.
func (r *repository) withoutConfig(blank string) (*repository, error) {
	config := "[core]\n\trepositoryformatversion = 0\n"
	if r.objectFormat() == "sha256" {
		config = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
	}
	common := filepath.Join(blank, r.objectFormat())
	if old, err := os.ReadFile(filepath.Join(common, "config")); err != nil || string(old) != config {
		if err := state.WriteFile(filepath.Join(common, "config"), []byte(config)); err != nil {
			return nil, err
		}
	}
	unconfigured := *r
	unconfigured.variables = append(slices.Clip(r.variables),
		"GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.top, "GIT_COMMON_DIR="+common,
		"GIT_OBJECT_DIRECTORY="+filepath.Join(r.commonDir, "objects"),
		"GIT_CONFIG_NOSYSTEM=1", "HOME="+common, "XDG_CONFIG_HOME="+common,
	)
	return &unconfigured, os.MkdirAll(filepath.Join(common, "refs"), 0o700)
}

func (r *repository) objectFormat() string {
	if r.config["extensions.objectformat"] == "sha256" {
		return "sha256"
	}
	return "sha1"
}

// plainOptions passes on the repository's values of plainSettings.
func (r *repository) plainOptions() []string {
	var options []string
	for _, key := range plainSettings {
		if value, set := r.config[key]; set {
			options = append(options, "-c", key+"="+value)
		}
	}
	return options
}

func (r *repository) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", slices.Concat(safeOptions, args)...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	cmd.Dir, cmd.Env = r.dir, slices.Concat(inherited, safeVariables, r.variables)
	cmd.WaitDelay = time.Second
	return cmd
}

func (r *repository) output(args ...string) (string, error) {
	var out strings.Builder
	cmd := r.command(args...)
	cmd.Stdout = &out
	err := run(cmd)
	return out.String(), err
}

// run runs git, and makes its complaint the error.
func run(cmd *exec.Cmd) error {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	err := cmd.Run()
	if err == nil {
		return nil
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not on the PATH that mcpwall was started with")
	}
	text := complaints.String()
	if _, fatal, found := strings.Cut(text, "fatal: "); found {
		text = fatal
	}
	if strings.HasPrefix(text, "not a git repository") {
		return ErrNoRepository
	}
	line, _, _ := strings.Cut(text, "\n")
	return fmt.Errorf("git: %s", cmp.Or(line, err.Error()))
}

// records splits output whose records each end in a zero byte.
func records(out string) iter.Seq[string] {
	return strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 })
}

// resolve returns the object that a name stands for, or "".
func (r *repository) resolve(name string) string {
	if name == "" || strings.HasPrefix(name, "-") {
		return ""
	}
	out, err := r.output("rev-parse", "--quiet", "--verify", name)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(out)
}
