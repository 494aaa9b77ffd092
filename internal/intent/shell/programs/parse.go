package programs

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A ParsedCommand is one command's words, sorted by the program's row into flags and operands.
type ParsedCommand struct {
	// Behavior is that of the subcommand, with the variants that the flags switch on.
	Behavior
	Command    item.Command
	Words      []value.Value
	Operands   []value.Value // Subcommands are not among them.
	FlagValues []FlagValue
	Started    []value.Value // It is the command that a flag such as python's -m starts.
	// OtherReading is the command without a flag and the word after it, if that word may be the
	// flag's value and not the start of another command.
	OtherReading []value.Value

	row   *Row
	given []givenFlag
}

// A FlagValue is the value given to a flag.
type FlagValue struct {
	Role  Role
	Value value.Value
	flag  *flag
}

// A givenFlag is one use of a flag, under the spelling that Command.Flags has.
type givenFlag struct {
	name    string
	known   *flag       // It is nil if the row does not list the flag.
	value   value.Value // It is empty if the flag has none.
	nextArg int         // the index in Command.Args of the next argument
}

// Parse sorts the words of a command, of which the first is the program.
func Parse(words []value.Value, environment Environment) ParsedCommand {
	c := ParsedCommand{Words: words}
	c.Command.Words = value.Strings(words)
	c.Command.Program = Name(c.Command.Words[0])
	c.row = Lookup(c.Command.Program)
	if c.row.Has(BareFlags) {
		words = withDash(words)
	}
	c.sortWords(words[1:])
	c.Behavior = c.row.Behavior
	c.applyVariants(c.row, environment)
	c.Command.KnownFlags = c.row
	c.inferDestroy()
	if c.isDryRun(environment) {
		c.Traits |= NoEffect
	}
	if len(words) == 2 && slices.Contains([]string{"--help", "--version", "-h", "-V"}, words[1].String()) {
		c.Effects = nil
	}
	var named []value.Value
	for _, given := range c.FlagValues {
		if given.Role == Operand {
			named = append(named, given.Value)
		}
	}
	c.Operands = slices.Insert(c.Operands, 0, named...)
	return c
}

// HasFlag reports whether the command was given any of the flags, in any spelling.
func (c *ParsedCommand) HasFlag(names ...string) bool {
	return slices.ContainsFunc(names, c.Command.HasFlag)
}

// KnowsFlag reports whether the program's row lists a flag.
func (c *ParsedCommand) KnowsFlag(name string) bool { return c.row.flag(name) != nil }

// ValueOf returns the last value given to a flag.
func (c *ParsedCommand) ValueOf(name string) (value.Value, bool) {
	given, ok := c.lastUse(name)
	return given.value, ok && !given.value.IsEmpty()
}

// FirstOperand returns the first operand, or an empty value.
func (c *ParsedCommand) FirstOperand() value.Value {
	if len(c.Operands) == 0 {
		return value.Value{}
	}
	return c.Operands[0]
}

// withDash rewrites tar's "cfz x", where the letter that takes a value need not come last, as "-czf x".
func withDash(words []value.Value) []value.Value {
	if len(words) < 2 || words[1].IsEmpty() || words[1].HasPrefix("-") {
		return words
	}
	letters := words[1]
	if before, after, found := letters.Cut("f"); found {
		letters = value.Concat(before, after).Append("f")
	}
	return slices.Concat(words[:1], []value.Value{value.Concat(value.Of("-"), letters)}, words[2:])
}

func (c *ParsedCommand) sortWords(words []value.Value) {
	flagsEnded, hasOperand := false, false
	mayBeValue := -1 // the index of the word after the latest flag that may take a value
	for i := 0; i < len(words) && c.Started == nil; i++ {
		word, position := words[i].String(), len(c.Operands)
		switch {
		case !flagsEnded && word == "--":
			flagsEnded = true
		case !flagsEnded && c.isFlag(word):
			taken, mayTakeValue := c.readFlag(words[i], words[i+1:])
			i += taken
			if mayTakeValue {
				mayBeValue = i + 1
			}
		case word == "" && i > 0 && words[i-1].Is("-i"): // BSD's sed takes -i ''.
		case !hasOperand && c.row.subcommand(word) != nil:
			for n, earlier := range c.Operands { // These were the values of flags after all.
				c.FlagValues = append(c.FlagValues, FlagValue{Role: c.row.Role(n, position), Value: earlier})
			}
			c.Operands = nil
			c.row = c.row.subcommand(word)
			c.Command.Subcommand = append(c.Command.Subcommand, word)
			c.addArg(word, i == mayBeValue)
		case position < len(c.row.operands) && c.row.operands[position].TakesRest():
			c.Operands = append(c.Operands, words[i:]...)
			followsLongFlag := i == mayBeValue && words[i-1].HasPrefix("--")
			if followsLongFlag && c.row.operands[position] == Run && startsWithSecondWord(words[i:]) {
				c.OtherReading = slices.Delete(slices.Clone(c.Words), i, i+2)
			}
			c.addStartedArgs(words[i:], i == mayBeValue, flagsEnded)
			return
		default:
			c.Operands = append(c.Operands, words[i])
			// A subcommand may still come after a flag's value, $FLAGS or cargo's +nightly. That
			// is only a guess, so it does not take a row's effects away.
			mayPrecede := i == mayBeValue || words[i].StartsUnknown() || words[i].HasPrefix("+")
			hasOperand = hasOperand || !mayPrecede || len(c.row.Effects) > 0
			c.addArg(word, i == mayBeValue)
		}
	}
}

