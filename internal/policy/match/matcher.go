// Package match holds the matchers of a policy: globs, and one matcher for each kind of item.
//
// A matcher answers in one of two modes, so that doubt always counts against the call. A rule that
// stops something matches if it may apply, and a rule that lets something through only if it must.
// Constructors check their patterns and leave the rest of the work to the first match, because the
// built-in packs are compiled at every start.
package match

import (
	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
)

// Mode says how doubt counts.
type Mode bool

const (
	// Any is for deny and ask rules. One reading is enough. What is unknown is outside every not_in,
	// but does not by itself match an `in`, or every "cat $FILE" would be refused.
	Any Mode = false
	// All is for allow rules and exceptions. Every reading has to match, and what is unknown never does.
	All Mode = true
)

// A Matcher tests items of one kind.
type Matcher interface {
	Kind() item.Kind
	// Matches reports whether the matcher holds for an item, which must be of its kind.
	Matches(it *Item, mode Mode) bool
}

// An Item is an item of a call, made ready once for all the matchers that will test it.
type Item struct {
	Item item.Item
	Kind item.Kind
	// If Kind is item.EffectKind, this entry stands for one Effect of Item, and Cause is the index of
	// the entry for Item itself.
	Effect item.Effect
	Cause  int

	path *preparedPath
}

// Prepare makes a call's items ready for matching, in the same order. One entry for each of their effects follows.
func Prepare(items []item.Item, env *paths.Env) []Item {
	prepared := make([]Item, len(items))
	for i, it := range items {
		prepared[i] = Item{Item: it, Kind: it.Kind()}
		if path, ok := it.(*item.Path); ok {
			prepared[i].path = preparePath(path, env)
		}
	}
	for i, it := range items {
		for _, effect := range it.Effects() {
			prepared = append(prepared, Item{Item: it, Kind: item.EffectKind, Effect: effect, Cause: i})
		}
	}
	return prepared
}
