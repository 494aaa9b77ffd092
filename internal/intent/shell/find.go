package shell

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
	"github.com/mcpwall/mcpwall/internal/intent/shell/windows"
)

// A search is a look for files below some folders, as by find, fd or ls.
type search struct {
	roots    []value.Value
	names    []value.Value // It finds what has one of these names.
	narrowed bool          // Some other test picks files out.
}

// foundBelow returns the paths that stand for what the search finds below one root.
func (w *walker) foundBelow(s search, root value.Value) (found []value.Value) {
	w.SpendSteps(1 + len(s.names))
	w.SpendBytes(root.Len() * (1 + len(s.names)))
	root = root.TrimRight(`/\`).Append("/")
	everything := value.Concat(root, value.AllEntries)
	for _, name := range s.names {
		if name.Trim("*.").IsEmpty() {
			found = append(found, everything)
		} else {
			found = append(found, value.Concat(root, value.SomeEntries, value.Slash, name.WithoutGlob()))
		}
	}
	switch {
	case s.narrowed && (found == nil || slices.Contains(found, everything)):
		return []value.Value{value.Concat(root, value.SomeEntries)}
	case found == nil:
		return []value.Value{everything}
	}
	return found
}

func (w *walker) found(s search) (found []value.Value) {
	for _, root := range s.roots {
		found = append(found, w.foundBelow(s, root)...)
	}
	return found
}

func (w *walker) printLines(lines []value.Value) {
	w.print(value.Join(lines, value.Newline).Append("\n"))
}

// find follows find. Only a test that picks files out narrows the search: "-type f" and
// "! -name x" leave nearly everything in.
func (w *walker) find(c *command) {
	var s search
	var words []value.Value
	s.roots, words = findRoots(c.Words[1:])
	for _, root := range s.roots {
		w.touch(root, item.Inspect)
	}
	negated, hasAction := false, false
	for i := 0; i < len(words); i++ {
		var next value.Value
		if i+1 < len(words) {
			next = words[i+1]
		}
		switch words[i].String() {
		case "!", "-not":
			negated = true
			continue
		case "-name", "-iname", "-path", "-ipath", "-wholename":
			i++
			if !negated {
				s.names = append(s.names, next.TrimPrefix("*/").TrimPrefix("./"))
			}
		case "-type":
			s.narrowed = s.narrowed || !negated && !next.Is("f") && !next.Is("d")
		case "-regex", "-iregex", "-empty", "-size", "-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin",
			"-newer", "-newermt", "-perm", "-xtype", "-lname", "-inum":
			s.narrowed = s.narrowed || !negated
		case "-prune":
			if next.Is("-o") || next.Is("-or") {
				s.names, s.narrowed = nil, false
			}
		case "-delete":
			hasAction = true
			for _, found := range w.found(s) {
				w.touch(found, item.Delete)
			}
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			w.touchAs(next, writing(false))
		case "-print", "-print0":
			hasAction = true
			w.printLines(w.found(s))
		case "-exec", "-execdir", "-ok", "-okdir":
			hasAction = true
			command := words[i+1:]
			if end := slices.IndexFunc(command, func(v value.Value) bool { return v.Is(";") || v.Is("+") }); end >= 0 {
				command = command[:end]
			}
			i += len(command)
			w.runForEach(command, defaultPlaceholder, w.found(s))
		}
		negated = false
	}
	if !hasAction {
		w.printLines(w.found(s))
	}
}

// findRoots splits the arguments of find into its folders and its expression.
func findRoots(args []value.Value) (roots, expression []value.Value) {
	options := []string{"-H", "-L", "-P", "-E", "-x", "-s", "-O3", "--"}
	for len(args) > 0 && slices.Contains(options, args[0].String()) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(v value.Value) bool { return v.HasPrefix("-") || v.Is("(") || v.Is("!") })
	if end < 0 {
		end = len(args)
	}
	if end == 0 {
		return []value.Value{currentDir}, args
	}
	return args[:end], args[end:]
}

// search follows ls, fd and Get-ChildItem. An operand that is not a folder is a pattern.
func (w *walker) search(c *command) {
	if strings.EqualFold(c.FirstOperand().Trim(`\/*`).String(), "env:") && w.printsVariables(c) {
		return
	}
	s := search{narrowed: c.HasFlag("-e") && c.KnowsFlag("-e")}
	for i, operand := range c.Operands {
		name := operand.Replace(value.Of(`\`), value.Value{}).Trim("^$")
		switch {
		case c.Role(i, len(c.Operands)) == programs.Inspect:
			s.roots = append(s.roots, w.collect(operand.Lines())...)
		case paths.MayBePath(name.String()):
			s.names = append(s.names, name)
		default:
			s.narrowed = s.narrowed || !operand.Trim(".*").IsEmpty()
		}
	}
	for _, flag := range []string{"-Filter", "-Include"} {
		names, _ := c.ValueOf(flag)
		s.names = append(s.names, w.collect(names.Lines())...)
	}
	if len(s.roots) == 0 {
		s.roots = []value.Value{currentDir}
	}
	var found []value.Value
	isLs := c.Command.Program == "ls"
	for _, root := range s.roots {
		w.touch(root, item.Inspect)
		switch {
		case root.ContainsAny("*?") && s.names == nil || isLs && c.HasFlag("-d"):
			found = append(found, root)
		case isLs && w.dialect == windows.POSIX && root != currentDir: // It prints bare names from another folder.
			found = append(found, value.SomeEntries)
		default:
			found = append(found, w.foundBelow(s, root)...)
		}
	}
	if c.Started != nil {
		w.runForEach(c.Started, defaultPlaceholder, found)
	} else {
		w.printLines(found)
	}
}
