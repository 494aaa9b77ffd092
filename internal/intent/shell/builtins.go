package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// builtin follows a command that changes the shell itself, and reports whether the command is one.
func (w *walker) builtin(c *command) bool {
	first := c.FirstOperand()
	switch c.Handler {
	case "cd":
		if first.IsEmpty() {
			first = w.valueOf("HOME")
		} else if first.Is("-") {
			first = w.valueOf("OLDPWD")
		}
		w.chdir(first)
	case "pushd":
		stack := w.assigned(dirStack).values
		w.SpendSteps(len(stack))
		w.set(dirStack, append(slices.Clip(stack), w.cwd)...)
		w.chdir(cmp.Or(first, value.Unknown))
	case "popd":
		if stack := w.assigned(dirStack).values; len(stack) > 0 {
			w.set(dirStack, stack[:len(stack)-1]...)
			w.set("OLDPWD", w.cwd)
			w.cwd = stack[len(stack)-1]
		}
	case "set":
		w.setOptions(c)
	case "shift":
		count, err := strconv.Atoi(first.String())
		if err != nil || count < 0 {
			count = 1
		}
		if args, known := w.lookup(arguments); known {
			w.set(arguments, args[min(count, len(args)):]...)
		}
	case "unset":
		for _, name := range c.Operands {
			w.set(name.String(), value.Value{})
		}
	case "alias":
		for _, definition := range c.Operands {
			if name, text, ok := definition.Cut("="); ok {
				w.define(name.String(), &function{alias: text})
			}
		}
	case "trap": // It runs when the shell ends. No command can have this name.
		w.define("trap ", &function{alias: first.Append("\n:"), isTrap: true})
		w.set(hasTrap)
	case "read":
		if array, ok := c.ValueOf("-a"); ok {
			w.set(array.String(), w.collect(w.stdin.Fields())...)
		} else {
			w.read(&c.ParsedCommand, w.inputLines())
		}
	default:
		return false
	}
	return true
}

// chdir follows a cd, which may fail and leave the script where it was.
func (w *walker) chdir(dir value.Value) {
	w.touch(dir, item.Inspect)
	stayed := w.state
	w.set("OLDPWD", w.cwd)
	w.cwd, w.status = w.absolute(dir), succeeded
	if w.exitsOnError || w.dialect != windows.POSIX || !w.cwd.IsExact() || w.cwd == stayed.cwd {
		return
	}
	stayed.status = failed
	if stayed.missingDir.IsEmpty() || w.willExist(stayed.missingDir) == w.willExist(w.cwd) {
		stayed.missingDir = w.cwd
	}
	w.otherBranches = append(slices.Clip(w.otherBranches), stayed)
}

// willExist reports whether a cd into dir can be trusted: the folder is there now, or a command
// other than cd has named it, as mkdir and git clone do.
func (w *walker) willExist(dir value.Value) bool {
	if dir.Base().Has(value.AnyName) || dir.Is(w.env.Home) || strings.HasPrefix(w.env.Cwd+"/", dir.String()+"/") {
		return true
	}
	isInside := func(p value.Value) bool {
		w.SpendBytes(1)
		return p.HasPrefix(dir.String())
	}
	if slices.ContainsFunc(w.checked, isInside) {
		return true
	}
	w.SpendBytes(len(w.result.Paths) + len(w.result.Hosts))
	name := dir.Base().String()
	isMade := func(p Path) bool { return p.Access&(item.Read|item.Write) != 0 && strings.Contains(p.Text, name) }
	isCloned := func(h Host) bool { return strings.Contains(h.Text, "/"+name) }
	return slices.ContainsFunc(w.result.Paths, isMade) || slices.ContainsFunc(w.result.Hosts, isCloned) || w.isDir(dir)
}

// setOptions follows the set builtin, which in cmd and PowerShell assigns a variable.
func (w *walker) setOptions(c *command) {
	option, _ := c.ValueOf("-o")
	w.showsVariables = w.showsVariables || c.HasFlag("-x", "-v") || option.Is("xtrace") || option.Is("verbose")
	w.exitsOnError = w.exitsOnError || c.HasFlag("-e") || option.Is("errexit")
	w.exitsOnError = w.exitsOnError && !slices.Contains(c.Operands, value.Of("+e"))
	if w.dialect != windows.POSIX {
		if name, assigned, ok := value.Join(c.Operands, space).Cut("="); ok {
			w.export(strings.ToUpper(name.String()), assigned)
		}
	} else if len(c.Operands) > 0 && !c.Operands[0].HasPrefix("+") {
		w.set(arguments, c.Operands...)
	}
}

// inputLines returns the lines of the current input, or else an unknown one.
func (w *walker) inputLines() []value.Value {
	if lines := w.collect(w.stdin.Lines()); len(lines) > 0 {
		return lines
	}
	return []value.Value{value.Unknown}
}

// read follows read and mapfile. Each line that read may take makes a state.
func (w *walker) read(c *programs.ParsedCommand, lines []value.Value) {
	names := value.Strings(c.Operands)
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if c.Command.Program != "read" {
		w.set(names[0], lines...)
		return
	}
	var outcomes []state
	start := w.state
	for _, line := range lines {
		w.state = start
		w.SpendSteps(len(names) - 1)
		for _, name := range names[:len(names)-1] {
			field, rest, _ := line.TrimSpace().Cut(" ")
			w.set(name, field)
			if !field.HasUnknown() { // An unknown field may be any number of fields.
				line = rest
			}
		}
		w.set(names[len(names)-1], line.TrimSpace())
		outcomes = append(outcomes, w.state)
	}
	w.join(outcomes)
}
