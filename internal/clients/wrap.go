package clients

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/clients/edit"
)

// Obstacle returns why a server cannot be wrapped, or nil.
func (inv *Inventory) Obstacle(s *Server) error {
	_, err := inv.wrapping(s, programName)
	return err
}

// Wrap plans to put mcpwall in front of a server. One that is wrapped already keeps its flags and
// is pointed at this mcpwall.
func (p *Plan) Wrap(s *Server) error {
	binary := p.binary
	if s.Scope == ProjectScope {
		binary = programName // a path would be wrong on a teammate's machine
	}
	changes, err := p.inv.wrapping(s, binary)
	if err == nil {
		p.draft(s.file).add(changes...)
		p.named = p.named || s.Scope != ProjectScope
	}
	return err
}

func (inv *Inventory) wrapping(s *Server, binary string) ([]edit.Change, error) {
	if args := s.node.Get("args").Kind(); args != edit.Absent && args != edit.List && !s.Client.entry.argv {
		return nil, errors.New("its args are not a list")
	}
	start := values(binary, "--name", s.Name)
	if s.projectDir != "" && s.node.Get("cwd") != nil {
		start = append(start, values("--project-dir", s.projectDir)...)
	}
	switch {
	case s.Wrapped() && s.Wrapper.Name != "":
		return s.replaceStart(s.Wrapper.launcher, start[:1], false), nil
	case s.Wrapped():
		return s.replaceStart(s.Wrapper.launcher, start[:3], false), nil
	case s.Kind == Remote:
		return inv.wrapRemote(s, start)
	}
	command, err := s.commandWords()
	return s.replaceStart(1, slices.Concat(start, values("--"), command), false), err
}

// commandWords returns the first word of the command line, or the words that the client makes of it.
func (s *Server) commandWords() ([]*edit.Node, error) {
	command := s.line[0].Text()
	words := strings.Fields(command)
	if !s.Client.entry.splits || len(words) < 2 {
		return s.line[:1], nil
	}
	if info, err := os.Stat(words[0]); strings.ContainsAny(words[0], `/\`) && (err != nil || info.IsDir()) {
		return s.line[:1], nil // a path with a space in it
	}
	if strings.ContainsAny(command, `"'&|;<>`) || strings.Contains(words[0], "=") {
		return nil, errors.New("its command is a line of shell; put the program in command and the rest in args")
	}
	return values(words...), nil
}

// replaceStart swaps the first n words of the command line for others. The rest is not touched,
// and a word that moves keeps its spelling.
func (s *Server) replaceStart(n int, words []*edit.Node, dropEmptyArgs bool) (changes []edit.Change) {
	list := below(s.body, s.commandKey)
	switch {
	case !s.Client.entry.argv:
		changes = append(changes, edit.Set(list, words[0], ""))
		list, words, n = below(s.body, "args"), words[1:], n-1
		switch args := s.node.Get("args"); {
		case args == nil:
			return append(changes, edit.Set(list, edit.NewList(words...), s.commandKey))
		case dropEmptyArgs && args.Len() == n && len(words) == 0:
			return append(changes, edit.Remove(list))
		}
	case n == 1 && words[len(words)-1] == s.line[0]: // in one list, the server's command can stay where it is
		words, n = words[:len(words)-1], 0
	case len(words) == 1 && words[0] == s.line[n-1]:
		words, n = nil, n-1
	}
	// New words go in before the old come out, while these still show the list's layout.
	if len(words) > 0 {
		changes = append(changes, edit.Prepend(list, words...))
	}
	for range n {
		changes = append(changes, edit.Remove(at(list, len(words))))
	}
	return changes
}

// Unwrap plans to let the client reach a wrapped server directly again.
func (p *Plan) Unwrap(s *Server) error {
	var was *Server // the entry before it was wrapped, if a backup has it
	old := p.inv.earlier(s.file, func(doc *edit.Doc) bool {
		if was = s.in(doc); was != nil && (was.Wrapped() || was.Kind != s.Kind || origin(was.URL) != origin(s.URL)) {
			was = nil
		}
		return was != nil
	})
	if s.Kind == Stdio {
		p.draft(s.file).add(s.unwrapLocal(was)...)
		return nil
	}
	changes, err := s.unwrapRemote(was)
	if err != nil {
		return err
	}
	d := p.draft(s.file)
	if d.add(changes...); old != nil {
		d.respells[old] = append(d.respells[old], s.path)
	}
	return nil
}

func (s *Server) unwrapLocal(was *Server) []edit.Change {
	command, n := s.line[s.Wrapper.length], 1
	if was != nil {
		if words, _ := was.commandWords(); len(words) > 1 && slices.Equal(texts(words), s.Command[:min(len(words), len(s.Command))]) {
			command, n = was.line[0], len(words)
		}
	}
	return s.replaceStart(s.Wrapper.length+n, []*edit.Node{command}, was == nil || was.node.Get("args") == nil)
}

// Cautions returns what a user should know before a server is wrapped.
func (s *Server) Cautions() (cautions []string) {
	if s.node.Get("sandboxEnabled").Is(true) {
		cautions = append(cautions, "its sandbox has to let mcpwall read and write ~/.mcpwall")
	}
	if s.Scope == ProjectScope && s.node.Get(s.Client.entry.envKey(), "PATH") != nil {
		cautions = append(cautions, "the PATH that it sets has to lead to mcpwall too")
	}
	return cautions
}
