package intent

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/mcpwall/mcpwall/internal/paths"
	"github.com/mcpwall/mcpwall/internal/shell"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Bounds on one call. Past one, the call is Unreadable.
const (
	maxItems         = 100_000  // paths, commands and hosts together
	maxParentDirs    = 1000     // ".." in one path, since each can cost a look-up
	maxArgumentBytes = 16 << 20 // of `args`, `env` and `cwd`, counted once for each item that they go with
	maxJSONLayers    = 4        // JSON inside a string inside JSON
)

// maxWordBytes is the length up to which a word of no known role is looked for on disk.
const maxWordBytes = 1024

// A reader collects the Intent of one call.
type reader struct {
	Intent
	env   *paths.Env
	visit *paths.Visit
	roles map[string]Role
	tool  tool

	layers        int // of JSON inside strings, around the value in hand
	argumentBytes int // see maxArgumentBytes
}

// A scope is what an object's members say about each other. Nested objects inherit it.
type scope struct {
	cwd, callCwd string
	verb         verb // from an argument such as "action"
	hasContent   bool
	hasPath      bool
	filtered     bool // a pattern picks files below its paths
	hasURL       bool
	recursive    bool
	inRepository bool // its paths are in a hosted repository
	language     string
}

type member struct {
	argument
	name  string
	value wire.Value
}

func (r *reader) value(v wire.Value, a argument, s *scope) {
	if r.Unreadable != "" || a.declared == RoleText {
		return
	}
	switch v.Kind() {
	case wire.Object:
		r.object(v, a, *s)
	case wire.Array:
		for item := range v.Items() {
			r.value(item, a, s)
		}
	case wire.String:
		if a.kind == textKind && !r.tool.is(patches|fetches) {
			return
		}
		if inner, ok := r.embeddedJSON(v); ok && a.kind != textKind {
			r.layers++
			r.value(inner, a, s)
			r.layers--
			return
		}
		r.text(v, a, s)
		r.checkSize()
	default:
	}
}

// embeddedJSON parses a string that holds a JSON list or object, as many servers do before
// they use it.
func (r *reader) embeddedJSON(v wire.Value) (wire.Value, bool) {
	text := bytes.TrimSpace(v.Bytes())
	if len(text) < 2 || text[0] != '[' && text[0] != '{' || r.layers >= maxJSONLayers {
		return wire.Value{}, false
	}
	inner, err := wire.ParseValue(bytes.Clone(text))
	return inner, err == nil
}

func (r *reader) object(v wire.Value, parent argument, s scope) {
	var buf [6]member
	members := buf[:0]
	for name, value := range v.Members() {
		members = append(members, member{r.argument(name, parent), name, value})
	}
	r.survey(members, &s)
	r.commands(members, &s)
	for _, m := range members {
		if (parent.kind == pathKind || r.tool.verb == writes && r.tool.is(onFiles)) && parent.kind != textKind && looksLikeFile(m.name) {
			r.pathArgument(m.name, parent, &s) // {"files": {"a.txt": "content"}}
			if m.kind != pathKind {
				m.argument = argument{kind: textKind}
			}
		}
		if m.kind == textKind && m.value.Kind() != wire.String && s.hasPath && r.tool.verb == writes && among(m.noun, "content contents") {
			continue // a document to be saved, whatever its keys are
		}
		r.value(m.value, m.argument, &s)
	}
}

// argument gives a member its kind. One whose name says nothing takes after its parent.
func (r *reader) argument(name string, parent argument) argument {
	for declared, role := range r.roles {
		// Another letter case may reach the same parameter, but must not switch checks off.
		if declared == name || role != RoleText && strings.EqualFold(declared, name) && r.roles[name] == 0 {
			return declaredArgument(role)
		}
	}
	a := readArgument(name)
	switch {
	case name == "pattern" && r.tool.is(searches) && r.tool.verb == inspects:
		a.kind = globKind
	case a.kind == unknownKind && parent.kind == textKind:
		a.kind = textKind
	case parent.declared != 0 && (a.kind == unknownKind || a.kind == parent.kind):
		return parent
	case a.hints == 0:
		a.hints = parent.hints &^ skipHint
	}
	return a
}

