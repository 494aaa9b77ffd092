package intent

// This file finds what the members of an object say about each other.

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// siblings is what the members beside a value, and those of the objects around it, say about it.
// Where two members disagree both count, so that adding one cannot hide another.
type siblings struct {
	cwd     string
	folders []member // paths in which a file's name may be meant
	actions []verb   // from arguments such as "action"

	hasContent, hasPath, hasURL, hasCode bool
	shellLanguage, otherLanguage         bool // what a "language" argument names
	sqlLanguage                          bool
	recursive                            bool
	filtered                             bool // A pattern picks the files below the paths.
	changesPart                          bool // A file is edited or appended to, not overwritten.
	hosted                               bool // The paths are in a hosted repository or store.
}

func (s *siblings) hasLanguage() bool { return s.shellLanguage || s.otherLanguage }

// These are whole names of arguments, as plainName gives them.
var (
	actionNames   = wordSet(`command action operation op mode`)
	contentNames  = wordSet(`content contents edits newstring newstr newtext filetext patches`)
	languageNames = wordSet(`language lang interpreter runtime`)
	filterNames   = wordSet(`pattern glob filter extension`)
	ownerNames    = wordSet(`owner repoowner org organization workspace workspaceslug project projectid projectkey`)
	repoNames     = wordSet(`repo repository reponame reposlug repoid repositoryid ref branch`)
	projectNames  = wordSet(`projectpath projectdir projectroot workspacepath workspaceroot workspacefolder`)
)

func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// workingFolders returns the folders in which the members' relative paths may start, and marks
// the members that name them as done. If none does, the folder is the inherited one.
func (f *finder) workingFolders(members []member, inherited string) (folders []string) {
	deletesFiles := f.tool.verb == deletes && f.tool.has(onFiles) && !f.tool.has(onFolders)
	var runs, namesFile bool
	inputPaths := 0
	for _, m := range members {
		runs = runs || slices.Contains([]kind{commandKind, programKind, argsKind, scriptKind, codeKind}, m.kind)
		namesFile = namesFile || m.isFileName() || m.kind == pathKind && deletesFiles
		if (m.kind == pathKind || m.kind == folderKind) && !m.has(toHint) {
			inputPaths++
		}
	}
	access := item.Inspect
	if !runs && !namesFile {
		access = item.Read // The tool is pointed at the folder itself, such as a repository.
	}
	// The other argument may be made up, so it never spares a folder that may be deleted.
	folderHoldsOthers := (runs || namesFile) && (f.tool.verb != deletes || deletesFiles)
	projectHoldsOthers := f.tool.verb == deletes || inputPaths > 1
	for i, m := range members {
		isWorkingFolder := m.kind == cwdKind || folderHoldsOthers && m.kind == folderKind && m.hints == 0 ||
			projectHoldsOthers && projectNames[plainName(m.name)]
		if isWorkingFolder && !m.declared && m.value.Kind() == wire.String {
			members[i].kind, members[i].done = textKind, true
			readings := f.addWrittenPath(m.value.Text(), f.call.Cwd, access).Readings
			folders = append(folders, paths.KernelReading(readings))
		}
	}
	if folders == nil {
		return []string{inherited}
	}
	return slices.Compact(folders)
}

// noteSiblings adds to s what the members of one object say. It makes text of those that only say it.
func (f *finder) noteSiblings(members []member, s *siblings) {
	var hasOwner, hasRepo, hasBucket bool
	s.folders = slices.Clip(s.folders) // Other objects share the inherited list.
	for i, m := range members {
		if m.declared {
			continue
		}
		s.hasCode = s.hasCode || m.kind == codeKind
		name := plainName(m.name)
		f.details.note(name, m)
		s.changesPart = s.changesPart || saysToChangePart(name, m.value)
		switch {
		case m.kind == pathKind || m.kind == folderKind:
			s.hasPath = true
			if (m.kind == folderKind || m.noun == "path") && len(m.value.Bytes()) > 0 {
				s.folders = append(s.folders, m)
			}
		case m.kind == placeKind && m.has(toHint) && paths.LooksLikePath(m.value.Text()):
			s.folders = append(s.folders, m)
		case name == "url":
			s.hasURL = len(m.value.Bytes()) > 0
		case actionNames[name]:
			f.refuseNUL(m.value.Text())
			isAction := s.noteAction(m.value, f.tool)
			if isAction && f.tool.has(editor) {
				members[i].kind = textKind
			}
		case contentNames[name]:
			s.hasContent = true
		case languageNames[name]:
			f.refuseNUL(m.value.Text())
			s.noteLanguage(m.value.Text())
			members[i].kind = textKind
		case name == "recursive" || name == "recurse":
			s.recursive = s.recursive || m.value.Exists() && string(m.value.Raw()) != "false"
		case filterNames[name]:
			s.filtered = len(bytes.Trim(m.value.Bytes(), "*./")) > 0
		default:
			hasBucket = hasBucket || name == "bucket" || name == "bucketname"
			hasOwner = hasOwner || ownerNames[name] && m.value.Exists()
			hasRepo = hasRepo || repoNames[name] && m.value.Exists()
		}
	}
	deletesInStore := (hasBucket || f.tool.has(hosted)) && f.tool.verb == deletes
	s.hosted = s.hosted || (hasOwner && hasRepo || deletesInStore) && !f.tool.has(local)
	f.details.hosted = f.details.hosted || s.hosted
}

// noteAction takes in a value such as "remove_directory", and reports whether it has a verb.
func (s *siblings) noteAction(v wire.Value, t tool) bool {
	if bytes.ContainsAny(bytes.TrimSpace(v.Bytes()), " ./") {
		return false // This is a command line or a path.
	}
	action := parseToolName(v.Text())
	s.recursive = s.recursive || action.has(onFolders)
	if (action.verb == deletes || action.verb == moves) && t.isAboutOtherThings() && !t.has(editor) {
		action.verb = writes // git_branch{path, operation: "delete"} leaves the path in place.
	}
	if action.verb != noVerb && !slices.Contains(s.actions, action.verb) {
		s.actions = append(slices.Clip(s.actions), action.verb)
	}
	return action.verb != noVerb
}

// noteLanguage takes in the name of a language, or the path of its interpreter.
func (s *siblings) noteLanguage(language string) {
	language = strings.ToLower(strings.TrimSpace(language[strings.LastIndexByte(language, '/')+1:]))
	s.sqlLanguage = s.sqlLanguage || language == "sql"
	s.shellLanguage = s.shellLanguage || shellLanguages[language]
	s.otherLanguage = s.otherLanguage || language != "" && !shellLanguages[language]
}
