package clients

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/setup/edit"
)

var errHandWritten = errors.New("it starts mcpwall from a command line of your own, so edit it by hand")

// NeedsWrapping reports whether a server is unwrapped, or behind an mcpwall that this one should replace.
func (s *Server) NeedsWrapping() bool {
	return !s.Wrapped() || s.Wrapper.TypeScript || s.Scope != ProjectScope && s.Diagnose() != nil
}

// CheckWrappable returns why a server cannot be wrapped, or nil.
func (s *Server) CheckWrappable() error {
	_, err := s.wrapChanges(programName)
	return err
}

// Wrap plans to put mcpwall in front of a server. One that is wrapped already keeps its flags and
// is pointed at this mcpwall.
func (p *Plan) Wrap(s *Server) {
	binary, done := p.binary, "Wrapped "
	if s.Scope == ProjectScope {
		binary = programName // A path would be wrong on a teammate's machine.
	}
	if s.Wrapped() {
		done = "Switched to this mcpwall: "
	}
	changes, err := s.wrapChanges(binary)
	if err != nil {
		p.leaveAlone(s.String(), err)
		return
	}
	p.add(s.file, s.Client, Summary{s.Name, done + s.String()}, changes)
	if s.Scope == ProjectScope {
		p.Projects = append(p.Projects, s.Project)
	} else {
		p.NamesBinary = true
	}
	p.noteCautions(s, binary)
}

func (s *Server) wrapChanges(binary string) ([]edit.Change, error) {
	args := s.transport.Get("args")
	if args != nil && args.Kind() != edit.List && !args.Equal(edit.NewScalar("null")) {
		return nil, errors.New("its args are not a list")
	}
	start := stringNodes(binary, "--name", s.Name)
	if w := s.Wrapper; w != nil {
		if w.inScript {
			return nil, errHandWritten
		}
		if w.Name != "" {
			start = start[:1]
		}
		prefix := s.words[:len(w.prefix)]
		return s.replaceStart(len(prefix)+len(w.launcher), slices.Concat(prefix, start), nil), nil
	}
	if s.config.projectVariable != "" && s.transport.Get("cwd") != nil {
		start = append(start, stringNodes("--project-dir", s.config.projectVariable)...)
	}
	if s.Kind == Remote {
		return s.wrapRemote(start)
	}
	_, err := s.splitCommand()
	return s.replaceStart(1, append(start, edit.NewString("--"), s.words[0]), nil), err
}

// replaceStart swaps the first n words of the command line for others. The rest is not touched, and a
// word that moves keeps its text. If no argument is left, args becomes noArgs, or is removed if that is nil.
func (s *Server) replaceStart(n int, words []*edit.Node, noArgs *edit.Node) (changes []edit.Change) {
	if s.commandWords > 0 { // The words that stay have to move from the command to the arguments.
		words = slices.Concat(words, s.words[min(n, s.commandWords):s.commandWords])
		n = 1 + max(n-s.commandWords, 0)
	}
	list := childPath(s.transportPath, s.commandKey)
	switch {
	case !s.Client.format.commandIsList:
		changes = append(changes, edit.Set(list, words[0], ""))
		list, words, n = childPath(s.transportPath, "args"), words[1:], n-1
		args := s.transport.Get("args")
		emptied := args != nil && args.Len() <= n && len(words) == 0
		switch {
		case args.Kind() != edit.List && len(words) > 0:
			return append(changes, edit.Set(list, edit.NewList(words...), s.commandKey))
		case emptied && noArgs == nil:
			return append(changes, edit.Remove(list))
		case emptied && noArgs.Kind() != edit.List:
			return append(changes, edit.Set(list, noArgs, ""))
		}
	case n == 1 && words[len(words)-1] == s.words[0]: // In one list, the server's command stays where it is.
		words, n = words[:len(words)-1], 0
	case len(words) == 1 && words[0] == s.words[n-1]:
		words, n = nil, n-1
	}
	// New words go in before the old come out, while these still show the list's layout.
	if len(words) > 0 {
		changes = append(changes, edit.Prepend(list, words...))
	}
	for range n {
		changes = append(changes, edit.Remove(itemPath(list, len(words))))
	}
	return changes
}

// Unwrap plans to let the client reach a wrapped server directly again.
func (p *Plan) Unwrap(s *Server) {
	if s.Wrapper.inScript || s.Kind == Remote && len(s.Wrapper.prefix) > 0 {
		p.leaveAlone(s.String(), errHandWritten)
		return
	}
	backup := p.inv.findBackup(s.file, func(doc *edit.Doc) bool {
		old := s.inVersion(doc)
		return old != nil && !old.Wrapped() && old.Kind == s.Kind && schemeAndHost(old.URL) == schemeAndHost(s.URL)
	})
	var original *Server // This is the entry before it was wrapped, if a backup has it.
	if backup != nil {
		original = s.inVersion(backup)
	}
	summary := Summary{s.Name, "Unwrapped " + s.String()}
	if s.Kind == Stdio {
		p.add(s.file, s.Client, summary, s.unwrapLocal(original))
		return
	}
	changes, err := s.unwrapRemote(original)
	if err != nil {
		p.leaveAlone(s.String(), err)
		return
	}
	planned := p.add(s.file, s.Client, summary, changes)
	if backup != nil {
		planned.restoreText[backup] = append(planned.restoreText[backup], s.entryPath)
	}
}

// schemeAndHost returns a URL's text up to the end of its host.
func schemeAndHost(url string) string {
	parts := strings.SplitN(url, "/", 4)
	return strings.Join(parts[:min(3, len(parts))], "/")
}

// unwrapLocal takes mcpwall and its flags out, and keeps what stands before and behind them.
func (s *Server) unwrapLocal(original *Server) []edit.Change {
	prefix, first := s.words[:len(s.Wrapper.prefix)], len(s.words)-len(s.Command)
	command, n := s.words[first], 1
	var noArgs *edit.Node
	if original != nil && len(prefix) == 0 {
		// Words that were one command become one again, unless they have been edited.
		count := original.commandWords
		if count > 0 && count <= len(s.Command) && slices.Equal(original.Command[:count], s.Command[:count]) {
			command, n = original.transport.Get(original.commandKey), count
		}
		noArgs = original.transport.Get("args")
	}
	return s.replaceStart(first+n, append(slices.Clone(prefix), command), noArgs)
}
