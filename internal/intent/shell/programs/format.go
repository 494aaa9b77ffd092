package programs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// parseEntry parses a row and the indented rows below it. They all get the flags of shared.
func parseEntry(text string, shared *Row) (*Row, error) {
	var latest []*Row // the latest row at each level of indentation
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		level := strings.Index(line, words[0]) / 2
		if level > len(latest) {
			return nil, fmt.Errorf("row %q is indented too far", words[0])
		}
		names, isVariant := strings.CutPrefix(words[0], "?")
		row := &Row{names: strings.Split(names, ","), parent: shared, flagsByName: map[string]*flag{}}
		row.repeated = -1
		for _, word := range words[1:] {
			if !row.parseWord(word) {
				return nil, fmt.Errorf("row %q: unknown entry %q", words[0], word)
			}
		}
		latest = append(latest[:level], row)
		switch {
		case level == 0:
		case isVariant:
			row.parent = latest[level-1]
			row.parent.variants = append(row.parent.variants, row)
		default:
			latest[level-1].addSubcommand(row)
		}
	}
	return latest[0], nil
}

func (r *Row) addSubcommand(sub *Row) {
	r.subcommands = append(r.subcommands, sub)
	if !r.Has(OwnFlags) {
		sub.parent = r
		sub.Traits |= r.Traits & (WordFlags | Cloud | ServiceFirst)
	}
}

// parseWord adds one word of a row, and reports whether it is valid.
func (r *Row) parseWord(word string) bool {
	switch word[0] {
	case '@':
		r.Handler = word[1:]
	case '>':
		r.Prints = word[1:]
	case '+':
		if i := slices.Index(traitNames, word[1:]); i >= 0 {
			r.Traits |= 1 << i
			return true
		}
		effect, ok := item.ParseEffect(word[1:])
		r.Effects = r.Effects.With(effect)
		return ok
	case '-', '/':
		names, role, _ := strings.Cut(word, "=")
		role, named := strings.CutPrefix(role, "name,")
		for spellings := range strings.SplitSeq(names, "|") {
			f := &flag{names: strings.Split(spellings, ","), role: Role(role), named: named}
			r.flags = append(r.flags, f)
			for _, name := range f.names {
				r.flagsByName[name] = f
			}
		}
		return role == "" || slices.Contains(roles, Role(role))
	default:
		role, repeats := strings.CutSuffix(word, "*")
		if repeats {
			r.repeated = len(r.operands)
		}
		r.operands = append(r.operands, Role(role))
		return slices.Contains(roles, Role(role))
	}
	return true
}
