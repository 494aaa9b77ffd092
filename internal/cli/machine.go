package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/width"

	"github.com/mcpwall/mcpwall/internal/clients"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy"
)

// A machine is the user's clients and the mcpwall that they are to run.
type machine struct {
	*clients.Inventory
	env     clients.Env
	sources policy.Sources
	binary  clients.Binary
}

func surveyMachine(flags *policyFlags) (*machine, error) {
	sources, err := flags.sources()
	if err != nil {
		return nil, err
	}
	running, err := os.Executable()
	if err != nil {
		return nil, err
	}
	env := clients.Here(sources.Env.Home, sources.Env.Project)
	return &machine{clients.Find(env), env, sources, clients.FindBinary(env, running)}, nil
}

// short returns a path as the user would type it, safe to print.
func (m *machine) short(path string) string {
	for _, base := range [][2]string{{m.env.Project, "."}, {m.env.Home, "~"}} {
		if rest, ok := strings.CutPrefix(path, base[0]+string(filepath.Separator)); ok && base[0] != "" {
			path = base[1] + string(filepath.Separator) + rest
			break
		}
	}
	return display.Line(path)
}

// scope says where an entry applies.
func (m *machine) scope(s *clients.Server) string {
	if s.Scope == clients.LocalScope && filepath.FromSlash(s.Project) != m.env.Project {
		return m.short(filepath.FromSlash(s.Project))
	}
	return string(s.Scope)
}

// describe names an entry, so that it can be told from others of its name.
func (m *machine) describe(s *clients.Server) string {
	where := m.short(s.File)
	if s.Scope == clients.LocalScope {
		where += ", " + m.scope(s)
	}
	return fmt.Sprintf("%s in %s (%s)", display.Line(s.Name), s.Client.Name, where)
}

// shortName returns a server's name for a column.
func shortName(s *clients.Server) string { return display.Clip(display.Line(s.Name), 40) }

// align lines cells up in columns. Unlike tabwriter it allows for wide letters, and for the colors
// that paint, unless it is nil, gives a cell.
func align(rows [][]string, paint func(row, column int, cell string) string) (lines []string) {
	widths := make(map[int]int)
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], cellWidth(cell))
		}
	}
	for r, row := range rows {
		line := ""
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-cellWidth(cell)+2)
			if paint != nil && cell != "" {
				cell = paint(r, i, cell)
			}
			line += cell + padding
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

func cellWidth(text string) (n int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
		n++
	}
	return n
}
