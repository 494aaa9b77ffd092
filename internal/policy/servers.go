package policy

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// UnlistedRule is the rule name under which a server is refused for not being listed.
const UnlistedRule = "unlisted_servers"

// A Server is what is known of a server before it starts. What is not known is empty.
type Server struct {
	Name string
	URL  *url.URL // It is set for a remote server.

	Program      string // the path of a local server's program, with its links followed
	ProgramAsRun string // that path as the command or the PATH gives it
	Package      string
	// PackageInDoubt says that the command could run other code under the package's name.
	PackageInDoubt bool
}

// A ServerList is what the files of one owner say about servers. Unlike in a Layer, the project's
// files are always apart from the user's, so that no project file lists a server for the user.
type ServerList struct {
	Files [][]*ServerEntry
	// DenyOrigin is the FILE:LINE of `unlisted_servers: deny`, or "" if unlisted servers may start.
	DenyOrigin string
	Managed    bool
	Monitor    bool
}

// A ServerEntry is one item of `servers`. A nil matcher matches every server.
type ServerEntry struct {
	Name, Package *match.Names
	Program       []match.Glob
	URL           match.URLs
	Box           *Box // It is nil if the entry has no sandbox.
	Origin        string
}

// Matches reports whether an entry may mean a server, and whether it surely does. A box applies in
// the first case, but only the second lists a server.
func (e *ServerEntry) Matches(s Server) (maybe, surely bool) {
	program := func(path string) bool {
		path = paths.Slash(path)
		return e.Program == nil || path != "" && slices.ContainsFunc(e.Program, func(g match.Glob) bool {
			return g.Match(path)
		})
	}
	maybe = e.Name.Match(s.Name) &&
		(e.URL == nil || s.URL != nil && e.URL.Match(s.URL)) &&
		(e.Package == nil || s.Package != "" && e.Package.Match(s.Package)) &&
		(program(s.Program) || program(s.ProgramAsRun))
	return maybe, maybe && program(s.Program) && (e.Package == nil || !s.PackageInDoubt)
}

// find reports whether the list has a server, and returns its boxes. In each file, the first entry
// that surely matches is the last that counts.
func (l *ServerList) find(s Server) (listed bool, boxes []*Box) {
	for _, entries := range l.Files {
		for _, entry := range entries {
			maybe, surely := entry.Matches(s)
			if maybe && entry.Box != nil {
				boxes = append(boxes, entry.Box)
			}
			if surely {
				listed = true
				break
			}
		}
	}
	return listed, boxes
}

// RefusesUnlisted reports whether any file has `unlisted_servers: deny`.
func (p *Policy) RefusesUnlisted() bool {
	return slices.ContainsFunc(p.spec.Servers, func(l ServerList) bool { return l.DenyOrigin != "" })
}

// JudgeServer says whether a server may be used. The action is Allow, Deny, or LogOnly if the only
// lists that would deny it are in monitor mode.
func (p *Policy) JudgeServer(s Server) Verdict {
	verdict := Verdict{Action: Allow}
	for _, list := range p.spec.Servers {
		if listed, _ := list.find(s); listed || list.DenyOrigin == "" {
			continue
		}
		key, value := s.Identity()
		verdict = Verdict{
			Action: LogOnly, Rule: UnlistedRule, Matched: key + " " + value, Origin: list.DenyOrigin, Managed: list.Managed,
			Message: fmt.Sprintf("This server is not listed under `servers`, and %s sets unlisted_servers: deny. %s",
				list.DenyOrigin, list.advice(s)),
		}
		if !list.Monitor {
			verdict.Action = Deny
			break
		}
	}
	return verdict
}

func (l *ServerList) advice(s Server) string {
	who := "The user"
	if l.Managed {
		who = "The administrator"
	}
	key, value := s.Identity()
	advice := fmt.Sprintf("%s can list it with `- match: {%s: %q}`.", who, key, match.QuoteGlob(value))
	if key == "program" && RunsAnyCode(value) {
		advice += " That program runs any code, so such an entry would list every server that it runs."
	}
	if s.PackageInDoubt {
		advice += " Its package does not count, because the command could run other code under that name."
	}
	return advice
}

// RunsAnyCode reports whether a program is known to run whatever its arguments name.
func RunsAnyCode(program string) bool {
	name := strings.TrimSuffix(path.Base(paths.Slash(program)), ".exe")
	return slices.Contains([]string{
		"npx", "npx-cli.js", "uvx", "uv", "pipx", "node", "bun", "bunx", "deno", "python", "docker", "sh", "bash", "dash",
		"env",
	}, strings.TrimRight(name, "0123456789.")) // A link from python3 leads to a name such as python3.13.
}

// Identity returns the key of a `match` that says the most about a server, and its value.
func (s Server) Identity() (key, value string) {
	switch {
	case s.URL != nil:
		return "url", s.URL.Scheme + "://" + s.URL.Host + s.URL.Path
	case s.Package != "" && !s.PackageInDoubt:
		return "package", s.Package
	case s.Program != "":
		return "program", paths.Slash(s.Program)
	}
	return "name", cmp.Or(s.Name, "?")
}
