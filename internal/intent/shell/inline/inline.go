// Package inline skims code in Python, JavaScript, Ruby, Perl and the like.
//
// It knows no grammar, only what those languages have in common: strings, names, calls, brackets,
// assignment and joining. That is enough to see what a few lines plainly do, and it is no defense
// against code that is written to hide it. What the calls do is left to the [Shell] that it is given.
package inline

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A Shell is the process that the code runs in.
type Shell interface {
	Input() value.Value
	Variable(name string) (v value.Value, known bool)
	Absolute(path value.Value) value.Value
	Chdir(dir value.Value)

	// Use follows what one function does with its operands. It returns the taint of what is read.
	Use(traits programs.Traits, operands ...Operand) value.Taint
	// Contents returns what reading a file gives, and Store remembers what is written to one.
	Contents(file value.Value) value.Value
	Store(file, text value.Value)
	AddEffects(effects ...item.Effect)
	// Request follows a function that has effects on the machines that urls name, or on unknown ones.
	Request(effects item.Effects, urls []value.Value, sent value.Taint)

	// Spawn follows a program and its arguments, SpawnShell a command line. Both return the output.
	Spawn(words []value.Value) value.Value
	SpawnShell(line value.Value) value.Value

	// At and Reveal are called only for a file. At says which function is called next, and on which
	// line. Reveal says that text is printed or sent.
	At(line int, function string)
	Reveal(text value.Value)
}

// An Operand is an argument of a function, with the role that the function's row gives it.
type Operand struct {
	Role  programs.Role
	Value value.Value
}

// Read follows code and returns the taint of what it may print. If backticks is set, `…` runs a
// command, as in Ruby, Perl and PHP.
func Read(shell Shell, work *budget.Budget, code value.Value, backticks bool) (printed value.Taint) {
	work.SpendSteps(1)
	if code.TrimSpace().StartsUnknown() { // An example is python -c "$(curl …)".
		shell.AddEffects(value.TaintOf(code).WhenRun()...)
	}
	// Branches are not followed. A value that is replaced before any use is probably another
	// branch's, so the code is read again for each such value.
	for pass, passes := 0, 1; pass < passes; pass++ {
		r := newReader(shell, work)
		r.backticks, r.pass = backticks, pass
		r.seen = value.TaintOf(shell.Input())
		r.readAll(code)
		passes = max(passes, r.mostValues)
		printed |= r.seen
	}
	return printed
}

// CallMethod follows one call of a library function from PowerShell, and returns its value.
func CallMethod(shell Shell, work *budget.Budget, receiver value.Value, name string, args value.Value) value.Value {
	return newReader(shell, work).call("", name, receiver, slices.Collect(args.Split(value.Separator)), args.String())
}

type reader struct {
	value.Cursor
	shell     Shell
	work      *budget.Budget
	backticks bool
	file      *File // It is nil for inline code.

	variables  map[string]*variable
	assigned   []*variable
	pass       int // how many values back from its latest a variable is read
	mostValues int // the most values that any variable had when it was read

	keywords []value.Value // the values that the latest call was given by name

	// Callbacks and descriptors hide the flow of data, so these record what the code does anywhere.
	seen        value.Taint // what it fetches, decodes or connects to
	evaluates   bool        // It evaluates text that is not known.
	runsUnknown bool        // It runs a command that is not known.
	fetches     bool
	written     []value.Value // the files that it opens for writing
}

// A variable is judged by how the code uses it. If no use is seen, its value counts as mentioned.
type variable struct {
	value    value.Value
	replaced value.Set[value.Value] // earlier values that were never used
	used     bool
}

func newReader(shell Shell, work *budget.Budget) *reader {
	return &reader{shell: shell, work: work, variables: map[string]*variable{}}
}

func (r *reader) readAll(code value.Value) {
	r.work.SpendBytes(code.Len())
	r.Cursor = value.NewCursor(code)
	for !r.AtEnd() {
		if v, ok := r.item(); ok {
			r.mention(v)
		}
	}
	for _, v := range r.assigned {
		if !v.used {
			r.mention(v.value)
		}
	}
	if r.file != nil { // The guesses below join what may be far apart in a file.
		return
	}
	if r.evaluates {
		r.shell.AddEffects(r.seen.WhenRun()...)
	}
	if r.fetches {
		for _, file := range r.written {
			r.shell.Store(file, value.UnknownFrom(value.Downloaded))
		}
	}
	runsCommands := r.seen&value.LiveShell != 0 || r.runsUnknown && !code.TrimSpace().Contains("\n")
	isAwkConnection := code.Contains("/inet/tcp/") && code.Contains("|&")
	if r.seen&value.Socket != 0 && runsCommands || isAwkConnection {
		r.shell.AddEffects(item.RemoteShell)
	}
}

func (r *reader) assign(name string, v value.Value) {
	assigned := &variable{value: v}
	if old := r.variables[name]; old != nil && !old.used {
		assigned.replaced = old.replaced
		if old.value != v && !old.value.AllUnknown() {
			assigned.replaced.Add(r.work, old.value)
		}
	}
	r.variables[name] = assigned
	r.assigned = append(r.assigned, assigned)
}

// read returns the value that a variable has in this pass.
func (r *reader) read(v *variable) value.Value {
	v.used = true
	r.mostValues = max(r.mostValues, 1+len(v.replaced))
	current := v.value
	if r.pass > 0 && r.pass <= len(v.replaced) {
		current = v.replaced[len(v.replaced)-r.pass]
	}
	r.work.SpendBytes(current.Len())
	return current
}

// mention reports as read the values that are paths or URLs.
func (r *reader) mention(values ...value.Value) {
	if r.file != nil { // In a file, a mention is not certain to be anything.
		return
	}
	for _, list := range values {
		r.work.SpendBytes(list.Len())
		for v := range list.Split(value.Separator) {
			isURL := paths.IsURL(v.String()) && !v.ContainsAny(" \n")
			if isURL || paths.MayBePath(v.String()) && strings.Trim(v.String(), item.Unknown+"/") != "" {
				r.use(programs.Read, v)
			}
		}
	}
}

func (r *reader) use(role programs.Role, v value.Value) { r.shell.Use(0, Operand{role, v}) }

func (r *reader) getenv(name string) value.Value {
	v, _ := r.shell.Variable(name)
	return v
}
