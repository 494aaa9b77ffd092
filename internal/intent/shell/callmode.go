package shell

import (
	"errors"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// A callMode is the [mode] for the call itself.
type callMode struct{ *walker }

// shellText judges the text after a syntax error by its words, since it may be in a dialect that the
// parser does not know.
func (w callMode) shellText(text value.Value) {
	outer := w.dialect
	w.dialect = windows.POSIX
	statements, rest, err := w.parse(text.Encode())
	if errors.Is(err, errTooDeep) {
		panic(budget.TooDeep)
	}
	w.list(statements)
	switch {
	case rest == "":
	case w.owner == item.NoCommand && !w.sawHeredoc && windows.IsWindowsScript(rest):
		w.looksLikeWindows = true
	default:
		w.lenientParse(value.Decode(rest), windows.POSIX)
	}
	w.dialect = outer
}

func (w callMode) ifClause(c *syntax.IfClause) {
	var ends []state
	for ; c != nil && len(c.Cond) > 0; c = c.Else {
		w.list(c.Cond)
		taken, skipped := w.split(succeeded)
		ends = append(ends, w.from(taken, func() { w.list(c.Then) })...)
		if len(skipped) == 0 && c.Else == nil {
			w.join(ends)
			return
		}
		if len(skipped) == 0 { // Dead code is judged too.
			skipped = taken
		}
		w.join(skipped)
	}
	if c != nil { // This is the else.
		w.list(c.Then)
	}
	w.join(append(ends, w.branches()...))
}

func (w callMode) caseClause(c *syntax.CaseClause) {
	w.text(c.Word)
	start, anything := w.state, value.Of("*").AsGlob()
	unmatched := []state{start}
	var ends, fallsThrough []state
	for _, arm := range c.Items {
		if slices.Contains(w.fields(arm.Patterns...), anything) {
			unmatched = nil
		}
		armEnds := w.from(w.compact(append(fallsThrough, start)), func() { w.list(arm.Stmts) })
		ends = append(ends, armEnds...)
		fallsThrough = nil
		if arm.Op != syntax.Break {
			fallsThrough = armEnds
		}
	}
	w.join(append(unmatched, ends...))
}

func (w callMode) forClause(c *syntax.ForClause) {
	head, overWords := c.Loop.(*syntax.WordIter)
	if !overWords {
		w.loopCounters(c.Loop)
		w.repeat(func() { w.list(c.Do) })
		return
	}
	items := w.loopItems(head)
	if len(items) == 0 {
		items = []value.Value{value.Unknown}
	}
	w.forEach(head.Name.Value, items, c.Do)
}

func (w callMode) whileClause(c *syntax.WhileClause) {
	w.repeat(func() {
		w.list(c.Cond)
		w.list(c.Do)
	})
}

func (w callMode) builtin(c programs.ParsedCommand) bool {
	switch c.Handler {
	case "exit":
		w.status = exited
		return true
	case "return":
		w.returns = append(w.returns, w.state)
	case "break", "continue": // Each is taken for both.
		w.breaks, w.continues = append(w.breaks, w.state), append(w.continues, w.state)
	default:
		return false
	}
	// The statements that it skips are judged as well, unless it is the answer to a failed cd.
	if !w.missingDir.IsEmpty() && !w.willExist(w.missingDir) {
		w.status = exited
	}
	return true
}

func (w callMode) invoke(f *function, args []value.Value) {
	caller := w.state
	w.set(arguments, args...)
	switch {
	case f.running == 0:
		f.recursion = loopProgress{start: caller}
	case w.backgroundJobs == f.jobs:
		// A recursion is followed like a loop. One that forks, as a fork bomb does, runs into the bound.
		starts, isNew := w.nextRound(&f.recursion, []state{w.state})
		if !isNew {
			w.state = caller
			return
		}
		w.state = starts[0]
	}
	w.followBody(f, caller.variables)
}

// endShell follows the traps, and the functions that were never called. A shell may outlive this
// call, and the next call would be just a name.
func (w callMode) endShell(firstDefined int) {
	for len(w.defined) > firstDefined {
		f := w.defined[len(w.defined)-1]
		w.defined = w.defined[:len(w.defined)-1]
		if f.called {
			continue
		}
		var args []value.Value
		if f.body != nil {
			args = []value.Value{value.Unknown}
		}
		// A trap that is set in one branch does not run with another's variables.
		ended := w.branches()
		starts := slices.DeleteFunc(slices.Clone(ended), func(s state) bool {
			return w.binding(s.variables, hasFunction) == neverSet
		})
		if len(starts) == 0 {
			starts = ended
		}
		w.from(starts, func() { w.invoke(f, args) })
		w.join(ended)
	}
}

func (w callMode) expandParameter(p parameter) []value.Value { return w.applyOperator(p) }

func (w callMode) expandArithmetic(sum *syntax.ArithmExp) value.Value {
	w.substitutions(sum)
	return value.AnyName
}

func (callMode) workOut(syntax.Command) bool { return false }
func (callMode) declareLocal(*syntax.Assign) {}
func (callMode) endCommand([]value.Value)    {}
func (callMode) where() item.Where           { return item.Where{} }
func (callMode) ignores(value.Value) bool    { return false }
