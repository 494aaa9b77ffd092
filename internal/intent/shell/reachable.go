package shell

// This file follows the statements that a script on disk can reach.

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A diskMode is the [mode] for a script on disk, with all that it starts.
type diskMode struct {
	*walker
	startedBy      int            // the command of the call itself
	places         []*item.Script // those of all the items
	running        []openScript
	assignedInCase map[string]bool // the variables that an arm of a case assigns
}

func (w *diskMode) shellText(text value.Value) { w.followText(text, false) }

// followText follows shell text up to its first syntax error.
func (w *diskMode) followText(text value.Value, isFile bool) {
	outer := w.at.inFile
	w.at.inFile = isFile
	statements, rest, _ := w.parse(text.Encode())
	if isFile {
		w.noteAssignedInCase(statements)
	}
	w.list(statements)
	if rest != "" && isFullyKnown(text) {
		w.env.Disk.NoteUnread(w.at.File, "it cannot be parsed as bash")
	}
	w.at.inFile = outer
}

// workOut follows a test or arithmetic, and finds its outcome where it can.
func (w *diskMode) workOut(command syntax.Command) bool {
	switch c := command.(type) {
	case *syntax.TestClause:
		w.emptyOptionVariables(c)
		w.status = w.testExpression(c.X)
		w.noteTested(c)
	case *syntax.CallExpr:
		if name := firstWordOf(c); name != "[" && name != "test" {
			return false
		}
		w.emptyOptionVariables(c)
		w.simple(c)
		w.noteTested(c)
	case *syntax.ArithmCmd:
		w.status = compare(w.arithmetic(c.X), "-ne", value.Of("0"))
	case *syntax.LetClause:
		for _, expression := range c.Exprs {
			w.arithmetic(expression)
		}
	default:
		return false
	}
	return true
}

func (w *diskMode) ifClause(c *syntax.IfClause) {
	var ends []state
	for ; c != nil; c = c.Else {
		if len(c.Cond) == 0 { // This is the else.
			w.list(c.Then)
			break
		}
		w.list(c.Cond)
		taken, skipped := w.split(succeeded)
		ends = append(ends, w.from(taken, func() { w.list(c.Then) })...)
		if len(skipped) == 0 {
			w.join(ends)
			return
		}
		w.joinAfterCondition(skipped)
	}
	w.join(append(ends, w.branches()...))
}

// caseClause follows the arms of a case that its word may match.
func (w *diskMode) caseClause(c *syntax.CaseClause) {
	word := w.text(c.Word)
	w.noteTested(c.Word)
	unmatched := []state{w.state}
	var ends, fallsThrough []state
	for _, arm := range c.Items {
		match := failed
		for _, pattern := range arm.Patterns {
			if text := value.Join(w.fields(pattern), space); text == value.Of("*").AsGlob() {
				match = succeeded
			} else {
				match = combine(match, compare(word, "=", text), true)
			}
		}
		starts := fallsThrough
		if match != failed {
			starts = append(starts, unmatched...)
		}
		if match == succeeded && arm.Op != syntax.Resume {
			unmatched = nil
		}
		fallsThrough = w.from(starts, func() { w.list(arm.Stmts) })
		if arm.Op != syntax.Fallthrough {
			ends, fallsThrough = append(ends, fallsThrough...), nil
		}
		if len(unmatched) > 0 {
			w.state = unmatched[0]
		}
	}
	w.join(slices.Concat(unmatched, ends, fallsThrough))
}

// whileClause follows a loop round by round for as long as it may be working through the arguments.
// If its condition is not known, one round stands for all.
func (w *diskMode) whileClause(c *syntax.WhileClause) {
	args, _ := w.lookup(arguments)
	usesGetopts := len(c.Cond) > 0 && firstWordOf(c.Cond[0].Cmd) == "getopts"
	var ends []state
	for rounds := 1 + value.Join(args, space).Len(); rounds > 0; rounds-- {
		w.list(c.Cond)
		isUndecided := slices.ContainsFunc(w.branches(), func(s state) bool { return s.status == either })
		if isUndecided || !isFullyKnown(args...) {
			rounds = 0
		}
		goOn, done := w.split(statusOf(!c.Until))
		ends = append(ends, done...)
		if len(goOn) == 0 {
			break
		}
		before := w.binding(goOn[0].variables, arguments)
		next, broke := w.round(goOn, func() { w.list(c.Do) })
		ends = append(ends, broke...)
		w.join(next)
		if w.binding(w.variables, arguments) == before && !usesGetopts {
			break
		}
	}
	w.joinAfterCondition(append(ends, w.branches()...))
}

