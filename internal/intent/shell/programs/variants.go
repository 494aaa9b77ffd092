package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// An Environment returns the value of a variable that a program is given.
type Environment func(name string) value.Value

// applyVariants applies the variants of a row whose conditions hold, and then theirs.
func (c *ParsedCommand) applyVariants(of *Row, environment Environment) {
	for _, variant := range of.variants {
		condition, holds := c.conditionOf(variant, environment)
		if !holds {
			continue
		}
		c.apply(variant)
		if len(variant.Effects) > 0 && value.IsLetter(condition[0]) {
			c.Command.Subcommand = append(c.Command.Subcommand, condition)
		}
		for _, changed := range variant.flags {
			original := c.row.flag(changed.names[0])
			for i := range c.FlagValues {
				if c.FlagValues[i].flag == original {
					c.FlagValues[i].Role = changed.role
				}
			}
		}
		c.applyVariants(variant, environment)
	}
}

// isDryRun reports whether the command asks for help, or a variant with the trait NoEffect applies in
// a row above its own.
func (c *ParsedCommand) isDryRun(environment Environment) bool {
	if c.endsWithHelp() {
		return true
	}
	for row := c.row.parent; row != nil; row = row.parent {
		for _, variant := range row.variants {
			if !variant.Has(NoEffect) {
				continue
			}
			if _, holds := c.conditionOf(variant, environment); holds {
				return true
			}
		}
	}
	return false
}

// endsWithHelp reports whether the last word asks for help: the flag -h, or "help" right after the
// subcommand. Further on, "help" may be a name or a flag's value, and after "--" so may -h.
func (c *ParsedCommand) endsWithHelp() bool {
	last, subcommand := len(c.Words)-1, c.Command.Subcommand
	if c.Words[last].Is("-h") {
		return !c.KnowsFlag("-h") && slices.Contains(c.Command.Flags, "-h")
	}
	return c.Words[last].Is("help") && c.Has(Cloud) && len(subcommand) > 0 &&
		c.Words[last-1].Is(subcommand[len(subcommand)-1])
}

// conditionOf returns the first of a variant's conditions that holds. A variant that takes effects
// away has to be certain, and spelled exactly.
func (c *ParsedCommand) conditionOf(variant *Row, environment Environment) (condition string, holds bool) {
	exact := variant.Has(NoEffect)
	for _, condition := range variant.names {
		name, wanted, hasValue := strings.Cut(condition, "=")
		switch {
		case name[0] == '-' || name[0] == '/':
			given, ok := c.lastUse(name)
			holds = ok && (hasValue && matches(wanted, given.value, exact) || !hasValue && given.isOn(exact))
		case hasValue:
			holds = matches(wanted, c.variable(name, environment), exact)
		default:
			holds = slices.ContainsFunc(c.Operands, func(v value.Value) bool { return matches(name, v, exact) })
		}
		if holds {
			return condition, true
		}
	}
	return "", false
}

// isOn reports whether a flag counts as given. A switch does not in --dry-run=none.
func (f givenFlag) isOn(exact bool) bool {
	if f.known != nil && f.known.role != NoValue {
		return true
	}
	isOff := slices.Contains([]string{"false", "none", "no", "0"}, strings.ToLower(f.value.String()))
	return !isOff && (!exact || f.value.IsExact())
}

var withoutSlashes = strings.NewReplacer("/", " ", `\`, " ")

// matches compares a word with a pattern in lower case, whose * also matches slashes.
func matches(pattern string, word value.Value, exact bool) bool {
	if exact {
		return word.Is(pattern)
	}
	matched, _ := path.Match(withoutSlashes.Replace(pattern), withoutSlashes.Replace(strings.ToLower(word.String())))
	return matched
}

// lastUse returns the last use of a flag, unless --no-NAME came after that.
func (c *ParsedCommand) lastUse(name string) (givenFlag, bool) {
	for _, given := range slices.Backward(c.given) {
		if given.name == name || len(name) > 2 && strings.EqualFold(given.name, name) ||
			given.known != nil && slices.Contains(given.known.names, name) {
			return given, true
		}
		if negated, ok := strings.CutPrefix(given.name, "--no-"); ok && negated == strings.TrimLeft(name, "-") {
			break
		}
	}
	return givenFlag{}, false
}

// variable returns a variable's value. An operand NAME=VALUE comes before the environment, as in rake.
func (c *ParsedCommand) variable(name string, environment Environment) value.Value {
	for _, operand := range slices.Backward(c.Operands) {
		if given, ok := operand.CutPrefix(name + "="); ok {
			return given
		}
	}
	return environment(name)
}
