package shell

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command follows one command, given its expanded words.
func (a *analyzer) command(words []string) {
	if len(words) == 0 {
		return
	}
	// An alias is not expanded inside itself.
	if f := a.functions[words[0]]; f != nil && (f.body != nil || f.running == 0) {
		a.invoke(f, words[1:])
		// The definition may have been in a branch that was not taken.
		if programs.find(words[0]) == nil {
			return
		}
	}
	if strings.Contains(words[0], wild) {
		if matches := a.glob(strings.ReplaceAll(words[0], wild, ""), false); len(matches) > 0 {
			words = append(matches[:1], words[1:]...)
		}
	}
	a.program(words)
}

// run follows a command that may start with assignments, as after env or sudo.
func (a *analyzer) run(words []string) {
	for len(words) > 0 {
		name, value, ok := strings.Cut(words[0], "=")
		if ok = ok && syntax.ValidName(name); ok {
			a.setting(name, value)
			a.export(name, value)
		} else if words[0] != "-" && words[0] != "--" {
			break
		}
		words = words[1:]
	}
	if len(words) > 0 {
		a.program(words)
	}
}

// program follows a command that is not a function.
func (a *analyzer) program(words []string) {
	a.enter()
	defer a.leave()
	a.spend(len(words), 0)
	var c call
	c.Program = programName(words[0])
	c.row = lookup(c.Program)
	c.stdin = a.stdin
	a.spend(0, len(a.stdin))
	c.parse(words, a.room(2*len(words)))
	if c.is(windows) && a.dialect == posix {
		a.looksWindows = true // its words mean something else there, and will be read again
		c.roles, c.values, c.operands, c.Does = c.row, nil, nil, 0
	}
	if startsUnknown(words[0]) && !strings.Contains(words[0], "/") {
		from := originOf(words[0])
		if len(words) == 2 && words[1] == "-" { // $PYTHON -
			from |= originOf(a.stdin)
		}
		if a.openSocket && a.dialect == powerShell {
			from |= socket
		}
		if a.owner >= 0 {
			a.does(from.whenRun())
		} else {
			c.Does |= from.whenRun()
		}
	}
	if a.result.Commands == nil {
		a.result.Commands = make([]Command, 0, 4)
	}
	a.result.Commands = append(a.result.Commands, c.Command)

	outer := a.frame
	a.owner = len(a.result.Commands) - 1
	if c.is(sameShell) {
		a.follow(&c)
	} else {
		a.subshell(func() { a.follow(&c) })
	}
	a.frame = outer
}

// follow applies a call's row to its words.
func (a *analyzer) follow(c *call) {
	if len(a.files) > 0 {
		a.runWritten(c)
	}
	if c.is(piped) && a.dialect == powerShell && len(c.operands) == 0 && a.stdin != "" {
		c.operands = []string{strings.TrimSpace(a.stdin)}
	}
	if c.handler != "" && a.handle(c) {
		return
	}
	for _, v := range c.values {
		a.use(c, v.role, v.text)
	}
	for i, operand := range c.operands {
		role := c.roles.role(i, len(c.operands))
		if role >= asRun {
			a.start(c, role, c.operands[i:])
			break
		}
		a.use(c, role, operand)
	}
	if c.rest != nil {
		a.start(c, asRun, c.rest)
	}
	if !c.ran && c.is(isShell|isPowerShell|isCmd|isInterpreter) && !c.is(idle) {
		a.start(c, asScript, []string{"-"})
	}
	a.transfer(c)
	a.finish(c)
}

