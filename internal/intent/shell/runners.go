package shell

// This file joins the walker to the readers of Makefiles and of package.json.

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/scripts"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// followRunner follows make or a package manager. Its flags have changed the working folder by now.
func (w *walker) followRunner(c *command) {
	program, dir := c.Command.Program, w.cwd.String()
	_, isOnDisk := w.mode.(*diskMode)
	switch {
	case w.env.Disk == nil || w.remote != nil || !w.cwd.IsExact():
	case program == "make" || program == "gmake":
		options := scripts.MakeOptions{Dir: dir, Words: value.Strings(c.Operands)}
		options.DryRun = c.HasFlag("-n", "--dry-run", "--just-print", "--recon", "-q", "--question", "-t", "--touch")
		for _, given := range c.FlagValues {
			if given.Role == programs.Program {
				options.Files = append(options.Files, given.Value.String())
			}
		}
		if !c.HasFlag("-v", "--version", "-h", "--help") {
			w.onDisk(dir+"/Makefile", func(w *diskMode) { scripts.Make(runner{w}, &w.Budget, options) })
		}
	case scripts.RunsPackages(program):
		w.followPackage(dir, program, c.Command.Words[1:])
	case program == "node" && c.HasFlag("--run"):
		w.followPackage(dir, "npm", slices.Concat([]string{"run"}, c.Command.Args))
	case c.Started != nil && languageOf(program) == codeLanguage: // This is python -m.
		module := w.absolute(c.Started[0].Replace(currentDir, value.Slash))
		w.followFile(c, codeLanguage, module.Append(".py"), c.Started)
		w.followFile(c, codeLanguage, module.Append("/__main__.py"), c.Started)
	case program == "concurrently" && isOnDisk:
		for _, operand := range c.Operands {
			if manager, name, _ := strings.Cut(operand.String(), ":"); scripts.RunsPackages(manager) {
				operand = value.OfItem(manager + " run '" + name + "'")
			}
			w.subshell(func() { w.mode.shellText(operand) })
		}
	}
}

func (w *walker) followPackage(dir, manager string, args []string) {
	w.onDisk(dir+"/package.json", func(w *diskMode) { scripts.RunPackage(runner{w}, &w.Budget, dir, manager, args) })
}

// A runner is the walker as [scripts.Shell] describes it.
type runner struct{ w *diskMode }

func (r runner) Read(file string) string {
	text := r.w.textOnDisk(value.OfItem(file))
	r.w.SpendSteps(1)
	r.w.spendOnFile(text)
	return text
}

func (r runner) Exists(file string) bool { return r.w.env.Disk.Exists(file) }

func (r runner) Glob(pattern string) []string {
	if glob := value.OfItem(pattern).AsGlob(); glob.IsGlob() {
		return value.Strings(r.w.glob(glob, false))
	}
	return []string{pattern}
}

func (r runner) Variable(name string) (string, bool) {
	if r.w.binding(r.w.variables, name).exported {
		return r.w.exported(name).String(), true
	}
	if name == "HOME" || name == "PWD" || name == "USER" || name == "SHELL" {
		return r.w.valueOf(name).String(), true
	}
	return "", false
}

func (r runner) Run(command scripts.Command) {
	w := r.w
	w.enter(command.Place, command.Text, func() {
		w.inNewShell(func() {
			w.cwd = value.Of(command.Dir)
			w.set(arguments)
			w.SpendSteps(len(command.Env))
			for _, name := range slices.Sorted(maps.Keys(command.Env)) {
				w.export(name, value.OfItem(command.Env[name]))
			}
			w.shellText(value.OfItem(command.Text))
		})
	})
}

func (r runner) Output(command scripts.Command) string {
	printed := r.w.capture(func() { r.Run(command) })
	if !isFullyKnown(printed) {
		return value.Unknown.String()
	}
	return printed.String()
}
