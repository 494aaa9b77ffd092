package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A row names a handler for what its roles cannot say. Some handlers replace the roles, and the
// others come before them.

// followInsteadOfRoles runs the command's handler and reports true, if that handler is all there is to do.
func (w *walker) followInsteadOfRoles(c *command) bool {
	switch c.Handler {
	case "echo":
		w.echo(c)
	case "printf":
		w.printf(c)
	case "find":
		w.find(c)
	case "search":
		w.search(c)
	case "xargs":
		w.xargs(c)
	default:
		if printed, ok := w.computedPath(c); ok {
			w.print(printed.Append("\n"))
			return true
		}
		return w.mode.builtin(c.ParsedCommand) || w.builtin(c)
	}
	return true
}

func (w *walker) followBeforeRoles(c *command) {
	first := c.FirstOperand()
	switch c.Handler {
	case "succeeds":
		w.status = succeeded
	case "dd":
		w.dd(c)
	case "database":
		w.queryFromInput(c)
	case "socat":
		w.socat(c)
	case "patch":
		w.patch(c)
	case "crontab":
		w.crontab(c)
	case "connect":
		isSocketClass := strings.Contains(strings.ToLower(first.String()), "sockets.")
		w.openSocket = w.openSocket || !c.Has(programs.Windows) || isSocketClass
	case "tr": // Several ranges make a cipher, as in rot13. Anything else only tidies.
		c.Traits |= programs.Passes
		if strings.Count(value.Concat(c.Operands...).String(), "-") > 2 && !c.HasFlag("-d") {
			c.Traits |= programs.Decodes
		}
	case "shows":
		w.showsVariables = true
	case "checkout":
		if w.checksOutFiles(c) {
			w.addEffectsOf(c, item.DiscardWork)
		}
	case "restore":
		if !c.HasFlag("--staged") || c.HasFlag("--worktree") {
			w.addEffectsOf(c, item.DiscardWork)
		}
	case "named": // One of its words is a program, as in yarn prisma.
		for _, arg := range c.Command.Args {
			if programs.Find(arg) != nil {
				w.start(c, programs.Run, c.Words[slices.Index(c.Command.Words, arg):]...)
				break
			}
		}
	case "lines": // Each line of its input is a command, as if it were its operands.
		for _, line := range w.collect(w.stdin.Lines()) {
			words := slices.Concat(c.Words[:1], w.collect(line.Fields()))
			w.addEffectsOf(c, programs.Parse(words, w.exported).Effects...)
		}
	case "config":
		if len(c.Operands) == 2 {
			w.setting(first.String(), c.Operands[1])
			if strings.EqualFold(first.String(), "core.hooksPath") {
				w.addEffectsOf(c, item.Persist)
			}
		}
	case "here": // Without operands it works on the current directory.
		if first.IsEmpty() {
			c.Operands = []value.Value{currentDir}
		}
	case "remote": // Git's first operand is a remote's name, or its address.
		host, _, hasColon := first.Cut(":")
		if paths.IsURL(first.String()) {
			w.host(c, first)
		} else if hasColon && host.ContainsAny("@.") && !host.Contains("/") {
			w.host(c, host)
		}
	case "parted":
		erases := func(word value.Value) bool { return word.Is("mklabel") || word.Is("mktable") || word.Is("rm") }
		if slices.ContainsFunc(c.Operands, erases) {
			w.use(c, programs.Disk, first)
		}
	default:
		panic("shell: the table names an unknown handler: " + c.Handler)
	}
}

// checksOutFiles tells `git checkout FILE`, which overwrites changes, from `git checkout BRANCH`.
func (w *walker) checksOutFiles(c *command) bool {
	if at := slices.Index(c.Words, value.Of("--")); at >= 0 {
		return at < len(c.Words)-1
	}
	name := c.FirstOperand()
	for _, given := range c.FlagValues {
		if given.Role == programs.Chdir {
			name = value.Concat(given.Value, value.Slash, name)
		}
	}
	isPath := c.FirstOperand().HasPrefix(".") || name.ContainsAny("*?") || name.HasSuffix("/") || w.isOnDisk(name)
	return len(c.Operands) > 1 || len(c.Operands) == 1 && isPath && !c.HasFlag("-b", "-B")
}

func (w *walker) dd(c *command) {
	for _, operand := range c.Operands {
		if file, ok := operand.CutPrefix("of="); ok {
			w.use(c, programs.Disk, file)
			c.saves = append(c.saves, file)
		}
	}
	for _, operand := range c.Operands {
		if file, ok := operand.CutPrefix("if="); ok {
			w.use(c, programs.Read, file)
		}
	}
}

// scheduleFields is how many words of a crontab line come before its command.
const scheduleFields = 5

// crontab follows the jobs that are being installed.
func (w *walker) crontab(c *command) {
	w.addEffects(value.TaintOf(w.stdin).WhenRun()...)
	if !c.HasFlag("-l") {
		w.addEffectsOf(c, item.Persist)
	}
	table, stdin := w.contents(cmp.Or(c.FirstOperand(), standardStream)), w.stdin
	w.stdin = value.Value{} // The table is crontab's input, not that of its jobs.
	for line := range table.Lines() {
		schedule := scheduleFields
		if line.HasPrefix("@") {
			schedule = 1
		}
		if fields := w.collect(line.Fields()); len(fields) > schedule && !line.HasPrefix("#") {
			w.subshell(func() { w.mode.shellText(value.Join(fields[schedule:], space)) })
		}
	}
	w.stdin = stdin
}

// isCrontabLine recognizes "*/10 * * * * job", whose stars are a schedule. A shell finds no such
// program, and so nothing reads the files that the stars match, unless the script has made one.
func (w *walker) isCrontabLine(words []value.Value) bool {
	minutes := words[0].TrimPrefix("*/")
	if len(words) <= scheduleFields || minutes.HasPrefix("/") || !minutes.Trim("0123456789,/-").IsEmpty() {
		return false
	}
	w.SpendBytes(len(w.result.Paths))
	return !slices.ContainsFunc(w.result.Paths, func(p Path) bool { return p.Access&item.Write != 0 })
}
