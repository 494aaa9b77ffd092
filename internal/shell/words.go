package shell

import (
	"path"
	"strings"
)

// Script judges a POSIX, PowerShell or cmd command line by its words.
func Script(text string, env Env) Result {
	var r Result
	for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(";&|\n()`", c) }) {
		r.add(strings.Fields(strings.NewReplacer(`"`, "", "'", "", "$HOME", env.Home).Replace(part)), env)
	}
	return r
}

// Argv judges a program and its arguments, started without a shell.
func Argv(argv []string, env Env) Result {
	var r Result
	r.add(argv, env)
	return r
}

// Code judges source text in a language such as Python or JavaScript.
func Code(text string, env Env) Result {
	var r Result
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '"' || c == '\'' }) {
		if strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~/") {
			r.Paths = append(r.Paths, Path{Text: word, Cwd: env.Cwd, Access: Read, Command: -1})
		}
	}
	return r
}

func (r *Result) add(words []string, env Env) {
	if len(words) == 0 {
		return
	}
	c := Command{Program: strings.ToLower(path.Base(words[0])), Words: words}
	for _, w := range words[1:] {
		switch {
		case strings.HasPrefix(w, "--"):
			c.Flags = append(c.Flags, w)
		case strings.HasPrefix(w, "-"):
			for _, letter := range w[1:] {
				c.Flags = append(c.Flags, "-"+string(letter))
			}
		default:
			c.Args = append(c.Args, w)
		}
	}
	access := Read
	if c.Program == "rm" {
		access = Delete
		if c.HasFlag("-r") || c.HasFlag("-R") || c.HasFlag("--recursive") {
			access = DeleteTree
		}
	}
	for _, arg := range c.Args {
		if strings.Contains(arg, "://") {
			r.Hosts = append(r.Hosts, Host{Text: arg, Command: len(r.Commands)})
		} else {
			r.Paths = append(r.Paths, Path{Text: arg, Cwd: env.Cwd, Access: access, Command: len(r.Commands)})
		}
	}
	r.Commands = append(r.Commands, c)
}
