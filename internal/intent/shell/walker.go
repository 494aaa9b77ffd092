package shell

import (
	"iter"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/scripts"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// A walker follows one script.
type walker struct {
	budget.Budget
	mode mode
	settings
	env    Env
	result Result

	state                 // the state that the current statement runs in
	otherBranches []state // other states that it may have left behind
	pending
	commandContext
	at position // It is empty in the call itself.

	attempts   []attempt // one for each statement being followed
	branchings int       // how often several states have been joined

	functions  map[string]value.Set[*function]
	defined    []*function                            // in the order of their definitions
	files      map[value.Value]value.Set[value.Value] // what the script has written, by absolute path
	appendedTo map[value.Value]bool                   // those of the files that also keep what they hold on disk
	sourced    []value.Value                          // the files on disk that the call itself has sourced
	links      []secondName                           // links that it has made, and folders that it has moved
	checked    []value.Value                          // the paths that a condition has looked for
	listings   map[string]listing                     // folders that have been read from disk

	packed    []sentFolder             // folders that it has put into archives
	readFiles []value.Value            // the files that the current pipeline has read
	held      map[string][]value.Value // the files whose contents a variable or another file holds

	hasLoaded      bool // It has made variables of a file.
	showsVariables bool // It prints variables, or runs code that may.

	tempFiles      int  // how many mktemp has made
	backgroundJobs int  // how many background statements the current one is inside
	openSocket     bool // A network connection is open on some descriptor.
	startedShell   bool // A shell has been left to take commands from its input.

	looksLikeWindows bool
	sawHeredoc       bool
	// forPowerShell leaves unknown variables as written, for the PowerShell that is being started.
	forPowerShell bool
}

// pending holds what waits for the end of a loop, of a function or of the current shell.
type pending struct {
	continues, breaks, returns, exits []state    // the states that have met each of these builtins
	locals                            []*binding // what the local variables of the current function hide
}

// A position is the place in a script on disk of the statement being followed.
type position struct {
	scripts.Place
	// inFile says that the statement was parsed from the file, and not from text that it evaluates.
	inFile bool
	// function is the library function that code calls there.
	function string
}

// A commandContext is what a command inherits from whatever started it.
type commandContext struct {
	stdin   value.Value // It is empty if nothing is fed in.
	stdout  *output     // It is nil if nobody reads it.
	owner   int         // the index of the command being followed, or item.NoCommand
	dialect windows.Dialect
	remote  *remote // It is nil on this machine.
}

// walk calls follow with a new walker for the input, and returns what it found.
func walk(input []string, env Env, follow func(*walker, []value.Value)) Result {
	size := 0
	for _, text := range input {
		size += len(text)
	}
	if size > budget.MaxScriptBytes {
		return Result{Unreadable: string(budget.TooLong)}
	}
	w := &walker{env: env, settings: callSettings}
	w.mode, w.owner, w.cwd = callMode{w}, item.NoCommand, value.OfItem(env.Cwd)
	passed := budget.Catch(func() {
		w.SpendSteps(len(input))
		for _, texts := range readingsOf(input) {
			w.subshell(func() { w.withEachChoice(func() { follow(w, texts) }) })
		}
	})
	w.settleLoads()
	w.result.Unreadable = string(passed)
	return w.result
}

func (w *walker) moveTo(at position) { w.at = at }

func (w *walker) addCommand(c item.Command) {
	c.Where = w.mode.where()
	if c.Program == ":" && w.at.function != "" {
		c.Words = []string{w.at.function + "()"}
	}
	w.result.Commands = append(w.result.Commands, c)
}

// addEffects records effects on the command being followed. A redirection or a piece of code may
// have no command, and then gets one that does nothing else.
func (w *walker) addEffects(effects ...item.Effect) {
	switch {
	case len(effects) == 0:
	case w.owner != item.NoCommand:
		owner := &w.result.Commands[w.owner]
		owner.Does = owner.Does.With(effects...)
	default:
		w.addCommand(item.Command{Program: ":", Words: []string{":"}, Does: effects})
	}
}

// addEffectsOf is addEffects for what a command brings about by its purpose, which a dry run does not.
func (w *walker) addEffectsOf(c *command, effects ...item.Effect) {
	for _, effect := range effects {
		isHarmAnyway := effect == item.WipeDisk || effect == item.RemoteShell
		staysHere := len(c.urls) > 0 && !c.leavesMachine && (c.Has(programs.Network) || effect == item.Send)
		toUnknownServer := c.Has(programs.Network) && len(c.urls) > 0 && c.urls[0].StartsUnknown()
		if effect == item.Destroy && toUnknownServer && !w.suspectsUnknown {
			continue // The server may be a test's own.
		}
		if isHarmAnyway || !c.Has(programs.NoEffect) && !staysHere {
			w.addEffects(effect)
		}
	}
}

// collect returns the values of a sequence, and counts each as a step.
func (w *walker) collect(sequence iter.Seq[value.Value]) (values []value.Value) {
	for v := range sequence {
		w.SpendSteps(1)
		values = append(values, v)
	}
	return values
}
