// Package kind says, for each kind of item, how a policy speaks of it: how its key in a `match` is
// compiled, how an item is written back as such a key, and what mistakes people make in it.
//
// Loading, lint and suggested exceptions all go through the table All. A new kind of item needs its
// type in package item, a list in intent.Intent, a key in config.Match, a matcher, and a row here.
// The tests of this package fail if the list or the key is left unconnected.
package kind

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// A Kind is one row of the table.
type Kind struct {
	Name item.Kind
	// Written returns the kind's key of a match, or nil if the match does not have it.
	// The other functions that read a match may be called only if it has.
	Written func(*config.Match) *Written
	Compile func(*config.Match, *paths.Env) (match.Matcher, error)
	// Describe widens a match to take in an item. It reports whether that takes in no more than Reach says.
	Describe func(*config.Match, item.Item, Folders) (exact bool)
	// Reach tells the user what else passes by a key that Describe wrote. It may be empty.
	Reach string
	// Lint returns what is legal in the key but unlikely to be meant. opens says that the match lets
	// calls through, as an allow rule's or an exception's does.
	Lint func(m *config.Match, opens bool) []string
}

// All is the table.
var All = []Kind{command, path, host, sql, effect}

// Describe calls the Describe of an item's row. It reports false for a kind that has no row.
func Describe(m *config.Match, it item.Item, from Folders) (exact bool) {
	i := slices.IndexFunc(All, func(k Kind) bool { return k.Name == it.Kind() })
	return i >= 0 && All[i].Describe(m, it, from)
}

// Written is a kind's key as it stands in a file.
type Written struct {
	Line     int
	Patterns config.Texts // all the globs below the key
	// ByAction says that the key matches by what items do, so that an answer about one says nothing of the next.
	ByAction bool
}

// Folders are the folders that a described path may start from. An empty one is not used.
type Folders struct{ Project, Home string }

// Literal returns a glob that matches only text.
func Literal(text string) config.Text {
	glob := match.QuoteGlob(text)
	if strings.HasPrefix(glob, "~") { // It would be read as the home folder.
		glob = `\` + glob
	}
	return config.Text{Value: glob}
}

// NegationInList returns a warning if one of the lists, which each mean "any of these", has a
// negated pattern beside another.
func NegationInList(lists ...config.Texts) []string {
	isNegated := func(t config.Text) bool { return strings.HasPrefix(t.Value, "!") }
	for _, list := range lists {
		if len(list) > 1 && slices.ContainsFunc(list, isNegated) {
			return []string{`has a negated name in a list, and a list means any of these; ` +
				`use not_in, or write "!{a,b}" for neither`}
		}
	}
	return nil
}

// lintInAndNotIn is Lint for a key with `in` and `not_in`. things is the kind's name in the plural.
func lintInAndNotIn(in, notIn config.Texts, things string) []string {
	survives := func(included config.Text) bool {
		return !slices.ContainsFunc(notIn, func(excluded config.Text) bool {
			folder, isTree := strings.CutSuffix(excluded.Value, "/**")
			isBelow := isTree && strings.HasPrefix(included.Value+"/", folder+"/")
			return excluded.Value == included.Value || excluded.Value == "**" || isBelow
		})
	}
	if in != nil && !slices.ContainsFunc(in, survives) {
		return []string{"can never match: not_in takes out all of the " + things + " that in names"}
	}
	return NegationInList(in, notIn)
}
