package intent

// This file says what an argument's name tells about its value.

import (
	"cmp"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/sql"
)

// An argument is what is known of a value before looking at it.
type argument struct {
	kind  kind
	hints hint
	noun  string // the word of its name that says what it is, usually the last
	// declared says that the kind is not a guess. A declared path also has its access.
	declared bool
	access   item.Access
	dialect  sql.Dialect // It counts only for declared SQL.
}

// has reports whether the argument has any of the hints.
func (a argument) has(hints hint) bool { return a.hints&hints != 0 }

func (a argument) isPlural() bool { return strings.HasSuffix(a.noun, "s") }

// isFileName reports whether the argument is a file's name, which another argument may give a folder.
func (a argument) isFileName() bool { return a.kind == pathKind && strings.HasSuffix(a.noun, "name") }

// A kind is what an argument holds.
type kind uint8

const (
	unknownKind kind = iota // whatever the shape of its value says
	textKind
	pathKind
	folderKind
	placeKind // a path if the tool works on files; "source" may also be a language
	cwdKind
	globKind
	mountKind // a container's "HOST:CONTAINER"
	dataKind  // text, unless it is plainly a URL or starts from a root
	commandKind
	programKind
	argsKind
	inputKind  // a command if the tool is a terminal
	scriptKind // a command or code
	codeKind
	urlKind
	hostKind
	patchKind
	sqlKind // SQL if it starts as a statement does, and text otherwise
)

// isText reports whether values of the kind are text, and so are a list's or an object's parts.
func (k kind) isText() bool { return k == textKind || k == sqlKind }

// nounKinds gives an argument's kind by the last word of its name, without a plural "s".
var nounKinds = byWord(map[kind]string{
	pathKind:    `path filepath pathname file filename attachment notebook`,
	folderKind:  `dir directory directories dirname dirpath folder root`,
	placeKind:   `source src from origin destination dest dst target to output out location`,
	cwdKind:     `cwd workdir pwd workingdir`,
	commandKind: `command cmd cmdline commandline shellcommand subcommand`,
	programKind: `program executable binary exe`,
	argsKind:    `arg argv argument`,
	scriptKind:  `script`,
	codeKind:    `code expression function snippet javascript js python`,
	urlKind:     `url uri href link endpoint webhook website`,
	hostKind:    `host hostname domain ip`,
	patchKind:   `patch patches diff`,
	sqlKind:     `sql ddl dml query queries statement stmt`,
	globKind:    `glob include`,
	mountKind:   `volume mount bind`,
	inputKind:   `input stdin key keystroke char line text`,
	dataKind: `data value old new before after entry entries option choice branch head base tag dsn step
		extension ext suffix cron crontab schedule`,
	textKind: `content body bodies message msg title subject description summary comment note caption label q search
		needle repl element pattern regex regexp filter selector xpath jsonpath pointer keyword term topic fact prompt
		question answer instruction thought reason explanation substring string str replacement replace find html
		markdown observation exclude ignore`,
})

// pairKinds gives the kind by the last two words, where they say more than the last alone.
var pairKinds = byWord(map[kind]string{
	pathKind:    `file.name file.list path.list file.location`,
	folderKind:  `dir.name directory.name folder.name dir.path directory.path folder.path`,
	globKind:    `file.pattern files.pattern include.pattern glob.pattern file.mask`,
	commandKind: `command.line cmd.line command.string command.text`,
	hostKind:    `host.name ip.address server.address`,
	patchKind:   `patch.text patch.content diff.text diff.content`,
	codeKind:    `source.code`,
	sqlKind:     `sql.text sql.string sql.script sql.command sql.code sql.content query.text query.string`,
	dataKind:    `connection.string branch.name tag.name cron.expression schedule.expression`,
	cwdKind: `working.dir working.directory working.folder work.dir current.dir current.directory exec.dir
		repo.path repository.path`,
	textKind: `url.path api.path page.path route.path x.path mount.path status.code country.code language.code
		active.form`,
})

// A hint is a set of things that words anywhere in an argument's name say about it.
type hint uint16

const (
	fromHint     hint = 1 << iota // Data comes from it.
	toHint                        // Data goes to it.
	targetHint                    // It is the destination of a copy, or what a link leads to.
	contentHint                   // It holds the content of something else, as content_file does.
	documentHint                  // It is something that is often given as a file.
	skipHint                      // It is left out.
	remoteHint                    // It is on another machine.
	keyHint                       // It is used to sign in.
	sqlHint                       // It holds SQL.
	cookieHint                    // It is part of a cookie.
)

var argumentHints = byWord(map[hint]string{
	fromHint:     `source src from input in old original template attachment attachments`,
	toHint:       `destination dest dst to output out new save export download downloads`,
	targetHint:   `target`,
	contentHint:  `content body`,
	documentHint: `document doc image logo icon photo audio video media asset upload config cert certificate`,
	skipHint:     `exclude excluded excludes ignore ignored skip`,
	remoteHint:   `remote`,
	keyHint:      `key identity kubeconfig env`,
	sqlHint:      `sql ddl dml`,
	cookieHint:   `cookie cookies`,
})

// prepositions end the part of a name that says what the argument is.
var prepositions = wordSet(`in of to for from`)

func parseArgumentName(name string) (a argument) {
	words := programs.SplitName(name)
	if len(words) == 0 {
		return a
	}
	a.kind, a.noun = kindOf(words), words[len(words)-1]
	for i, word := range words {
		// "path_to_file" is a path, and its "to" makes it no destination.
		if 0 < i && i < len(words)-1 && prepositions[word] && kindOf(words[:i]) != unknownKind {
			a.kind, a.noun = kindOf(words[:i]), words[i-1]
		} else {
			a.hints |= argumentHints[word]
		}
	}
	if a.has(skipHint) {
		a.kind = textKind
	}
	return a
}

// kindOf tells an argument's kind from the last words of its name.
func kindOf(words []string) kind {
	noun := words[len(words)-1]
	pair := strings.Join(words[max(len(words)-2, 0):], ".")
	return cmp.Or(pairKinds[pair], pairKinds[strings.TrimSuffix(pair, "s")],
		nounKinds[noun], nounKinds[strings.TrimSuffix(noun, "s")])
}

// classify returns what is known of a member of the argument parent. A member whose name says
// nothing takes after its parent.
func (t tool) classify(name string, parent argument, roles map[string]Role) argument {
	if a, ok := declaredArgument(name, roles); ok {
		return a
	}
	a := parseArgumentName(name)
	switch {
	case name == "pattern" && t.has(searchesCwd) && t.verb == inspects:
		a.kind = globKind
	case parent.kind == sqlKind && (a.kind == sqlKind || a.noun == "text"): // {"sql": [{"text": "…"}]}
		parent.hints |= a.hints
		return parent
	case parent.kind == mountKind && a.has(fromHint):
		a.kind = mountKind
	case parent.kind == mountKind && a.has(toHint|targetHint), // This path is inside the container.
		a.kind == unknownKind && parent.kind.isText():
		a.kind = textKind
	case parent.declared && (a.kind == unknownKind || a.kind == parent.kind):
		return parent
	case a.hints == 0:
		a.hints = parent.hints &^ skipHint
	}
	return a
}
