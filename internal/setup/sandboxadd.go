package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/policy/match"
	"github.com/mcpwall/mcpwall/internal/setup/clients"
	"github.com/mcpwall/mcpwall/internal/upstream/child"
	"github.com/mcpwall/mcpwall/internal/upstream/sandbox"
)

// AddSandboxes plans to give servers a sandbox in the user's config.yml. With readOnly, they may not
// change the project.
func (in *Installer) AddSandboxes(servers []*clients.Server, readOnly bool) error {
	p, err := load.Load(in.sources)
	if err != nil {
		return err
	}
	path := load.GlobalFile(in.Env.Home)
	var added config.Document
	var summaries []clients.Summary
	for _, s := range servers {
		entry, err := in.sandboxEntry(p, s, readOnly)
		if err != nil {
			return fmt.Errorf("%s cannot be given a sandbox: %w", s, err)
		}
		// Several clients may have the same server.
		isSame := func(other config.Server) bool { return reflect.DeepEqual(other, *entry) }
		if entry != nil && !slices.ContainsFunc(added.Servers, isSame) {
			added.Servers = append(added.Servers, *entry)
			text := fmt.Sprintf("Gave %s a sandbox in %s", display.Line(s.Name), in.Env.Short(path))
			summaries = append(summaries, clients.Summary{Server: s.Name, Text: text})
		}
	}
	if added.Servers == nil {
		return nil
	}
	rewrite, err := planAddition(path, &added)
	if err != nil {
		return fmt.Errorf("%s: %w", in.Env.Short(path), err)
	}
	rewrite.Summaries = summaries
	in.newPolicy = []clients.Rewrite{rewrite}
	return nil
}

// sandboxEntry returns a server's item for `servers`, or nil if the user's file gives it a sandbox already.
func (in *Installer) sandboxEntry(p *load.Result, s *clients.Server, readOnly bool) (*config.Server, error) {
	server, command := identify(s), s.Launch().Command
	switch {
	case len(command) == 0:
		return nil, errors.New("it is remote, so nothing of it runs on this machine")
	case slices.Contains([]string{"docker", "podman"}, filepath.Base(command[0])):
		return nil, errors.New("it runs in a container, which a sandbox around its command would not hold")
	case s.Wrapped() && s.Wrapper.Configs != nil:
		return nil, fmt.Errorf("it has a policy of its own, so add the sandbox to %s", s.Wrapper.Configs[0])
	}
	if entry := in.globalEntry(p, server); entry != nil {
		if entry.Box == nil {
			return nil, fmt.Errorf("the entry at %s would come first; add `sandbox: {}` to that", entry.Origin)
		}
		if readOnly && len(entry.Box.Write) > 0 {
			return nil, fmt.Errorf("its sandbox at %s lets it write; give that `write: []`", entry.Box.Origin)
		}
		in.Note("%s already has the sandbox at %s.", s.Name, entry.Box.Origin)
		return nil, nil
	}

	return &config.Server{
		Match:   in.matchFor(p, server),
		Sandbox: in.firstSandbox(s, child.CommandPackage(command), readOnly),
	}, nil
}

// matchFor returns the `match` of a server's entry. The name keeps the sandbox on the server whatever
// becomes of its command. But where the list decides which servers start, a name alone would let any in.
func (in *Installer) matchFor(p *load.Result, server policy.Server) config.ServerMatch {
	m := config.ServerMatch{Name: config.List(match.QuoteGlob(server.Name))}
	if !p.RefusesUnlisted() {
		return m
	}
	key, value := server.Identity()
	switch key {
	case "package":
		m.Package = config.List(match.QuoteGlob(value))
	case "program":
		m.Program = config.List(match.QuoteGlob(value))
	}
	if key == "name" || key == "program" && policy.RunsAnyCode(value) {
		in.Note("The new entry also lets other code start in this sandbox under the name %s, "+
			"since no package or program tells this server from others.", server.Name)
	}
	return m
}

// globalEntry returns the entry of the user's config.yml that counts for a server, or nil.
func (in *Installer) globalEntry(p *load.Result, server policy.Server) *policy.ServerEntry {
	for _, f := range p.UserFiles {
		for _, entry := range f.Servers {
			if _, surely := entry.Matches(server); surely && f.Name == load.GlobalFile(in.Env.Home) {
				return entry
			}
		}
	}
	return nil
}

// firstSandbox returns the box that a server starts out with, and notes what the user should know of it.
func (in *Installer) firstSandbox(s *clients.Server, pkg child.Package, readOnly bool) *config.Sandbox {
	box, network := &config.Sandbox{}, "no network"
	var probe sandbox.Box
	if hosts := pkg.RegistryHosts(); hosts != nil && !sandbox.Downloads(pkg) {
		box.Hosts, network = config.List(hosts...), "only "+strings.Join(hosts, " and ")+" for its package"
		probe.Reaches = func(string) bool { return false }
	}
	in.Note("%s gets the project, a private temp folder and %s. "+
		"If it needs more, add it to read, write or hosts; mcpwall logs shows what it lacks.", s.Name, network)
	if readOnly {
		box.Write = &config.Texts{}
	} else {
		in.Note("A server that may write the project can change .mcp.json or a git hook, which run outside the " +
			"sandbox later. If it only needs to read, give it `write: []`, as --read-only does.")
	}
	if s.Wrapped() { // Its client's file stays as it is, so nothing else says so.
		in.Note("A running server stays unconfined, so restart %s.", s.Client.Name)
	}
	if s.Client.ID == "claude-desktop" {
		in.Note("Claude Desktop starts servers without a project, so name the folders for %s under both read and "+
			"write, or it will not start there.", s.Name)
	}
	for _, sentence := range sandbox.Missing([]sandbox.Box{probe}) {
		in.Note("%s will not start on this system unless its sandbox has `best_effort: true`. %s", s.Name, sentence)
	}
	return box
}
