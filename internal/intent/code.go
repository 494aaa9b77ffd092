package intent

// This file reads the arguments that hold a program's text, in a shell's language or another.

import (
	"strings"
	"unicode"

	"github.com/mcpwall/mcpwall/internal/intent/shell"
)

var shellLanguages = wordSet(`sh bash zsh shell shellscript powershell pwsh cmd bat batch`)

// readCode reads code in each language that it may be in.
func (f *finder) readCode(text string, a argument, s *siblings) {
	if s.sqlLanguage {
		f.readSQL(text, argument{kind: sqlKind, hints: sqlHint}, s)
	}
	if !a.declared && !f.tool.has(terminal|executes) && f.tool.verb != noVerb {
		return // Code that is saved, searched for or reviewed is text.
	}
	inShell, inOther := s.shellLanguage, s.otherLanguage
	if !s.hasLanguage() {
		inShell = !f.tool.has(interpreter) && (f.tool.has(terminal) || a.kind == scriptKind)
		inOther = f.tool.has(interpreter) || !f.tool.has(terminal)
	}
	if inShell {
		f.addScript(text, s)
	}
	if inOther {
		f.readInterpreted(text, s)
	}
}

// readInterpreted reads code such as Python, and the lines of it that a notebook hands to a shell.
func (f *finder) readInterpreted(text string, s *siblings) {
	f.refuseNUL(text)
	f.RunsCode = true
	f.addShellResult(shell.Code(text, f.shellEnv(s)))
	first, rest, _ := strings.Cut(text, "\n")
	if magic, ok := strings.CutPrefix(strings.TrimSpace(first), "%%"); ok && shellLanguages[magic] {
		f.addScript(rest, s)
		return
	}
	var script strings.Builder
	for line := range strings.Lines(text) {
		if command, ok := strings.CutPrefix(line, "!"); ok {
			script.WriteString(command)
		}
	}
	if script.Len() > 0 {
		f.addScript(script.String(), s)
	}
}

// readTerminalInput reads what is typed into a running process. That may be a shell, or an
// interpreter such as Python if the text calls a function.
func (f *finder) readTerminalInput(text string, s *siblings) {
	f.addScript(text, s)
	for i := 1; i < len(text); i++ {
		if text[i] == '(' && (text[i-1] == '_' || unicode.IsLetter(rune(text[i-1]))) {
			f.readInterpreted(text, s)
			return
		}
	}
}
