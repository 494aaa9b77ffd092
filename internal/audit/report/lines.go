package report

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/audit"
	"github.com/mcpwall/mcpwall/internal/display"
)

const (
	nameWidth = 64   // characters of a name that are shown
	textWidth = 1000 // and of any other text
	indent    = "          "
)

// A Listing prints entries for reading: a line each, and under a refusal its reason and remedy.
type Listing struct {
	Out     *bufio.Writer
	Painter display.Painter
	Zone    *time.Location

	date      [3]int // under whose heading the last entry stands
	exception string // the last one printed
}

// Add prints an entry.
func (l *Listing) Add(r *audit.Record) error {
	paint, at := l.Painter.Paint, r.Time.In(l.Zone)
	if year, month, day := at.Date(); l.date != [3]int{year, int(month), day} {
		if l.date != [3]int{} {
			l.Out.WriteByte('\n')
		}
		l.date = [3]int{year, int(month), day}
		fmt.Fprintln(l.Out, paint(display.Bold, at.Format("Monday 2006-01-02 (MST)")))
	}
	label, color := audit.Label(r.Action)
	line := paint(display.Dim, at.Format(time.TimeOnly)) + "  " + paint(color, pad(label, 6)) + "  " + pad(name(r.Server), 12) + "  " + subject(&r.Entry)
	if r.Rule != "" {
		line += "  " + paint(color, "["+name(r.Rule)+"]")
	}
	if r.Would != "" {
		line += "  " + paint(display.Yellow, "would "+name(r.Would))
	}
	l.Out.WriteString(line)
	l.detail("", text(r.Message))
	l.detail("Matched: ", text(r.Matched))
	l.detail("Masked: ", masked(r.RedactedPatterns))
	l.detail("Arguments: ", arguments(&r.Entry))
	switch r.Exception {
	case "":
	case l.exception:
		l.detail("To allow it: ", "as above")
	default:
		l.exception = r.Exception
		l.detail("To allow it, ", "add this to your policy:")
		// At the margin, because indentation matters where it is pasted.
		l.Out.WriteString("\n" + paint(display.Cyan, display.Lines(strings.TrimRight(r.Exception, "\n"))))
	}
	return l.Out.WriteByte('\n')
}

func (l *Listing) detail(label, value string) {
	if value != "" {
		l.Out.WriteString("\n" + indent + label + value)
	}
}

// subject says what an entry is about: the tool or method, after an arrow if it came from the server.
func subject(e *audit.Entry) string {
	what := e.Method
	switch {
	case e.Tool == "":
	case e.Method == "tools/call" || e.Method == "response" || e.Method == "":
		what = e.Tool
	default:
		what += " " + e.Tool
	}
	if e.Outbound {
		return "← " + name(what)
	}
	return name(what)
}

func masked(kinds []audit.Redaction) string {
	var parts []string
	for _, kind := range kinds {
		if kind.Count > 1 {
			kind.Name += " ×" + strconv.Itoa(kind.Count)
		}
		parts = append(parts, kind.Name)
	}
	return text(strings.Join(parts, ", "))
}

func arguments(e *audit.Entry) string {
	if string(e.Args) == `"[REDACTED]"` {
		return ""
	}
	return text(string(e.Args))
}

func name(s string) string {
	if s == "" {
		return "-"
	}
	return display.Line(display.Clip(s, nameWidth))
}

func text(s string) string { return display.Line(display.Clip(s, textWidth)) }

func pad(s string, width int) string {
	return s + strings.Repeat(" ", max(0, width-utf8.RuneCountInString(s)))
}

// WriteJSON prints a JSON text as one line, with the same meaning. JSON lets a string hold C1
// controls and direction overrides as they are; here they become escapes.
func WriteJSON(out *bufio.Writer, value []byte) error {
	done := 0
	for i := 0; i < len(value); i++ {
		if ' ' <= value[i] && value[i] <= '~' {
			continue
		}
		r, size := utf8.DecodeRune(value[i:])
		if !unicode.IsPrint(r) || size == 1 {
			out.Write(value[done:i])
			done = i + size
			if r >= ' ' { // anything lower is spacing between tokens
				for _, unit := range utf16.AppendRune(nil, r) {
					fmt.Fprintf(out, `\u%04x`, unit)
				}
			}
		}
		i += size - 1
	}
	out.Write(value[done:])
	return out.WriteByte('\n')
}
