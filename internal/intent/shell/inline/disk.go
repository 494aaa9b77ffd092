package inline

import (
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A File is a Python or JavaScript file that is run.
type File struct {
	Path value.Value
	Code string
	Args []value.Value
	// CommandRunners has the file's own functions that run their first argument as a command.
	CommandRunners map[string]bool
}

// A diskMode is the [mode] for a file.
type diskMode struct {
	*reader
	file         File
	offset, line int // the latest place whose line was asked for
}

// ReadFile follows a file. It reads the code once, so only the latest value of a variable counts.
func ReadFile(shell Shell, work *budget.Budget, file File) {
	r := newReader(shell, work)
	r.mode = &diskMode{reader: r, file: file, line: 1}
	r.variables["__file__"] = &variable{value: file.Path}
	r.variables["__filename"] = &variable{value: file.Path}
	r.variables["__dirname"] = &variable{value: file.Path.Dir()}
	r.readAll(value.Of(file.Code))
}

func (r *diskMode) follow(c functionCall) value.Value {
	if c.name == "print" || c.owner == "console" || c.owner == "stdout" {
		r.shell.Reveal(value.Concat(c.args...))
	}
	isOwnRunner := c.owner == "" && r.file.CommandRunners[c.name] // It may choose a folder too.
	if isOwnRunner || c.row != nil && runsCommand(c.row.Handler) && hasOwnFolder(c.source) {
		defer r.shell.Chdir(r.shell.Absolute(value.Of(".")))
		r.shell.Chdir(value.Unknown)
	}
	if isOwnRunner {
		return r.runCommand(c.args)
	}
	result := r.applyRow(c)
	if c.row == nil && c.receiver != value.Environment && !strings.HasPrefix(c.name, "read") {
		// What is made of a file's text is not the file.
		return value.UnknownFrom(value.TaintOf(result) &^ value.LocalFile)
	}
	return result
}

func runsCommand(handler string) bool {
	return handler == "shell" || handler == "maybe-shell" || handler == "exec"
}

// hasOwnFolder reports whether the arguments of a call say where its command is to run.
func hasOwnFolder(source string) bool {
	return strings.Contains(strings.ReplaceAll(source, "cwd(", ""), "cwd")
}

func (r *diskMode) request(function programs.Behavior, given value.Value, urls []value.Value, from value.Taint) {
	if function.Effects.Has(item.Send) {
		r.shell.Reveal(given)
	} else if len(urls) == 0 && function.Role(0, 1) == programs.Auto {
		return // A server that is not known may be a test's.
	}
	r.shell.Request(function.Effects, urls, from)
}

func (r *diskMode) evaluateUnknown(from value.Taint) { r.shell.AddEffects(from.WhenRun()...) }

// mentioned does nothing, since a mention is not certain to be anything.
func (*diskMode) mentioned(value.Value) {}

func (*diskMode) deletedTree(path value.Value) value.Value { return path }

// commandLine takes no unknown folder for empty. Code that is only skimmed is no reason to think that it is.
func (*diskMode) commandLine(line value.Value) value.Value {
	return line.Replace(value.Unknown.Append("/"), value.Unknown.Append("_/"))
}

// argumentsOf also tells the shell on which line they start. In a piece that is read again, the line stays.
func (r *diskMode) argumentsOf(name string) []value.Value {
	code, rest := r.file.Code, r.Rest()
	if offset := len(code) - len(rest); offset > r.offset && strings.HasSuffix(code, rest[max(0, len(rest)-16):]) {
		r.line += strings.Count(code[r.offset:offset], "\n")
		r.offset = offset
	}
	line := r.line
	args := r.arguments()
	r.shell.At(line, name)
	return args
}

// programArgument gives the value of sys.argv[N] or process.argv[N].
func (r *diskMode) programArgument(module, name string) (value.Value, bool) {
	start := r.Cursor
	if name != "argv" || !r.Skip("[") {
		return value.Value{}, false
	}
	r.items()
	first, isModule := map[string]int{"sys": 1, "process": 2}[module]
	n, err := strconv.Atoi(r.Since(start).Trim("[]").String())
	if !isModule || err != nil || n < first || n-first >= len(r.file.Args) {
		return value.Unknown, true
	}
	return r.file.Args[n-first], true
}

func (r *diskMode) skipAs() bool { return r.Skip("as ") }

func (r *diskMode) skipDeclaration(word string) bool {
	if r.skipParameters(word) {
		return true
	}
	r.skipType(word)
	return false
}

// ahead returns the next few lines' worth of code. Looking no further keeps the time linear.
func (r *diskMode) ahead() string { return r.Rest()[:min(len(r.Rest()), 200)] }

func (r *diskMode) lineAhead() string {
	line, _, _ := strings.Cut(r.ahead(), "\n")
	return line
}

// skipType reads the type in "name: Type = value".
func (r *diskMode) skipType(name string) {
	if name == "" || !r.At(": ") || name == "else" || name == "try" {
		return
	}
	annotation, _, assigns := strings.Cut(r.lineAhead()[1:], " = ")
	if assigns && !strings.ContainsAny(annotation, "(){}:;,'\"`") {
		r.Take(len(":" + annotation + " "))
	}
}

// skipRegularExpression reads a literal such as /["`]/, if one comes next. Its quotes open no string, and
// its exec runs no command.
func (r *diskMode) skipRegularExpression() bool {
	if !r.At("/") || r.At("/ ", "//", "/*") {
		return false
	}
	line := r.lineAhead()
	for i := 1; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '/':
			r.Take(i + 1)
			r.Skip(".exec")
			return true
		}
	}
	return false
}

// skipParameters reads the parameters of a function that is being defined, which come after the given word
// or are that word. It forgets the variables that they hide.
func (r *diskMode) skipParameters(word string) bool {
	parameters, after, isClosed := strings.Cut(r.ahead(), ")")
	switch {
	case word != "" && r.Skip("=>"):
		parameters = word
	case word == "def" || word == "function",
		word == "" && r.At("(") && strings.HasPrefix(strings.TrimLeft(after, " "), "=>"):
		if !isClosed || strings.Count(parameters, "(") != 1 {
			return false
		}
		r.Take(len(parameters) + 1)
	default:
		return false
	}
	for name := range strings.FieldsFuncSeq(parameters, func(c rune) bool { return !value.IsNameByte(byte(c)) }) {
		delete(r.variables, name)
	}
	return true
}
