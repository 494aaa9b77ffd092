package intent

// This file reads the arguments that hold paths.

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// readPath reads one path, unless it turns out to be something else or on another machine.
func (f *finder) readPath(text string, a argument, s *siblings) {
	f.refuseNUL(text)
	if scheme, rest := cutScheme(text); scheme != "" && scheme != "file" && strings.HasPrefix(rest, "//") {
		// Some file tools also fetch. To the others this is a relative path, which matters if it climbs.
		f.readURL(text, s)
		if !strings.Contains(text, "..") {
			return
		}
	}
	isJSONPath := strings.HasPrefix(text, "$.") && !strings.ContainsAny(text, `/\`)
	isRemote := !a.declared && (s.hosted || a.has(remoteHint)) && !f.isSurelyLocal(text)
	isCookiePath := !a.declared && (f.tool.has(onCookies) || a.has(cookieHint)) && (text == "/" || f.isRoute(text))
	if text == "" || isJSONPath || isRemote || isCookiePath {
		return
	}
	access, tree := f.accessTo(a, s)
	if f.tool.verb == writes && f.tool.isAboutOtherThings() && !a.declared && !a.has(toHint) && f.isRoute(text) {
		access = item.Read
	}
	p := f.addWrittenPath(text, s.cwd, access)
	p.Tree = p.Tree || tree
	p.Moved = tree && access == item.Read|item.Delete && !slices.Contains(s.actions, deletes)
	p.Replaces = access == item.Write && f.overwrites(a, s) && !slices.ContainsFunc(p.Readings, f.isFolder)
	if access == item.Write && f.tool.onlyAppends() && !a.has(toHint) {
		p.Access |= item.Append
	}
	if s.cwd != f.call.Cwd && !paths.IsRooted(text) {
		// A server that does not have the argument for the working folder ignores it.
		p.Readings = paths.AppendNew(p.Readings, f.readings(text, f.call.Cwd)...)
	}
	if access&item.Delete == 0 || tree || a.declared {
		return
	}
	if s.recursive || f.tool.has(onFolders) || a.kind == folderKind || slices.ContainsFunc(p.Readings, f.isFolder) {
		p.Access, p.Tree, p.Below = access&^item.Delete|item.DeleteTree, true, s.filtered
	}
}

func (f *finder) isFolder(reading string) bool {
	info := f.env.Stat(reading)
	return f.env.IsTop(reading) || info != nil && info.IsDir()
}

// systemFolders start a path on some machine, even if not on this one.
var systemFolders = wordSet(`bin boot dev etc home lib mnt opt private proc root run sbin srv sys tmp usr var
	Applications Library System Users Volumes`)

// isRoute reports whether a path is likely a place in a service, as in update_page{path: "/wiki/a"}.
func (f *finder) isRoute(text string) bool {
	rest, isAbsolute := strings.CutPrefix(text, "/")
	top, _, _ := strings.Cut(rest, "/")
	return isAbsolute && top != "" && !strings.Contains(text, ".") && !systemFolders[top] &&
		!f.isSurelyLocal("/"+top) && !f.isSurelyLocal(text)
}

// isSurelyLocal reports whether a path that is said to be elsewhere can only mean this machine.
// Without this, made-up arguments could hide a path from the rules.
func (f *finder) isSurelyLocal(text string) bool {
	f.refuseNUL(text)
	if !paths.IsRooted(text) {
		return strings.Contains(text, "..") && !f.env.InProject(f.readings(text, "")[0])
	}
	reading := f.readings(text, "")[0]
	return text[0] != '/' || f.env.InHome(reading) || f.env.InProject(reading) ||
		text != "/" && f.env.Stat(reading) != nil
}

// readPathList reads a path that may also be several, as in {"files": "a, b"}.
func (f *finder) readPathList(text string, a argument, s *siblings) {
	f.readPath(text, a, s)
	if a.isPlural() && strings.Contains(text, ",") && !strings.Contains(text, "{") {
		for part := range strings.SplitSeq(text, ",") {
			f.readPath(strings.TrimSpace(part), a, s)
		}
	}
}

// readInNamedFolders reads a file's name as joined to each path beside it, as servers do with
// {"savePath": "~/a", "filename": "b"}. Beside a destination, any name may be the file's.
func (f *finder) readInNamedFolders(name wire.Value, a argument, s *siblings) {
	if !a.isFileName() && (a.kind != unknownKind || a.noun != "name") {
		return
	}
	for _, folder := range s.folders {
		f.countRepeated(len(folder.value.Bytes()) + len(name.Bytes()))
		if !f.refused() && (a.isFileName() || folder.has(toHint)) {
			f.readPath(folder.value.Text()+"/"+name.Text(), argument{kind: pathKind, hints: folder.hints}, s)
		}
	}
}

// readGlobs reads the patterns that pick the files which a tool reads. One string may list several.
func (f *finder) readGlobs(text string, s *siblings) {
	t := f.tool
	if t.verb != reads && t.verb != copies && !t.has(searchesCwd) && (t.verb != noVerb || !t.has(onFiles)) {
		return
	}
	a := pathWith(item.Read)
	if t.verb == inspects {
		a = pathWith(item.Inspect)
	}
	hasBraces := strings.Contains(text, "{")
	for glob := range strings.FieldsFuncSeq(text, func(c rune) bool { return !hasBraces && (c == ',' || c == '|') }) {
		glob = strings.TrimSpace(glob)
		if strings.ContainsAny(glob, "./*") && glob[0] != '!' && (!s.hosted || f.isSurelyLocal(glob)) {
			f.readPath(glob, a, s)
		}
	}
}

// readMount reads the folder that "HOST[:CONTAINER]" lays open, and reports whether there is one.
func (f *finder) readMount(text string, s *siblings) bool {
	drive := ""
	if paths.HasDrive(text) {
		drive, text = text[:2], text[2:]
	}
	folder, _, _ := strings.Cut(text, ":")
	if !paths.LooksLikePath(drive + folder) {
		return false
	}
	f.addWrittenPath(drive+folder, s.cwd, item.Read).Tree = true
	return true
}

// readMentions reads the files that a prompt hands to another model, as in "explain @src/a.go".
func (f *finder) readMentions(prompt string, s *siblings) {
	for word := range strings.FieldsSeq(prompt) {
		if path, ok := strings.CutPrefix(word, "@"); ok && paths.LooksLikePath(path) {
			f.addWrittenPath(strings.TrimRight(path, ".,;:?"), s.cwd, item.Read)
		}
	}
}

// readPatch reads the files that a patch changes, and reports whether it names any.
func (f *finder) readPatch(text string, s *siblings) bool {
	f.refuseNUL(text)
	files := shell.Patched(text)
	for _, p := range files {
		if !s.hosted || f.isSurelyLocal(p.Text) {
			p.Cwd = s.cwd
			f.addPath(p)
		}
	}
	return len(files) > 0
}
