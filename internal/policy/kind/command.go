package kind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

var command = Kind{
	Name: item.CommandKind,
	Written: func(m *config.Match) *Written {
		if m.Command == nil {
			return nil
		}
		c := m.Command
		return &Written{Line: c.Line, Patterns: slices.Concat(c.Program, c.Subcommand, c.Args), ByAction: c.Does != nil}
	},
	Compile:  compileCommand,
	Describe: describeCommand,
	Lint:     lintCommand,
}

func compileCommand(m *config.Match, env *paths.Env) (match.Matcher, error) {
	c := m.Command
	spec := match.CommandSpec{
		Program: c.Program.Strings(), Subcommand: c.Subcommand.Strings(), Args: c.Args.Strings(),
		Flags: c.Flags.Strings(), Does: c.Does.Strings(),
	}
	for i, arg := range spec.Args {
		spec.Args[i], _ = env.Substitute(arg, match.QuoteGlob) // An unknown ${NAME} is ordinary text here.
	}
	return match.NewCommand(spec)
}

// describeCommand names the program and its subcommand. That is never exact, since a command matcher
// admits any further words and flags.
func describeCommand(m *config.Match, it item.Item, _ Folders) bool {
	c := it.(*item.Command)
	m.Command = cmp.Or(m.Command, &config.Command{})
	m.Command.Program = paths.AppendNew(m.Command.Program, Literal(c.Program))
	if len(c.Args) > 0 && !slices.Contains(c.PossibleValues, 0) && looksLikeSubcommand(c.Args[0]) {
		m.Command.Subcommand = paths.AppendNew(m.Command.Subcommand, Literal(c.Args[0]))
	}
	return false
}

func looksLikeSubcommand(word string) bool {
	return word != "" && word[0] != '-' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-:") == ""
}

func lintCommand(m *config.Match, opens bool) []string {
	c := m.Command
	warnings := NegationInList(c.Program, c.Subcommand)
	for _, arg := range c.Args.Strings() {
		if strings.Contains(arg, " ") && match.IsLiteral(arg) {
			warnings = append(warnings, fmt.Sprintf("matches %q only as one quoted word; use subcommand and flags", arg))
		}
	}
	for _, words := range c.Subcommand.Strings() {
		program, rest, found := strings.Cut(words, " ")
		if found && slices.Contains(c.Program.Strings(), program) {
			warnings = append(warnings, fmt.Sprintf("repeats the program in subcommand %q; write %q", words, rest))
		}
	}
	if opens && c.Args != nil && c.Subcommand == nil {
		warnings = append(warnings, "uses args, which match in any place, so that `args: status` also lets "+
			"`git push --force origin status` through; use subcommand")
	}
	for _, flag := range c.Flags.Strings() {
		if len(c.Program) == 1 && isSeveralFlags(c, flag) {
			warnings = append(warnings, "can never match by "+flag+", which is several flags; list them one by one")
		}
	}
	return warnings
}

// isSeveralFlags reports whether the program reads a flag as a bundle, as rm reads -rf.
func isSeveralFlags(c *config.Command, flag string) bool {
	words := []string{c.Program[0].Value}
	if len(c.Subcommand) > 0 {
		words = append(words, strings.Fields(c.Subcommand[0].Value)...)
	}
	commands := shell.Argv(slices.Concat(words, c.Args.Strings(), []string{flag}), shell.Env{}).Commands
	return !strings.HasPrefix(flag, "--") && len(commands) > 0 && !commands[0].HasFlag(flag)
}