// survey notes in s what the members of one object say about each other.
func (r *reader) survey(members []member, s *scope) {
	var owner, repo, runs, namesFile bool
	for _, m := range members {
		runs = runs || m.kind == commandKind || m.kind == programKind || m.kind == argsKind || m.kind == scriptKind || m.kind == codeKind
		namesFile = namesFile || m.kind == pathKind && strings.HasSuffix(m.noun, "name")
	}
	for i := range members {
		m := &members[i]
		if m.declared != 0 {
			continue
		}
		name := strings.ToLower(strings.ReplaceAll(m.name, "_", ""))
		switch {
		case m.value.Kind() == wire.String && (m.kind == cwdKind || m.kind == folderKind && (runs || namesFile) && m.hints == 0):
			m.kind = textKind
			if p := r.addPath(shell.Path{Text: m.value.Text(), Cwd: s.callCwd, Access: shell.Inspect, Command: -1}); p != nil {
				s.cwd = p.Readings[len(p.Readings)-1] // where the kernel takes it
				if !runs && !namesFile {
					p.Access = shell.Read // a repository that a tool is pointed at
				}
			}
		case m.kind == pathKind || m.kind == folderKind:
			s.hasPath = true
		case name == "url":
			s.hasURL = len(m.value.Bytes()) > 0
		case among(name, verbArguments):
			if word := m.value.Bytes(); len(word) <= 32 && !bytes.ContainsAny(word, " ./") {
				action := readTool(string(word))
				s.verb, s.recursive = max(s.verb, action.verb), s.recursive || action.is(onFolders)
			}
			if r.tool.is(editor) && s.verb != 0 {
				m.kind = textKind
			}
		case among(name, contentArguments):
			s.hasContent = true
		case among(name, languageArguments):
			s.language = strings.ToLower(m.value.Text())
			s.language = s.language[strings.LastIndexByte(s.language, '/')+1:]
			m.kind = textKind
		case name == "recursive" || name == "recurse":
			s.recursive = s.recursive || m.value.Exists() && string(m.value.Raw()) != "false"
		case among(name, filterArguments):
			s.filtered = len(bytes.Trim(m.value.Bytes(), "*./")) > 0
		case among(name, bucketArguments):
			s.inRepository = s.inRepository || r.tool.verb == deletes && !r.tool.is(local)
		default:
			owner = owner || among(name, ownerArguments) && m.value.Exists()
			repo = repo || among(name, repoArguments) && m.value.Exists()
		}
	}
	s.inRepository = s.inRepository || owner && repo && !r.tool.is(local)
}

// text reads one string.
func (r *reader) text(v wire.Value, a argument, s *scope) {
	if r.tool.is(executes) && (s.language != "" || r.tool.is(interpreter)) && among(a.noun, "source src input") {
		a.kind = codeKind
	}
	switch a.kind {
	case mountKind:
		if text := v.Text(); len(text) > 2 && LooksLikePath(text, r.env) {
			source, _, _ := strings.Cut(text[2:], ":") // past a drive letter's colon
			r.addPath(shell.Path{Text: text[:2] + source, Cwd: s.cwd, Access: shell.Read, Tree: true, Command: -1})
		}
	case valueKind:
		if text := v.Bytes(); (!s.hasPath || r.tool.verb != writes) && len(text) > 0 && (r.env.Rooted(string(text[:min(len(text), 32)])) || bytes.Contains(text, []byte("://"))) {
			r.byShape(v, a, s)
		}
	case pathKind, folderKind, cwdKind:
		r.pathArgument(v.Text(), a, s)
	case placeKind:
		if r.tool.is(onFiles) || r.tool.verb > writes && !r.tool.is(onParts) {
			r.pathArgument(v.Text(), a, s)
		} else {
			r.byShape(v, a, s)
		}
	case globKind:
		if glob := v.Bytes(); (r.tool.verb == reads || r.tool.is(searches)) && bytes.ContainsAny(glob, "./*") && glob[0] != '!' {
			r.pathArgument(v.Text(), a, s)
		}
	case scriptKind, codeKind:
		r.code(v, a, s)
	case urlKind:
		r.urlArgument(v.Text(), a, s)
	case hostKind:
		r.addHosts(v.Text(), -1)
	case patchKind, inputKind, textKind:
		r.prose(v, a, s)
	default:
		r.byShape(v, a, s)
	}
}