// startsWithSecondWord reports whether the second word is a known program and the first is not.
func startsWithSecondWord(words []value.Value) bool {
	return len(words) > 1 && Find(Name(words[0].String())) == nil && Find(Name(words[1].String())) != nil
}

func (c *ParsedCommand) addArg(word string, mayBeValue bool) {
	if mayBeValue {
		c.Command.PossibleValues = append(c.Command.PossibleValues, len(c.Command.Args))
	}
	c.Command.Args = append(c.Command.Args, word)
}

// addStartedArgs adds the words of what a wrapper starts, whose flags this row cannot know.
func (c *ParsedCommand) addStartedArgs(words []value.Value, mayBeValue, flagsEnded bool) {
	for _, word := range words {
		isFlag := !flagsEnded && word.Len() > 1 && word.HasPrefix("-")
		if !isFlag {
			c.addArg(word.String(), mayBeValue)
		}
		mayBeValue = isFlag && !word.Contains("=")
	}
}

func (c *ParsedCommand) isFlag(word string) bool {
	switch {
	case len(word) < 2:
		return false
	case word[0] == '/':
		name, _, _ := strings.Cut(word, ":")
		isBundle := len(name) > 3 && len(name) == 2*strings.Count(name, "/")
		return c.row.Has(Windows|IsCmd) && (len(name) <= 3 || isBundle) || c.KnowsFlag(name)
	}
	return word[0] == '-'
}

// readFlag reads one flag or bundle. It returns how many of the words after it it took, and
// whether the next one may be the value of a flag that the table does not know.
func (c *ParsedCommand) readFlag(word value.Value, after []value.Value) (taken int, mayTakeValue bool) {
	separator := "="
	if c.row.Has(Windows|IsPowerShell|IsCmd) || word.HasPrefix("/") {
		separator = ":"
	}
	before, given, attached := word.Cut(separator)
	name := before.String()
	known := c.row.flag(name)
	if known == nil && name[0] == '/' { // This is a bundle such as /s/q.
		for letter := range strings.SplitSeq(name[1:], "/") {
			c.addFlag("/" + letter)
		}
		return 0, !attached
	}
	mayTakeValue = known == nil && !attached
	isWord := word.HasPrefix("--") || c.row.Has(WordFlags|Windows|IsPowerShell)
	if !isWord && (known == nil || len(name) <= 2 && attached) {
		var allKnown bool
		name, known, allKnown = c.readBundle(word.String())
		given, attached = word.Skip(len(name)), len(name) < word.Len()
		mayTakeValue = mayTakeValue && !allKnown
	}
	role := NoValue
	if known != nil {
		role = known.role
		c.addFlag(known.names[0])
	} else {
		c.addFlag(name) // An unknown bundle may be a word after all, as in java -jar.
		if c.row.Role(0, 1) == Auto {
			role, _ = RoleByEnding(name)
		}
	}
	latest := &c.given[len(c.given)-1]
	switch {
	case role == NoValue:
		// The backup suffix in sed's -i.bak is no path.
		given = given.TrimPrefix("=")
		latest.value = given
		if paths.MayBePath(given.String()) && name != "-i" || paths.IsURL(given.String()) {
			c.FlagValues = append(c.FlagValues, FlagValue{Auto, given, known})
		}
		return 0, mayTakeValue
	case !attached && len(after) == 0:
		return 0, false
	case !attached:
		given, taken = after[0], 1
	}
	if known != nil && known.named && taken < len(after) {
		given, taken = after[taken], taken+1
	}
	latest.value = given
	if role == Run {
		c.Started = append([]value.Value{given}, after[taken:]...)
	} else {
		c.FlagValues = append(c.FlagValues, FlagValue{role, given, known})
	}
	return taken, mayTakeValue && taken == 0
}

// readBundle adds the letters of "-abc", up to the first that takes a value. It returns that much
// of the word, the flag of its last letter, and whether the row lists all of them.
func (c *ParsedCommand) readBundle(word string) (bundle string, last *flag, allKnown bool) {
	end, allKnown := 1, true
	for end < len(word) && value.IsNameByte(word[end]) && (last == nil || last.role == NoValue) {
		name := "-" + word[end:end+1]
		last = c.row.flag(name)
		allKnown = allKnown && last != nil
		c.addFlag(name)
		end++
	}
	return word[:end], last, allKnown
}

func (c *ParsedCommand) addFlag(name string) {
	known := c.row.flag(name)
	if known != nil {
		name = known.names[0]
	}
	c.given = append(c.given, givenFlag{name: name, known: known, nextArg: len(c.Command.Args)})
	if len(name) > 2 || !slices.Contains(c.Command.Flags, name) {
		c.Command.Flags = append(c.Command.Flags, name)
	}
}
