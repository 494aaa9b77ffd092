package intent

// A git server's tools take as arguments what git takes as flags. This file writes those that may
// discard work as the command that they stand for, so that package shell judges both alike.

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// gitOptions gives, for each subcommand, the words that stand for an option. An option is a further word
// of the tool's name, the name of an argument that is true, or the value of an argument such as "mode".
// The words under "" are always given.
var gitOptions = map[string]map[string]string{
	"reset":    {"hard": "--hard", "merge": "--merge"},
	"clean":    {"": "-f", "directories": "-d", "dirs": "-d", "ignored": "-x", "includeignored": "-x", "dryrun": "-n"},
	"checkout": {"force": "-f"},
	"switch":   {"force": "-f", "discardchanges": "-f"},
	"restore":  {"staged": "--staged", "worktree": "--worktree"},
	"stash":    {"drop": "drop", "clear": "clear"},
	"branch":   {"delete": "-d", "remove": "-d", "force": "-f"},
	"worktree": {"remove": "remove", "force": "-f"},
}

// These are whole names of arguments, as plainName gives them.
var (
	gitRevisionNames = wordSet(`target ref revision commit branch branchname name branchorpath stashref stash
		worktreepath`)
	gitFileNames       = wordSet(`files file filepath filepaths paths pathspec`)
	gitRepositoryNames = wordSet(`path directory dir repo repository repodir`)
)

// readGitTool reads the members of one object as a git command, if the tool is one that may discard work.
func (f *finder) readGitTool(members []member, s siblings) {
	if f.tool.program != "git" {
		return
	}
	at := slices.IndexFunc(f.tool.words, func(word string) bool { return gitOptions[word] != nil })
	onlyWraps := len(members) == 1 && members[0].value.Kind() == wire.Object // {"params": {…}}
	if at < 0 || onlyWraps {
		return
	}
	subcommand := f.tool.words[at]
	options := append([]string{""}, f.tool.words...)
	var revisions, files []string
	for _, m := range members {
		switch name := plainName(m.name); {
		case isYes(m.value):
			options = append(options, name)
		case actionNames[name]:
			options = append(options, scalarText(m.value))
		case gitRevisionNames[name]:
			revisions = append(revisions, stringsIn(m.value)...)
		case gitFileNames[name]:
			files = append(files, stringsIn(m.value)...)
		case gitRepositoryNames[name] && m.value.Kind() == wire.String:
			f.refuseNUL(m.value.Text())
			folder := paths.KernelReading(f.readings(m.value.Text(), s.cwd))
			if info := f.env.Stat(folder); info != nil && !info.IsDir() {
				files = append(files, folder) // git_restore{repo_path, path}
			} else {
				s.cwd = folder
			}
		}
	}
	var words, flags []string
	for _, option := range options {
		if word := gitOptions[subcommand][option]; strings.HasPrefix(word, "-") {
			flags = append(flags, word)
		} else if word != "" {
			words = append(words, word)
		}
	}
	argv := slices.Concat([]string{"git", subcommand}, words, flags, revisions)
	if files != nil {
		argv = slices.Concat(argv, []string{"--"}, files)
	}
	f.refuseNUL(strings.Join(argv, " "))
	result := shell.Argv(argv, f.shellEnv(&s))
	f.refuse(result.Unreadable)
	if slices.ContainsFunc(result.Commands, func(c item.Command) bool { return c.Does.Has(item.DiscardWork) }) {
		f.addShellResult(result)
	}
}

// stringsIn returns a string, or the items of a list.
func stringsIn(v wire.Value) []string {
	if v.Kind() == wire.String {
		return []string{v.Text()}
	}
	return appendWords(nil, v)
}
