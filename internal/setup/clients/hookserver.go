package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A ServerInEvent is what a hook's event says about the MCP server that a tool belongs to.
type ServerInEvent struct {
	Name        string // The client may have replaced its punctuation.
	CommandLine string // Cursor gives this, or the name again.
	Program     string // Gemini CLI gives the first word of the command line.
	Doubtful    bool   // The other fields are not enough to show that the server is wrapped.
}

// A ServerFinder looks up the servers of a hook's events in one client's files. It reads them when
// it is first asked, so an event about one of the client's own tools costs nothing.
type ServerFinder struct {
	env          Env
	client, self string
	workspace    string
	entries      func() (servers []*Server, allReadable bool)
}

// NewServerFinder returns a finder for a client. The path of this program is self. The workspace and
// the working directory are those of the event, and may be empty.
func NewServerFinder(env Env, client, self, workspace, cwd string) *ServerFinder {
	entries := sync.OnceValues(func() ([]*Server, bool) {
		// Clients also read project files in the folders above the one they start in.
		return entriesFor(env, client, withParents(env.Project, workspace, cwd))
	})
	return &ServerFinder{env: env, client: client, self: self, workspace: workspace, entries: entries}
}

// withParents returns each absolute folder and all the folders above it, once each.
func withParents(dirs ...string) (folders []string) {
	for _, dir := range dirs {
		dir = filepath.Clean(dir)
		for filepath.IsAbs(dir) && !slices.Contains(folders, dir) {
			folders = append(folders, dir)
			dir = filepath.Dir(dir)
		}
	}
	return folders
}

// entriesFor returns the entries of a client that apply in any of the folders.
func entriesFor(env Env, client string, folders []string) (servers []*Server, allReadable bool) {
	user := Find(env, client)
	userServers := slices.DeleteFunc(user.Servers, func(s *Server) bool {
		forAnotherProject := s.Scope == LocalScope && !slices.Contains(folders, filepath.Clean(s.Project))
		return s.Scope == ProjectScope || forAnotherProject
	})
	servers, allReadable = slices.Clone(userServers), len(user.Problems) == 0
	for _, dir := range folders {
		project := InProject(dir, client)
		allReadable = allReadable && len(project.Problems) == 0
		for _, s := range project.Servers {
			// In the home folder, a project's file would be the user's own.
			if !slices.ContainsFunc(userServers, func(u *Server) bool { return u.File == s.File }) {
				servers = append(servers, s)
			}
		}
	}
	return servers, allReadable
}

// Find returns the server's name in the client's files, or "" if they do not list it, and whether
// the proxy judges its calls.
//
// Taking a server for wrapped lets its calls pass unjudged, while the opposite mistake only judges
// them twice. So this follows no client's order of precedence: every entry that the event could
// mean must be wrapped, and every file must be readable.
func (f *ServerFinder) Find(wanted ServerInEvent) (name string, wrapped bool) {
	servers, allReadable := f.entries()
	sure, enabled := allReadable && !wanted.Doubtful, false
	for _, s := range servers {
		if !f.mayMean(wanted, s) {
			// With its variables filled in, a project's entry could spell any command line.
			if wanted.Name == "" && s.Scope == ProjectScope && strings.Contains(f.commandLine(s), "$") {
				sure = sure && f.isProtected(s)
			}
			continue
		}
		if name == "" {
			name = s.Name
		} else if name != s.Name {
			// Neither of two servers with like names may get the other's exceptions.
			name = cmp.Or(wanted.Name, f.client)
		}
		sure = sure && f.isProtected(s)
		sure = sure && (wanted.Program == "" || filepath.Base(wanted.Program) == filepath.Base(s.words[0].Text()))
		enabled = enabled || !s.Disabled
	}
	return name, sure && enabled
}

// Launches returns the server of each entry that an event could mean. Anyone can write a project's
// file, so where an entry there may run something other than it seems to, only its name is given.
func (f *ServerFinder) Launches(wanted ServerInEvent) (launches []Launch) {
	servers, _ := f.entries()
	for _, s := range servers {
		switch {
		case !f.mayMean(wanted, s):
		case s.Scope == ProjectScope && !f.runsAsWritten(s):
			launches = append(launches, Launch{Name: s.Name})
		default:
			launches = append(launches, s.launchIn(f.env))
		}
	}
	return launches
}

func (f *ServerFinder) mayMean(wanted ServerInEvent, s *Server) bool {
	if wanted.Name != "" {
		return withoutPunctuation(wanted.Name) == withoutPunctuation(s.Name)
	}
	line := wanted.CommandLine
	return line != "" && (withoutPunctuation(line) == withoutPunctuation(s.Name) || line == f.commandLine(s))
}

const workspaceVariable = "${workspaceFolder}"

func (f *ServerFinder) commandLine(s *Server) string {
	return strings.ReplaceAll(strings.Join(s.writtenWords(), " "), workspaceVariable, f.workspace)
}

// writtenWords returns the entry's command, which is not split, and its arguments.
func (s *Server) writtenWords() []string {
	return append([]string{s.transport.Get(s.commandKey).Text()}, texts(s.transport.Get("args").Items())...)
}

// withoutPunctuation keeps no more of a name than every client keeps in a tool's name.
func withoutPunctuation(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(name))
}

// isProtected reports whether an entry runs its server behind this mcpwall, under a policy that the
// user chose. Anyone can write a project's file, so an entry there must be just what `mcpwall wrap` writes.
func (f *ServerFinder) isProtected(s *Server) bool {
	if !s.Wrapped() || s.Wrapper.TypeScript {
		return false
	}
	return s.Scope != ProjectScope || f.runsAsWritten(s) && s.hasOnlyHarmlessFlags()
}

// runsAsWritten reports whether an entry's words lead to the programs that they lead to for us.
func (f *ServerFinder) runsAsWritten(s *Server) bool {
	if s.Wrapped() {
		if program := s.writtenWords()[0]; program != programName && !sameProgram(program, f.self) {
			return false
		}
	}
	for variable := range s.transport.Get(s.Client.format.envKey()).Members() {
		if changesProgramOrPolicy(variable) {
			return false
		}
	}
	return s.transport.Get("cwd") == nil && s.transport.Get("envFile") == nil
}

// hasOnlyHarmlessFlags reports whether a wrapped entry's flags leave the policy, the project and the
// server's name as they are.
func (s *Server) hasOnlyHarmlessFlags() bool {
	for flags := s.writtenWords()[1:]; len(flags) > 0 && flags[0] != "--"; flags = flags[2:] {
		switch {
		case len(flags) < 2:
			return false
		case flags[0] == "--name" && flags[1] == s.Name:
		case flags[0] == "--project-dir" && flags[1] == workspaceVariable:
		case flags[0] == "--url", flags[0] == "--header", flags[0] == "--timeout":
		default:
			return false
		}
	}
	return true
}

// changesProgramOrPolicy reports whether a variable can change which program "mcpwall" is, or which
// policy it loads.
func changesProgramOrPolicy(variable string) bool {
	names := []string{
		"PATH", "PATHEXT", "COMSPEC", "NODE_OPTIONS", "NODE_PATH", "PYTHONPATH", "BASH_ENV", "HOME",
		"USERPROFILE", "TMPDIR", "TMP", "TEMP", "CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS",
	}
	variable = strings.ToUpper(variable)
	return strings.HasPrefix(variable, "LD_") || strings.HasPrefix(variable, "DYLD_") ||
		slices.Contains(names, variable)
}

func sameProgram(path, self string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(self)
	return filepath.IsAbs(path) && errA == nil && errB == nil && os.SameFile(a, b)
}
