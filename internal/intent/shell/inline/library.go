package inline

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A functionCall is receiver.name(args).
type functionCall struct {
	row         *programs.Row // It is nil if functions.txt has none.
	owner, name string        // The owner is the name before the dot.
	receiver    value.Value
	args        []value.Value
	source      string // the text of the arguments
}

func (r *reader) call(owner, name string, receiver value.Value, args []value.Value, source string) value.Value {
	r.work.SpendBytes(len(source))
	return r.mode.follow(functionCall{programs.Function(owner, name), owner, name, receiver, args, source})
}

// applyRow follows a function by its row, and returns its value.
func (r *reader) applyRow(c functionCall) value.Value {
	from := value.TaintOf(c.receiver) | value.TaintOf(c.args...)
	if slices.ContainsFunc(c.args, isURL) {
		from |= value.Downloaded
	}
	switch {
	case c.receiver == value.Environment && len(c.args) > 0:
		return r.getenv(c.args[0].String())
	case c.row == nil:
		r.mention(c.args...)
		r.mention(c.receiver)
		return value.UnknownFrom(from)
	case c.row.Prints != "":
		return c.row.Output(c.args, r.getenv)
	}
	// A module, or an object that nothing is known of, is no operand.
	if c.row.Has(programs.Method) && !c.receiver.AllUnknown() {
		c.args = append([]value.Value{c.receiver}, c.args...)
	}
	if c.row.Handler != "" {
		return r.handle(c.row.Handler, c.receiver, c.args, c.source)
	}
	return r.applyRoles(c.row.ForArguments(c.source), c.args, from)
}

func isURL(v value.Value) bool { return paths.IsURL(v.String()) }

// applyRoles follows a function whose row says all that it does. Its arguments came from from.
func (r *reader) applyRoles(function programs.Behavior, args []value.Value, from value.Taint) value.Value {
	var operands []Operand
	for i, arg := range args {
		role := function.Role(i, len(args))
		switch {
		case role == programs.Auto:
			r.mention(arg)
		case !arg.Is("/") && arg.Replace(value.Slash, value.Value{}).AllUnknown():
		case role == programs.Tree && arg.StartsUnknown():
			// Code gets most of its paths from elsewhere, so that alone is no alarm.
			operands = append(operands, Operand{programs.Delete, arg})
		case role == programs.Tree:
			operands = append(operands, Operand{role, r.mode.deletedTree(arg)})
		default:
			operands = append(operands, Operand{role, arg})
		}
	}
	read := r.shell.Use(function.Traits, operands...)
	if len(function.Effects) > 0 {
		given := value.Join(slices.Concat(args, r.keywords), value.Separator)
		urls := slices.DeleteFunc(slices.Collect(given.Lines()), func(v value.Value) bool { return !isURL(v) })
		r.mode.request(function, given, urls[:min(1, len(urls))], from|value.TaintOf(given))
	}
	switch {
	case function.Has(programs.Fetches):
		from |= value.Downloaded
		r.fetches = true
	case function.Has(programs.Decodes):
		from |= value.Decoded
	case function.Has(programs.RawSocket):
		from |= value.Socket
	case function.Has(programs.PrintsFiles):
		return value.SomeEntries
	case function.Has(programs.Passes) && len(args) > 0:
		return args[0]
	}
	for _, operand := range operands {
		if operand.Role == programs.Save {
			r.written = append(r.written, operand.Value)
			r.shell.Store(operand.Value, value.UnknownFrom(from))
		}
	}
	r.seen |= from
	return value.UnknownFrom(from | read)
}

// handle follows a function whose row names a handler.
func (r *reader) handle(handler string, receiver value.Value, args []value.Value, source string) value.Value {
	first := value.Unknown
	if len(args) > 0 {
		first = args[0]
	}
	switch handler {
	case "environment":
		return value.Environment
	case "getenv":
		return r.getenv(strings.ToUpper(first.String()))
	case "chdir":
		r.shell.Chdir(first)
	case "dirname":
		if !first.StartsUnknown() {
			return r.shell.Absolute(first).Dir()
		}
	case "expand":
		if first.HasPrefix("~") {
			return r.shell.Absolute(first)
		}
		home := r.getenv("HOME")
		r.work.SpendBytes(strings.Count(first.String(), "$") * home.Len())
		return first.Replace(value.Of("${HOME}"), value.Of("$HOME")).Replace(value.Of("$HOME"), home)
	case "join":
		return r.join(receiver, args)
	case "glob":
		return value.Join(args, value.Slash).AsGlob()
	case "deep-glob":
		return value.Join(args, value.Of("/**/")).AsGlob()
	case "list": // Code nearly always picks from what it lists.
		if !first.StartsUnknown() {
			r.use(programs.Inspect, first)
			return r.joinPair(first, value.Slash, value.SomeEntries)
		}
	case "open":
		return r.open(first, args[min(1, len(args)):], source)
	case "eval":
		r.evaluate(first)
	case "exec": // Python's exec evaluates code, and everybody else's runs a command.
		if receiver.IsEmpty() && !r.backticks {
			r.evaluate(first)
		}
		if looksLikeSQL(first) { // A database's handle has an exec too.
			r.use(programs.SQL, first)
		}
		fallthrough
	case "maybe-shell":
		if !first.StartsUnknown() || receiver.IsEmpty() && r.backticks || first.From(value.Socket) {
			return r.runCommand(args)
		}
	case "shell":
		return r.runCommand(args)
	default:
		panic("inline: the table names an unknown handler: " + handler)
	}
	return value.UnknownFrom(value.TaintOf(args...))
}

