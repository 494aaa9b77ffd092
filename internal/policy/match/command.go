package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// CommandSpec holds the keys of a rule's `command:` as they are written.
type CommandSpec struct {
	Program, Subcommand, Args, Flags, Does []string
}

// Command is a rule's `command:` matcher. It holds for a command that has any of the programs, any
// of the subcommands, all of the args, any of the flags and any of the effects.
type Command struct {
	programs    []Glob
	subcommands []subcommand
	args        []Glob
	flags       []string
	does        item.Effects
}

// NewCommand compiles a `command:` matcher.
func NewCommand(spec CommandSpec) (*Command, error) {
	m := &Command{}
	var err error
	m.programs, err = compileEach(spec.Program, programGlob)
	if err != nil {
		return nil, err
	}
	m.subcommands, err = compileEach(spec.Subcommand, newSubcommand)
	if err != nil {
		return nil, err
	}
	m.args, err = compileEach(spec.Args, wordGlob)
	if err != nil {
		return nil, err
	}
	m.flags, err = compileEach(spec.Flags, checkFlag)
	if err != nil {
		return nil, err
	}
	m.does, err = compileEach(spec.Does, parseEffect)
	return m, err
}

func programGlob(pattern string) (Glob, error) {
	if strings.ContainsAny(pattern, "/ ") {
		return Glob{}, fmt.Errorf("program %q can never match: give its bare name, and use subcommand", pattern)
	}
	return NewNameGlob(strings.TrimSuffix(strings.ToLower(pattern), ".exe"))
}

func wordGlob(pattern string) (Glob, error) {
	if len(pattern) > 1 && pattern[0] == '-' {
		return Glob{}, fmt.Errorf("%q is a flag: put it in flags", pattern)
	}
	return NewNameGlob(pattern)
}

func checkFlag(flag string) (string, error) {
	if len(flag) < 2 || flag[0] != '-' {
		return "", fmt.Errorf("flag %q needs its dashes, as in -f or --force", flag)
	}
	if strings.ContainsAny(flag, "*= ") {
		return "", fmt.Errorf("flag %q can never match: give its whole name, without a wildcard or a value", flag)
	}
	return flag, nil
}

func parseEffect(name string) (item.Effect, error) {
	effect, ok := item.ParseEffect(name)
	if !ok {
		return "", fmt.Errorf("unknown effect %q: use %s", name, strings.Join(item.AllEffects().Names(), ", "))
	}
	return effect, nil
}

// Kind returns item.CommandKind.
func (m *Command) Kind() item.Kind { return item.CommandKind }

// Matches reports whether the matcher holds for a command.
func (m *Command) Matches(it *Item, mode Mode) bool {
	c := it.Item.(*item.Command)
	if mode == All && !c.Known() {
		return false
	}
	if len(m.does) > 0 && !m.does.HasAny(c.Does) {
		return false
	}
	if len(m.programs) > 0 && !matchAny(m.programs, c.Program) {
		return false
	}
	hasSubcommand := func(s subcommand) bool { return s.match(c, mode) }
	if len(m.subcommands) > 0 && !slices.ContainsFunc(m.subcommands, hasSubcommand) {
		return false
	}
	for _, glob := range m.args {
		if !slices.ContainsFunc(c.Args, func(arg string) bool { return matchWord(glob, arg, mode) }) {
			return false
		}
	}
	return len(m.flags) == 0 || slices.ContainsFunc(m.flags, c.HasFlag)
}

func matchWord(glob Glob, word string, mode Mode) bool {
	return glob.Match(word) && (mode == Any || item.IsKnown(word))
}

func matchAny(globs []Glob, s string) bool {
	for i := range globs {
		if globs[i].Match(s) {
			return true
		}
	}
	return false
}
