package cli

import (
	"strings"

	"golang.org/x/text/width"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/setup/clients"
)

// serverColumns returns the cells that tell a server from the others.
func serverColumns(s *clients.Server) []string {
	return []string{display.Clip(display.Line(s.Name), 40), s.Client.Name, s.Where()}
}

// align lines cells up in columns. Unlike tabwriter it allows for wide letters, and for the colors
// that decorate, unless it is nil, gives a cell.
func align(rows [][]string, decorate func(row, column int, cell string) string) (lines []string) {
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
			if decorate != nil && cell != "" {
				cell = decorate(r, i, cell)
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
