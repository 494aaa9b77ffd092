package shell

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// This file lists folders, for globs and to see what exists. Scripts are read in follow.go.

// glob returns the paths that match pattern now. The names from the disk are literal text.
func (w *walker) glob(pattern value.Value, dotfiles bool) (matches []value.Value) {
	if pattern.Contains(item.Unknown) || w.remote != nil {
		return nil
	}
	found := []string{""}
	for element := range pattern.Split(value.Slash) {
		var deeper []string
		for _, dir := range found {
			w.SpendSteps(1)
			w.SpendBytes(len(dir))
			for _, name := range w.namesMatching(dir, element, dotfiles) {
				deeper = append(deeper, dir+name+"/")
			}
			if element.IsGlob() && element.String() == "**" {
				deeper = append(deeper, dir)
			}
		}
		found = deeper
	}
	// The elements after the last wildcard have not been looked up yet.
	endsInGlob := pattern.AfterLast("/").IsGlob()
	for _, name := range found {
		if match := value.Of(name).TrimRight("/"); !match.IsEmpty() && (endsInGlob || w.exists(match)) {
			matches = append(matches, match)
		}
	}
	return matches
}

// namesMatching returns the names in dir that one element of a glob matches.
func (w *walker) namesMatching(dir string, element value.Value, dotfiles bool) (names []string) {
	if !element.IsGlob() {
		return []string{element.String()}
	}
	pattern := matchSyntax(element)
	for _, entry := range w.listDir(w.absolute(value.Of(dir + "."))).entries {
		name := entry.Name()
		w.SpendBytes(len(pattern) * len(name))
		matches, _ := path.Match(pattern, name)
		if (matches || name == element.String()) && (name[0] != '.' || element.HasPrefix(".") || dotfiles) {
			names = append(names, name)
		}
	}
	return names
}

// matchSyntax returns an element of a glob for path.Match. That function lacks some forms of
// brackets, such as [[:alpha:]] and []a], and a star matches whatever they would.
func matchSyntax(element value.Value) string {
	pattern := strings.NewReplacer("[!", "[^", "-]", `\-]`).Replace(element.Pattern())
	if _, err := path.Match(pattern, ""); err == nil && !element.Contains("[:") && !element.Contains("[=") {
		return pattern
	}
	before := element.Before("[")
	return before.Pattern() + "*" + element.Skip(before.Len()).AfterLast("[]").Pattern()
}

// A listing is what reading a folder gave.
type listing struct {
	entries []fs.DirEntry
	isDir   bool
}

func (w *walker) listDir(dir value.Value) listing {
	if w.env.ReadDir == nil || !dir.IsExact() || w.remote != nil {
		return listing{}
	}
	if known, ok := w.listings[dir.String()]; ok {
		return known
	}
	if len(w.listings) >= budget.MaxFolders {
		panic(budget.TooManyFolders)
	}
	if w.listings == nil {
		w.listings = map[string]listing{}
	}
	entries, err := w.env.ReadDir(dir.String())
	w.listings[dir.String()] = listing{entries, err == nil}
	return listing{entries, err == nil}
}

func (w *walker) isDir(name value.Value) bool { return w.listDir(w.absolute(name)).isDir }

func (w *walker) exists(name value.Value) bool {
	dir, base := w.absolute(name).SplitPath()
	entries := w.listDir(dir.Clean()).entries
	w.SpendBytes(len(entries))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == base.String() })
}

// isOnDisk reports whether text that looks like prose or a list is the name of a file after all.
func (w *walker) isOnDisk(text value.Value) bool {
	const longestName = 255
	return text.IsExact() && text.AfterLast("/").Len() <= longestName && w.exists(text)
}