func firstWordOf(command syntax.Command) string {
	if simple, ok := command.(*syntax.CallExpr); ok && len(simple.Args) > 0 {
		return simple.Args[0].Lit()
	}
	return ""
}

// joinAfterCondition is join for the end of an if or a while, whose own status is not its condition's.
func (w *diskMode) joinAfterCondition(states []state) {
	for i := range states {
		if states[i].status == failed {
			states[i].status = either
		}
	}
	w.join(states)
}

func (w *diskMode) forClause(c *syntax.ForClause) {
	if head, overWords := c.Loop.(*syntax.WordIter); overWords {
		w.forEach(head.Name.Value, w.mapValues(w.loopItems(head), markNotEmpty), c.Do)
		return
	}
	w.loopCounters(c.Loop)
	start := []state{w.state}
	ends, breaks := w.round(start, func() { w.list(c.Do) }) // One round stands for all.
	w.join(slices.Concat(ends, breaks, start))
}

func (w *diskMode) builtin(c programs.ParsedCommand) bool {
	switch c.Handler {
	case "exit":
		w.leave(&w.exits)
	case "return":
		if len(c.Operands) > 0 {
			w.status = compare(c.Operands[0], "-eq", value.Of("0"))
		}
		w.leave(&w.returns)
	case "break":
		w.status = succeeded
		w.leave(&w.breaks)
	case "continue":
		w.status = succeeded
		w.leave(&w.continues)
	case "shift":
		if isFullyKnown(c.FirstOperand()) {
			return false
		}
		w.set(arguments, value.Unknown)
	case "read":
		if _, fillsArray := c.ValueOf("-a"); fillsArray || w.stdin.IsEmpty() {
			return false
		}
		w.read(&c, w.mapValues(w.inputLines(), markNotEmpty))
	case "set":
		if option, _ := c.ValueOf("-o"); c.HasFlag("-u") || option.Is("nounset") {
			w.set(noUnset)
		}
		return false
	default:
		return false
	}
	return true
}

// leave ends the current state here, and adds it to those that go on from somewhere else.
func (w *diskMode) leave(waiting *[]state) {
	*waiting = append(*waiting, w.state)
	w.status = exited
}

// endCommand gives a builtin its exit status, where that is known.
func (w *diskMode) endCommand(words []value.Value) {
	switch words[0].String() {
	case "true", ":":
		w.status = succeeded
	case "false":
		w.status = failed
	case "test":
		w.status = w.test(words[1:])
	case "[":
		w.status = w.test(words[1:max(1, len(words)-1)])
	case "getopts":
		w.status = w.getopts(words[1:])
	case "exec":
		if len(words) > 1 {
			w.leave(&w.exits)
		}
	}
}

// invoke follows a recursion one level deep.
func (w *diskMode) invoke(f *function, args []value.Value) {
	if f.running > 1 {
		return
	}
	defer w.moveTo(w.at)
	w.at = f.at
	variables := w.variables
	w.set(arguments, args...)
	w.followBody(f, variables)
}

func (w *diskMode) declareLocal(variable *syntax.Assign) {
	hidden := *w.binding(w.variables, variable.Name.Value)
	hidden.name = variable.Name.Value
	w.locals = append(w.locals, &hidden)
	if variable.Naked {
		w.set(hidden.name, value.Value{})
	}
}

// endShell follows the traps, in each state that the shell may end in.
func (w *diskMode) endShell(firstDefined int) {
	defined := slices.Clone(w.defined[firstDefined:])
	for i, f := range defined {
		if !f.isTrap || slices.Contains(defined[:i], f) {
			continue
		}
		ended := w.branches()
		starts := slices.DeleteFunc(slices.Concat(ended, w.exits), func(s state) bool {
			return s.status == exited || w.binding(s.variables, hasTrap) == neverSet
		})
		w.from(w.compact(starts), func() { w.invoke(f, nil) })
		w.join(ended)
	}
	w.defined = w.defined[:firstDefined]
}
