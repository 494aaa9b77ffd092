package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// An output collects what commands print into a pipe, a file or a substitution.
type output struct {
	all value.Builder

	isSubstitution bool
	pieces         []value.Value // In a substitution, this has what each command printed.
	fallbacks      int           // how many || that follow known output the current command is behind
}

func (o *output) text() value.Value {
	if o == nil {
		return value.Value{}
	}
	return o.all.Value()
}

// print adds to the current command's output.
func (w *walker) print(text value.Value) {
	out := w.stdout
	if out == nil || text.IsEmpty() {
		return
	}
	w.SpendBytes(text.Len())
	if out.isSubstitution {
		out.pieces = append(out.pieces, text)
	}
	if !out.isSubstitution || out.fallbacks == 0 {
		out.all.Add(text)
	}
}

// capture returns what follow prints.
func (w *walker) capture(follow func()) value.Value { return w.captureIn(new(output), follow) }

func (w *walker) captureIn(out *output, follow func()) value.Value {
	outer := w.stdout
	w.stdout = out
	follow()
	w.stdout = outer
	return out.text()
}

// substitute returns the value of $(…). Where the commands in it have branched, any one of them
// may be the only one that prints, so each of their outputs is an alternative.
func (w *walker) substitute(statements []*syntax.Stmt) value.Value {
	out, branchings := &output{isSubstitution: true}, w.branchings
	all := w.captureIn(out, func() { w.subshell(func() { w.list(statements) }) })
	alternatives := value.Set[value.Value]{all.TrimRight("\n")}
	if w.branchings > branchings {
		for _, piece := range out.pieces {
			alternatives.Add(&w.Budget, piece.TrimRight("\n"))
		}
	}
	if len(alternatives) > w.maxValues {
		return markNotEmpty(value.UnknownFrom(value.TaintOf(all)))
	}
	return choose(w, choiceKey{}, alternatives)
}

// printAndSave sends a program's output where it goes.
func (w *walker) printAndSave(c *command) {
	if c.Has(programs.KeepsName) && len(c.saves) == 0 {
		for _, url := range c.urls {
			w.use(c, programs.Save, url.Before("?").Base())
		}
	}
	hasPrinted := c.ranScript && !c.Has(programs.Rewrites)
	if hasPrinted || c.saves == nil && (c.Has(programs.Quiet) || w.stdout == nil) {
		return
	}
	printed := w.outputOf(c)
	for _, file := range c.saves {
		w.store(file, printed)
	}
	if !c.Has(programs.Quiet) && !slices.Contains(c.saves, standardStream) {
		w.print(printed)
	}
}

// outputOf returns what a program prints, going by its row.
func (w *walker) outputOf(c *command) value.Value {
	input := w.stdin
	if len(c.inputs) > 0 {
		for _, text := range c.inputs {
			w.SpendBytes(text.Len())
		}
		input = value.Concat(c.inputs...)
	}
	switch {
	case c.Has(programs.Fetches):
		return value.UnknownLine(value.Downloaded)
	case c.Has(programs.RawSocket):
		return value.UnknownLine(value.Socket)
	case c.Has(programs.Decodes):
		return value.UnknownLine(value.Decoded | value.TaintOf(input))
	case c.Prints != "":
		return c.Output(c.Operands, w.valueOf).Append("\n")
	case c.Has(programs.PrintsFiles):
		return value.SomeEntries.Append("\n")
	case c.Has(programs.Filters):
		everyFolder := value.Of("*/\n").AsGlob()
		return input.Replace(value.AllEntries, value.SomeEntries).Replace(everyFolder, value.SomeEntries.Append("\n"))
	case c.Has(programs.Passes):
		return input
	case c.Has(programs.Rewrites) && listsFilesHere(input):
		return value.SomeEntries.Append("\n")
	}
	return value.UnknownLine(value.TaintOf(input) | value.TaintOf(c.Words...))
}

// listsFilesHere reports whether text is bare names, or what a search below the working directory prints.
func listsFilesHere(text value.Value) bool {
	for line := range text.Lines() {
		line = line.TrimPrefix("./")
		if line.IsExact() && line.Contains("/") || line.HasUnknown() || line.Contains("..") ||
			paths.StartsAsPath(line.String()) {
			return false
		}
	}
	return !text.IsEmpty()
}
