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

var sql = Kind{
	Name: item.SQLKind,
	Written: func(m *config.Match) *Written {
		if m.SQL == nil {
			return nil
		}
		return &Written{Line: m.SQL.Line, Patterns: slices.Concat(tableOf(m).In, tableOf(m).NotIn), ByAction: true}
	},
	Compile: func(m *config.Match, _ *paths.Env) (match.Matcher, error) {
		return match.NewSQL(m.SQL.Does.Strings(), tableOf(m).In.Strings(), tableOf(m).NotIn.Strings())
	},
	Describe: describeSQL,
	Reach:    "It opens every such statement on that table, and in any schema if it names none.",
	Lint:     lintSQL,
}

func tableOf(m *config.Match) *config.Table { return cmp.Or(m.SQL.Table, &config.Table{}) }

// describeSQL names the action and the table. Without a table it would take in every statement of that action.
func describeSQL(m *config.Match, it item.Item, _ Folders) bool {
	s := it.(*item.SQL)
	m.SQL = cmp.Or(m.SQL, &config.SQL{})
	m.SQL.Does = paths.AppendNew(m.SQL.Does, config.Text{Value: string(s.Action())})
	if s.Table.Name == "" || !s.Known() {
		return false
	}
	var parts []string
	for _, part := range []string{s.Table.Database, s.Table.Schema, s.Table.Name} {
		if part != "" || parts != nil {
			parts = append(parts, strings.ReplaceAll(Literal(part).Value, ".", `\.`))
		}
	}
	m.SQL.Table = tableOf(m)
	m.SQL.Table.In = paths.AppendNew(m.SQL.Table.In, config.Text{Value: strings.Join(parts, ".")})
	return true
}

func lintSQL(m *config.Match, opens bool) []string {
	table, does := tableOf(m), m.SQL.Does.Strings()
	warnings := lintInAndNotIn(table.In, table.NotIn, "tables")
	if !opens && m.Arguments == nil && slices.Equal(does, []string{string(item.SQLWrite)}) {
		warnings = append(warnings, "stops only changes to rows, and lets DROP TABLE and CALL through; use does: [change]")
	}
	hasWildcard := func(pattern string) bool { return strings.Contains(pattern, "%") }
	if slices.ContainsFunc(slices.Concat(table.In, table.NotIn).Strings(), hasWildcard) {
		warnings = append(warnings, "has % in a table's name, which matches only itself; use *")
	}
	return warnings
}
