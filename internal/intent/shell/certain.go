package shell

// People's scripts are full of unknowns, so of what a script on disk may do, only the certain part
// is reported. This file picks that part, and records where each item was found.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/scripts"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A script holds what only the walker for scripts on disk keeps track of.
type script struct {
	startedBy int // the command of the call itself
	origins   []*item.Script
	at        position
	placed    struct{ commands, paths, hosts, queries int } // how many of the items have their origin
	running   []openScript

	exits          []state                  // the states in which the current shell has met exit
	locals         []*binding               // what the local variables of the running functions hide
	checked        []value.Value            // the paths that a condition has looked for
	held           map[string][]value.Value // the files whose contents a variable or another file holds
	assignedInCase map[string]bool          // the variables that an arm of a case assigns
}

// A position is the place of the statement being followed.
type position struct {
	scripts.Place
	// inFile says that the statement was parsed from the file, and not from text that it evaluates.
	inFile bool
	// function is the library function that code calls there.
	function string
}

// An openScript has been entered and not yet left.
type openScript struct {
	place scripts.Place
	what  string
	cwd   value.Value
}

func (w *walker) inScript() bool { return w.script != nil }

// moveTo gives the items that have no origin yet the current position, and then changes it.
func (w *walker) moveTo(next position) {
	r, placed := &w.result, &w.placed
	items := len(r.Commands) + len(r.Paths) + len(r.Hosts) + len(r.Queries)
	if placed.commands+placed.paths+placed.hosts+placed.queries < items {
		here := &item.Script{File: w.env.Disk.Shown(w.at.File), Line: w.at.Line, StartedBy: w.startedBy}
		w.origins = append(w.origins, here)
		for ; placed.commands < len(r.Commands); placed.commands++ {
			c := &r.Commands[placed.commands]
			c.Script = here
			if c.Program == ":" && w.at.function != "" {
				c.Words = []string{w.at.function + "()"}
			}
		}
		for ; placed.paths < len(r.Paths); placed.paths++ {
			r.Paths[placed.paths].Script = here
		}
		for ; placed.hosts < len(r.Hosts); placed.hosts++ {
			r.Hosts[placed.hosts].Script = here
		}
		for ; placed.queries < len(r.Queries); placed.queries++ {
			r.Queries[placed.queries].Script = here
		}
	}
	w.at = next
}

// followText follows shell text up to its first syntax error.
func (w *walker) followText(text value.Value, isFile bool) {
	outer := w.at.inFile
	w.at.inFile = isFile
	statements, rest := w.parse(text.Encode())
	if isFile {
		w.noteAssignedInCase(statements)
	}
	w.list(statements)
	if rest != "" && isFullyKnown(text) {
		w.env.Disk.NoteUnread(w.at.File, "it cannot be parsed as bash")
	}
	w.at.inFile = outer
}

// certainResult returns, once each, the items that are certain.
func (w *walker) certainResult() (certain Result) {
	w.moveTo(position{})
	numbers, byText := map[int]int{item.NoCommand: item.NoCommand}, map[string]int{}
	for i, c := range w.result.Commands {
		text := fmt.Sprint(c.Words, c.Dir, c.Does, c.Env)
		number, isRepeat := byText[text]
		if !c.Known() && len(c.Does) == 0 {
			number = item.NoCommand
		} else if !isRepeat {
			number, byText[text] = len(certain.Commands), len(certain.Commands)
			certain.Commands = append(certain.Commands, c)
		}
		numbers[i] = number
	}
	seen := map[Path]bool{}
	for _, p := range w.result.Paths {
		p.Command, p.Access = numbers[p.Command], certainAccess(p)
		key := p
		key.Script = nil
		if p.Access != 0 && !seen[key] {
			seen[key] = true
			certain.Paths = append(certain.Paths, p)
		}
	}
	for _, h := range w.result.Hosts {
		h.Command = numbers[h.Command]
		certain.Hosts = append(certain.Hosts, h)
	}
	for _, q := range w.result.Queries {
		q.Command = numbers[q.Command]
		certain.Queries = append(certain.Queries, q)
	}
	return certain
}

