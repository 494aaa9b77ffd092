package inline

import (
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// inBraces starts the value of {…}, which may be options, a set or a block.
var inBraces = value.Concat(value.Unknown, value.Separator)

// itemBytes is about the memory that keeping one item of a list takes.
const itemBytes = 96

// items reads expressions up to a closing bracket and returns their values.
func (r *reader) items() (values []value.Value) {
	r.work.Enter()
	defer r.work.Leave()
	start := r.Cursor
	var element value.Value // the text before a comprehension's first "for"
	for !r.AtEnd() && !r.Skip(")", "]", "}") {
		if r.At("for ") && len(values) == 1 {
			// A comprehension uses its variable before it names it, so that part is read again.
			if element.IsEmpty() {
				element = r.Since(start)
			}
			r.statement()
			after := r.Cursor
			r.work.SpendSteps(1)
			r.work.SpendBytes(element.Len())
			r.Cursor = value.NewCursor(element)
			values = r.items()
			r.Cursor = after
		} else if v, ok := r.item(); ok {
			r.work.SpendBytes(itemBytes)
			values = append(values, v)
		}
	}
	return values
}

// item reads the next thing in the code, and returns its value if it has one.
func (r *reader) item() (value.Value, bool) {
	r.work.SpendBytes(1)
	switch {
	case r.At("#") || r.At("//") && !r.backticks:
		r.Until("\n")
	case r.At("/* ", "/**", "/*\n"):
		r.Until("*/")
	case r.mode.skipRegularExpression():
	case r.At(`\`):
		r.Take(2)
	case r.AtLetterAfter("."): // This continues a chain of calls.
		r.mention(r.members(value.Unknown, ""))
	case r.Skip("==", "!=", "in "): // What is compared is not opened.
		r.SkipAny("= \t\r")
		r.primary()
	case r.atValue():
		return r.statement()
	default:
		r.Take(1)
	}
	return value.Value{}, false
}

func (r *reader) atValue() bool { return value.IsNameByte(r.Peek()) || r.AtAny("$'\"`([{") }

// statement reads an expression, or an assignment, which has no value.
func (r *reader) statement() (value.Value, bool) {
	start := r.Cursor
	name := r.name()
	r.SkipBlanks()
	if r.mode.skipDeclaration(name) {
		return value.Value{}, false
	}
	if name == "for" {
		name = r.loopVariable()
		if !r.Skip("in ", "of ") {
			return value.Value{}, false
		}
	} else if name == "" || !r.skipEquals() {
		r.Cursor = start
		v := r.expression()
		if r.mode.skipAs() {
			r.assign(r.name(), v)
		}
		return v, true
	}
	r.SkipBlanks()
	if r.At("(") && r.mode.skipDeclaration("") {
		return value.Value{}, false
	}
	r.assign(name, r.expression())
	return value.Value{}, false
}

// skipEquals reads the equals sign of an assignment.
func (r *reader) skipEquals() bool { return !r.At("==", "=>", "=~") && r.Skip("=") }

// loopVariable reads the names after "for". The first one gets the value, as with os.walk.
func (r *reader) loopVariable() string {
	r.Skip("(")
	r.Skip("const ", "let ", "var ")
	r.SkipBlanks()
	first := r.name()
	for r.SkipBlanks(); r.Skip(","); r.SkipBlanks() {
		r.SkipBlanks()
		delete(r.variables, r.name())
	}
	return first
}

func (r *reader) name() string {
	r.Skip("$")
	return r.Name()
}

// expression reads values that are joined by +, by / as in pathlib, or by . as in Perl and PHP.
func (r *reader) expression() value.Value {
	left := r.primary()
	for {
		r.SkipBlanks()
		var joint value.Value
		switch {
		case r.At("==", "!=", "in ", "not in "): // What is compared is not opened.
			return value.Unknown
		case r.Skip("+") || r.backticks && r.Skip("."):
		case !r.At("//", "/*") && r.Skip("/"):
			joint = value.Slash
		default:
			return left
		}
		r.SkipBlanks()
		if !r.atValue() {
			return left
		}
		if right := r.primary(); left != value.Unknown || right != value.Unknown {
			left = r.joinPair(left, joint, right)
		}
	}
}

// joinPair joins two values. A loop's variable holds all its items as a list, so where the result
// is a path, each item on the left is joined to each on the right.
func (r *reader) joinPair(left, joint, right value.Value) value.Value {
	r.work.SpendBytes(left.Len() + right.Len())
	if joint.IsEmpty() && !right.HasPrefix("/") {
		return value.Concat(left, right)
	}
	var joined []value.Value
	for dir := range left.Split(value.Separator) {
		for name := range right.Split(value.Separator) {
			r.work.SpendBytes(itemBytes + dir.Len() + name.Len())
			joined = append(joined, value.Concat(dir, joint, name))
		}
	}
	return value.Join(joined, value.Separator)
}

// primary reads a literal, a name or a bracket, and the members and calls after it.
func (r *reader) primary() value.Value {
	for r.Skip("new ", "await ") {
		r.SkipBlanks()
	}
	if r.Skip("$") && r.At("`") { // To zx and Bun this is a command.
		return r.runCommand([]value.Value{r.literal("")})
	}
	if r.mode.skipRegularExpression() {
		return value.Unknown
	}
	v, name := value.Unknown, r.name()
	switch {
	case len(name) <= 2 && r.AtAny("'\"`"): // The name is a prefix, as in f"…".
		v, name = r.literal(strings.ToLower(name)), ""
	case name != "":
		if known := r.variables[name]; known != nil {
			v = r.read(known)
		}
	case r.Skip("(", "["):
		v = value.Join(r.items(), value.Separator)
	case r.Skip("{"):
		return value.Concat(inBraces, value.Join(r.items(), value.Separator))
	}
	return r.members(v, name)
}

// members reads the members, calls and subscripts after a value. While name is not empty, it is a
// name or a member of v that may yet be called.
func (r *reader) members(v value.Value, name string) value.Value {
	owner := ""
	for isFirst := true; ; isFirst = false {
		start := r.Cursor
		if r.Skip("(") {
			if isFirst && name != "" {
				v = value.Value{} // A plain function has no receiver.
			}
			args := r.mode.argumentsOf(name)
			v = r.call(owner, name, v, args, r.Since(start).String())
			owner, name = name, ""
			if len(args) == 1 && (owner == "require" || owner == "__import__") {
				owner = args[0].TrimPrefix("node:").String()
			}
			continue
		}
		if given, ok := r.mode.programArgument(owner, name); ok {
			v, owner, name = given, name, ""
			continue
		}
		if name != "" {
			v = r.property(owner, name, v, isFirst)
			owner, name = name, ""
		}
		switch {
		case v == value.Environment && r.Skip("[", "{"):
			key := r.Cursor
			key.SkipAny(`"'`)
			r.mention(r.items()...)
			v = r.getenv(key.Name())
		case r.Skip("["):
			r.mention(r.items()...)
		case r.AtLetterAfter(".") || r.AtLetterAfter("::") || r.AtLetterAfter("->"):
			r.SkipAny(".:->")
			name = r.name()
			if r.backticks {
				r.Skip("?") // Ruby has names such as exist?.
			}
		default:
			return v
		}
	}
}

// arguments reads a call's arguments. The first means the same with its name, as in rmtree(path=…).
func (r *reader) arguments() []value.Value {
	start := r.Cursor
	if r.name() == "" || !r.skipEquals() {
		r.Cursor = start
	}
	assignedBefore := len(r.assigned)
	args := r.items()
	r.keywords = nil
	for _, keyword := range r.assigned[assignedBefore:] {
		r.work.SpendBytes(keyword.value.Len())
		r.keywords = append(r.keywords, keyword.value)
	}
	return args
}

// property returns the value of a name that no parenthesis follows. In Ruby and Perl that may be
// a call all the same.
func (r *reader) property(owner, name string, receiver value.Value, isFirst bool) value.Value {
	if receiver == value.Environment {
		return r.getenv(name)
	}
	if isFirst && r.variables[name] != nil {
		return receiver
	}
	row := programs.Function(owner, name)
	switch {
	case row == nil || name == "path": // Python's os.path is a module.
		return value.UnknownFrom(value.TaintOf(receiver))
	case row.HasRoles() && (r.backticks && r.AtAny(" $") || r.At(` "`)):
		r.work.Enter()
		defer r.work.Leave()
		var args []value.Value
		for more := true; more; more = r.Skip(",") {
			r.SkipBlanks()
			if r.atValue() {
				r.work.SpendBytes(itemBytes)
				args = append(args, r.expression())
			}
		}
		return r.call(owner, name, receiver, args, "")
	case !isFirst, name == "eval", strings.HasPrefix(name, "__"),
		row.Has(programs.RawSocket | programs.Decodes), row.Handler == "environment":
		return r.call(owner, name, receiver, nil, "")
	}
	return value.Unknown
}

// literal reads a string, with what is interpolated into it.
func (r *reader) literal(prefix string) value.Value {
	quote := r.Take(1).String()
	if r.Skip(quote + quote) {
		quote = strings.Repeat(quote, 3)
	}
	spansLines := len(quote) == 3 || quote == "`" || r.backticks
	isFormat := strings.Contains(prefix, "f")
	interpolates := r.backticks && quote != "'"
	var out value.Builder
	for !r.AtEnd() && !r.Skip(quote) && (spansLines || !r.At("\n")) {
		var piece value.Value
		switch {
		case r.At(`\`):
			piece = r.Take(2)
		case isFormat && r.Skip("{{"):
			piece = value.Of("{")
		case isFormat && r.Skip("{"), quote == "`" && r.Skip("${"), interpolates && r.Skip("#{"):
			if values := r.items(); len(values) > 0 {
				piece = values[0]
			}
		case interpolates && r.Skip("$ENV{"):
			piece = r.getenv(r.Until("}").Trim("'").String())
		default:
			piece = r.Take(1)
		}
		r.work.SpendBytes(piece.Len())
		out.Add(piece)
	}
	text := out.Value()
	if !strings.Contains(prefix, "r") && (!paths.HasDrive(text.String()) || text.Contains(`\\`)) {
		text = text.DecodeEscapes()
	}
	if quote == "`" && r.backticks {
		return r.runCommand([]value.Value{text})
	}
	return text
}
