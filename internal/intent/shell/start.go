package shell

import (
	"cmp"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// standardStream is the operand that stands for standard input or output.
var standardStream = value.Of("-")

// start follows the command, script or code that a program starts.
func (w *walker) start(c *command, role programs.Role, words ...value.Value) {
	c.ranScript = true
	first := words[0]
	looksLikeScript := first == standardStream || paths.IsURL(first.String()) || first.HasSuffix(".py")
	switch {
	case role == programs.Line && first == standardStream,
		role == programs.Run && c.Has(programs.IsInterpreter) && looksLikeScript:
		role = programs.Script
	case role == programs.Script && first.Len() > 1 && first.HasPrefix("-"): // This is like php -- --flag.
		words = append([]value.Value{standardStream}, words...)
	}
	if role == programs.Script && words[0] != standardStream {
		if w.tracesFiles { // What a script prints is not its own text.
			defer func(before []value.Value) { w.readFiles = before }(w.readFiles)
		}
		firstPath := len(w.result.Paths)
		w.use(c, programs.Program, words[0])
		if c.Has(programs.SameShell) {
			w.markAsLoaded(firstPath)
		}
	}
	if c.Has(programs.Elsewhere) && (c.container != nil || len(c.urls) == 0 || c.leavesMachine) {
		outer, cwd := w.remote, w.cwd
		defer func() { w.remote, w.cwd = outer, cwd }()
		w.remote = cmp.Or(c.container, &remote{isHost: c.Has(programs.Network) || outer != nil && outer.isHost})
		w.cwd = cmp.Or(c.workdir, value.Concat(value.Slash, value.AnyName))
		w.set(newShell)
	}
	switch role {
	case programs.Run:
		w.commandAfterAssignments(words)
	case programs.Line:
		w.interpret(c, value.Join(words, space), nil)
	case programs.Inline:
		w.interpret(c, words[0], words[1:])
	default:
		w.followScriptFile(c, words)
		w.runFile(c, words)
	}
}

// runFile follows a script in a file, if this command line has written or piped it. The words are
// the file and its arguments.
func (w *walker) runFile(c *command, words []value.Value) {
	text := w.contents(words[0])
	if text == w.stdin {
		w.stdin = value.Value{}
	}
	if !text.AllUnknown() {
		w.interpret(c, text, words)
		return
	}
	w.addEffects(value.TaintOf(text).WhenRun()...)
	w.guessArguments(words)
	from := value.TaintOf(w.stdin)
	if words[0] == standardStream && !c.Has(programs.IsInterpreter) {
		from |= value.LiveShell
		w.startedShell = true
	}
	w.print(value.UnknownLine(from))
}

// guessArguments follows the arguments of a script, whose name is the first word, as those of an
// unknown program. Only for its effects and its SQL can the name tell more, as with manage.py.
func (w *walker) guessArguments(words []value.Value) {
	if len(words) < 2 {
		return
	}
	named := &command{ParsedCommand: programs.Parse(words, w.exported)}
	w.queriesOfScript(named)
	if len(named.Effects) > 0 && words[0].Len() > 1 {
		w.addEffectsOf(named, named.Effects...)
		if w.owner != item.NoCommand {
			w.result.Commands[w.owner].Subcommand = append([]string{named.Command.Program}, named.Command.Subcommand...)
		}
	}
	script := &command{ParsedCommand: programs.Parse(append([]value.Value{{}}, words[1:]...), w.exported)}
	for _, given := range script.FlagValues {
		w.use(script, given.Role, given.Value)
	}
	for _, operand := range script.Operands {
		w.guess(script, operand)
	}
}

// runIfWritten follows a program that this command line has written or downloaded.
func (w *walker) runIfWritten(c *command) {
	if len(w.files) == 0 {
		return
	}
	dirs := []string{""}
	if !c.Words[0].ContainsAny("/.") && w.dialect == windows.POSIX {
		dirs = []string{"/usr/local/bin/", "/usr/bin/", "~/.local/bin/", "~/bin/"}
	}
	for _, dir := range dirs {
		file := value.Concat(value.Of(dir), c.Words[0])
		text, ok := w.written(file)
		if !ok {
			continue
		}
		interpreter := newCommand(programs.IsShell)
		if line, ok := text.Before("\n").CutPrefix("#!"); ok {
			languages := programs.IsInterpreter | programs.HasBackticks | programs.IsPowerShell
			for word := range line.Fields() {
				interpreter.Traits |= programs.Lookup(word.Base().String()).Traits & languages
			}
		} else if w.dialect != windows.POSIX {
			interpreter.Traits = programs.IsPowerShell
		}
		w.subshell(func() { w.runFile(interpreter, append([]value.Value{file}, c.Words[1:]...)) })
	}
}

// interpret follows text in the language of the program that runs it. The args start with $0.
func (w *walker) interpret(c *command, text value.Value, args []value.Value) {
	if !c.Has(programs.SameShell) {
		w.exitsOnError = c.Has(programs.IsShell) && c.HasFlag("-e")
		w.showsVariables = w.showsVariables || c.Has(programs.IsShell) && c.HasFlag("-x", "-v")
		w.set(newShell)
	}
	if len(args) > 0 {
		w.set("0", args[0])
		args = args[1:]
		w.set(arguments, args...)
	}
	switch {
	case c.Has(programs.IsInterpreter):
		w.use(c, programs.Code, text)
		w.guessArguments(append([]value.Value{{}}, args...))
	case c.Has(programs.IsCmd):
		w.looksLikeWindows = true // The line may be typed into cmd, where a backslash quotes nothing.
		w.lenientParse(text, windows.Cmd)
	case c.Has(programs.IsPowerShell) || c.Has(programs.SameShell) && w.dialect == windows.PowerShell:
		w.lenientParse(text, windows.PowerShell)
	case w.isFromCat(text):
		file := w.readFiles[len(w.readFiles)-1]
		w.followFile(c, shellLanguage, file, append([]value.Value{file}, args...))
		fallthrough
	default:
		w.mode.shellText(text)
	}
}
