package shell

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// A command is a parsed command, with what following its operands has found out so far.
type command struct {
	programs.ParsedCommand
	stdin value.Value

	inputs         []value.Value // the contents of the files that it reads
	sources, dests []value.Value // the ends of a copy
	saves          []value.Value // the files that get its output
	urls           []value.Value
	moves, mirrors bool
	excluded       []value.Value // the patterns of the files that it leaves out
	sent           value.Taint   // where the data that it sends came from
	sentFolders    []value.Value
	served, bind   value.Value // the folder that it serves, and the address that it listens on
	leavesMachine  bool        // It names a host other than this machine.
	ranScript      bool        // It has started a command, a script or code.

	container *remote     // the container that it starts, if that has mounts
	workdir   value.Value // the working directory there
}

// newCommand returns a command that has nothing but traits.
func newCommand(traits programs.Traits) *command {
	c := new(command)
	c.Traits = traits
	return c
}

// command follows one command, given its expanded words.
func (w *walker) command(words []value.Value) {
	if len(words) == 0 {
		return
	}
	name := words[0].String()
	if definitions := w.functions[name]; definitions != nil {
		// An alias is not expanded inside itself.
		if f := choose(w, choiceKey{}, definitions); f.body != nil || f.running == 0 {
			w.mode.invoke(f, words[1:])
			// The definition may have been in a branch that was not taken.
			if !w.judgesDeadCode || programs.Find(name) == nil {
				return
			}
		}
	}
	var matches []value.Value
	if words[0].IsGlob() {
		matches = w.glob(words[0], false)
	}
	if len(matches) > 0 {
		words = slices.Concat(matches, words[1:])
	} else if w.isCrontabLine(words) {
		words = slices.Concat(w.mapValues(words[:scheduleFields], value.Value.WithoutGlob), words[scheduleFields:])
	}
	w.program(words)
	w.mode.endCommand(words)
}

// commandAfterAssignments follows a command that may start with assignments, as after env or sudo.
func (w *walker) commandAfterAssignments(words []value.Value) {
	for ; len(words) > 0; words = words[1:] {
		name, assigned, hasEquals := words[0].Cut("=")
		switch {
		case hasEquals && syntax.ValidName(name.String()):
			w.setting(name.String(), assigned)
			w.export(name.String(), assigned)
		case w.hasLoaded && isFromFile(words[0]): // In env $(cat FILE) COMMAND it may be either.
			w.program(words)
		case !words[0].Is("-") && !words[0].Is("--"):
			w.program(words)
			return
		}
	}
}

// program follows a command that is not a function.
func (w *walker) program(words []value.Value) {
	w.SpendSteps(1 + len(words))
	w.SpendBytes(w.stdin.Len())
	w.Enter()
	defer w.Leave()
	c := &command{ParsedCommand: programs.Parse(words, w.exported), stdin: w.stdin}
	if c.Has(programs.Windows) && w.dialect == windows.POSIX {
		// Its words mean something else there, and will be read again.
		w.looksLikeWindows = true
		c.FlagValues, c.Operands, c.Effects = nil, nil, nil
	}
	if effects := w.effectsOfUnknownProgram(words); w.owner != item.NoCommand {
		w.addEffects(effects...)
	} else {
		c.Command.Does = effects
	}
	c.Command.Dir, c.Command.Env = w.dirOfCommand(), w.gitVariables(c)
	w.addCommand(c.Command)

	outer, firstPath := w.commandContext, len(w.result.Paths)
	w.owner = len(w.result.Commands) - 1
	if c.Has(programs.SameShell) {
		w.applyRow(c)
	} else {
		w.subshell(func() { w.applyRow(c) })
	}
	w.addEffectsOf(c, c.Effects...)
	if w.tracesFiles {
		w.noteRevealed(c, firstPath)
	}
	w.commandContext = outer
	if c.OtherReading != nil {
		w.program(c.OtherReading)
	}
}

// dirOfCommand returns the working folder, which on another machine is none of this one's.
func (w *walker) dirOfCommand() []string {
	if w.remote != nil {
		return []string{cmp.Or(w.remote.onThisMachine(w.cwd, item.Inspect), value.Unknown).String()}
	}
	return []string{w.cwd.String()}
}

// gitVariables returns the variables with which the script points git to another repository.
func (w *walker) gitVariables(c *command) (settings []string) {
	if c.Command.Program != "git" {
		return nil
	}
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		if given := w.exported(name); !given.IsEmpty() {
			settings = append(settings, name+"="+given.String())
		}
	}
	return settings
}

// effectsOfUnknownProgram returns what it means that a program's name is itself unknown text.
func (w *walker) effectsOfUnknownProgram(words []value.Value) item.Effects {
	if !words[0].StartsUnknown() || words[0].Contains("/") {
		return nil
	}
	from := value.TaintOf(words[0])
	if len(words) == 2 && words[1].Is("-") { // This is like $PYTHON -.
		from |= value.TaintOf(w.stdin)
	}
	if w.openSocket && w.dialect == windows.PowerShell {
		from |= value.Socket
	}
	return from.WhenRun()
}

// applyRow applies a command's row to its words.
func (w *walker) applyRow(c *command) {
	w.runIfWritten(c)
	w.followSourcedFunction(c)
	w.followProgramFile(c)
	if c.Has(programs.Piped) && w.dialect == windows.PowerShell && len(c.Operands) == 0 && !w.stdin.IsEmpty() {
		c.Operands = []value.Value{w.stdin.TrimSpace()}
	}
	if c.Has(programs.PrintsVariables) && len(c.Operands) == 0 && w.printsVariables(c) {
		return
	}
	if c.Handler != "" {
		if w.followInsteadOfRoles(c) {
			return
		}
		w.followBeforeRoles(c)
	}
	for _, given := range c.FlagValues {
		w.use(c, given.Role, given.Value)
	}
	for i, operand := range c.Operands {
		role := c.Role(i, len(c.Operands))
		if role.TakesRest() {
			w.start(c, role, c.Operands[i:]...)
			break
		}
		w.use(c, role, operand)
	}
	if c.Started != nil {
		w.start(c, programs.Run, c.Started...)
	}
	runsInput := c.Has(programs.IsShell | programs.IsPowerShell | programs.IsCmd | programs.IsInterpreter)
	if runsInput && !c.ranScript && !c.Has(programs.Idle) {
		w.start(c, programs.Script, standardStream)
	}
	w.followRunner(c)
	w.copyToDestinations(c)
	w.sendOverNetwork(c)
	w.serve(c)
	w.printAndSave(c)
}
