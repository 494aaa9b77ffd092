// Package shell works out what a command line would do, without running any of it: which programs
// it starts, which paths it reads, writes or deletes, which hosts it names, and its effects.
//
// The result errs on the side of saying more. Where a script could go two ways both are reported,
// what cannot be known is marked item.Unknown, text that does not parse is judged by its words,
// and a script too large to follow is reported as [Result.Unreadable], never as harmless.
//
// This package walks POSIX scripts. To read it, start with walker.go and mode.go, then statements.go,
// expand.go and command.go. Package value has the text that it works on, programs says what each
// program does, and windows and inline read the other languages. Scripts on disk start in follow.go.
package shell

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// Env is what a script finds when it starts.
type Env struct {
	Home, Cwd, Temp string
	// Project is the root of the repository that Cwd is in; "" if there is none.
	Project string
	// ReadDir lists a directory, to expand globs. Nil leaves them as written.
	ReadDir func(dir string) ([]fs.DirEntry, error)
	// Disk gives the scripts that commands run. Nil leaves them unread.
	Disk *Disk
}

// Result is everything a script may do.
type Result struct {
	Commands []item.Command
	Paths    []Path
	Hosts    []Host
	Queries  []Query
	// Found is what the scripts on disk would do, which the lists above leave out.
	Found []Found
	// Unreadable names the bound that was hit, if any. The lists are then incomplete.
	Unreadable string
}

// Path is a file or directory that a script touches.
type Path struct {
	Text   string // after expansion; may be relative, Windows-style, or hold item.Unknown
	Cwd    string // what a relative Text is relative to; may hold item.Unknown
	Access item.Access
	// Below says that the path stands for some paths strictly below Text and
	// not for Text itself, as with a filtered find.
	Below bool
	// Tree says that a read or write takes in everything under the path, as
	// with tar, cp -r and mv.
	Tree bool
	// Replaces and Moved are as in item.Path.
	Replaces, Moved bool
	// Command is the index of the command whose operand this is; item.NoCommand for a redirection.
	Command int
	item.Where

	revealed bool // What is read is printed or sent.
}

// Host is a machine that a script names.
type Host struct {
	Text    string // a URL, host, host:port or user@host, as written
	Command int    // as in Path
	item.Where
}

// Script judges a POSIX, PowerShell or cmd command line. Text that could be meant for more than
// one of these shells is judged in each reading.
func Script(text string, env Env) Result {
	return walk([]string{text}, env, func(w *walker, texts []value.Value) {
		start, script := w.state, texts[0].TrimPrefix(byteOrderMark)
		w.mode.shellText(script)
		// Neither PowerShell nor cmd has here-documents.
		if w.looksLikeWindows && !w.sawHeredoc {
			w.state, w.otherBranches = start, nil
			w.lenientParse(script, windows.DialectOf(script.String()))
		}
	})
}

// Argv judges a program and its arguments, started without a shell.
func Argv(argv []string, env Env) Result {
	return walk(argv, env, func(w *walker, words []value.Value) {
		if len(words) > 0 && programs.Lookup(programs.Name(words[0].String())).Has(programs.Windows) {
			w.dialect = windows.PowerShell
		}
		w.command(words)
	})
}

// Code judges source text in a language such as Python or JavaScript: the paths and URLs that it
// spells out, and the commands that it plainly runs.
func Code(text string, env Env) Result {
	return walk([]string{text}, env, func(w *walker, texts []value.Value) {
		w.showsVariables = true
		w.code(texts[0].TrimPrefix(byteOrderMark), false)
	})
}

// SentFolder judges a folder that a tool sends to another machine, as it would be judged in a command.
// The folder's path must be absolute.
func SentFolder(folder string, env Env) Result {
	return walk([]string{folder}, env, func(w *walker, texts []value.Value) {
		w.reportSecretFiles(sentFolder{path: texts[0]})
	})
}

const byteOrderMark = "\ufeff"

// readingsOf returns the ways in which input may arrive. A shell that reads a NUL byte drops it,
// but an argument of a program ends at one.
func readingsOf(input []string) [][]value.Value {
	dropped := make([]value.Value, len(input))
	cut := make([]value.Value, len(input))
	for i, text := range input {
		before, _, _ := strings.Cut(text, "\x00")
		dropped[i], cut[i] = value.Of(text), value.Of(before)
	}
	return slices.CompactFunc([][]value.Value{dropped, cut}, slices.Equal)
}
