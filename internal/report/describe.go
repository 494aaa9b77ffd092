package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// How many characters are shown. Longer text loses its middle.
const (
	nameWidth      = 64
	summaryWidth   = 240 // of what a call did
	textWidth      = 1000
	exceptionWidth = 16 << 10
)

// mainArguments say most about a call, so they come first and without their names.
var mainArguments = []string{"command", "cmd", "args", "sql", "query", "url", "uri", "path", "file_path", "paths"}

func showName(s string) string { return display.Line(display.Clip(s, nameWidth)) }

func showText(s string) string { return display.Line(display.Clip(s, textWidth)) }

func showList(items []string) string { return showText(strings.Join(items, ", ")) }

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
		return "← " + showName(what)
	}
	return showName(what)
}

// Call says in one line, safe to print, which tool an entry is about and what it was given.
func Call(e *audit.Entry) string { return strings.TrimSpace(subject(e) + " " + callSummary(e)) }

// Rule names the rule that stopped a call and what it matched, safe to print.
func Rule(name, matched string) string {
	switch {
	case name == "":
		return "the default action"
	case matched == "":
		return display.Line("rule " + name)
	}
	return display.Line("rule " + name + ", which matched " + matched)
}

// callSummary says in one line what a call did: its command, path or address, then its other logged arguments.
func callSummary(e *audit.Entry) string {
	call, err := wire.ParseValue(e.Call)
	if err != nil {
		return ""
	}
	var main, named []string
	for key, value := range call.Members() {
		if slices.Contains(mainArguments, key) {
			main = append(main, plainValue(value))
		} else {
			named = append(named, key+"="+plainValue(value))
		}
	}
	rest := strings.Join(named, " ")
	if len(main) > 0 && rest != "" { // or they would read as words of the command
		rest = " (" + rest + ")"
	}
	summary := cmp.Or(strings.Join(main, " ")+rest, call.Text())
	return display.Line(display.Clip(summary, summaryWidth))
}

// plainValue returns a string without its quotes, a list as its items, and anything else as JSON.
func plainValue(value wire.Value) string {
	var items []string
	for item := range value.Items() {
		items = append(items, cmp.Or(item.Text(), string(item.Raw())))
	}
	return cmp.Or(strings.Join(items, " "), value.Text(), string(value.Raw()))
}

// A detail is something more to know about an entry, ready to be shown.
type detail struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// details returns what the listing and the page both show below an entry.
func details(e *audit.Entry) []detail {
	matched := e.Matched
	if slices.ContainsFunc(e.RedactedPatterns, func(kind audit.Redaction) bool { return kind.Name == matched }) {
		matched = "" // The masked kinds say it.
	}
	labelsTitle := "Sets label"
	if e.ByUser {
		labelsTitle = "Clears label"
	}
	all := []detail{
		{"Matched", showText(matched)},
		{"Masked", maskedKinds(e.RedactedPatterns)},
		{"Effects", showList(e.Does)},
		{"After label", showList(e.After)},
		{labelsTitle, showList(e.Labels)},
	}
	if string(e.Args) != `"[REDACTED]"` {
		all = append(all, detail{"Arguments", showText(string(e.Args))})
	}
	if e.Undo != "" {
		all = append(all, detail{"To undo it", suggestCommand("undo", e.Undo)})
	}
	for _, note := range e.Notes {
		all = append(all, detail{"Note", showText(note)})
	}
	return slices.DeleteFunc(all, func(d detail) bool { return d.Text == "" })
}

func maskedKinds(kinds []audit.Redaction) string {
	var parts []string
	for _, kind := range kinds {
		if kind.Count > 1 {
			kind.Name += " ×" + strconv.Itoa(kind.Count)
		}
		parts = append(parts, kind.Name)
	}
	return showList(parts)
}

// suggestCommand returns a command for the user to paste. An id from a forged log stays one word, and no flag.
func suggestCommand(command, id string) string {
	return "mcpwall " + command + " " + display.Word(showName(strings.TrimLeft(id, "-")))
}

// managedAdvice stands in for a remedy where the user has none.
const managedAdvice = "This rule is the administrator's. Only they can make an exception to it."

// A remedy is how a refused call can be let through, ready to be shown. Any part may be empty.
type remedy struct {
	Advice    string `json:"advice,omitempty"`
	Command   string `json:"command,omitempty"`
	Exception string `json:"exception,omitempty"`
	File      string `json:"file,omitempty"` // where Exception goes
}

func remedyFor(e *audit.Entry) remedy {
	var r remedy
	if e.Exception != "" && !e.ByUser { // The user's own entry holds the exception that they have added.
		r.Exception = display.Lines(display.Clip(strings.TrimRight(e.Exception, "\n"), exceptionWidth))
		r.File = cmp.Or(showText(e.ExceptionFile), "your policy (usually ~/.mcpwall/config.yml)")
	}
	stops := e.Action != "allow" && e.Action != "log_only" || e.Would != ""
	switch {
	case e.Managed && stops:
		r.Advice = managedAdvice
	case e.Ref != "" && stops:
		r.Command = suggestCommand("allow", e.Ref)
	}
	return r
}
