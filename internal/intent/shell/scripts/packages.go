package scripts

// This file finds the scripts in package.json that npm, pnpm, yarn or bun would run.

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
)

// A manifest is a package.json.
type manifest struct {
	name       string
	scripts    map[string]json.RawMessage
	workspaces json.RawMessage

	file, text string
}

// packageOptions says what a package manager is asked to do.
type packageOptions struct {
	words      []string // the command or script, and what it is given
	workspaces []string // patterns for names or folders
	skipsHooks bool
}

var (
	// lifecycles gives the scripts that a manager's own commands run, each with its pre and post.
	lifecycles = map[string][]string{
		"install": {"install", "prepare"}, "i": {"install", "prepare"}, "ci": {"install", "prepare"},
		"pack": {"pack", "prepare"}, "publish": {"prepublishOnly", "pack", "prepare", "publish"},
		"version": {"version"},
	}
	// shortcuts gives the scripts that npm runs without "run". The other managers run any script so.
	shortcuts = map[string]string{
		"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop", "restart": "restart",
	}
	// ownCommands are those that pnpm, yarn and bun do not take for the name of a script.
	ownCommands = strings.Fields(`add remove update upgrade link unlink exec dlx x create init audit outdated why list
		info config cache`)
	flagsWithValues = strings.Fields(`--prefix -C --dir --cwd --loglevel --registry --reporter --workspace-concurrency
		--omit --include --cache`)
)

// RunPackage gives the shell the scripts that a command would run, if its program is a package
// manager or one that runs several scripts.
func RunPackage(shell Shell, work *budget.Budget, dir, program string, args []string) {
	options := parsePackageOptions(program, args)
	names, extra := options.scripts(program)
	if len(names) == 0 {
		return
	}
	root := nearestManifest(shell, dir)
	packages := []*manifest{root}
	if options.workspaces != nil {
		packages = root.members(shell, options.workspaces)
	}
	for _, p := range packages {
		for _, pattern := range names {
			for _, name := range p.matching(work, pattern) {
				work.SpendBytes(len(p.text)) // Finding the script's line searches the file.
				if p.scripts[name] == nil && lifecycles[options.words[0]] == nil {
					continue
				}
				if !options.skipsHooks {
					p.run(shell, "pre"+name, nil)
				}
				p.run(shell, name, extra)
				if !options.skipsHooks {
					p.run(shell, "post"+name, nil)
				}
			}
		}
	}
}

// RunsPackages reports whether RunPackage knows a program.
func RunsPackages(program string) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"}, program)
}

func parsePackageOptions(program string, args []string) (options packageOptions) {
	for i := 0; i < len(args); i++ {
		flag, given, hasValue := strings.Cut(args[i], "=")
		namesWorkspace := flag == "--filter" || flag == "-F" || flag == "--workspace" ||
			flag == "-w" && program == "npm" || flag == "workspace" && program == "yarn" && options.words == nil
		if (namesWorkspace || slices.Contains(flagsWithValues, flag)) && !hasValue && i+1 < len(args) {
			i++
			given = args[i]
		}
		switch {
		case flag == "--":
			options.words = append(options.words, args[i+1:]...)
			return options
		case namesWorkspace:
			options.workspaces = append(options.workspaces, given)
		case slices.Contains([]string{"-r", "--recursive", "--workspaces", "-ws", "workspaces", "foreach"}, flag):
			options.workspaces = append(options.workspaces, "*")
		case flag == "--ignore-scripts" || flag == "--package-lock-only" || flag == "--lockfile-only":
			options.skipsHooks = true
		case flag == "--help" || flag == "--version" || flag == "-v" || flag == "-g" || flag == "--global":
			return packageOptions{}
		case strings.HasPrefix(flag, "-"):
		case program != "npm" && args[i] != "run": // Only npm takes flags of its own after the script's name.
			options.words = append(options.words, args[i:]...)
			return options
		default:
			options.words = append(options.words, args[i])
		}
	}
	if program == "yarn" && options.words == nil {
		options.words = []string{"install"}
	}
	return options
}

