// Package inline skims code in Python, JavaScript, Ruby, Perl and the like.
//
// It knows no grammar, only what those languages have in common: strings, names, calls, brackets,
// assignment and joining. That is enough to see what a few lines plainly do, and it is no defense
// against code that is written to hide it. What the calls do is left to the [Shell] that it is given.
package inline

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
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

// CallMethod follows one call of a library function from PowerShell, and returns its value.
func CallMethod(shell Shell, work *budget.Budget, receiver value.Value, name string, args value.Value) value.Value {
	return newReader(shell, work).call("", name, receiver, slices.Collect(args.Split(value.Separator)), args.String())
}

// A mode is what differs between code in the call itself (callmode.go) and a file on disk (disk.go).
// The first is judged by all that it may do. In a file only what is certain counts, and since a file is
// longer, more of its grammar has to be known.
type mode interface {
	// skipDeclaration reads the type or the parameters after a word, and reports whether that ends the statement.
	skipDeclaration(word string) bool
	// These read what comes next if it is a regular expression, the "as" that names a value, or the
	// subscript of argv. They report whether it was.
	skipRegularExpression() bool
	skipAs() bool
	programArgument(owner, name string) (value.Value, bool)
	// argumentsOf reads the arguments of a function.
	argumentsOf(name string) []value.Value

	// follow returns the value of a function.
	follow(c functionCall) value.Value
	// mentioned follows a value of which no use is seen.
	mentioned(v value.Value)
	// request follows a function with effects. The values that it is given include the urls.
	request(function programs.Behavior, given value.Value, urls []value.Value, from value.Taint)
	// evaluateUnknown follows the evaluation of text that is not known.
	evaluateUnknown(from value.Taint)
	// deletedTree and commandLine settle what the unknown parts of those texts may stand for.
	deletedTree(path value.Value) value.Value
	commandLine(line value.Value) value.Value
}

type reader struct {
	value.Cursor
	shell     Shell
	work      *budget.Budget
	backticks bool
	mode      mode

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
	r := &reader{shell: shell, work: work, variables: map[string]*variable{}}
	r.mode = callMode{r}
	return r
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

func (r *reader) mention(values ...value.Value) {
	for _, v := range values {
		r.mode.mentioned(v)
	}
}

func (r *reader) use(role programs.Role, v value.Value) { r.shell.Use(0, Operand{role, v}) }

func (r *reader) getenv(name string) value.Value {
	v, _ := r.shell.Variable(name)
	return v
}
