package clients

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/setup/edit"
	"github.com/mcpwall/mcpwall/internal/upstream/child"
)

// A Kind is how a server is reached.
type Kind string

// These are the kinds. A wrapped server keeps its kind.
const (
	Stdio  Kind = "stdio"
	Remote Kind = "remote"
)

// A Scope is where an entry applies.
type Scope string

// These are the scopes.
const (
	UserScope    Scope = "user"
	ProjectScope Scope = "project" // The entry is in a file that teammates share.
	LocalScope   Scope = "local"   // The entry is in a user's file, but for one project.
)

// A Server is one entry of a client's config. Its texts are as written, with variables not filled in.
type Server struct {
	Name     string
	Client   *Client
	File     string
	Scope    Scope
	Project  string // This is the folder that it belongs to, or "" in user scope.
	Kind     Kind
	Disabled bool
	Command  []string // This runs a local server, without mcpwall.
	URL      string   // This is where a remote server is.
	Wrapper  *Wrapper // This is nil if the server is not wrapped.

	inv       *Inventory
	file      *file
	config    configFile
	entryPath []string
	// transport is the table that says how to reach the server, which is the entry or one inside it.
	transport     *edit.Node
	transportPath []string
	commandKey    string
	urlKey        string
	words         []*edit.Node // These are the command and its arguments, with any wrapper.
	commandWords  int          // The client splits the command into this many of them, or it is 0.
}

// Wrapped reports whether the client reaches the server through mcpwall.
func (s *Server) Wrapped() bool { return s.Wrapper != nil }

// String names the entry so that it can be told from others of its name, safe to print.
func (s *Server) String() string {
	where := s.inv.Env.Short(s.File)
	if s.Scope == LocalScope {
		where += ", " + s.Where()
	}
	return fmt.Sprintf("%s in %s (%s)", display.Line(s.Name), s.Client.Name, where)
}

// Where returns the entry's scope, or its folder if it is local to another project.
func (s *Server) Where() string {
	if folder := filepath.FromSlash(s.Project); s.Scope == LocalScope && folder != s.inv.Env.Project {
		return s.inv.Env.Short(folder)
	}
	return string(s.Scope)
}

// LogName returns what the log calls the server. It is "" if it is not wrapped, or only its proxy can tell.
func (s *Server) LogName() string {
	if !s.Wrapped() {
		return ""
	}
	name := child.CommandName(s.Command)
	if u, err := url.Parse(s.inv.Env.Expand(s.URL)); err == nil && s.Kind == Remote {
		name = strings.ToLower(u.Hostname())
	}
	return cmp.Or(s.Wrapper.Name, name)
}

// A Launch is what an entry starts or connects to, with its variables filled in.
type Launch struct {
	Name    string // Rules know the server by this name.
	Command []string
	URL     string
}

// Launch returns the server of an entry, without mcpwall.
func (s *Server) Launch() Launch { return s.launchIn(s.inv.Env) }

func (s *Server) launchIn(env Env) Launch {
	launch := Launch{Name: s.Name, URL: env.Expand(s.URL)}
	if s.Wrapped() {
		launch.Name = cmp.Or(s.LogName(), s.Name)
	}
	if s.Kind == Stdio {
		for _, word := range s.Command {
			launch.Command = append(launch.Command, env.Expand(word))
		}
	}
	return launch
}
