package shell

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// The expand package of mvdan.cc/sh cannot carry unknown text, and fails where this has to go on,
// so words are expanded here.

type quoting uint8

const (
	unquoted quoting = iota
	inQuotes
	inHeredoc
)

// An expansion collects the fields that a word turns into.
type expansion struct {
	splits  bool // What is unquoted is split into fields and may be a glob.
	fields  []value.Value
	current value.Builder
	started bool // The current text is a field even if it is empty.
}

func (e *expansion) add(text value.Value, quotes quoting) {
	if e.splits && quotes == unquoted {
		text = text.AsGlob()
	}
	e.current.Add(text)
	e.started = e.started || !text.IsEmpty() || quotes != unquoted
}

func (e *expansion) endField() {
	field := e.current.Value()
	if field.IsGlob() && !field.ContainsAny("*?]") { // A bracket that is never closed is no wildcard.
		field = field.WithoutGlob()
	}
	if e.started {
		e.fields = append(e.fields, field)
	}
	e.current, e.started = value.Builder{}, false
}

// fields expands words as the arguments of a command.
func (w *walker) fields(words ...*syntax.Word) []value.Value {
	fields := make([]value.Value, 0, len(words))
	for _, word := range words {
		w.SpendSteps(1)
		if text, ok := plainText(word.Parts); ok {
			fields = append(fields, value.Decode(text))
			continue
		}
		e := expansion{splits: true, fields: fields}
		w.expandBraces(w.findBraces(word), func(parts []syntax.WordPart) {
			w.expand(&e, parts, unquoted)
			e.endField()
		})
		fields = e.fields
	}
	return fields
}

// text expands a word without splitting it, as in an assignment.
func (w *walker) text(word *syntax.Word) value.Value {
	if word == nil {
		return value.Value{}
	}
	var e expansion
	w.expand(&e, word.Parts, unquoted)
	return e.current.Value()
}

// plainText returns the text of a word that needs no expanding, as most do not.
func plainText(parts []syntax.WordPart) (string, bool) {
	if len(parts) != 1 {
		return "", false
	}
	switch p := parts[0].(type) {
	case *syntax.Lit:
		return p.Value, !strings.ContainsAny(p.Value, `\~*?[{%`)
	case *syntax.SglQuoted:
		return p.Value, !p.Dollar
	case *syntax.DblQuoted:
		return plainText(p.Parts)
	}
	return "", false
}

func (w *walker) expand(e *expansion, parts []syntax.WordPart, quotes quoting) {
	w.SpendSteps(1)
	w.Enter()
	defer w.Leave()
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			w.expandLiteral(e, p.Value, quotes)
		case *syntax.SglQuoted:
			text := value.Decode(p.Value)
			if p.Dollar {
				text = text.DecodeEscapes()
			}
			w.SpendBytes(text.Len())
			e.add(text, inQuotes)
		case *syntax.DblQuoted:
			e.started = e.started || len(p.Parts) == 0
			w.expand(e, p.Parts, inQuotes)
		case *syntax.ParamExp:
			switch {
			case isPowerShellEnv(p, parts[i+1:]) && !w.assigned(p.Param.Value).isSet:
				w.looksLikeWindows = w.looksLikeWindows || w.owner == item.NoCommand
				e.add(value.Of("$env"), inQuotes)
			case w.forPowerShell && p.Short && !w.assigned(p.Param.Value).isSet:
				e.add(value.Of("$"+p.Param.Value), inQuotes)
			default:
				w.insert(e, w.parameter(p), quotes)
			}
		case *syntax.CmdSubst:
			w.insert(e, []value.Value{w.substitute(p.Stmts)}, quotes)
		case *syntax.ProcSubst:
			printed := w.capture(func() { w.subshell(func() { w.list(p.Stmts) }) })
			file := value.Of("/dev/fd/" + strconv.Itoa(63+len(w.files)))
			w.store(file, printed)
			e.add(file, inQuotes)
		case *syntax.ExtGlob:
			e.add(value.Of("*"), quotes)
		case *syntax.ArithmExp:
			e.add(w.mode.expandArithmetic(p), inQuotes)
		}
	}
}

func (w *walker) expandLiteral(e *expansion, encoded string, quotes quoting) {
	w.SpendBytes(len(encoded))
	if quotes != inHeredoc && w.owner == item.NoCommand && windows.IsWindowsWord(encoded) {
		w.looksLikeWindows = true
	}
	text := value.NewCursor(value.Decode(encoded))
	if quotes == unquoted && !e.started && text.At("~") {
		user, _, _ := strings.Cut(text.Rest()[1:], "/")
		if home, ok := w.homeOf(user); ok {
			e.add(home, inQuotes)
			text.Take(1 + len(user))
		}
	}
	quotable := [...]string{inQuotes: "$`\\\"", inHeredoc: "$`\\"}[quotes]
	for !text.AtEnd() {
		e.add(text.While(func(c byte) bool { return c != '\\' }), quotes)
		if !text.Skip(`\`) {
			break
		}
		if text.AtEnd() || quotes != unquoted && !text.AtAny(quotable) {
			e.add(value.Of(`\`), inQuotes)
		} else {
			e.add(text.Take(1), inQuotes)
		}
	}
}

// insert adds the result of an expansion, which is an array's values or a single one.
func (w *walker) insert(e *expansion, values []value.Value, quotes quoting) {
	for i, v := range values {
		w.SpendSteps(1)
		w.SpendBytes(v.Len())
		if i > 0 && e.splits {
			e.endField()
		} else if i > 0 {
			e.add(space, quotes)
		}
		if !e.splits || quotes != unquoted {
			e.add(v, quotes)
			continue
		}
		separators := strings.ReplaceAll(w.valueOf("IFS").String(), item.Unknown, "")
		w.SpendBytes(v.Len() * (len(separators) / 4))
		rest := value.NewCursor(v)
		for {
			end := strings.IndexAny(rest.Rest(), separators)
			if end < 0 {
				break
			}
			w.SpendSteps(1)
			e.add(rest.Take(end), quotes)
			e.endField()
			_, separatorSize := utf8.DecodeRuneInString(rest.Rest())
			rest.Take(separatorSize)
		}
		e.add(rest.Take(v.Len()), quotes)
	}
}

// homeOf expands ~user.
func (w *walker) homeOf(user string) (value.Value, bool) {
	switch user {
	case "":
		return w.valueOf("HOME"), true
	case "+":
		return w.cwd, true
	case "-":
		return w.valueOf("OLDPWD"), true
	}
	dir, ok := paths.HomeOf(user, w.env.Home)
	return value.Of(dir), ok && !strings.Contains(user, `\`)
}

// isPowerShellEnv recognizes the start of $env:NAME.
func isPowerShellEnv(p *syntax.ParamExp, after []syntax.WordPart) bool {
	if !p.Short || !strings.EqualFold(p.Param.Value, "env") || len(after) == 0 {
		return false
	}
	next, ok := after[0].(*syntax.Lit)
	return ok && len(next.Value) > 1 && next.Value[0] == ':' && value.IsLetter(next.Value[1])
}
