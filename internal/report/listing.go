package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// indent puts the lines below an entry under its action.
const indent = "          "

// A Listing prints entries for reading: a line each, and under a refusal its reason and remedy.
type Listing struct {
	Out     io.Writer
	Painter display.Painter
	Zone    *time.Location

	heading    string // of the last entry's day
	lastRemedy remedy // the last one whose exception was printed
}

// Add prints an entry.
func (l *Listing) Add(r *audit.Record) error {
	var lines []string
	if heading := r.Time.In(l.Zone).Format("Monday 2006-01-02 (MST)"); heading != l.heading {
		if l.heading != "" {
			lines = append(lines, "")
		}
		lines = append(lines, l.Painter.Paint(display.Bold, heading))
		l.heading = heading
	}
	lines = append(lines, l.firstLine(r))
	if r.Message != "" {
		lines = append(lines, indent+showText(r.Message))
	}
	for _, d := range details(&r.Entry) {
		lines = append(lines, indent+d.Title+": "+d.Text)
	}
	lines = append(lines, l.remedyLines(remedyFor(&r.Entry), r.Machine)...)
	_, err := fmt.Fprintln(l.Out, strings.Join(lines, "\n"))
	return err
}

func (l *Listing) firstLine(r *audit.Record) string {
	paint := l.Painter.Paint
	word, color := audit.Label(r.Action)
	if r.ByUser {
		word, color = "USER", display.Bold
	}
	parts := []string{
		paint(display.Dim, r.Time.In(l.Zone).Format(time.TimeOnly)),
		paint(color, fmt.Sprintf("%-6s", word)),
	}
	if r.Machine != "" {
		parts = append(parts, fmt.Sprintf("%-12s", showName(r.Machine)))
	}
	parts = append(parts, fmt.Sprintf("%-12s", cmp.Or(showName(r.Server), "-")), cmp.Or(subject(&r.Entry), "-"))
	if r.Rule != "" {
		parts = append(parts, paint(color, "["+showName(r.Rule)+"]"))
	}
	if r.Would != "" {
		parts = append(parts, paint(display.Yellow, "would "+showName(r.Would)))
	}
	if summary := callSummary(&r.Entry); summary != "" { // last, since it may be long
		parts = append(parts, summary)
	}
	return strings.Join(parts, "  ")
}

func (l *Listing) remedyLines(r remedy, machine string) (lines []string) {
	if r.Advice != "" {
		lines = append(lines, indent+r.Advice)
	}
	lead := indent + "To allow it, add"
	if r.Command != "" {
		run := "run"
		if machine != "" {
			run += " on " + showName(machine)
		}
		lines = append(lines, indent+"To allow it, "+run+": "+r.Command)
		lead = indent + "Or add"
	}
	switch {
	case r.Exception == "":
	case r.Exception == l.lastRemedy.Exception && r.File == l.lastRemedy.File:
		lines = append(lines, lead+" the exception above.")
	default:
		l.lastRemedy = r
		// The exception stands at the margin, because indentation matters where it is pasted.
		lines = append(lines, lead+" this to "+r.File+":", l.Painter.Paint(display.Cyan, r.Exception))
	}
	return lines
}
