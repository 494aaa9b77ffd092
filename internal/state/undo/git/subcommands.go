package git

// This file knows what each subcommand of git throws away.

import (
	"slices"
	"strings"
)

type subcommand struct {
	withValue []string // the flags that take a value
	read      func(*Discard, arguments)
}

var subcommands = map[string]subcommand{
	"reset":          {nil, readReset},
	"checkout":       {[]string{"-b", "-B", "--orphan", "--conflict"}, readCheckout},
	"switch":         {[]string{"-c", "-C", "--create", "--force-create", "--orphan"}, readSwitch},
	"restore":        {[]string{"-s", "--source", "--conflict"}, readRestore},
	"clean":          {[]string{"-e", "--exclude"}, readClean},
	"rm":             {nil, readRemove},
	"stash":          {[]string{"-m", "--message"}, readStash},
	"branch":         {nil, readBranch},
	"update-ref":     {[]string{"-m"}, readUpdateRef},
	"worktree":       {nil, readWorktree},
	"submodule":      {nil, readSubmodule},
	"checkout-index": {nil, changesWith("-f", "--force")},
	"apply":          {nil, changesWith("-R", "--reverse")},
	"read-tree":      {nil, changesWith("-u")},
	"merge":          {[]string{"-m", "--message"}, changesWith("--abort")},
	"rebase":         {nil, changesWith("--abort", "--skip")},
	"cherry-pick":    {nil, changesWith("--abort", "--skip")},
	"revert":         {nil, changesWith("--abort", "--skip")},
	"am":             {nil, changesWith("--abort", "--skip")},
}

func changesWith(flags ...string) func(*Discard, arguments) {
	return func(d *Discard, a arguments) {
		if a.has(flags...) {
			d.addChanges()
		}
	}
}

func readReset(d *Discard, a arguments) {
	if a.has("--hard", "--merge") {
		d.addChanges()
		d.source = a.first()
	}
}

func readSwitch(d *Discard, a arguments) {
	d.addResetBranch(a.value("-C", "--force-create"))
	if a.has("-f", "--force", "--discard-changes") {
		d.addChanges()
		d.source = a.first()
	}
}

// addResetBranch notes that a branch, if one is named, is made anew at another commit.
func (d *Discard) addResetBranch(name string) {
	if name != "" {
		d.branches = []string{name}
	}
}

func readCheckout(d *Discard, a arguments) {
	d.addResetBranch(a.value("-B"))
	switch {
	case len(a.afterDashes) > 0:
		d.source, d.pathspecs = a.first(), a.afterDashes
		d.unstaged, d.staged = true, d.source != ""
	case len(a.operands) > 1: // The first is a commit or a path, and as the wrong one it names nothing.
		d.addChanges()
		d.source, d.pathspecs = a.first(), a.operands
	case a.has("-f", "--force"):
		readSwitch(d, a)
	case a.has("-b", "-B", "--orphan", "--detach"):
	case len(a.operands) == 1:
		d.unstaged, d.pathspecs, d.ambiguous = true, a.operands, true
	case a.has("-p", "--patch", "--pathspec-from-file"):
		d.addChanges()
	}
}

func readRestore(d *Discard, a arguments) {
	if a.has("-S", "--staged") && !a.has("-W", "--worktree") {
		return
	}
	d.source, d.pathspecs = a.value("-s", "--source"), a.all()
	d.unstaged, d.staged = true, d.source != "" || a.has("-S", "--staged")
}

func readClean(d *Discard, a arguments) {
	if a.has("-n", "--dry-run") && !a.has("--no-dry-run") {
		return
	}
	// Only these flags are passed on, so that no word of the call can turn the listing into a deletion.
	d.clean, d.pathspecs, d.submodules = []string{}, a.all(), notSubmodules
	for _, f := range a.flags {
		switch {
		case f.is("-d", "-x", "-X"):
			d.clean = append(d.clean, f.name)
		case f.is("-f", "--force"): // A second one takes in nested repositories.
			d.clean = append(d.clean, "-f")
		case f.is("-e", "--exclude"):
			d.clean = append(d.clean, "--exclude="+f.value)
		}
	}
}

func readRemove(d *Discard, a arguments) {
	if a.has("-f", "--force") && !a.has("--cached", "-n", "--dry-run") {
		d.addChanges()
		d.pathspecs = a.all()
	}
}

