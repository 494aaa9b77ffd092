package shell

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/inline"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/scripts"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// lenientParse follows PowerShell, cmd, or POSIX text that does not parse.
func (w *walker) lenientParse(script value.Value, dialect windows.Dialect) {
	outer, forPowerShell := w.dialect, w.forPowerShell
	w.dialect, w.forPowerShell = dialect, false
	windows.Read(service{w}, &w.Budget, script, dialect)
	w.dialect, w.forPowerShell = outer, forPowerShell
}

// code follows inline code.
func (w *walker) code(text value.Value, backticks bool) {
	w.print(value.UnknownLine(inline.Read(service{w}, &w.Budget, text, backticks)))
}

// A service is the walker as the readers of other languages see it. Its methods are described by
// [windows.Shell] and [inline.Shell].
type service struct{ w *walker }

func (s service) Input() value.Value                     { return s.w.stdin }
func (s service) Print(output value.Value)               { s.w.print(output) }
func (s service) Absolute(path value.Value) value.Value  { return s.w.absolute(path) }
func (s service) Chdir(dir value.Value)                  { s.w.cwd = s.w.absolute(dir) }
func (s service) Contents(file value.Value) value.Value  { return s.w.contents(file) }
func (s service) Store(file, text value.Value)           { s.w.store(file, text) }
func (s service) AddEffects(effects ...item.Effect)      { s.w.addEffects(effects...) }
func (s service) RedirectFrom(f value.Value) value.Value { return s.w.redirectFrom(f) }

func (s service) RedirectTo(file, text value.Value, appends bool) {
	s.w.redirectTo(file, text, appends)
}

func (s service) At(line int, function string) {
	s.w.moveTo(position{Place: scripts.Place{File: s.w.at.File, Line: line}, function: function})
}

func (s service) Reveal(text value.Value) {
	files := s.w.readFiles
	s.w.readFiles = files[max(0, len(files)-1):] // Code is not split into statements, so this takes the latest.
	s.w.revealSources(text)
	s.w.readFiles = files
}

func (s service) Variable(name string) (value.Value, bool) {
	values, known := s.w.lookup(name)
	return value.Join(values, space), known
}

func (s service) Export(name string, v value.Value) { s.w.inEachBranch(func() { s.w.export(name, v) }) }

func (s service) Run(words []value.Value) {
	s.w.inEachBranch(func() { s.w.commandAfterAssignments(words) })
}

func (s service) Statement(follow func()) { s.w.inEachBranch(func() { s.w.withEachChoice(follow) }) }

// Maybe keeps the earlier values of what follow changes. A variable that had no value before keeps
// only its new one, since these readers cannot tell that an if and its else cover every case.
func (s service) Maybe(follow func()) {
	w := s.w
	before := w.branches()
	follow()
	outcomes := w.branches()
	for _, skipped := range before {
		differs := skipped.cwd != w.cwd
		_, names := w.changedNames(skipped, w.state)
		for _, name := range names {
			if _, isUsual := w.usualValue(name); isUsual || w.binding(skipped.variables, name) != neverSet {
				differs = differs || name != "_"
				continue
			}
			first := w.binding(w.variables, name)
			skipped.variables = skipped.variables.with(name, first.alternatives, first.exported)
		}
		if differs {
			outcomes = append(outcomes, skipped)
		}
	}
	w.join(outcomes)
}

func (s service) Pipe(input value.Value, follow func()) value.Value {
	outer := s.w.stdin
	s.w.stdin = input
	printed := s.w.capture(follow)
	s.w.stdin = outer
	return printed
}

func (s service) CallMethod(receiver value.Value, name string, args value.Value) value.Value {
	return inline.CallMethod(s, &s.w.Budget, receiver, name, args)
}

func (s service) Use(traits programs.Traits, operands ...inline.Operand) value.Taint {
	c, firstPath := newCommand(traits), len(s.w.result.Paths)
	for _, operand := range operands {
		s.w.use(c, operand.Role, operand.Value)
	}
	s.w.copyToDestinations(c)
	s.w.sendOverNetwork(c)
	if c.Effects.Has(item.Send) {
		s.w.markRevealed(firstPath)
	}
	return value.TaintOf(c.inputs...)
}

func (s service) Request(effects item.Effects, urls []value.Value, sent value.Taint) {
	c := newCommand(programs.Network)
	c.Effects, c.urls, c.sent = effects, urls, sent&value.Variables
	c.leavesMachine = slices.ContainsFunc(urls, s.w.isElsewhere)
	firstPath := len(s.w.result.Paths)
	s.w.sendOverNetwork(c)
	s.w.markRevealed(firstPath)
	s.w.addEffectsOf(c, effects...)
}

func (s service) Spawn(words []value.Value) value.Value {
	return s.spawn(func() { s.w.commandAfterAssignments(words) })
}

func (s service) SpawnShell(line value.Value) value.Value {
	return s.spawn(func() { s.w.mode.shellText(line) })
}

// spawn returns what a child process prints. If that leaves a shell reading its input, the output
// says so, wherever the shell's own output went.
func (s service) spawn(follow func()) value.Value {
	s.w.startedShell = false
	printed := s.w.capture(func() { s.w.subshell(follow) })
	if s.w.startedShell {
		return value.Concat(printed, value.UnknownFrom(value.LiveShell))
	}
	return printed
}
