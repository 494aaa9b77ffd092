package scripts

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
)

// A Shell is what make or a package manager is started from. All paths are absolute, and text may
// hold item.Unknown.
type Shell interface {
	// Read returns the text of a file, or "".
	Read(file string) string
	Exists(file string) bool
	// Glob returns the paths that match a pattern, or else the pattern.
	Glob(pattern string) []string
	// Variable returns a variable of the environment, if it is known.
	Variable(name string) (text string, known bool)
	// Run follows a command line, and Output also returns what that prints.
	Run(command Command)
	Output(command Command) string
}

// A Command is a command line that a file gives to a shell of its own.
type Command struct {
	Place
	Text string
	Dir  string
	Env  map[string]string // what is added to the environment
}

// MakeOptions says what make is asked to do.
type MakeOptions struct {
	Dir    string
	Files  []string // from -f
	Words  []string // targets, and variables as NAME=value
	DryRun bool
}

const (
	defaultGoal = ".DEFAULT_GOAL"
	// overridden tells a make that another has started which variables were set on the command line.
	overridden = "MAKEOVERRIDES"
)

// A maker follows one run of make.
type maker struct {
	shell Shell
	work  *budget.Budget
	dir   string
	at    Place

	variables       map[string]variable
	targetVariables map[string][]assignment
	exported        []string
	exportsAll      bool
	rules           map[string][]*rule
	patternRules    []*patternRule

	including  []string          // the files that are being read
	incomplete bool              // A variable that seems unset may be set where this reader cannot see.
	outputs    map[string]string // of $(shell …), by command
	made       map[string]bool
}

type patternRule struct {
	target string
	*rule
}

// Make gives the shell each command line that make would run.
func Make(shell Shell, work *budget.Budget, options MakeOptions) {
	m := &maker{
		shell: shell, work: work, dir: options.Dir,
		variables: map[string]variable{}, targetVariables: map[string][]assignment{}, rules: map[string][]*rule{},
		outputs: map[string]string{}, made: map[string]bool{},
	}
	inherited, _ := shell.Variable(overridden)
	for name := range strings.FieldsSeq(inherited) {
		text, _ := shell.Variable(name)
		m.variables[name] = variable{text: text, isExpanded: true, overrides: true}
	}
	var goals []string
	for _, word := range options.Words {
		if a, ok := parseAssignment(word); ok {
			a.overrides, a.exports = true, true
			m.assign(a)
			inherited += " " + a.name
		} else if strings.Trim(word, "0123456789") != "" { // A number belongs to -j.
			goals = append(goals, word)
		}
	}
	if inherited != "" {
		m.assign(assignment{name: overridden, operator: ":=", text: inherited, exports: true})
	}
	m.variables["CURDIR"] = variable{text: options.Dir, isExpanded: true}
	m.variables["MAKECMDGOALS"] = variable{text: strings.Join(goals, " "), isExpanded: true}
	for _, file := range options.Files {
		m.include(file)
	}
	if options.Files == nil && !slices.ContainsFunc([]string{"GNUmakefile", "makefile", "Makefile"}, m.include) {
		return
	}
	if goals == nil {
		goals = strings.Fields(m.valueOf(defaultGoal))
	}
	for _, goal := range goals {
		if !options.DryRun { // Even a dry run has run each $(shell …) by now.
			m.makeTarget(goal, true)
		}
	}
}

func (m *maker) absolute(name string) string {
	if paths.IsRooted(name) || !item.IsKnown(name) {
		return name
	}
	return path.Join(m.dir, name)
}

