package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// simple follows assignments and a command.
func (w *walker) simple(c *syntax.CallExpr) {
	if w.isPowerShellAssignment(c) {
		// The reading as PowerShell finds the value.
		w.looksLikeWindows = true
		w.command(append([]value.Value{value.Of("=")}, w.fields(c.Args[2:]...)...))
		w.set(c.Args[0].Parts[0].(*syntax.ParamExp).Param.Value, value.AnyName)
		return
	}
	if len(c.Args) > 1 {
		name, _ := plainText(c.Args[0].Parts)
		w.forPowerShell = strings.HasPrefix(name, "pwsh") || strings.HasPrefix(strings.ToLower(name), "powershell")
	}
	firstPath, firstCommand := len(w.result.Paths), len(w.result.Commands)
	words := w.fields(c.Args...)
	w.forPowerShell = false
	if takesVariables(words) {
		w.markSubstitutedAsLoaded(c, firstPath, firstCommand)
	}
	before := w.variables
	for _, assignment := range c.Assigns {
		w.assign(assignment, len(words) > 0)
	}
	if len(words) == 0 {
		return
	}
	during := w.variables
	w.command(words)
	// Assignments before a command last only as long as it runs.
	if w.variables == during && len(w.otherBranches) == 0 {
		w.variables = before
		return
	}
	for _, assignment := range c.Assigns {
		w.restore(assignment.Name.Value, w.binding(before, assignment.Name.Value))
	}
}

// isPowerShellAssignment recognizes `$name = value`, which a POSIX shell takes for a command called "=".
func (w *walker) isPowerShellAssignment(c *syntax.CallExpr) bool {
	if len(c.Args) < 3 || w.owner != item.NoCommand || len(c.Args[0].Parts) != 1 {
		return false
	}
	p, ok := c.Args[0].Parts[0].(*syntax.ParamExp)
	if !ok || !p.Short || c.Args[1].Lit() != "=" {
		return false
	}
	_, known := w.lookup(p.Param.Value)
	return !known
}

func (w *walker) assign(s *syntax.Assign, exported bool) {
	name := s.Name.Value
	var values []value.Value
	if s.Append || s.Index != nil {
		values = slices.Clone(w.assigned(name).values)
		w.SpendSteps(len(values))
	}
	if s.Index != nil {
		w.substitutions(s.Index)
	}
	switch {
	case s.Array != nil:
		for _, element := range s.Array.Elems {
			if element.Index != nil {
				w.substitutions(element.Index)
			}
			if element.Value != nil {
				values = append(values, w.fields(element.Value)...)
			}
		}
	case s.Append && s.Index == nil && len(values) > 0:
		values[0] = value.Concat(values[0], w.text(s.Value))
		w.SpendBytes(values[0].Len())
	default:
		w.holdAssigned(name, func() { values = append(values, w.text(s.Value)) })
		w.setting(name, values[len(values)-1])
	}
	w.set(name, values...)
	w.variables.exported = w.variables.exported || exported
}

// declare follows export, local, declare and readonly.
func (w *walker) declare(c *syntax.DeclClause) {
	words := []value.Value{value.Of(c.Variant.Value)}
	exported := c.Variant.Value == "export"
	for _, arg := range c.Args {
		firstPath, firstCommand := len(w.result.Paths), len(w.result.Commands)
		if arg.Name != nil && c.Variant.Value == "local" {
			w.mode.declareLocal(arg)
		}
		switch {
		case arg.Name == nil: // This is a flag, or a word that has to be expanded first.
			for _, word := range w.fields(arg.Value) {
				words = append(words, word)
				exported = exported || word.Is("-x")
				if name, assigned, ok := word.Cut("="); ok {
					w.export(name.String(), assigned)
				}
			}
			if c.Variant.Value == "export" {
				w.markSubstitutedAsLoaded(arg, firstPath, firstCommand)
			}
			continue
		case !arg.Naked:
			w.assign(arg, exported)
		case exported:
			w.variables = w.variables.with(arg.Name.Value, w.binding(w.variables, arg.Name.Value).alternatives, true)
		}
		words = append(words, value.Of(arg.Name.Value))
	}
	w.command(words)
}

// setting follows a variable or an option whose value other programs run.
func (w *walker) setting(name string, script value.Value) {
	name = strings.ToLower(name)
	switch name {
	case "pager", "editor", "visual", "prompt_command", "proxycommand", "localcommand",
		"git_pager", "git_editor", "git_sequence_editor", "git_ssh_command", "git_external_diff",
		"core.pager", "core.editor", "core.sshcommand", "core.fsmonitor":
	default:
		if !strings.HasPrefix(name, "alias.") {
			return
		}
		script = value.Concat(value.Of("git "), script).TrimPrefix("git !")
	}
	w.capture(func() { w.subshell(func() { w.mode.shellText(script) }) })
}