func readStash(d *Discard, a arguments) {
	switch {
	case a.startsWith("clear"):
		d.stashes = []string{allStashes}
	case a.startsWith("drop"):
		d.stashes = a.stashes()
	}
}

// stashes returns those that "stash drop" or "stash pop" takes.
func (a arguments) stashes() []string {
	if len(a.operands) == 1 {
		return []string{"0"}
	}
	return a.operands[1:]
}

func readBranch(d *Discard, a arguments) {
	names, force := a.all(), a.has("-f", "--force")
	switch {
	case a.has("-r", "--remotes") || len(names) == 0:
	case a.has("-D") || force && a.has("-d", "--delete"):
		d.branches = names
	case a.has("-M", "-C") || force && a.has("-m", "--move", "-c", "--copy"):
		d.branches = names[len(names)-1:]
	case force:
		d.addResetBranch(names[0])
	}
}

func readUpdateRef(d *Discard, a arguments) {
	if !a.has("-d") {
		return
	}
	if branch, ok := strings.CutPrefix(a.first(), branchPrefix); ok {
		d.branches = []string{branch}
	} else if a.first() == stashRef {
		d.stashes = []string{allStashes}
	}
}

// readWorktree does not look for --force, since ignored files go even without it.
func readWorktree(d *Discard, a arguments) {
	if words := a.all(); len(words) == 2 && words[0] == "remove" {
		d.at = location{dir: absolute(d.at.dir, words[1])}
		d.clean, d.submodules = []string{"-d", "-x", "-f", "-f"}, alsoSubmodules
		d.addChanges()
	}
}

func readSubmodule(d *Discard, a arguments) {
	script := strings.Fields(strings.Join(a.operands, " "))
	runs := func(names ...string) bool {
		isNamed := func(word string) bool { return slices.Contains(names, word) }
		return a.startsWith("foreach") && slices.ContainsFunc(script, isNamed)
	}
	d.submodules = onlySubmodules
	if a.startsWith("deinit") || runs("clean") {
		d.clean = []string{"-d", "-x"}
	}
	if a.startsWith("deinit", "update") && a.has("-f", "--force") || runs("reset", "checkout", "restore") {
		d.addChanges()
	}
}

// arguments are the words after a subcommand.
type arguments struct {
	flags       []flag
	operands    []string
	afterDashes []string
}

type flag struct{ name, value string }

// is reports whether the flag has one of the names. Git lets a long flag be shortened.
func (f flag) is(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		// --force is a flag of its own beside --force-create.
		return name == f.name || len(f.name) > 2 && f.name != "--force" && strings.HasPrefix(name, f.name)
	})
}

func parseArguments(words, withValue []string) arguments {
	var a arguments
	for i := 0; i < len(words); i++ {
		word := words[i]
		var last flag
		joined := false
		switch {
		case word == "--":
			a.afterDashes = words[i+1:]
			return a
		case word == "-" || !strings.HasPrefix(word, "-"):
			a.operands = append(a.operands, word)
			continue
		case strings.HasPrefix(word, "--"):
			last.name, last.value, joined = strings.Cut(word, "=")
		default: // a bundle such as -fdx, whose last flag may have a value
			last = flag{word[:2], word[2:]}
			for last.value != "" && !last.is(withValue...) {
				a.flags = append(a.flags, flag{name: last.name})
				last = flag{"-" + last.value[:1], last.value[1:]}
			}
			joined = last.value != ""
		}
		if !joined && last.is(withValue...) && i+1 < len(words) {
			i++
			last.value = words[i]
		}
		a.flags = append(a.flags, last)
	}
	return a
}

func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.flags, func(f flag) bool { return f.is(names...) })
}

func (a arguments) value(names ...string) string {
	for _, f := range slices.Backward(a.flags) {
		if f.is(names...) {
			return f.value
		}
	}
	return ""
}

// first returns the first operand, or "".
func (a arguments) first() string {
	if len(a.operands) > 0 {
		return a.operands[0]
	}
	return ""
}

func (a arguments) startsWith(words ...string) bool { return slices.Contains(words, a.first()) }

func (a arguments) all() []string { return slices.Concat(a.operands, a.afterDashes) }
