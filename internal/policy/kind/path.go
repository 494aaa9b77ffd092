package kind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

var path = Kind{
	Name: item.PathKind,
	Written: func(m *config.Match) *Written {
		if m.Path == nil {
			return nil
		}
		p := m.Path
		return &Written{Line: p.Line, Patterns: slices.Concat(p.In, p.NotIn), ByAction: p.Does != nil}
	},
	Compile: func(m *config.Match, env *paths.Env) (match.Matcher, error) {
		p := m.Path
		return match.NewPath(match.PathSpec{
			In: p.In.Strings(), NotIn: p.NotIn.Strings(), Access: p.Access.Strings(), Does: p.Does.Strings(),
			Recursive: p.Recursive,
		}, env)
	},
	Describe: describePath,
	Reach:    "It opens that path for that access. If the path is a folder, that includes taking all of it at once.",
	Lint:     func(m *config.Match, _ bool) []string { return lintInAndNotIn(m.Path.In, m.Path.NotIn, "paths") },
}

func describePath(m *config.Match, it item.Item, from Folders) bool {
	p := it.(*item.Path)
	m.Path = cmp.Or(m.Path, &config.Path{})
	for _, reading := range p.Readings {
		m.Path.In = paths.AppendNew(m.Path.In, from.glob(reading))
	}
	m.Path.Access = paths.AppendNew(m.Path.Access, config.List(p.Access.Narrowest().Names()...)...)
	return p.Known() && !p.Below
}

// glob writes a path from the project or the home folder where it can, so that it also holds for a teammate.
func (f Folders) glob(path string) config.Text {
	for _, start := range [][2]string{{f.Project, "${PROJECT_DIR}"}, {f.Home, "~"}} {
		folder, variable := strings.ReplaceAll(start[0], `\`, "/"), start[1]
		rest, isInside := strings.CutPrefix(path, folder)
		if isInside && len(folder) > 1 && (rest == "" || rest[0] == '/') {
			return config.Text{Value: variable + match.QuoteGlob(rest)}
		}
	}
	if path != "/" { // A final slash, as in "C:/", would take in all that is below.
		path = strings.TrimSuffix(path, "/")
	}
	return Literal(path)
}
