package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// This file turns the words that name files into the paths of the result.

var currentDir = value.Of(".")

func (w *walker) touch(text value.Value, access item.Access) { w.touchAs(text, Path{Access: access}) }

// touchAs reports the paths that a word stands for, each touched as how says.
func (w *walker) touchAs(text value.Value, how Path) {
	if !text.Contains("\n") && !text.Has(value.Separator) {
		w.touchOne(text, how)
		return
	}
	// Several lines are usually a list of names, but a name may hold a line break too.
	for line := range text.Lines() {
		w.touchOne(line, how)
	}
	if text.IsGlob() || w.isOnDisk(text) {
		for _, match := range w.glob(text, true) {
			w.report(match, how)
		}
	}
}

func (w *walker) touchOne(text value.Value, how Path) {
	if w.dialect != windows.POSIX {
		text = text.WithSlashes().AsGlob()
	}
	switch {
	case text.IsEmpty() || isStream(text.String()):
	case text.Has(value.SomeEntries) || text.Has(value.AllEntries):
		w.touchFound(text, how)
	case text.IsGlob():
		w.touchGlob(text, how, false)
	case how.Access == item.DeleteTree && text.HasUnknown():
		w.report(withSuffixesNamed(text), how)
	default:
		w.report(text, how)
	}
}

// withSuffixesNamed takes what is unknown in build-$ID for part of a name. Were it empty, as an
// unset variable is, the path would still not be the folder above.
func withSuffixesNamed(text value.Value) value.Value {
	var out value.Builder
	var gap value.Value
	for element := range text.Split(value.Slash) {
		name, at := element.String(), element.IndexUnknown()
		if at > 1 && value.IsNameByte(name[at-2]) && strings.IndexByte("-_.", name[at-1]) >= 0 {
			element = element.UnknownAsName()
		}
		out.Add(gap)
		out.Add(element)
		gap = value.Slash
	}
	return out.Value()
}

// isStream reports whether a name stands for a descriptor or a harmless device.
func isStream(name string) bool {
	switch name {
	case "-", "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/zero", "/dev/random",
		"/dev/urandom", "nul", "NUL":
		return true
	}
	descriptor, ok := strings.CutPrefix(name, "/dev/fd/")
	return ok && !strings.Contains(descriptor, "/")
}

// touchFound reports what a search prints: ROOT/SomeEntries/NAME or ROOT/AllEntries. Deleting what
// a search finds is a tree deletion, whatever deletes each file.
func (w *walker) touchFound(text value.Value, how Path) {
	uniform := text.Replace(value.AllEntries, value.SomeEntries)
	at := uniform.Index(value.SomeEntries)
	root, _ := text.Slice(0, at).SplitPath()
	dir := cmp.Or(root.TrimSuffix("/"), root.Clean())
	whole := how
	if how.Access&item.Delete != 0 && !how.Tree {
		whole.Access = how.Access&^item.Delete | item.DeleteTree
	}
	if text == value.Concat(root, value.AllEntries) {
		whole.Tree = how.Access&(item.Read|item.Write) != 0
		w.touchOne(dir, whole)
		return
	}
	name, hasName := uniform.Skip(at+1).Replace(value.SomeEntries, value.AnyName).AsGlob().CutPrefix("/")
	if !hasName || whole.Access&item.DeleteTree != 0 {
		whole.Below, whole.Tree = true, false
		w.touchOne(dir, whole)
	}
	if !hasName || name.IsEmpty() {
		return
	}
	w.touchGlob(value.Concat(root, name), how, true)
	if !name.HasPrefix("*") && how.Access != item.Inspect {
		for _, match := range w.glob(value.Concat(root, value.Of("*/").AsGlob(), name), true) {
			w.report(match, how)
		}
	}
}

// touchGlob reports a glob as written and what it matches on disk.
func (w *walker) touchGlob(glob value.Value, how Path, dotfiles bool) {
	// Deleting DIR/* empties DIR.
	dir, name := glob.TrimSuffix("/").SplitPath()
	isEverything := !name.IsEmpty() && name.Trim("*").IsEmpty() || name.String() == "*.*"
	if isEverything && (how.Access == item.Delete || how.Access == item.DeleteTree) {
		w.Enter()
		w.touchOne(dir.Clean(), Path{Access: item.DeleteTree, Below: how.Access == item.Delete || how.Below})
		w.Leave()
	}
	w.report(glob, how)
	if how.Access == item.Inspect || !glob.IsGlob() {
		return
	}
	matches := w.glob(glob, dotfiles)
	for _, match := range matches {
		w.report(match, how)
	}
	// The disk may differ by the time the command runs, and NAME* covers NAME.
	stem := glob.TrimSuffix("*")
	if len(matches) == 0 && stem != glob && !stem.IsEmpty() && value.IsLetter(stem.String()[stem.Len()-1]) {
		w.report(stem, how)
	}
}

// report adds one path to the result, under each name that the script has given it.
func (w *walker) report(text value.Value, p Path) {
	w.SpendSteps(1)
	w.SpendBytes(text.Len())
	if p.Access&item.Write != 0 && w.isDisk(text) {
		w.addEffects(item.WipeDisk)
	}
	if w.remote != nil {
		isUncertain := !w.suspectsUnknown && w.absolute(text).HasUnknown()
		if w.remote.isHost && !isUncertain && p.Access == item.DeleteTree && !p.Below && !comesBack(w.absolute(text)) {
			w.addEffects(item.Destroy)
		}
		text = w.remote.onThisMachine(w.absolute(text), p.Access)
		if text.IsEmpty() {
			return
		}
	}
	if w.mode.ignores(text) {
		return
	}
	p.Text, p.Cwd, p.Command, p.Where = text.String(), w.cwd.String(), w.owner, w.mode.where()
	w.result.Paths = append(w.result.Paths, p)
	if len(w.links) == 0 {
		return
	}
	// Deleting a link leaves its target alone.
	followsLast := p.Access&(item.Read|item.Write) != 0 || text.HasSuffix("/")
	names := []value.Value{w.absolute(text)}
	for _, link := range slices.Backward(w.links) {
		w.SpendSteps(len(names))
		for _, name := range names {
			original, ok := link.resolve(name)
			if ok && (name != link.name || link.moved || followsLast) && !slices.Contains(names, original) {
				names = append(names, original)
				p.Text = original.String()
				w.result.Paths = append(w.result.Paths, p)
			}
		}
	}
}

func (w *walker) isDisk(name value.Value) bool {
	return paths.IsDisk(name.String()) || w.cwd.HasPrefix("/dev") && paths.IsDisk(w.absolute(name).String())
}

// absolute resolves name as cd does, without looking at the disk.
func (w *walker) absolute(name value.Value) value.Value {
	if w.dialect != windows.POSIX {
		name = name.WithSlashes()
	}
	switch {
	case name.Is("~") || name.HasPrefix("~/"):
		name = value.Concat(w.valueOf("HOME"), name.Skip(1))
	case !name.HasPrefix("/") && !paths.HasDrive(name.String()) && !name.StartsUnknown() && !w.cwd.IsEmpty():
		name = value.Concat(w.cwd, value.Slash, name)
	}
	w.SpendBytes(name.Len())
	if !name.IsExact() && name.Contains("..") {
		return name // Cleaning would let ".." cancel an unknown part.
	}
	return name.Clean()
}