// scripts returns the names of the scripts that the command runs, and the arguments that they get.
func (options packageOptions) scripts(program string) (names, args []string) {
	if options.words == nil {
		return nil, nil
	}
	first, rest := options.words[0], options.words[1:]
	switch {
	case strings.Contains(program, "run-"):
		return options.words, nil
	case first == "run" || first == "run-script":
		return rest[:min(1, len(rest))], rest[min(1, len(rest)):]
	case lifecycles[first] != nil:
		isOperand := func(word string) bool { return !strings.HasPrefix(word, "-") }
		addsPackage := (first == "install" || first == "i") && slices.ContainsFunc(rest, isOperand)
		if addsPackage || options.skipsHooks || first == "version" && len(rest) == 0 {
			return nil, nil
		}
		return lifecycles[first], nil
	case program == "bun" && (first == "test" || first == "build") || slices.Contains(ownCommands, first):
		return nil, nil
	case shortcuts[first] != "":
		return []string{shortcuts[first]}, rest
	case program == "npm":
		return nil, nil
	}
	return []string{first}, rest
}

func readManifest(shell Shell, dir string) *manifest {
	p := &manifest{file: path.Join(dir, "package.json")}
	p.text = shell.Read(p.file)
	// A package manager runs nothing from what is not JSON. Decoding into a struct would ignore letter case.
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(p.text), &members)
	_ = json.Unmarshal(members["name"], &p.name)
	_ = json.Unmarshal(members["scripts"], &p.scripts)
	p.workspaces = members["workspaces"]
	return p
}

func nearestManifest(shell Shell, dir string) *manifest {
	for {
		if p := readManifest(shell, dir); p.text != "" || path.Dir(dir) == dir {
			return p
		}
		dir = path.Dir(dir)
	}
}

// members returns the packages of a workspace whose name or folder matches one of the patterns.
func (p *manifest) members(shell Shell, patterns []string) (members []*manifest) {
	root := path.Dir(p.file)
	var folders struct{ Packages []string }
	if json.Unmarshal(p.workspaces, &folders.Packages) != nil {
		_ = json.Unmarshal(p.workspaces, &folders) // Yarn has this second form.
	}
	for line := range strings.Lines(shell.Read(path.Join(root, "pnpm-workspace.yaml"))) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "-" {
			folders.Packages = append(folders.Packages, strings.Trim(words[1], `"'`))
		}
	}
	for _, folder := range folders.Packages {
		for _, dir := range shell.Glob(path.Join(root, folder)) {
			member := readManifest(shell, dir)
			isNamed := func(pattern string) bool {
				byName, _ := path.Match(strings.TrimSuffix(pattern, "..."), member.name)
				byFolder, _ := path.Match(path.Join(root, pattern), dir)
				return byName || byFolder || pattern == "*" || pattern == path.Base(member.name)
			}
			if dir != root && slices.ContainsFunc(patterns, isNamed) {
				members = append(members, member)
			}
		}
	}
	return members
}

// matching returns the names that a pattern such as "build:*" stands for.
func (p *manifest) matching(work *budget.Budget, pattern string) (names []string) {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}
	}
	work.SpendSteps(len(p.scripts))
	for name := range p.scripts {
		sameDepth := strings.Count(name, ":") == strings.Count(pattern, ":") || strings.Contains(pattern, "**")
		if matches, _ := path.Match(pattern, name); matches && sameDepth {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// run follows one script, if the package has it.
func (p *manifest) run(shell Shell, name string, args []string) {
	var text string
	if json.Unmarshal(p.scripts[name], &text) != nil {
		return
	}
	for _, arg := range args {
		if arg != "--" {
			text += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	// The line is that of the script's text, after its name.
	at := max(0, strings.Index(p.text, `"scripts"`))
	at += max(0, strings.Index(p.text[at:], `"`+name+`"`))
	at += max(0, strings.Index(p.text[at:], string(p.scripts[name])))
	place := Place{p.file, 1 + strings.Count(p.text[:at], "\n")}
	shell.Run(Command{Place: place, Text: text, Dir: path.Dir(p.file)})
}
