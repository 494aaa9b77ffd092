package programs

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// No table lists every program, and a cloud's program has thousands of subcommands. For those the
// words themselves tell whether a command destroys something.

// destroyingVerbs are the words that plainly say that something is deleted or emptied.
var destroyingVerbs = []string{
	"delete", "destroy", "drop", "purge", "terminate", "wipe", "truncate", "flush", "erase", "nuke", "obliterate",
	"teardown", "deprovision", "decommission", "flushall", "flushdb", "dropdb", "dropall",
}

// IsDestroyingVerb reports whether a word in lower case says that something is deleted or emptied.
func IsDestroyingVerb(word string) bool { return slices.Contains(destroyingVerbs, word) }

var (
	// After one of these verbs come operands, whatever they spell.
	otherVerbs = strings.Fields(`add annotate apply attach build call can-i cancel cat check clone complete completion
		copy cp create deploy describe diff disable doc docs download echo edit enable exec execute explain export find
		fmt format g gen generate get grep help history import info init inspect install invoke label link lint list
		load login logs lookup ls make man move mv new open pause plan print publish pull push put query read reconcile
		reload rename restart resume retry rollback run say scaffold scale search select send serve set show start
		status stop suspend sync tail test tests translate trigger update upgrade upload validate view wait watch why
		write`)
	// These come back by themselves, or deleting one of them is everyday work. A plural counts too.
	throwawayNouns = strings.Fields(`alias annotation artifact asset branch build cache cached card codespace
		comment container context cookie credential dependency draft entry env event extension image issue item job
		label line lock log marker member message metadata module note package permission plugin pod port preview
		profile reaction record rewrite row run session setting tag task temp tmp todo token transient variable
		worktree`)
	// These name a whole store. A plural counts too.
	storeNouns = strings.Fields(`all backup bucket cluster collection data database db environment everything index
		namespace organization project repo repository schema service snapshot stack table volume`)
	// These verbs destroy something only together with one of the nouns after them, as in "db reset".
	weakVerbs = strings.Fields(`clear del empty prune remove reset rm`)
	dataNouns = strings.Fields(`backup bucket cluster database db queue snapshot table volume`)
	// A weak verb also destroys one of these, except that to reset one only restarts it.
	machineNouns = strings.Fields(`instance vm`)
	// These flags take no value in any program, so the word after one stands in its own right.
	plainSwitches = strings.Fields(`-y --yes --force --confirm -q --quiet -v --verbose --debug --json --insecure`)
)

// deepestVerb is how many words may come before a verb, as in "az sql db replica delete".
const deepestVerb = 5

// inferDestroy gives the effect Destroy to a cloud's program, or to one without a row, if its words say so.
func (c *ParsedCommand) inferDestroy() {
	program := c.Command.Program
	if !c.Has(Cloud) || c.Effects.Has(item.Destroy) || c.row == fallback() && isTestRunner(program) {
		return
	}
	words, destroys := c.destroyingSubcommand()
	if destroys {
		c.Command.Subcommand = words
	}
	noun, isRemoval := strings.CutPrefix(program, "remove-") // PowerShell's verb is Remove, as in Remove-AzVM.
	isRemoval = isRemoval && !strings.ContainsAny(noun, "-._") && !isNoun(throwawayNouns, noun)
	if destroys || isRemoval || slices.ContainsFunc(c.given, c.isDestroyingFlag) {
		c.Effects = c.Effects.With(item.Destroy)
	}
}

func isTestRunner(program string) bool {
	return strings.Contains(program, "test") || strings.Contains(program, "spec") || strings.Contains(program, "bench")
}

