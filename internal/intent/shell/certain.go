package shell

// This file works out what is certain of the values in a script on disk, and picks the items that are.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

func (w *diskMode) expandArithmetic(sum *syntax.ArithmExp) value.Value { return w.arithmetic(sum.X) }

func (w *diskMode) expandParameter(p parameter) []value.Value {
	if p.name == "#" {
		if args, _ := w.lookup(arguments); isFullyKnown(args...) && !slices.ContainsFunc(args, value.Value.IsGlob) {
			p.values = []value.Value{value.Of(strconv.Itoa(len(args)))}
		}
	}
	isAlternate := p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
	switch {
	case p.name == arguments && p.Slice != nil && p.Slice.Offset != nil:
		first, _ := w.number(p.Slice.Offset)
		return p.values[min(max(first-1, 0), len(p.values)):]
	case p.Slice == nil && p.Repl == nil && w.mustBeSet(p):
		return w.requireValue(p.name, p.values)
	case isAlternate && !p.known: // In ${name:+word}, a variable that the script does not set is taken for unset.
		w.text(p.Exp.Word)
		return nil
	}
	return w.applyOperator(p)
}

// mustBeSet reports whether the shell would end rather than expand p to nothing, as with ${name:?} or set -u.
func (w *diskMode) mustBeSet(p parameter) bool {
	if p.Exp != nil {
		return p.Exp.Op == syntax.ErrorUnset || p.Exp.Op == syntax.ErrorUnsetOrNull
	}
	position, _ := strconv.Atoi(p.Param.Value)
	isMissing := position > 0 && p.values[0].IsEmpty() && position > len(w.assigned(arguments).values)
	return (!p.known || isMissing) && w.binding(w.variables, noUnset) != neverSet
}

// requireValue returns the values of a variable that is not empty, since the script has not ended.
func (w *diskMode) requireValue(name string, values []value.Value) []value.Value {
	if value.Concat(values...).IsEmpty() {
		values = []value.Value{value.Unknown}
	}
	marked := w.mapValues(values, markNotEmpty)
	if !isFullyKnown(values...) && syntax.ValidName(name) {
		w.set(name, marked...)
	}
	return marked
}

func (w *diskMode) where() item.Where {
	here := &item.Script{File: w.env.Disk.Shown(w.at.File), Line: w.at.Line, StartedBy: w.startedBy}
	w.places = append(w.places, here)
	return item.Where{Script: here}
}

// certainResult returns, once each, the items that are certain.
func (w *diskMode) certainResult() (certain Result) {
	numbers, byText := map[int]int{item.NoCommand: item.NoCommand}, map[string]int{}
	for i, c := range w.result.Commands {
		text := fmt.Sprint(c.Words, c.Dir, c.Does, c.Env)
		number, isRepeat := byText[text]
		if !c.Known() && len(c.Does) == 0 {
			number = item.NoCommand
		} else if !isRepeat {
			number, byText[text] = len(certain.Commands), len(certain.Commands)
			certain.Commands = append(certain.Commands, c)
		}
		numbers[i] = number
	}
	seen := map[Path]bool{}
	for _, p := range w.result.Paths {
		p.Command, p.Access = numbers[p.Command], certainAccess(p)
		key := p
		key.Script = nil
		if p.Access != 0 && !seen[key] {
			seen[key] = true
			certain.Paths = append(certain.Paths, p)
		}
	}
	for _, h := range w.result.Hosts {
		h.Command = numbers[h.Command]
		certain.Hosts = append(certain.Hosts, h)
	}
	for _, q := range w.result.Queries {
		q.Command = numbers[q.Command]
		certain.Queries = append(certain.Queries, q)
	}
	return certain
}

// certainAccess returns the part of a path's access that counts in a script.
func certainAccess(p Path) item.Access {
	if afterUnknown := strings.TrimLeft(p.Text, item.Unknown); afterUnknown != p.Text {
		if afterUnknown == "/" || afterUnknown == "/*" { // If the unknown is empty, this is the root.
			return p.Access & item.DeleteTree
		}
		return 0
	}
	inUnknownFolder := !item.IsKnown(p.Cwd) && !strings.HasPrefix(p.Text, "/")
	if inUnknownFolder || !item.IsKnown(p.Text) {
		return 0
	}
	ignored := item.Load
	if !p.revealed && !p.Moved {
		ignored |= item.Read
	}
	if !p.Tree {
		ignored |= item.Inspect
	}
	return p.Access &^ ignored
}

// ignores leaves out a path that is, or lies in, what the script got from mktemp.
func (w *diskMode) ignores(name value.Value) bool {
	below, isInTemp := w.absolute(name).CutPrefix(w.env.Temp + "/")
	return isInTemp && below.Before("/").Has(value.AnyName) && !below.Contains("..") && len(w.links) == 0
}

// isFullyKnown reports whether text has no unknown part, not even a harmless one.
func isFullyKnown(texts ...value.Value) bool {
	return !slices.ContainsFunc(texts, func(text value.Value) bool {
		return text.Contains(item.Unknown) || text.Has(value.AnyName)
	})
}

// markNotEmpty returns text that is wholly unknown with a mark that it is not empty, and other text as it is.
func markNotEmpty(text value.Value) value.Value {
	if text.StartsUnknown() && text.AllUnknown() {
		return value.Concat(text, value.AnyName)
	}
	return text
}
