package shell

// In a script on disk, reading a file counts only if its contents are printed or sent. This file traces
// them there, also through variables and other files.

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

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
	if w.tracesFiles {
		w.held[holder] = slices.Clone(files[:min(len(files), maxHeldFiles)])
	}
}

// recall counts the files whose contents a variable or a file holds as read by the current statement.
func (w *walker) recall(holder string) {
	w.readFiles = append(w.readFiles, w.held[holder]...)
}

// holdAssigned follows an assignment. A part that is picked from a file, as by grep, is not the file.
func (w *walker) holdAssigned(name string, assign func()) {
	firstFile, firstCommand := len(w.readFiles), len(w.result.Commands)
	assign()
	picks := func(c item.Command) bool { return c.Program != "cat" && c.Program != "base64" && c.Program != "tr" }
	if firstFile < len(w.readFiles) && !slices.ContainsFunc(w.result.Commands[firstCommand:], picks) {
		w.hold(name, w.readFiles[firstFile:]...)
	} else {
		delete(w.held, name)
	}
}