// prose reads what is text to most tools, but means more to a few.
func (r *reader) prose(v wire.Value, a argument, s *scope) {
	switch {
	case a.kind == inputKind && r.tool.is(terminal):
		r.merge(shell.Script(v.Text(), r.shellEnv(s)))
	case r.tool.verb == writes && r.tool.is(patches) || a.kind == patchKind && (r.tool.verb != reads || r.tool.program == "git"):
		r.patch(v.Text(), s)
	case a.noun == "prompt" && r.tool.is(fetches) && !s.hasURL:
		r.urlsIn(v.Text(), s)
	case a.kind == inputKind && a.noun != "text" && a.noun != "line" && a.noun != "lines":
		r.byShape(v, a, s)
	}
}

// byShape reads a value whose name says nothing: it counts if as a whole it is a path or a URL.
func (r *reader) byShape(v wire.Value, a argument, s *scope) {
	text := bytes.TrimSpace(v.Bytes())
	if !bytes.ContainsAny(text, `/\.~`) || bytes.ContainsAny(text, "\n") {
		return
	}
	whole := string(text)
	if scheme, rest := cutScheme(whole); scheme == "file" || scheme != "" && strings.HasPrefix(rest, "//") && !strings.Contains(rest, " ") {
		r.urlArgument(whole, a, s)
	} else if LooksLikePath(whole, r.env) || r.exists(whole, s) {
		if a.kind == unknownKind && a.hints&toHint == 0 && !r.tool.is(onFiles) && r.tool.verb == writes {
			a.declared = RoleRead // create_report{logo: "./logo.png"} does not write the logo
		}
		r.pathArgument(v.Text(), a, s)
	}
}

// exists reports whether one word, such as "notes.txt", is the name of a file.
func (r *reader) exists(word string, s *scope) bool {
	if len(word)+len(s.cwd) > maxWordBytes || strings.Contains(word, " ") {
		return false
	}
	readings := r.visit.Readings(word, s.cwd)
	return r.env.Stat(readings[len(readings)-1]) != nil
}

