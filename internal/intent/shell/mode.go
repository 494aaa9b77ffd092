package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A mode is a way of following a script. There are two:
//
//   - A [callMode] follows the call itself, which is judged by all that it may do. It works out no
//     condition, and takes every branch. It is in callmode.go and loops.go.
//   - A [diskMode] follows a script on disk. People's scripts are full of unknowns, so only what they
//     can reach and would certainly do counts. It is in reachable.go, conditions.go and certain.go.
//
// They differ in these methods and in their [settings]. The rest of the walker serves both.
type mode interface {
	// shellText follows POSIX text in the current shell. A shell runs the statements before a syntax
	// error, so those count in full.
	shellText(text value.Value)
	// These follow the branches and the loops.
	ifClause(c *syntax.IfClause)
	caseClause(c *syntax.CaseClause)
	forClause(c *syntax.ForClause)
	whileClause(c *syntax.WhileClause)
	// workOut follows a test or arithmetic, and builtin a command that changes the shell itself. They
	// report false for what is left to the walker.
	workOut(command syntax.Command) bool
	builtin(c programs.ParsedCommand) bool
	// invoke follows a use of a function, an alias or a trap.
	invoke(f *function, args []value.Value)
	// declareLocal comes before the assignment to each variable that local names.
	declareLocal(variable *syntax.Assign)
	// endCommand comes after each command that is not a function.
	endCommand(words []value.Value)
	// endShell follows what a shell has defined and left for later, from that index in walker.defined on.
	endShell(firstDefined int)

	// expandParameter returns the result of $name or ${…}, and expandArithmetic that of $((…)).
	expandParameter(p parameter) []value.Value
	expandArithmetic(sum *syntax.ArithmExp) value.Value

	// where returns the place for an item that is found now.
	where() item.Where
	// ignores reports whether a path is left out of the result.
	ignores(path value.Value) bool
}

// settings holds the differences between the modes that need no code of their own.
type settings struct {
	// judgesDeadCode counts what seems unreachable, as after exit or behind a condition that has failed.
	judgesDeadCode bool
	// suspectsUnknown counts harm to a device, a server or a remote folder that is not known.
	suspectsUnknown bool
	// tracesFiles follows the contents of files to where they are printed or sent. See revealed.go.
	tracesFiles bool
	// maxStates is how many states are followed one by one. More are merged, so that independent
	// branches do not multiply the work.
	maxStates int
	// maxValues is how many values a variable or a $(…) may have, and still count as known.
	maxValues int
}

var (
	callSettings = settings{
		judgesDeadCode: true, suspectsUnknown: true, maxStates: 16, maxValues: budget.MaxAlternatives,
	}
	diskSettings = settings{tracesFiles: true, maxStates: 2, maxValues: 4}
)