// destroyingSubcommand returns the command's first words, up to a verb that destroys something.
func (c *ParsedCommand) destroyingSubcommand() (words []string, found bool) {
	args := c.Command.Args
	for i := 0; i < len(args) && len(words) <= deepestVerb; i++ {
		next := ""
		if i+1 < len(args) && !c.mayBeValue(i+1) && isPlainWord(args[i+1]) {
			next = strings.ToLower(args[i+1])
		}
		// A word that may be a flag's value is a verb only if it comes first and has an object.
		parts := SplitName(args[i])
		verb := slices.IndexFunc(parts, IsDestroyingVerb)
		isVerb := verb >= 0 && len(words) == 0 && next != "" && !slices.Contains(otherVerbs, next)
		if c.mayBeValue(i) && !isVerb {
			continue
		}
		if !isPlainWord(args[i]) || c.endsSubcommand(args[i], len(words) == 0) {
			return nil, false
		}
		words = append(words, args[i])
		if verb >= 0 {
			return words, !isNoun(throwawayNouns, objectOf(words, verb, next))
		}
		weak := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(weakVerbs, part) })
		if weak >= 0 {
			object := objectOf(words, weak, next)
			return words, isNoun(dataNouns, object) || isNoun(machineNouns, object) && parts[weak] != "reset"
		}
	}
	return nil, false
}

// objectOf returns the noun that goes with a verb, which is a part of the last of the words.
func objectOf(words []string, verb int, next string) string {
	parts := SplitName(words[len(words)-1])
	switch {
	case verb < len(parts)-1:
		return parts[len(parts)-1]
	case verb > 0:
		return parts[verb-1]
	case len(words) > 1:
		return words[len(words)-2]
	}
	return next
}

// endsSubcommand reports whether a word is a verb that destroys nothing, or ends with one as "migrate:make" does.
// A cloud may name a service so, as in "aws logs delete-log-group", and any program a group, as in "logs:purge".
func (c *ParsedCommand) endsSubcommand(word string, isFirst bool) bool {
	parts := SplitName(word)
	isService := c.Has(ServiceFirst) && isFirst && len(parts) == 1 && word != "help"
	isGroup := strings.Contains(word, ":") && IsDestroyingVerb(parts[len(parts)-1])
	_, action, _ := strings.Cut(word, ":")
	return slices.Contains(otherVerbs, parts[0]) && !isService && !isGroup || slices.Contains(otherVerbs, action)
}

func (c *ParsedCommand) mayBeValue(arg int) bool {
	if _, found := slices.BinarySearch(c.Command.PossibleValues, arg); !found {
		return false
	}
	after, _ := slices.BinarySearchFunc(c.given, arg+1, func(f givenFlag, arg int) int { return f.nextArg - arg })
	if after == 0 {
		return true
	}
	flag := c.given[after-1].name
	return !slices.Contains(plainSwitches, flag) && !strings.HasPrefix(flag, "--no-")
}

// isDestroyingFlag recognizes --delete and --drop-database, but not --delete-branch or --flush.
func (c *ParsedCommand) isDestroyingFlag(given givenFlag) bool {
	if !strings.HasPrefix(given.name, "--") || !given.value.IsEmpty() && !given.value.Is("true") {
		return false
	}
	parts := SplitName(given.name)
	if len(parts) == 0 || !IsDestroyingVerb(parts[0]) {
		return false
	}
	if len(parts) > 1 {
		return isNoun(storeNouns, parts[len(parts)-1])
	}
	isAboutOutput := parts[0] == "flush" || parts[0] == "truncate" && c.mayBeValue(given.nextArg)
	return !isAboutOutput && (len(c.Command.Args) == 0 || !isNoun(throwawayNouns, c.Command.Args[0]))
}

func isNoun(nouns []string, word string) bool {
	return slices.Contains(nouns, word) || slices.Contains(nouns, strings.TrimSuffix(word, "s")) ||
		slices.Contains(nouns, strings.TrimSuffix(word, "es"))
}

// isPlainWord reports whether a word could be a subcommand. A path, a name with a dot or a sentence could not.
func isPlainWord(word string) bool {
	const longest = 64
	isOdd := func(c rune) bool { return c > unicode.MaxASCII || !value.IsNameByte(byte(c)) && c != '-' && c != ':' }
	return word != "" && len(word) <= longest && value.IsLetter(word[0]) && !strings.ContainsFunc(word, isOdd)
}