// join follows os.path.join and Path, and also " ".join(list) and list.join(" ").
func (r *reader) join(receiver value.Value, args []value.Value) value.Value {
	isCharacter := func(v value.Value) bool { return v.Len() == 1 && v.IsExact() }
	switch {
	case len(args) == 0:
		return value.Of(".")
	case len(args) == 2 && args[0] == receiver && isCharacter(receiver):
		return args[1].Replace(value.Separator, receiver)
	case len(args) == 2 && args[0] == receiver && isCharacter(args[1]):
		return receiver.Replace(value.Separator, args[1])
	}
	joined := args[0]
	for _, arg := range args[1:] {
		joined = r.joinPair(joined, value.Slash, arg)
	}
	return joined
}

// open follows open(file, mode), and Perl's open(HANDLE, mode, file).
func (r *reader) open(file value.Value, rest []value.Value, source string) value.Value {
	writes := strings.Contains(source, "mode='w") || strings.Contains(source, `mode="w`)
	replaces := writes
	for _, arg := range rest {
		mode := arg.TrimLeft("<>")
		if arg.Len() <= 3 && mode.Trim("rwaxbt+").IsEmpty() {
			writes = writes || arg.ContainsAny("wax+>")
			replaces = replaces || arg.Contains("w") || arg.Is(">")
		} else if file == value.Unknown {
			file, writes = mode.TrimSpace(), writes || arg.HasPrefix(">")
		}
	}
	switch {
	case isURL(file):
		r.mention(file)
		r.seen |= value.Downloaded
		return value.UnknownFrom(value.Downloaded)
	case file.AllUnknown():
	case replaces:
		r.use(programs.Replace, file)
		r.written = append(r.written, file)
	case writes:
		r.use(programs.Write, file)
		r.written = append(r.written, file)
	default:
		r.use(programs.Read, file)
		return value.UnknownFrom(value.TaintOf(r.shell.Contents(file)))
	}
	return value.Unknown
}

func (r *reader) evaluate(code value.Value) {
	if code.StartsUnknown() {
		r.mode.evaluateUnknown(value.TaintOf(code))
		return
	}
	r.work.Enter()
	defer r.work.Leave()
	r.seen |= Read(r.shell, r.work, code, r.backticks) & value.LiveShell
}

// runCommand follows a command that is given as a line, as a list, or as a program and a list.
func (r *reader) runCommand(args []value.Value) value.Value {
	if len(args) == 0 {
		return value.Unknown
	}
	first := args[0]
	if first.StartsUnknown() {
		r.runsUnknown = true
		r.shell.AddEffects(value.TaintOf(first.Slice(0, 1)).WhenRun()...)
		if first.Len() == 1 {
			return value.Unknown
		}
	}
	var output value.Value
	if !first.Has(value.Separator) && (len(args) == 1 || first.Contains(" ")) {
		output = r.shell.SpawnShell(r.mode.commandLine(first))
	} else {
		// Options and callbacks come after the list.
		for len(args) > 1 && (args[len(args)-1].AllUnknown() || args[len(args)-1].Index(inBraces) == 0) {
			args = args[:len(args)-1]
		}
		output = r.shell.Spawn(slices.Compact(slices.Collect(value.Join(args, value.Separator).Lines())))
	}
	r.seen |= value.TaintOf(output)
	return value.UnknownFrom(value.TaintOf(output))
}

// sqlStarts are the ways in which a SQL statement starts and a command line does not.
var sqlStarts = []string{
	"select ", "with ", "insert ", "update ", "delete ", "create ", "alter ", "drop ", "truncate table ",
	"begin", "pragma ",
}

func looksLikeSQL(text value.Value) bool {
	lower := strings.ToLower(text.TrimSpace().String())
	return slices.ContainsFunc(sqlStarts, func(start string) bool { return strings.HasPrefix(lower, start) })
}
