package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	shownArguments = 12
	shownName      = 60
	shownReason    = 480
	shownValues    = 1500 // characters, for all arguments together
)

// Form returns the parameters of the elicitation that asks the user about a call.
func (g *Gate) Form(r Ruling, modern bool) []byte {
	const schema = `{"type":"object","properties":{` +
		`"approve":{"type":"boolean","title":"Allow this call","default":false},` +
		`"remember":{"type":"boolean","title":"Answer the same for this rule and tool until the connection ends","default":false}` +
		`},"required":["approve"]}`
	var mode []byte
	if modern {
		mode = wire.Quote("form")
	}
	return wire.ObjectOf(wire.F("mode", mode), wire.S("message", g.Question(r.Call, r.Decision)), wire.F("requestedSchema", []byte(schema)))
}

// Question returns the text that asks the user about a call.
func (g *Gate) Question(call policy.Call, d Decision) string {
	return "mcpwall: allow this call?\n" + g.summary(call, d)
}

// summary describes a call in a few lines. The call's own text cannot add a line or a heading, and
// what the rule matched, and a warning if anything is left out, come before any of it.
func (g *Gate) summary(call policy.Call, d Decision) string {
	var lines []string
	add := func(label, text string, most int) {
		if text != "" {
			lines = append(lines, label+": "+clipped(g.plain(text), most))
		}
	}
	add("Server", call.Server, shownName)
	add("Tool", call.Tool, shownName)
	if call.Tool == "" {
		add("Request", strings.TrimSpace(call.Method+" "+call.Prompt), shownName)
	}
	add("Rule", cmp.Or(d.Rule, "default_action"), shownName)
	add("Why", d.Message, shownReason)
	add("Matched", d.Matched, shownReason)

	arguments, more := g.arguments(call, d.Matched)
	most := fairShare(arguments)
	if more > 0 || slices.ContainsFunc(arguments, func(a argument) bool { return a.length > most }) {
		lines = append(lines, "Warning: this call is too long to show whole. Allow it only if you know what the rest does.")
	}
	if len(arguments) > 0 {
		lines = append(lines, "Arguments:")
	}
	for _, a := range arguments {
		lines = append(lines, "- "+clipped(a.name, shownName)+": "+clipped(a.text, most))
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("(and %d more, not shown)", more))
	}
	return strings.Join(lines, "\n")
}

// An argument is one of a call's, as plain text.
type argument struct {
	name, text string
	length     int // of text, in characters
}

// arguments returns those that are shown, the ones that the rule matched first, and how many are not.
func (g *Gate) arguments(call policy.Call, matched string) (shown []argument, more int) {
	var first, rest []argument
	masked, _ := wire.ParseValue(g.maskedJSON(call.Arguments))
	for name, value := range masked.Members() {
		a := argument{name: name, text: cmp.Or(value.Text(), string(value.Raw()))}
		if matched != "" && strings.Contains(a.text, matched) {
			first = append(first, a)
		} else {
			rest = append(rest, a)
		}
	}
	all := slices.Concat(first, rest)
	for _, a := range all[:min(len(all), shownArguments)] {
		text := g.plain(a.text)
		shown = append(shown, argument{g.plain(a.name), text, utf8.RuneCountInString(text)})
	}
	return shown, len(all) - len(shown)
}

// fairShare returns the most characters that an argument may take. Short ones leave their room to long ones.
func fairShare(arguments []argument) int {
	room := shownValues
	byLength := slices.SortedFunc(slices.Values(arguments), func(a, b argument) int { return a.length - b.length })
	for i, a := range byLength {
		if share := room / (len(byLength) - i); a.length > share {
			return share
		}
		room -= a.length
	}
	return shownValues
}

// plain returns text as one line, without secrets or runs of spaces.
func (g *Gate) plain(text string) string {
	text = strings.Join(strings.FieldsFunc(Mask(g.Policy(), text), func(r rune) bool { return r == ' ' }), " ")
	// Some clients show the question as Markdown, where tags and links hide text.
	return strings.NewReplacer("<", "‹", "](", "] (").Replace(display.Line(text))
}

// clipped says how much it leaves out.
func clipped(text string, most int) string {
	if length := utf8.RuneCountInString(text); length > most {
		return fmt.Sprintf("%s (%d characters not shown)", display.Clip(text, most), length-most+1)
	}
	return text
}
