package intent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/shell"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// commands reads the members of one object that make up a command line together, and marks
// them as read.
func (r *reader) commands(members []member, s *scope) {
	var args []string
	var argsText, stdin string
	var argsMembers []*member
	var throughShell, found bool
	for i := range members {
		switch m := &members[i]; {
		case m.kind == argsKind:
			if list, ok := r.words(m.value); ok {
				args, argsMembers = append(args, list...), append(argsMembers, m)
			} else if m.value.Kind() == wire.String {
				argsText, argsMembers = argsText+" "+m.value.Text(), append(argsMembers, m)
			}
		case m.name == "stdin" && m.value.Kind() == wire.String:
			stdin = " <<< " + quote(m.value.Text())
		case m.name == "shell":
			throughShell = m.value.IsTrue()
		}
	}
	for i := range members {
		m := &members[i]
		if m.kind != commandKind && (m.kind != programKind || argsMembers == nil && !r.tool.is(terminal|executes)) {
			continue
		}
		if list, ok := r.words(m.value); ok {
			r.commandList(append(list, args...), strings.HasSuffix(m.noun, "s"), s)
		} else if m.value.Kind() == wire.String {
			r.commandLine(m.value.Text(), args, argsText+stdin, throughShell, s)
		} else {
			continue
		}
		m.argument, found = declaredArgument(RoleText), true
	}
	if !found && argsMembers != nil {
		switch {
		case r.tool.program != "":
			r.commandLine(r.tool.program, args, argsText, throughShell, s)
		case r.tool.is(terminal|executes) && !r.tool.is(onParts|interpreter) || argsMembers[0].noun == "argv":
			r.commandList(args, false, s)
			r.commandLine(argsText, nil, "", true, s)
		default:
			return
		}
	}
	for _, m := range argsMembers {
		m.argument = declaredArgument(RoleText)
	}
}

// words returns the items of a list of scalars, which may be JSON inside a string.
func (r *reader) words(v wire.Value) ([]string, bool) {
	if inner, ok := r.embeddedJSON(v); ok {
		v = inner
	}
	var list []string
	for item := range v.Items() {
		switch item.Kind() {
		case wire.String:
			list = append(list, item.Text())
		case wire.Object, wire.Array:
			return nil, false
		default:
			list = append(list, string(item.Raw()))
		}
	}
	return list, v.Kind() == wire.Array
}

// commandList reads a list that is either one program with its arguments or several command lines.
func (r *reader) commandList(list []string, several bool, s *scope) {
	if len(list) == 0 {
		return
	}
	if !several && !strings.Contains(list[0], " ") {
		r.commandLine(list[0], list[1:], "", false, s)
		return
	}
	// They may share one shell, where a cd lasts, or each get their own.
	for _, line := range list {
		r.commandLine(line, nil, "", true, s)
	}
	if len(list) > 1 {
		r.merge(shell.Script(strings.Join(list, "\n"), r.shellEnv(s)))
	}
	if len(list) > 1 && !several {
		r.merge(shell.Argv(list, r.shellEnv(s))) // a program with a space in its path
	}
}

// commandLine reads a command, the list of arguments that comes with it, and more shell text.
func (r *reader) commandLine(command string, args []string, more string, throughShell bool, s *scope) {
	if strings.TrimSpace(command) == "" && len(args) == 0 || r.Unreadable != "" {
		return
	}
	if r.tool.is(patches) && r.tool.verb == writes && r.patch(strings.Join(append(args, command), "\n"), s) {
		return
	}
	env := r.shellEnv(s)
	if r.tool.is(interpreter) && !r.tool.is(terminal) {
		r.merge(shell.Code(command, env))
	}
	isOperator := func(arg string) bool { return among(arg, "| || && ; & > >> < 2>&1") }
	oneWord := !strings.ContainsAny(command, " \t\n;|&<>$`'\"(")
	if len(args) > 0 && (oneWord || r.env.Rooted(command)) {
		r.merge(shell.Argv(append([]string{command}, args...), env))
		// An operator among the arguments is only of use if the server joins them for a shell.
		if oneWord && more == "" && !throughShell && !slices.ContainsFunc(args, isOperator) {
			return
		}
	}
	line := []string{command}
	for _, arg := range args {
		if !throughShell && !isOperator(arg) {
			arg = quote(arg)
		}
		line = append(line, arg)
	}
	text := strings.Join(line, " ") + more
	r.merge(shell.Script(text, env))
	if first, _, _ := strings.Cut(strings.TrimSpace(command), " "); r.tool.program != "" && first != r.tool.program {
		r.merge(shell.Script(r.tool.program+" "+text, env)) // git{command: "push -f"}
	}
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// code reads an argument that holds a program's text.
func (r *reader) code(v wire.Value, a argument, s *scope) {
	if a.declared == 0 && !r.tool.is(terminal|executes) && r.tool.verb != 0 {
		return // code that is saved, searched for or reviewed is text
	}
	text, env := v.Text(), r.shellEnv(s)
	isShell := among(s.language, shellLanguages) || s.language == "" && r.tool.is(terminal) && !r.tool.is(interpreter)
	undecided := s.language == "" && a.kind == scriptKind && !r.tool.is(interpreter)
	if isShell || undecided {
		r.merge(shell.Script(text, env))
	}
	if !isShell {
		r.merge(shell.Code(text, env))
	}
}

func (r *reader) shellEnv(s *scope) shell.Env {
	env := shell.Env{Home: r.env.Home, Temp: r.env.Temp, Project: r.env.Project, ReadDir: r.env.ReadDir}
	env.Cwd = cmp.Or(s.cwd, r.env.Project, r.env.Home)
	return env
}

// merge adds what a script does.
func (r *reader) merge(result shell.Result) {
	first := len(r.Commands)
	renumber := func(command int) int {
		if command < 0 {
			return -1
		}
		return first + command
	}
	r.Commands = slices.Grow(r.Commands, len(result.Commands))
	for _, c := range result.Commands {
		r.Commands = append(r.Commands, Command{c})
	}
	r.Paths = slices.Grow(r.Paths, len(result.Paths))
	for _, p := range result.Paths {
		p.Command = renumber(p.Command)
		r.addPath(p)
	}
	for _, h := range result.Hosts {
		r.addHosts(h.Text, renumber(h.Command))
	}
	r.giveUp(result.Unreadable)
	r.checkSize()
}

func appendMissing(list, more []string) []string {
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
