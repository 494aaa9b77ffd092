package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A script that makes variables of a file, or adds to one, need not show what the file holds. Such
// paths get the access Load or Append while the script is followed, and lose it at the end if the
// script prints variables, runs inline code or sends anything.

// ownEnvironment is the path that stands for all variables when a script sends them.
var ownEnvironment = value.Of("/proc/self/environ")

// markAsLoaded marks the paths from index first on, which are read, as only being loaded.
func (w *walker) markAsLoaded(first int) {
	w.hasLoaded = true
	for i := first; i < len(w.result.Paths); i++ {
		w.result.Paths[i].Access |= item.Load
	}
}

// takesVariables reports whether a command is like `eval $(cat FILE)` or `env $(cat FILE) COMMAND`.
func takesVariables(words []value.Value) bool {
	return len(words) == 2 && words[0].Is("eval") && words[1].AllUnknown() ||
		len(words) > 2 && words[0].Is("env") && words[1].AllUnknown() && !slices.ContainsFunc(words[2:], isFromFile)
}

func isFromFile(word value.Value) bool { return word.From(value.LocalFile) }

// markSubstitutedAsLoaded marks what the substitutions in node have read, as in `export $(grep -v
// '#' FILE | xargs)`, if they only pass it on. They began at the given path and command.
func (w *walker) markSubstitutedAsLoaded(node syntax.Node, firstPath, firstCommand int) {
	onlyPasses := firstPath < len(w.result.Paths)
	for _, p := range w.result.Paths[firstPath:] {
		onlyPasses = onlyPasses && p.Access == item.Read
	}
	for _, c := range w.result.Commands[firstCommand:] {
		passes := programs.Lookup(c.Program).Has(programs.Passes | programs.Filters | programs.Rewrites)
		onlyPasses = onlyPasses && c.Program != "tee" && (passes || c.Program == "xargs" || c.Program == "tr")
	}
	syntax.Walk(node, func(n syntax.Node) bool {
		r, isRedirect := n.(*syntax.Redirect)
		onlyPasses = onlyPasses && (!isRedirect || r.Op == syntax.RdrIn || r.N != nil && r.N.Value == "2")
		return onlyPasses
	})
	if onlyPasses {
		w.markAsLoaded(firstPath)
	}
}

// printsVariables follows env, set and the like without operands, and reports whether they print.
func (w *walker) printsVariables(c *command) bool {
	if c.Command.Program == "set" && len(c.Words) > 1 || c.HasFlag("-f", "-F", "--help") {
		return false
	}
	w.showsVariables = true
	w.print(value.UnknownLine(value.Variables))
	return true
}

// notePrinted records that text is printed, in which anything unknown may be a loaded variable.
func (w *walker) notePrinted(text ...value.Value) {
	w.showsVariables = w.showsVariables || w.hasLoaded && slices.ContainsFunc(text, value.Value.HasUnknown)
}

// settleLoads gives the paths that were loaded or added to their final access.
func (w *walker) settleLoads() {
	sends := func(c item.Command) bool { return c.Does.Has(item.Send) }
	mayShow := w.showsVariables || slices.ContainsFunc(w.result.Commands, sends)
	for i := range w.result.Paths {
		access := &w.result.Paths[i].Access
		switch {
		case *access == item.Inspect|item.Load && mayShow:
			*access = item.Read
		case *access&item.Inspect != 0 || mayShow:
			*access &^= item.Load | item.Append
		}
	}
}