// certainAccess returns the part of a path's access that counts in a script.
func certainAccess(p Path) item.Access {
	if afterUnknown := strings.TrimLeft(p.Text, item.Unknown); afterUnknown != p.Text {
		if afterUnknown == "/" || afterUnknown == "/*" { // If the unknown is empty, this is the root.
			return p.Access & item.DeleteTree
		}
		return 0
	}
	inUnknownFolder := !item.IsKnown(p.Cwd) && !strings.HasPrefix(p.Text, "/")
	if inUnknownFolder || !item.IsKnown(p.Text) {
		return 0
	}
	ignored := item.Load
	if !p.revealed && !p.Moved {
		ignored |= item.Read
	}
	if !p.Tree {
		ignored |= item.Inspect
	}
	return p.Access &^ ignored
}

// isOwnTempFile reports whether a path is, or lies in, what the script got from mktemp.
func (w *walker) isOwnTempFile(name value.Value) bool {
	below, isInTemp := w.absolute(name).CutPrefix(w.env.Temp + "/")
	return isInTemp && below.Before("/").Has(value.AnyName) && !below.Contains("..") && len(w.links) == 0
}

// noteRevealed marks what a command has read, from the given path on, if it prints or sends that.
func (w *walker) noteRevealed(c *command, firstPath int) {
	sends := w.result.Commands[w.owner].Does.Has(item.Send)
	prints := w.stdout == nil && c.saves == nil && !c.Has(programs.Quiet) && !c.HasFlag("-q", "--quiet", "-i") &&
		(c.Has(programs.Passes|programs.Filters|programs.Rewrites|programs.Decodes) || c.Command.Program == "base64")
	if sends || prints {
		w.markRevealed(firstPath)
		w.revealSources(c.stdin)
	}
	if sends || w.stdout == nil && (c.Handler == "echo" || c.Handler == "printf") {
		w.revealSources(value.Concat(c.Words...), value.UnknownFrom(c.sent))
	}
}

func (w *walker) markRevealed(firstPath int) {
	w.SpendBytes(len(w.result.Paths) - firstPath)
	for i := firstPath; i < len(w.result.Paths); i++ {
		w.result.Paths[i].revealed = true
	}
}

// revealSources reports the files that the current statement has read, if printed or sent text comes from a file.
func (w *walker) revealSources(texts ...value.Value) {
	if value.TaintOf(texts...)&value.LocalFile == 0 {
		return
	}
	for _, file := range w.readFiles {
		w.touchWithoutOwner(file, Path{Access: item.Read, revealed: true})
	}
}

// maxHeldFiles is how many files are remembered for one variable or file.
const maxHeldFiles = 4

// hold records that a variable, or the file at an absolute path, now has the contents of some files.
func (w *walker) hold(holder string, files ...value.Value) {
	if w.inScript() {
		w.held[holder] = slices.Clone(files[:min(len(files), maxHeldFiles)])
	}
}

// recall counts the files whose contents a variable or a file holds as read by the current statement.
func (w *walker) recall(holder string) {
	if w.inScript() {
		w.readFiles = append(w.readFiles, w.held[holder]...)
	}
}

// holdAssigned follows an assignment. A part that is picked from a file, as by grep, is not the file.
func (w *walker) holdAssigned(name string, assign func()) {
	firstFile, firstCommand := len(w.readFiles), len(w.result.Commands)
	assign()
	picks := func(c item.Command) bool { return c.Program != "cat" && c.Program != "base64" && c.Program != "tr" }
	if firstFile < len(w.readFiles) && !slices.ContainsFunc(w.result.Commands[firstCommand:], picks) {
		w.hold(name, w.readFiles[firstFile:]...)
	} else if w.inScript() {
		delete(w.held, name)
	}
}

// isFullyKnown reports whether text has no unknown part, not even a harmless one.
func isFullyKnown(texts ...value.Value) bool {
	return !slices.ContainsFunc(texts, func(text value.Value) bool {
		return text.Contains(item.Unknown) || text.Has(value.AnyName)
	})
}

// markNotEmpty returns text that is wholly unknown with a mark that it is not empty, and other text as it is.
func markNotEmpty(text value.Value) value.Value {
	if text.StartsUnknown() && text.AllUnknown() {
		return value.Concat(text, value.AnyName)
	}
	return text
}
