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
	shownArguments = 8
	shownName      = 60
	shownValue     = 240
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
// what the rule matched comes before any of it, so padding cannot push that out of sight.
func (g *Gate) summary(call policy.Call, d Decision) string {
	var out strings.Builder
	line := func(label, text string, most int) {
		if text != "" {
			fmt.Fprintf(&out, "%s: %s\n", label, g.shown(text, most))
		}
	}
	line("Server", call.Server, shownName)
	line("Tool", call.Tool, shownName)
	if call.Tool == "" {
		line("Request", strings.TrimSpace(call.Method+" "+call.Prompt), shownName)
	}
	line("Rule", cmp.Or(d.Rule, "default_action"), shownName)
	line("Why", d.Message, 2*shownValue)
	line("Matched", d.Matched, shownValue)

	type argument struct{ name, text string }
	var first, rest []argument
	arguments, _ := wire.ParseValue(g.maskedJSON(call.Arguments))
	for name, value := range arguments.Members() {
		a := argument{name, cmp.Or(value.Text(), string(value.Raw()))}
		if d.Matched != "" && strings.Contains(a.text, d.Matched) {
			first = append(first, a)
		} else {
			rest = append(rest, a)
		}
	}
	all := slices.Concat(first, rest)
	if len(all) > 0 {
		out.WriteString("Arguments:\n")
	}
	for _, a := range all[:min(len(all), shownArguments)] {
		line("- "+g.shown(a.name, shownName), a.text, shownValue)
	}
	if more := len(all) - shownArguments; more > 0 {
		fmt.Fprintf(&out, "(and %d more, not shown)\n", more)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// shown returns text as one short line that says how much it leaves out.
func (g *Gate) shown(text string, most int) string {
	text = strings.Join(strings.FieldsFunc(Mask(g.Policy(), text), func(r rune) bool { return r == ' ' }), " ")
	// Some clients show the question as Markdown, where tags and links hide text.
	text = strings.NewReplacer("<", "‹", "](", "] (").Replace(display.Line(text))
	if length := utf8.RuneCountInString(text); length > most {
		return fmt.Sprintf("%s (%d characters not shown)", display.Clip(text, most), length-most+1)
	}
	return text
}