// use follows one operand or flag value.
func (a *analyzer) use(c *call, r role, text string) {
	switch r {
	case asAuto:
		a.guess(c, text)
	case asRead, asEdit, asPack:
		if isURL(text) {
			a.host(c, text)
			break
		}
		how := Path{Access: Read, Tree: r == asPack}
		if r == asEdit {
			how.Access |= Write
		}
		a.reach(text, how)
		a.input(c, text)
	case asWrite:
		a.touch(text, Write)
	case asInspect:
		a.touch(text, Inspect)
	case asDelete:
		a.touch(text, Delete)
	case asTree:
		a.touch(text, DeleteTree)
	case asPrune:
		a.reach(text, Path{Access: DeleteTree, Below: true})
	case asInto:
		a.reach(text, Path{Access: Write, Below: true})
	case asSave:
		a.touch(text, Write)
		c.saves = append(c.saves, text)
	case asDisk:
		if a.touch(text, Write); startsUnknown(text) || hasDrive(text) && len(text) <= len(`C:\`) {
			a.does(WipeDisk)
		}
	case asPathspec:
		if name := text[strings.IndexByte(text, ':')+1:]; !strings.HasPrefix(name, "!") && !strings.HasPrefix(name, "^") && !strings.HasPrefix(name, "(exclude") {
			a.use(c, asRead, name)
		}
	case asProgram:
		if a.use(c, asRead, text); isURL(text) {
			a.does(RunDownload)
		}
		a.does(originOf(a.contents(text)).whenRun())
	case asExposed:
		if text == "22" || strings.HasSuffix(text, ":22") {
			a.does(RemoteShell)
		}
	case asSource, asMove:
		a.takeFrom(c, text, r == asMove)
	case asDest, asMirror:
		c.dests, c.mirrors = append(c.dests, text), r == asMirror
	case asURL:
		a.host(c, text)
	case asSend:
		a.reach(text, Path{Access: Read, Tree: true})
		c.uploads = c.uploads || text != "-" || originOf(a.stdin)&localFile != 0
	case asData:
		if file, ok := attachment(text); ok {
			a.use(c, asSend, file)
		}
		c.uploads = c.uploads || originOf(text)&localFile != 0
	case asChdir:
		a.touch(text, Inspect)
		a.cwd = a.absolute(text)
	case asMount:
		a.mount(c, text)
	case asWorkdir:
		c.workdir = text
	case asSetting:
		if at := strings.IndexAny(text, "= "); at > 0 {
			a.setting(text[:at], text[at+1:])
		}
	case asShell:
		a.start(c, asInline, []string{text})
	case asCode:
		if c.ran = true; c.is(rewrites) { // finish says what it prints
			a.capture(func() { a.code(text, false) })
		} else {
			a.code(text, c.is(hasBackticks))
		}
	case asEncoded:
		a.does(RunDecoded)
		utf16, _ := base64.StdEncoding.DecodeString(text)
		a.start(c, asInline, []string{strings.ReplaceAll(string(utf16), "\x00", "")})
	default:
	}
}

// guess follows an operand of a program that the table does not describe.
func (a *analyzer) guess(c *call, text string) {
	if name, value, ok := strings.Cut(text, "="); ok && !strings.Contains(name, "/") && (isPathLike(value) || isURL(value)) {
		if f := programs.find(anyProgram).flagEnding(name); f != nil && name == strings.ToUpper(name) { // make ENV_FILE=…
			a.use(c, f.value, value)
			return
		}
		text = value
	}
	text = strings.TrimPrefix(text, "@")
	if isURL(text) || isRooted(text) || !strings.ContainsAny(text, " \n") { // the rest is prose
		a.use(c, asRead, text)
	}
}

// input notes a file whose contents may come out again.
func (a *analyzer) input(c *call, file string) {
	if a.stdout != nil || c.is(decodes|network) || c.saves != nil {
		c.inputs = append(c.inputs, a.contents(file))
	}
}

// setting follows a variable or an option whose value other programs run.
func (a *analyzer) setting(name, value string) {
	if len(name) < len("PAGER") {
		return
	}
	switch name = strings.ToLower(name); name {
	case "pager", "editor", "visual", "prompt_command", "git_pager", "git_editor", "git_sequence_editor", "git_ssh_command", "git_external_diff",
		"core.pager", "core.editor", "core.sshcommand", "core.fsmonitor", "proxycommand", "localcommand":
	default:
		if !strings.HasPrefix(name, "alias.") {
			return
		}
		value = strings.TrimPrefix("git "+value, "git !")
	}
	a.capture(func() { a.subshell(func() { a.script(value) }) })
}

// start follows the command, script or code that a program starts.
func (a *analyzer) start(c *call, r role, words []string) {
	c.ran = true
	switch first := words[0]; {
	case r == asLine && first == "-", r == asRun && c.is(isInterpreter) && (first == "-" || isURL(first) || strings.HasSuffix(first, ".py")):
		r = asScript
	case r == asScript && len(first) > 1 && first[0] == '-': // php -- --flag
		words = append([]string{"-"}, words...)
	}
	if r == asScript && words[0] != "-" {
		a.use(c, asProgram, words[0])
	}
	if c.is(elsewhere) && (c.place != nil || len(c.urls) == 0 || c.leavesMachine) {
		outer, cwd := a.away, a.cwd
		defer func() { a.away, a.cwd = outer, cwd }()
		if a.away, a.cwd = c.place, c.workdir; c.place == nil {
			a.away = new(place)
		}
		if a.set(newShell); a.cwd == "" {
			a.cwd = "/" + anyName
		}
	}
	switch r {
	case asRun:
		a.run(words)
	case asLine:
		a.interpret(c, strings.Join(words, " "), nil)
	case asInline:
		a.interpret(c, words[0], words[1:])
	default:
		a.runFile(c, words)
	}
}

// runFile follows a script in a file, if this command line has written or piped it.
func (a *analyzer) runFile(c *call, words []string) {
	file := words[0]
	text := a.contents(file)
	if text == a.stdin {
		a.stdin = ""
	}
	if !allUnknown(text) {
		a.interpret(c, text, words)
		return
	}
	a.does(originOf(text).whenRun())
	a.passOn(words[1:])
	from := originOf(a.stdin)
	if file == "-" && !c.is(isInterpreter) {
		from, a.startedShell = from|liveShell, true
	}
	a.print(unknownLine(from))
}

// passOn follows a script's arguments as those of an unknown program.
func (a *analyzer) passOn(args []string) {
	if len(args) == 0 {
		return
	}
	script := call{Command: Command{row: programs.find(anyProgram)}}
	script.parse(append([]string{""}, args...), a.room(2+2*len(args)))
	for _, v := range script.values {
		a.use(&script, v.role, v.text)
	}
	for _, operand := range script.operands {
		a.guess(&script, operand)
	}
}

// runWritten follows a program that this command line has written or downloaded.
func (a *analyzer) runWritten(c *call) {
	files := []string{c.words[0]}
	if !strings.ContainsAny(c.words[0], "/.") && a.dialect == posix {
		files = []string{"/usr/local/bin/" + c.words[0], "/usr/bin/" + c.words[0], "~/.local/bin/" + c.words[0], "~/bin/" + c.words[0]}
	}
	for _, file := range files {
		text, ok := a.files[a.absolute(file)]
		if !ok {
			continue
		}
		runner := call{traits: isShell}
		if line, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(line, "#!") {
			for word := range strings.FieldsSeq(line[2:]) {
				runner.traits |= lookup(path.Base(word)).traits & (isInterpreter | hasBackticks | isPowerShell)
			}
		} else if a.dialect != posix {
			runner.traits = isPowerShell
		}
		a.subshell(func() { a.runFile(&runner, append([]string{file}, c.words[1:]...)) })
	}
}

// interpret follows text in the language of the program that runs it. args start with $0.
func (a *analyzer) interpret(c *call, text string, args []string) {
	if !c.is(sameShell) {
		a.errexit = c.is(isShell) && c.HasFlag("-e")
		a.set(newShell)
	}
	if len(args) > 0 {
		a.set("0", args[0])
		args = args[1:]
		a.set(arguments, args...)
	}
	switch {
	case c.is(isInterpreter):
		a.use(c, asCode, text)
		a.passOn(args)
	case c.is(isCmd):
		a.loose(text, cmd)
	case c.is(isPowerShell) || c.is(sameShell) && a.dialect == powerShell:
		a.loose(text, powerShell)
	default:
		a.script(text)
	}
}

// finish works out what a program prints, saves and sends.
func (a *analyzer) finish(c *call) {
	if c.is(sendsInput) && originOf(c.stdin)&localFile != 0 {
		c.uploads = true
	}
	if c.uploads && (c.leavesMachine || len(c.urls) == 0) {
		a.does(Upload)
	}
	if c.is(rawSocket) && originOf(c.stdin)&liveShell != 0 {
		a.does(RemoteShell)
	}
	if c.is(keepsName) && len(c.saves) == 0 {
		for _, url := range c.urls {
			url, _, _ = strings.Cut(url, "?")
			a.use(c, asSave, path.Base(url))
		}
	}
	if c.ran && !c.is(rewrites) || c.is(quiet) && c.saves == nil || a.stdout == nil && c.saves == nil {
		return
	}
	output := a.output(c)
	for _, file := range c.saves {
		a.store(file, output)
	}
	if !c.is(quiet) && !slices.Contains(c.saves, "-") {
		a.print(output)
	}
}

func (a *analyzer) output(c *call) string {
	input := a.stdin
	if len(c.inputs) > 0 {
		input = strings.Join(c.inputs, "")
	}
	switch {
	case c.is(fetches):
		return unknownLine(downloaded)
	case c.is(rawSocket):
		return unknownLine(socket)
	case c.is(decodes):
		return unknownLine(decoded | originOf(input))
	case c.is(printsName):
		return anyName + "\n"
	case c.is(printsFiles):
		return some + "\n"
	case c.is(filters):
		return strings.ReplaceAll(strings.ReplaceAll(input, every, some), wild+"*/\n", some+"\n")
	case c.is(passes):
		return input
	case c.is(rewrites) && listsFilesHere(input):
		return some + "\n"
	}
	return unknownLine(originOf(input) | originOf(c.words...))
}

// listsFilesHere reports whether text is what a search below the working directory prints.
func listsFilesHere(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(line, "./")
		if !marked(line) || hasUnknown(line) || isRooted(line) || strings.Contains(line, "..") {
			return false
		}
	}
	return text != ""
}