// makeTarget follows a target's prerequisites, and then its recipe.
func (m *maker) makeTarget(target string, usesPatterns bool) {
	target = path.Clean(target)
	m.work.SpendSteps(1)
	if m.made[target] || !item.IsKnown(target) {
		return
	}
	m.made[target] = true
	m.work.Enter()
	defer m.work.Leave()
	for _, a := range m.targetVariables[target] {
		defer m.restorer(m.expand(a.name))()
		m.assign(a)
	}
	rules := m.rules[target]
	if usesPatterns && !slices.ContainsFunc(rules, func(r *rule) bool { return r.recipe != nil }) {
		rules = append(m.matchingPattern(target), rules...)
	}
	var prerequisites []string
	var stem string
	for _, r := range rules {
		if r.pattern != "" {
			stem, _ = stemOf(r.pattern, target)
		}
		for _, name := range r.prerequisites {
			prerequisites = append(prerequisites, strings.Replace(name, "%", stem, 1))
			// One pattern could lead to another without end.
			m.makeTarget(prerequisites[len(prerequisites)-1], r.targets != nil || !strings.Contains(name, "%"))
		}
	}
	if rules == nil || prerequisites == nil && !m.isPhony(target) && m.shell.Exists(m.absolute(target)) {
		return
	}
	all := strings.Join(prerequisites, " ")
	first, _, _ := strings.Cut(all, " ")
	automatic := map[string]string{
		"@": target, "@D": path.Dir(target), "@F": path.Base(target), "*": cmp.Or(stem, notEmpty),
		"<": first, "^": all, "+": all, "?": all,
	}
	m.with(automatic, func() {
		for _, r := range rules {
			m.runRecipe(r.recipe)
		}
	})
}

func (m *maker) isPhony(target string) bool {
	return slices.ContainsFunc(m.rules[".PHONY"], func(r *rule) bool {
		m.work.SpendBytes(len(r.prerequisites))
		return slices.Contains(r.prerequisites, target)
	})
}

// matchingPattern returns the pattern rule that fits a target most closely, if any does. The rule's targets
// are nil, by which makeTarget tells it from a rule that names the target.
func (m *maker) matchingPattern(target string) (best []*rule) {
	m.work.SpendBytes(len(m.patternRules) * len(target))
	for _, r := range m.patternRules {
		_, matches := stemOf(r.target, target)
		if matches && r.recipe != nil && (best == nil || len(r.target) > len(best[0].pattern)) {
			best = []*rule{{pattern: r.target, prerequisites: r.prerequisites, recipe: r.recipe}}
		}
	}
	if best != nil && best[0].pattern == "%" && m.isPhony(target) {
		return nil
	}
	return best
}

func (m *maker) runRecipe(recipe []line) {
	var commands []line
	for _, l := range recipe {
		m.at = l.Place
		text := m.expand(l.text)
		if strings.Contains(text, `"`+unset+`"`) && (strings.Contains(text, "[ ") || strings.Contains(text, "test ")) {
			// The line tests for a variable that is unset. If later lines run, it was set after all.
			text, m.incomplete = strings.ReplaceAll(text, `"`+unset+`"`, `""`), true
		}
		for _, command := range splitLines("", text) { // A variable may hold several lines.
			commands = append(commands, line{l.Place, strings.TrimLeft(command.text, "@-+ \t"+unset)})
		}
	}
	if commands == nil {
		return
	}
	if m.rules[".ONESHELL"] != nil {
		var script strings.Builder
		for _, command := range commands {
			script.WriteString(command.text + "\n")
		}
		commands = []line{{commands[0].Place, script.String()}}
	}
	names := m.exported
	if m.exportsAll || m.rules[".EXPORT_ALL_VARIABLES"] != nil {
		names = slices.Sorted(maps.Keys(m.variables))
	}
	env := map[string]string{}
	m.work.SpendSteps(len(names))
	for _, name := range names {
		env[name] = forShell(m.valueOf(name))
	}
	for _, command := range commands {
		m.shell.Run(Command{Place: command.Place, Text: forShell(command.text), Dir: m.dir, Env: env})
	}
}

func forShell(text string) string { return strings.ReplaceAll(text, unset, item.Unknown) }

// output returns the value of $(shell command).
func (m *maker) output(command string) string {
	printed, ok := m.outputs[command]
	if !ok {
		printed = m.shell.Output(Command{Place: m.at, Text: forShell(command), Dir: m.dir})
		printed = strings.ReplaceAll(strings.Join(strings.Fields(printed), " "), item.Unknown, notEmpty)
		m.outputs[command] = printed
	}
	return printed
}