// LooksLikePath reports whether text, under a name that says nothing, is as a whole a path.
func LooksLikePath(text string, env *paths.Env) bool {
	switch {
	case strings.Contains(text, "\n"):
		return false
	case env.Rooted(text):
		return !strings.HasPrefix(text, "// ") && !strings.HasPrefix(text, "/*") && (text[0] != '~' || text == "~" || strings.ContainsAny(text, `/\`))
	case strings.Contains(text, "://"):
		return false
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(text, `\`, "/"), "/")
	if first == ".." || first == "." && len(text) > 1 {
		return true
	}
	return (first != text || strings.HasPrefix(text, ".")) && looksLikeFile(text)
}

// looksLikeFile reports whether text is one word with a dot before a letter, as ".env" and
// "docs/a.md" are, and "1.5" and "12/31" are not.
func looksLikeFile(text string) bool {
	if strings.ContainsAny(text, " \t\n") {
		return false
	}
	for i := 1; i < len(text); i++ {
		if c := text[i] | 0x20; text[i-1] == '.' && 'a' <= c && c <= 'z' {
			return true
		}
	}
	return false
}

// accessTo returns what the call does to the path in a.
func (r *reader) accessTo(a argument, s *scope) (access Access, tree bool) {
	if a.hints&keyHint != 0 && r.tool.is(connects) && !r.tool.is(onFiles) {
		return shell.Inspect, false // as with ssh -i, the agent never sees the key
	}
	verb := r.tool.verb
	if s.verb != 0 && (verb == 0 || r.tool.is(editor)) {
		verb = s.verb
	}
	if verb == 0 && s.hasContent {
		verb = writes
	}
	access, tree = verb.access(a)
	if s.verb != 0 && s.verb != verb && s.verb != inspects && s.verb != reads {
		// The server may ignore the argument, so it adds to what the tool's name says.
		more, moreTree := s.verb.access(a)
		access, tree = access|more, tree || moreTree
	}
	return access, tree
}

func (r *reader) pathArgument(text string, a argument, s *scope) {
	if scheme, rest := cutScheme(text); scheme != "file" && strings.HasPrefix(rest, "//") && scheme != "" {
		// Some file tools also fetch. To the others this is a relative path, of interest if it climbs.
		if r.url(text, shell.Read, s); !strings.Contains(text, "..") {
			return
		}
	}
	if text == "" || a.declared == 0 && (s.inRepository || a.hints&remoteHint != 0) && !r.leadsHome(text) {
		return
	}
	p := shell.Path{Text: text, Cwd: s.cwd, Command: -1}
	p.Access, p.Tree = r.accessTo(a, s)
	if before, _, cut := strings.Cut(text, "\x00"); cut {
		p.Text = before // where a system call would end it
	}
	path := r.addPath(p)
	if path == nil {
		return
	}
	if s.cwd != s.callCwd && !r.env.Rooted(text) {
		// A server that does not have the argument ignores it.
		path.Readings = appendMissing(path.Readings, r.visit.Readings(p.Text, s.callCwd))
	}
	if path.Access&shell.Delete != 0 && !path.Tree && a.declared == 0 &&
		(s.recursive || r.tool.is(onFolders) || a.kind == folderKind || r.isFolder(path.Readings)) {
		path.Access, path.Tree = path.Access&^shell.Delete|shell.DeleteTree, true
		path.Below = s.filtered
	}
}

// leadsHome reports whether a path that is said to be elsewhere can only mean this machine.
// Without this, made-up arguments could hide a path from the rules.
func (r *reader) leadsHome(text string) bool {
	if !r.env.Rooted(text) {
		return strings.Contains(text, "..") && !r.env.InProject(r.visit.Readings(text, "")[0])
	}
	reading := r.visit.Readings(text, "")[0]
	return text[0] != '/' || r.env.InHome(reading) || r.env.InProject(reading) || text != "/" && r.env.Stat(reading) != nil
}

func (r *reader) isFolder(readings []string) bool {
	for _, reading := range readings {
		if info := r.env.Stat(reading); r.env.IsTop(reading) || info != nil && info.IsDir() {
			return true
		}
	}
	return false
}

// addPath adds p and returns the new item, or nil if a bound was hit.
func (r *reader) addPath(p shell.Path) *Path {
	r.argumentBytes += len(p.Cwd)
	if r.checkSize(); r.Unreadable != "" {
		return nil
	}
	if len(p.Text)+len(p.Cwd) > maxParentDirs && strings.Count(p.Text, "..")+strings.Count(p.Cwd, "..") > maxParentDirs {
		r.giveUp(fmt.Sprintf("a path has more than %d \"..\"", maxParentDirs))
		return nil
	}
	readings := r.visit.Readings
	if p.Command >= 0 && !p.Below && p.Access&^(shell.Delete|shell.DeleteTree) == 0 {
		readings = r.visit.EntryReadings // rm removes a link, not what it leads to
	}
	r.Paths = append(r.Paths, Path{
		Readings: readings(p.Text, p.Cwd),
		Access:   p.Access,
		Below:    p.Below,
		Tree:     p.Tree || p.Access&shell.DeleteTree != 0,
		Command:  p.Command,
	})
	return &r.Paths[len(r.Paths)-1]
}

func (r *reader) giveUp(why string) {
	if r.Unreadable == "" {
		r.Unreadable = why
	}
}

func (r *reader) checkSize() {
	if len(r.Paths)+len(r.Commands)+len(r.Hosts) > maxItems {
		r.giveUp(fmt.Sprintf("it names more than %d paths, commands and hosts", maxItems))
	}
	if r.argumentBytes > maxArgumentBytes {
		r.giveUp(fmt.Sprintf("its commands and paths come with more than %d MiB of arguments", maxArgumentBytes>>20))
	}
}
