package shell

// This file follows the scripts on disk that a command runs. A second walker does that, in a
// diskMode. Nothing that it finds or fails to read changes what the first one says of the command itself.

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/inline"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/scripts"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A Disk reads the scripts of one call, and counts the work on them over all of its command lines.
type Disk struct {
	*scripts.Files
	spent float64 // in budgets
}

// maxBudgets is how many budgets the scripts of one call may use up. Each that the call itself starts
// has its own, so that a long one does not hide the next.
const maxBudgets = 2

// NewDisk returns the disk of the machine that env describes.
func NewDisk(env *paths.Env) *Disk {
	return &Disk{Files: scripts.NewFiles(env, func(file string) bool { return isSecretName(path.Base(file)) })}
}

// A Found is what the scripts that one command starts would certainly do.
type Found struct {
	Result
	File   string         // the first of them
	places []*item.Script // of all the items
}

// Renumber adds to the index of the command that started the scripts.
func (f Found) Renumber(earlier int) {
	for _, place := range f.places {
		place.StartedBy += earlier
	}
}

// A language is one in which files are followed.
type language uint8

const (
	otherLanguage language = iota
	shellLanguage
	codeLanguage
)

var (
	skimmedPrograms = strings.Fields(`python pypy py pythonw ipython node nodejs tsx ts-node zx bun deno`)
	skimmedEndings  = strings.Fields(`.py .js .mjs .cjs .ts .mts`)
)

func languageOf(program string) language {
	switch {
	case programs.Lookup(program).Has(programs.IsShell):
		return shellLanguage
	case slices.Contains(skimmedPrograms, strings.TrimRight(program, "0123456789.")):
		return codeLanguage
	}
	return otherLanguage
}

// languageByFirstLine returns the language of a file that is started as a program.
func languageByFirstLine(text string) language {
	first, _, _ := strings.Cut(text, "\n")
	interpreter, ok := strings.CutPrefix(first, "#!")
	if !ok {
		return shellLanguage
	}
	for word := range strings.FieldsSeq(interpreter) {
		if found := languageOf(programs.Name(word)); found != otherLanguage {
			return found
		}
	}
	return otherLanguage
}

// onDisk calls follow with the walker for scripts on disk. The file is the one to name if that fails.
func (w *walker) onDisk(file string, follow func(*diskMode)) {
	if running, ok := w.mode.(*diskMode); ok {
		follow(running)
		return
	}
	disk := w.env.Disk
	if disk.spent >= maxBudgets {
		disk.NoteUnread(file, "the call's scripts take too long to follow")
		return
	}
	inner := w.newDiskMode(file)
	passed := budget.Catch(func() {
		inner.subshell(func() { inner.withEachChoice(func() { follow(inner) }) })
	})
	if passed != "" {
		disk.NoteUnread(inner.at.File, strings.Replace(string(passed), "the command", "the script", 1))
	}
	disk.spent += inner.Spent()
	w.result.Found = append(w.result.Found, Found{inner.certainResult(), file, inner.places})
}

// newDiskMode returns a second walker, which starts in a file with a copy of what this one knows.
func (w *walker) newDiskMode(file string) *diskMode {
	inner := &diskMode{startedBy: w.owner, assignedInCase: map[string]bool{}}
	inner.walker = &walker{
		mode: inner, settings: diskSettings, env: w.env, state: w.state,
		commandContext: commandContext{owner: item.NoCommand, remote: w.remote},
		at:             position{Place: scripts.Place{File: file}},
		listings:       maps.Clone(w.listings),
		appendedTo:     maps.Clone(w.appendedTo),
		files:          map[value.Value]value.Set[value.Value]{},
		held:           map[string][]value.Value{},
	}
	if !w.stdin.From(value.LocalFile) {
		inner.stdin = w.stdin
	}
	for name, versions := range w.files {
		inner.files[name] = slices.Clone(versions)
	}
	inner.SpendSteps(min(budget.MaxSteps/2, 1+len(w.files)+len(w.listings)))
	return inner
}

// textOnDisk returns the text of a file at an absolute path, as it will be when the script gets there.
func (w *walker) textOnDisk(file value.Value) string {
	if !file.IsExact() {
		return ""
	}
	versions := w.files[file]
	if len(versions) == 0 {
		return w.env.Disk.Read(file.String())
	}
	written := versions[len(versions)-1].String()
	if w.appendedTo[file] {
		return w.env.Disk.Read(file.String()) + written
	}
	return written
}

// scriptText is textOnDisk for a script. What the command line has put into one is followed by runFile.
func (w *walker) scriptText(file value.Value) string {
	if !file.IsExact() || len(w.files[file]) > 0 && !w.appendedTo[file] {
		return ""
	}
	return w.env.Disk.Read(file.String())
}

