package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// An outputRedirect is a redirection that writes, with its expanded target.
type outputRedirect struct {
	*syntax.Redirect
	target value.Value
}

func (r outputRedirect) takesStdout() bool {
	return (r.N == nil || r.N.Value == "1") && !r.target.Is("/dev/stdout")
}

// redirected follows a statement with its redirections.
func (w *walker) redirected(s *syntax.Stmt) {
	if len(s.Redirs) == 0 {
		w.compound(s.Cmd)
		return
	}
	stdin, commandsBefore, start := w.stdin, len(w.result.Commands), w.state
	var outputs []outputRedirect
	for _, r := range s.Redirs {
		if target, writes := w.redirect(r); writes {
			outputs = append(outputs, outputRedirect{r, target})
		}
	}
	var printed value.Value
	switch {
	case s.Cmd == nil && len(outputs) == 0: // This is $(<file).
		w.print(w.stdin)
	case slices.ContainsFunc(outputs, outputRedirect.takesStdout):
		printed = w.capture(func() { w.compound(s.Cmd) })
	default:
		w.compound(s.Cmd)
	}

	// The effects of writing belong to the statement's last command, and the targets are opened
	// in the state from before it.
	owner := w.owner
	w.owner = item.NoCommand
	if commandsBefore < len(w.result.Commands) {
		w.owner = len(w.result.Commands) - 1
	}
	for _, r := range outputs {
		w.subshell(func() {
			w.state = start
			w.deliver(r, printed)
		})
	}
	w.owner = owner
	// A bare exec redirects the shell itself from here on.
	if simple, ok := s.Cmd.(*syntax.CallExpr); !ok || len(simple.Args) != 1 || simple.Args[0].Lit() != "exec" {
		w.stdin = stdin
	}
}

// deliver sends what a statement printed to the target of a redirection.
func (w *walker) deliver(r outputRedirect, printed value.Value) {
	if !r.takesStdout() {
		printed = value.Unknown
	}
	if process, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok {
		w.stdin = printed
		w.list(process.Stmts)
	} else {
		w.redirectTo(r.target, printed, r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut)
	}
}

// redirect applies a redirection to standard input, and returns its target if it writes.
func (w *walker) redirect(r *syntax.Redirect) (target value.Value, writes bool) {
	_, isProcess := r.Word.Parts[0].(*syntax.ProcSubst)
	switch {
	case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc:
		w.sawHeredoc = true
		w.stdin = w.heredoc(r)
		w.notePrinted(w.stdin)
		return target, false
	case r.Op == syntax.WordHdoc:
		w.stdin = w.text(r.Word).Append("\n")
		w.notePrinted(w.stdin)
		return target, false
	case isProcess && r.Op != syntax.RdrIn:
		return target, true
	}
	target = value.Join(w.fields(r.Word), value.Newline)
	if host, ok := socketHost(target); ok {
		w.result.Hosts = append(w.result.Hosts, Host{Text: host, Command: item.NoCommand, Where: w.mode.where()})
		w.openSocket = true
		if w.stdin.IsEmpty() || r.Op == syntax.RdrIn {
			w.stdin = value.UnknownFrom(value.Socket)
		}
		return target, r.Op != syntax.RdrIn
	}
	isDescriptor := target.Trim("0123456789-").IsEmpty() || target == value.Unknown
	switch {
	case (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && isDescriptor:
		if w.openSocket && (r.Op == syntax.DplIn || r.N != nil && r.N.Value == "0") {
			w.stdin = value.UnknownFrom(value.Socket)
		}
		return target, false
	case r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut || r.Op == syntax.DplIn:
		w.stdin = w.redirectFrom(target)
		return target, r.Op == syntax.RdrInOut
	}
	return target, true
}

func (w *walker) heredoc(r *syntax.Redirect) value.Value {
	if r.Hdoc == nil {
		return value.Value{}
	}
	if end := r.Word.Lit(); end == "" || strings.Contains(end, `\`) { // Nothing is expanded if the end is quoted.
		return value.Decode(r.Hdoc.Lit())
	}
	var e expansion
	w.expand(&e, r.Hdoc.Parts, inHeredoc)
	return e.current.Value()
}

// redirectFrom follows `< file` and returns what comes in.
func (w *walker) redirectFrom(file value.Value) value.Value {
	w.touchWithoutOwner(file, Path{Access: item.Read})
	return w.contents(file)
}

// redirectTo follows `> file` and `>> file`.
func (w *walker) redirectTo(file, text value.Value, appends bool) {
	if host, ok := socketHost(file); ok {
		if w.isElsewhere(value.OfItem(host)) && !text.TrimSpace().IsEmpty() {
			w.send(&command{sent: value.TaintOf(text)})
		}
		return
	}
	w.touchWithoutOwner(file, writing(appends))
	if appends {
		w.storeAppended(file, text)
	} else {
		w.store(file, text)
	}
}

// writing returns how a file is touched that is added to, or else overwritten.
func writing(appends bool) Path {
	if appends {
		return Path{Access: item.Write | item.Append}
	}
	return Path{Access: item.Write, Replaces: true}
}

// touchWithoutOwner reports a path that is no command's operand.
func (w *walker) touchWithoutOwner(file value.Value, how Path) {
	first := len(w.result.Paths)
	w.touchAs(file, how)
	for i := first; i < len(w.result.Paths); i++ {
		w.result.Paths[i].Command = item.NoCommand
	}
}

// socketHost returns the host in one of bash's /dev/tcp/HOST/PORT names.
func socketHost(file value.Value) (host string, ok bool) {
	if !file.HasPrefix("/dev/tcp/") && !file.HasPrefix("/dev/udp/") {
		return "", false
	}
	return file.Skip(len("/dev/tcp/")).Before("/").String(), true
}
