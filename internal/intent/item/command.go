package item

import (
	"slices"
	"strings"
)

// A Command is one program being started. Wrappers such as sudo are commands too.
type Command struct {
	Program string   // the base name in lower case, without .exe
	Args    []string // the words that are not flags, and not known to be a flag's value
	Flags   []string // without values; bundles are split, and each flag has one spelling
	Words   []string // the whole command after expansion, the program first
	Does    Effects
	// Subcommand holds the words after the program that say what it does, as in "compose down".
	Subcommand []string
	// Dir holds the readings of the folder that the command runs in.
	Dir []string
	// Env holds, as NAME=value, the variables set by the call that tell git where its repository is.
	Env []string
	Where

	// PossibleValues are the indexes in Args of the words that come right after a flag which the
	// program table does not know. Such a word may be an argument, or the flag's value.
	PossibleValues []int
	// KnownFlags is what the program table knows of the program's flags. It may be nil.
	KnownFlags FlagTable
}

// A FlagTable knows the flags of one program.
type FlagTable interface {
	// Spelling returns the one spelling under which Command.Flags lists a flag.
	Spelling(flag string) (spelling string, known bool)
}

// Kind returns CommandKind.
func (c Command) Kind() Kind { return CommandKind }

// Effects returns c.Does.
func (c Command) Effects() Effects { return c.Does }

// OperandOf returns NoCommand. A command that another one starts is judged in its own right.
func (c Command) OperandOf() int { return NoCommand }

// Known reports whether it is certain which program runs.
func (c Command) Known() bool { return IsKnown(c.Program) }

// String returns the command's words, with "…" for what is unknown.
func (c Command) String() string { return Visible(strings.Join(c.Words, " ")) }

// HasFlag reports whether the command was given flag ("-f", "--force") in any spelling: short,
// long, bundled or abbreviated.
func (c Command) HasFlag(flag string) bool {
	if spelling, known := c.spelling(flag); known {
		return slices.Contains(c.Flags, spelling)
	}
	return slices.ContainsFunc(c.Flags, func(given string) bool {
		return given == flag || c.abbreviates(given, flag)
	})
}

// abbreviates reports whether given is a shortened spelling of a long flag. "--forc" abbreviates
// "--force", but "--force" is a flag of its own and does not abbreviate "--force-with-lease".
func (c Command) abbreviates(given, flag string) bool {
	rest, isPrefix := strings.CutPrefix(flag, given)
	if !isPrefix || !strings.HasPrefix(given, "--") || strings.HasPrefix(rest, "-") {
		return false
	}
	_, isOwnFlag := c.spelling(given)
	return !isOwnFlag
}

func (c Command) spelling(flag string) (string, bool) {
	if c.KnownFlags == nil {
		return "", false
	}
	return c.KnownFlags.Spelling(flag)
}
