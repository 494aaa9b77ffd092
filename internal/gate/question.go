package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/label"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A question shows at most this much. The lengths are in characters.
const (
	maxShownArguments = 12
	maxNameLength     = 60
	maxReasonLength   = 480
	maxValuesLength   = 1500 // All arguments share it.
)

// A question is what a decision to ask hands on to the decision that follows the answer.
type question struct {
	digest  string
	text    string
	keys    []answerKey   // A remembered answer covers these.
	covers  string        // This says so in words.
	labels  []label.Label // The rule asks because these are set.
	unsaved item.Item     // See policy.Call.Unsaved.
}

func (c *decider) newQuestion(v policy.Verdict) *question {
	q := &question{
		digest: c.digest(), text: c.questionText(v), keys: c.answerKeys(v), covers: "this rule and tool",
		labels: c.labelsNamed(v.After), unsaved: c.call.Unsaved,
	}
	if subjects := strings.Join(v.Subjects, ", "); subjects != "" {
		q.covers = clipped(plainLine(c.quoteCall(subjects)), maxNameLength) + " under this rule"
	}
	return q
}

// schema returns the fields of the question's form.
func (q *question) schema() []byte {
	checkbox := func(name, title string) wire.Field {
		return wire.RawField(name, wire.ObjectOf(
			wire.StringField("type", "boolean"),
			wire.StringField("title", title),
			wire.RawField("default", []byte("false")),
		))
	}
	fields := []wire.Field{
		checkbox("approve", "Allow this call"),
		checkbox("remember", "Answer the same for "+q.covers+" until the connection ends"),
	}
	if len(q.labels) > 0 {
		fields = append(fields, checkbox("clear_labels", "Also clear the label, since what set it was harmless"))
	}
	return wire.ObjectOf(
		wire.StringField("type", "object"),
		wire.RawField("properties", wire.ObjectOf(fields...)),
		wire.RawField("required", []byte(`["approve"]`)),
	)
}

// Question returns the text that asks the user about a call. The action must be Ask.
func (d Decision) Question() string { return "mcpwall: allow this call?\n" + d.question.text }

// Form returns the parameters of the elicitation that shows the Question.
func (d Decision) Form(stateless bool) []byte {
	mode := wire.RawField("mode", nil)
	if stateless {
		mode = wire.StringField("mode", "form")
	}
	return wire.ObjectOf(mode, wire.StringField("message", d.Question()),
		wire.RawField("requestedSchema", d.question.schema()))
}

// questionText describes the call in a few lines. The call's own text cannot add a line or a heading.
// What the rule matched, and a warning if anything is left out, come before any of the arguments.
func (c *decider) questionText(v policy.Verdict) string {
	var lines []string
	add := func(heading, text string, limit int) {
		if text != "" {
			lines = append(lines, heading+": "+clipped(plainLine(text), limit))
		}
	}
	add("Server", quote(c.policy, c.call.Server), maxNameLength)
	add("Tool", quote(c.policy, c.call.Tool), maxNameLength)
	if c.call.Tool == "" {
		add("Request", c.quoteCall(strings.TrimSpace(c.call.Method+" "+c.call.Prompt)), maxNameLength)
	}
	matched := c.quoteCall(v.Matched)
	add("Rule", cmp.Or(v.Rule, "default_action"), maxNameLength)
	add("Why", c.callMasker().Text(v.Message), maxReasonLength)
	add("Matched", matched, maxReasonLength)

	shown, hidden := c.shownArguments(matched)
	limit := valueLimit(shown)
	if hidden > 0 || slices.ContainsFunc(shown, func(a argument) bool { return a.length > limit }) {
		lines = append(lines, "Warning: this call is too long to show whole. Allow it only if you know what the rest does.")
	}
	if len(shown) > 0 {
		lines = append(lines, "Arguments:")
	}
	for _, a := range shown {
		lines = append(lines, "- "+clipped(a.name, maxNameLength)+": "+clipped(a.text, limit))
	}
	if hidden > 0 {
		lines = append(lines, fmt.Sprintf("(and %d more, not shown)", hidden))
	}
	return strings.Join(lines, "\n")
}

// An argument is one of a call's arguments as plain text. Its length is in characters.
type argument struct {
	name, text string
	length     int
}

// shownArguments returns the arguments to show, with those that the rule matched first, and the number of the others.
func (c *decider) shownArguments(matched string) (shown []argument, hidden int) {
	var first, rest []argument
	masked, _ := wire.ParseValue(c.callMasker().JSON())
	for name, value := range masked.Members() {
		a := argument{name: name, text: cmp.Or(value.Text(), string(value.Raw()))}
		if matched != "" && strings.Contains(a.text, matched) {
			first = append(first, a)
		} else {
			rest = append(rest, a)
		}
	}
	all := slices.Concat(first, rest)
	for _, a := range all[:min(len(all), maxShownArguments)] {
		text := plainLine(a.text)
		shown = append(shown, argument{plainLine(a.name), text, utf8.RuneCountInString(text)})
	}
	return shown, len(all) - len(shown)
}

// valueLimit returns the most characters that one argument may take. Short ones leave their room to long ones.
func valueLimit(arguments []argument) int {
	room := maxValuesLength
	byLength := slices.SortedFunc(slices.Values(arguments), func(a, b argument) int { return a.length - b.length })
	for i, a := range byLength {
		if share := room / (len(byLength) - i); a.length > share {
			return share
		}
		room -= a.length
	}
	return maxValuesLength
}

// plainLine returns text as one line without runs of spaces. Some clients show the question as
// Markdown, where tags and links hide text, so it breaks those up.
func plainLine(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " ")
	return strings.NewReplacer("<", "‹", "](", "] (").Replace(display.Line(text))
}

// clipped cuts text to a limit, and says how much it leaves out.
func clipped(text string, limit int) string {
	if length := utf8.RuneCountInString(text); length > limit {
		return fmt.Sprintf("%s (%d characters not shown)", display.Clip(text, limit), length-limit+1)
	}
	return text
}
