package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// This file has the programs whose output can be worked out from their words.

// computedPath returns what a program that computes a path prints, if the command is one.
func (w *walker) computedPath(c *command) (value.Value, bool) {
	first := c.FirstOperand()
	switch c.Handler {
	case "printenv":
		w.showsVariables = true
		return w.valueOf(first.String()), true
	case "dirname":
		if first.StartsUnknown() && !first.Contains("/") {
			return first, true
		}
		return first.WithSlashes().Dir(), true
	case "basename":
		if first.Base().StartsUnknown() {
			return value.AnyName, true
		}
		return first.Base(), true
	case "realpath":
		w.touch(first, item.Inspect)
		return w.absolute(first), true
	case "join":
		return value.Join(c.Operands, value.Slash), true
	case "mktemp":
		return w.mktemp(c), true
	case "rev-parse":
		return w.revParse(c), true
	}
	return value.Value{}, false
}

func (w *walker) mktemp(c *command) value.Value {
	template := c.FirstOperand()
	dir, hasDir := c.ValueOf("-p")
	if !hasDir && (template.IsEmpty() || c.HasFlag("-t", "--tmpdir")) {
		dir = w.valueOf("TMPDIR")
	}
	name := cmp.Or(template, value.Of("tmp.XXXX")).Replace(value.Of(value.AnyName.String()), value.AnyName)
	if !dir.IsEmpty() {
		name = value.Concat(dir, value.Slash, name)
	}
	// Each file gets a name of another length. Where that starts over, two files share their
	// contents, which only adds alternatives.
	w.tempFiles++
	name = name.Append(strings.Repeat("X", w.tempFiles%64)).Clean()
	w.touch(name, item.Write)
	return name
}

func (w *walker) revParse(c *command) value.Value {
	root := value.Unknown
	if !slices.Contains(c.Command.Words, "-C") && paths.Within(w.cwd.String(), w.env.Project) {
		root = value.Of(w.env.Project)
	}
	switch {
	case c.HasFlag("--show-toplevel", "--show-cdup"):
		return root
	case c.HasFlag("--git-dir", "--git-common-dir", "--absolute-git-dir"):
		return root.Append("/.git")
	}
	return value.AnyName
}

func (w *walker) echo(c *command) {
	args, end := c.Words[1:], "\n"
	for len(args) > 0 && args[0].Len() > 1 && args[0].HasPrefix("-") && args[0].Skip(1).Trim("neE").IsEmpty() {
		if args[0].Contains("n") {
			end = ""
		}
		args = args[1:]
	}
	w.notePrinted(args...)
	if w.stdout != nil {
		// Whether echo decodes escapes depends on the shell.
		w.printEscaped(value.Join(args, space).Append(end))
	}
}

// printEscaped prints text with its escapes decoded. Letters spelled as numbers are an encoding.
func (w *walker) printEscaped(text value.Value) {
	if w.dialect != windows.POSIX {
		w.print(text)
		return
	}
	decoded := text.DecodeEscapes()
	numbers := strings.Count(text.String(), `\x`) + strings.Count(text.String(), `\1`)
	if numbers > 2 && !decoded.Contains("\x1b") && strings.Count(text.String(), "\n") <= 1 {
		decoded = value.Concat(decoded, value.Newline, value.UnknownLine(value.Decoded))
	}
	w.print(decoded)
}

func (w *walker) printf(c *command) {
	args, variable := c.Words[1:], ""
	if len(args) > 1 && args[0].Is("-v") {
		variable, args = args[1].String(), args[2:]
	}
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}
	var out value.Builder
	format, args := args[0], args[1:]
	for again := true; again; { // The format is used again while it takes arguments.
		w.SpendSteps(1)
		w.SpendBytes(format.Len())
		left := fillFormat(&out, format, args)
		again = len(left) > 0 && len(left) < len(args)
		args = left
	}
	if variable != "" {
		w.set(variable, out.Value().DecodeEscapes())
	} else {
		w.notePrinted(out.Value())
		w.printEscaped(out.Value())
	}
}

// fillFormat adds a format with its arguments filled in, and returns the arguments that are left.
func fillFormat(out *value.Builder, format value.Value, args []value.Value) []value.Value {
	for rest := value.NewCursor(format); !rest.AtEnd(); {
		out.Add(rest.Until("%"))
		rest.SkipAny("0123456789.-+# ")
		switch verb := rest.Take(1); {
		case verb.Is("%"):
			out.Add(verb)
		case !verb.IsEmpty() && len(args) > 0:
			out.Add(args[0])
			args = args[1:]
		}
	}
	return args
}
