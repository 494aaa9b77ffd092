package kind

import (
	"cmp"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/match"
)

var host = Kind{
	Name: item.HostKind,
	Written: func(m *config.Match) *Written {
		if m.Host == nil {
			return nil
		}
		return &Written{Line: m.Host.Line, Patterns: slices.Concat(m.Host.In, m.Host.NotIn)}
	},
	Compile: func(m *config.Match, _ *paths.Env) (match.Matcher, error) {
		return match.NewHost(m.Host.In.Strings(), m.Host.NotIn.Strings())
	},
	Describe: func(m *config.Match, it item.Item, _ Folders) bool {
		m.Host = cmp.Or(m.Host, &config.Host{})
		m.Host.In = paths.AppendNew(m.Host.In, Literal(it.(*item.Host).Name))
		return it.Known()
	},
	Reach: "It opens every address on that host.",
	Lint:  func(m *config.Match, _ bool) []string { return lintInAndNotIn(m.Host.In, m.Host.NotIn, "hosts") },
}
