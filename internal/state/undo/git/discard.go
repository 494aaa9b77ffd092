package git

// This file reads the words of a git command. It does not touch the disk.

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
)

// A Discard is what one git command would throw away.
type Discard struct {
	// Incomplete says that the command also names something that is not known before it runs.
	Incomplete bool

	at location

	unstaged   bool     // changes that are only in the working tree
	staged     bool     // changes that are in the index
	clean      []string // the flags with which git clean lists the untracked files that go
	pathspecs  []string // They narrow all of the above.
	ambiguous  bool     // The pathspecs may be the name of a branch instead.
	source     string   // a commit whose files are written over untracked ones
	submodules reach

	stashes  []string // as git stash drop takes them, or allStashes
	branches []string
	sequence *Sequence
}

// A location is where a command finds its repository. Only dir is always set.
type location struct{ dir, gitDir, workTree, index string }

// reach says whether a command goes into submodules.
type reach int

const (
	asConfigured reach = iota // by submodule.recurse
	notSubmodules
	alsoSubmodules
	onlySubmodules
)

const allStashes = "*"

// Empty reports whether nothing is discarded.
func (d *Discard) Empty() bool { return !d.losesFiles() && len(d.stashes) == 0 && len(d.branches) == 0 }

// Place returns the folder in which the work is lost, in slash form.
func (d *Discard) Place() string { return cmp.Or(d.at.workTree, d.at.gitDir, d.at.dir) }

func (d *Discard) losesFiles() bool { return d.unstaged || d.clean != nil }

func (d *Discard) addChanges() { d.unstaged, d.staged = true, true }

func (d *Discard) addWorkingTree() {
	d.addChanges()
	if d.clean == nil {
		d.clean = []string{"-d"}
	}
}

// A Sequence reads the git commands of one call in order. What they lose is saved before the first
// of them runs, so each has to allow for the others.
type Sequence struct {
	// Work may have moved between the working tree, the index and the stash. After "git add -A",
	// for one, "git reset --hard" also deletes files that are untracked now.
	movedChanges, movedUntracked bool

	popped        []string // These stashes have gone into the working tree.
	stashCommands int      // With more than one, a stash may not have the number that it has now.
	branches      []string // These go, so they cannot be counted on to keep a commit alive.
}

// Next returns what the next git command of the call discards when it runs in dir, or nil.
func (s *Sequence) Next(command *item.Command, dir string) *Discard {
	at, words := locate(command, dir)
	if len(words) == 0 {
		return nil
	}
	name, d := words[0], &Discard{at: at, sequence: s}
	sub, known := subcommands[name]
	args := parseArguments(words[1:], sub.withValue)
	switch {
	case args.has("-h", "--help"):
		return nil
	case known:
		sub.read(d, args)
	case command.Does.Has(item.DiscardWork):
		d.addWorkingTree()
	}
	if args.has("--recurse-submodules") {
		d.submodules = alsoSubmodules
	}
	if args.has("--pathspec-from-file") {
		d.pathspecs, d.ambiguous = []string{":/"}, false
	}

	if d.losesFiles() || d.stashes != nil {
		if s.movedUntracked {
			d.addWorkingTree()
		} else if s.movedChanges {
			d.addChanges()
		}
	}
	if d.losesFiles() {
		d.stashes = append(d.stashes, s.popped...)
	}
	s.branches = append(s.branches, d.branches...)
	if name == "stash" && !args.startsWith("list", "show") {
		s.stashCommands++
	}
	if d.Empty() {
		s.noteMoves(name, args)
		return nil
	}
	return d.withoutUnknown()
}

// noteMoves notes where a command that discards nothing moves work to.
func (s *Sequence) noteMoves(subcommand string, args arguments) {
	switch subcommand {
	case "add", "stage":
		s.movedUntracked = true
	case "reset", "restore", "rm", "mv":
		s.movedChanges = true
	case "stash":
		if args.startsWith("pop") {
			s.popped = append(s.popped, args.stashes()...)
		}
		s.movedChanges = s.movedChanges || !args.startsWith("list", "show", "apply", "pop")
		s.movedUntracked = s.movedUntracked || args.has("-u", "--include-untracked", "-a", "--all")
	}
}

// withoutUnknown takes out what cannot be looked up.
func (d *Discard) withoutUnknown() *Discard {
	unknown := func(word string) bool { return !item.IsKnown(word) }
	if unknown(d.at.dir + d.at.gitDir + d.at.workTree + d.at.index) {
		return &Discard{Incomplete: true}
	}
	known := func(names []string) []string {
		all := strings.Join(names, " ")
		d.Incomplete = d.Incomplete || unknown(all) || strings.Contains(all, item.AnyName)
		return slices.DeleteFunc(slices.Clone(names), unknown)
	}
	hadPathspecs := len(d.pathspecs) > 0
	d.pathspecs, d.stashes, d.branches = known(d.pathspecs), known(d.stashes), known(d.branches)
	if hadPathspecs && len(d.pathspecs) == 0 {
		d.unstaged, d.staged, d.ambiguous, d.clean = false, false, false, nil
	}
	d.clean = slices.DeleteFunc(d.clean, unknown)
	if unknown(d.source) {
		d.source = ""
	}
	return d
}

// globalWithValue lists git's own options whose value may be the next word.
var globalWithValue = []string{
	"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source", "--super-prefix",
}

// locate returns where a command finds its repository, and its words from the subcommand on.
func locate(command *item.Command, dir string) (location, []string) {
	at := location{dir: dir}
	for _, variable := range command.Env {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case "GIT_DIR":
			at.gitDir = value
		case "GIT_WORK_TREE":
			at.workTree = value
		case "GIT_INDEX_FILE":
			at.index = value
		}
	}
	words := command.Words[min(1, len(command.Words)):]
	for ; len(words) > 0 && strings.HasPrefix(words[0], "-"); words = words[1:] {
		name, value, joined := strings.Cut(words[0], "=")
		if !joined && len(words) > 1 && slices.Contains(globalWithValue, name) {
			words = words[1:]
			value = words[0]
		}
		switch name {
		case "-C":
			at.dir = cmp.Or(absolute(at.dir, value), at.dir)
		case "--git-dir":
			at.gitDir = value
		case "--work-tree":
			at.workTree = value
		}
	}
	at.gitDir, at.workTree = absolute(at.dir, at.gitDir), absolute(at.dir, at.workTree)
	return at, words
}

// absolute returns name as seen from dir. An empty name stays empty.
func absolute(dir, name string) string {
	name = paths.Slash(name)
	switch {
	case name == "" || strings.HasPrefix(name, "//") || !item.IsKnown(name):
		return name
	case path.IsAbs(name) || paths.HasDrive(name):
		return path.Clean(name)
	case !item.IsKnown(dir):
		return dir
	}
	return path.Join(dir, name)
}