// followScriptFile follows the file that a shell or an interpreter is given, by name or as its input.
func (w *walker) followScriptFile(c *command, words []value.Value) {
	if w.env.Disk == nil {
		return
	}
	in := languageOf(c.Command.Program)
	if in == otherLanguage && slices.Contains(skimmedEndings, path.Ext(words[0].String())) { // As in uv run.
		in = codeLanguage
	}
	if in == otherLanguage {
		return
	}
	var files []value.Value
	switch {
	case words[0] == standardStream || words[0].Is("/dev/stdin"):
		files = slices.Compact(slices.Clone(w.inputFiles()))
		if c.HasFlag("-s") {
			words = append(words[:1:1], c.Operands...)
		}
	case w.isFromCat(w.files[words[0]]...):
		files = w.readFiles[len(w.readFiles)-1:]
	case w.remote != nil:
	case words[0].IsGlob():
		files = w.glob(w.absolute(words[0]), false)
		files = files[:min(1, len(files))]
	case c.Command.Program == "node":
		files = []value.Value{w.absolute(words[0]), w.absolute(words[0].Append(".js"))}
	default:
		files = []value.Value{w.absolute(words[0])}
	}
	for _, file := range files {
		w.followFile(c, in, file, words)
	}
}

// isFromCat reports whether text is that of the latest file, as in sh -c "$(cat FILE)".
func (w *walker) isFromCat(text ...value.Value) bool {
	return w.env.Disk != nil && value.TaintOf(text...) == value.LocalFile && text[0].AllUnknown() &&
		len(w.readFiles) > 0 && w.owner > 0 && w.result.Commands[w.owner-1].Program == "cat"
}

// followProgramFile follows a program that is a script itself.
func (w *walker) followProgramFile(c *command) {
	if w.env.Disk != nil && w.remote == nil && c.Words[0].Contains("/") {
		file := w.absolute(c.Words[0])
		w.followFile(newCommand(0), languageByFirstLine(w.scriptText(file)), file, c.Words)
	}
}

// followFile follows a file that a command runs. The words are its name as given, and its arguments.
func (w *walker) followFile(c *command, in language, file value.Value, words []value.Value) {
	text := w.scriptText(file)
	if text == "" || in == otherLanguage {
		return
	}
	w.onDisk(file.String(), func(w *diskMode) {
		w.enter(scripts.Place{File: file.String(), Line: 1}, value.Join(words, space).String(), func() {
			w.spendOnFile(text)
			switch {
			case in == codeLanguage:
				w.skim(file, text, words[1:])
			case c.Has(programs.SameShell):
				w.source(text, words)
			default:
				w.inNewShell(func() {
					first, _, _ := strings.Cut(text, "\n")
					asksToExit := strings.HasPrefix(first, "#!") && strings.Contains(first, " -e")
					w.exitsOnError = asksToExit || c.HasFlag("-e")
					w.set("0", words[0])
					w.set(arguments, words[1:]...)
					w.followText(value.Of(text), true)
				})
			}
		})
	})
	if _, isCallItself := w.mode.(callMode); isCallItself && c.Has(programs.SameShell) {
		w.sourced = append(w.sourced, file)
	}
}

// spendOnFile counts the text of a file for more than its length, since parsing is slower than copying.
func (w *walker) spendOnFile(text string) { w.SpendBytes(32 * len(text)) }

// An openScript has been entered and not yet left.
type openScript struct {
	place scripts.Place
	what  string
	cwd   value.Value
}

// enter calls follow at another place, unless the same thing is being run from there already.
func (w *diskMode) enter(place scripts.Place, what string, follow func()) {
	key := openScript{place, what, w.cwd}
	if slices.Contains(w.running, key) {
		return
	}
	outer, owner := w.at, w.owner
	w.running, w.owner = append(w.running, key), item.NoCommand
	w.at = position{Place: place}
	follow()
	w.running, w.at, w.owner = w.running[:len(w.running)-1], outer, owner
}

func (w *diskMode) inNewShell(follow func()) {
	functions := w.functions
	w.functions = nil
	w.subshell(func() {
		w.set(newShell)
		w.exitsOnError = false
		follow()
	})
	w.functions = functions
}

// source follows a file in the current shell.
func (w *diskMode) source(text string, words []value.Value) {
	before, returns := w.variables, w.returns
	w.returns = nil
	w.set("BASH_SOURCE", words[0])
	if len(words) > 1 {
		w.set(arguments, words[1:]...)
	}
	w.followText(value.Of(text), true)
	w.join(append(w.branches(), w.returns...))
	w.returns = returns
	w.restore("BASH_SOURCE", w.binding(before, "BASH_SOURCE"))
	if len(words) > 1 {
		w.restore(arguments, w.binding(before, arguments))
	}
}

// followSourcedFunction follows a command of the call itself that may be a function from a file
// which the call has sourced.
func (w *walker) followSourcedFunction(c *command) {
	for _, file := range w.sourced {
		text, name := w.scriptText(file), c.Words[0].String()
		w.SpendBytes(len(text) / 16)
		if !strings.Contains(text, name+"()") && !strings.Contains(text, name+" ()") &&
			!strings.Contains(text, "function "+name) {
			continue
		}
		w.onDisk(file.String(), func(w *diskMode) {
			w.followFile(newCommand(programs.SameShell), shellLanguage, file, []value.Value{file})
			if w.functions[name] != nil {
				w.inEachBranch(func() { w.command(c.Words) })
			}
		})
	}
}

// skim follows a Python or Node file.
func (w *diskMode) skim(file value.Value, text string, args []value.Value) {
	code := scripts.Reachable(text, value.Strings(args))
	program := inline.File{Path: file, Code: code, Args: args, CommandRunners: scripts.CommandRunners(code)}
	w.inNewShell(func() {
		w.capture(func() { inline.ReadFile(service{w.walker}, &w.Budget, program) }) // So what it reads has a taint.
	})
}
