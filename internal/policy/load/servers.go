package load

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// serverLists returns one list for each owner. A server has to satisfy all of them, so none can
// loosen another, whether or not the project file is trusted.
func (r *Result) serverLists(settings policy.Settings) []policy.ServerList {
	managed, user, project := serverList(r.ManagedFiles), serverList(r.UserFiles), serverList(r.ProjectFiles)
	managed.Managed, managed.Monitor = true, settings.ManagedMonitor
	user.Monitor, project.Monitor = settings.Monitor, settings.Monitor
	return []policy.ServerList{managed, user, project}
}

// serverList takes unlisted_servers from the first file that gives it.
func serverList(files []*File) policy.ServerList {
	var list policy.ServerList
	given := false
	for _, f := range files {
		list.Files = append(list.Files, f.Servers)
		setting := f.Doc.Settings.UnlistedServers
		if !given && setting.Value == "deny" {
			list.DenyOrigin = f.At(setting.Line)
		}
		given = given || setting.Value != ""
	}
	return list
}

func (c *fileCompiler) servers(written []config.Server) []*policy.ServerEntry {
	var entries []*policy.ServerEntry
	for _, server := range written {
		m := server.Match
		entry := &policy.ServerEntry{Name: c.names(m.Name), Package: c.names(m.Package), Origin: c.file.At(server.Line)}
		for _, name := range m.Package {
			// An @ starts a scope, which a slash follows, or else a version.
			last := name.Value[strings.LastIndex(name.Value, "/")+1:]
			if strings.Contains(strings.TrimPrefix(last, "@"), "@") || strings.Contains(last, "==") {
				c.check(name.Line, fmt.Errorf("package %q would match nothing; leave out the version", name.Value))
			}
		}
		for _, pattern := range m.Program {
			entry.Program = append(entry.Program, c.programGlobs(pattern)...)
		}
		if len(m.URL) > 0 && c.spendOnGlobs(m.URL...) {
			var err error
			entry.URL, err = match.NewURLs(m.URL.Strings())
			c.check(m.URL[0].Line, err, m.URL...)
			if m.Package != nil || m.Program != nil || server.Sandbox != nil {
				c.check(m.Line, errors.New("a server with a url is remote, so it has no package, program or sandbox"))
			}
		}
		if server.Sandbox != nil {
			entry.Box = c.box(server.Sandbox)
		}
		entries = append(entries, entry)
	}
	return entries
}

// programGlobs compiles a pattern for a program, and one for its target if it names a link.
// A pattern that is not absolute matches in any folder.
func (c *fileCompiler) programGlobs(written config.Text) []match.Glob {
	c.refuseNegation("program", written)
	quote := func(path string) string { return match.QuoteGlob(paths.Slash(path)) }
	pattern, err := c.machine.Substitute(paths.Slash(written.Value), quote)
	c.check(written.Line, err)
	patterns := []string{pattern}
	if !paths.IsRooted(pattern) {
		patterns = append(patterns, "**/"+pattern)
	} else if target, err := filepath.EvalSymlinks(c.substitute(written.Value, nil)); err == nil {
		patterns = append(patterns, quote(target))
	}
	if !c.spendOnGlobs(written, written) {
		return nil
	}
	globs := make([]match.Glob, len(patterns))
	for i, pattern := range patterns {
		globs[i], err = match.NewPathGlob(pattern)
		c.check(written.Line, err)
	}
	return globs
}

// refuseNegation refuses a leading "!". In a list of what is allowed, it would allow all the rest.
func (c *fileCompiler) refuseNegation(key string, patterns ...config.Text) {
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern.Value, "!") {
			c.check(pattern.Line, fmt.Errorf("%s lists what is allowed, so it cannot hold %q", key, pattern.Value))
		}
	}
}
