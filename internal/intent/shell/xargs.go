package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

var defaultPlaceholder = value.Of("{}")

// xargs follows xargs and parallel.
func (w *walker) xargs(c *command) {
	command, input := c.Operands, cmp.Or(w.stdin, value.Unknown)
	if file, ok := c.ValueOf("-a"); ok {
		w.touch(file, item.Read)
		input = w.contents(file)
	}
	w.SpendBytes(input.Len())
	isParallel := c.Command.Program == "parallel"
	placeholder, _ := c.ValueOf("-I")
	if c.HasFlag("-i") || isParallel {
		replaced, _ := c.ValueOf("-i")
		placeholder = cmp.Or(placeholder, replaced, defaultPlaceholder)
	}
	var items []value.Value
	if at := slices.Index(command, value.Of(":::")); at >= 0 {
		command, items = command[:at], command[at+1:]
	} else if placeholder.IsEmpty() && !c.HasFlag("-0", "-d") {
		items = w.collect(input.Replace(value.Of(`"`), value.Value{}).Replace(value.Of("'"), value.Value{}).Fields())
	} else {
		items = w.collect(input.Lines())
	}
	w.stdin = value.Value{}
	switch {
	case isParallel && len(command) == 0:
		w.mode.shellText(value.Join(items, value.Newline))
	case isParallel && len(command) == 1 && command[0].Has(placeholder):
		w.runForEach([]value.Value{value.Of("sh"), value.Of("-c"), command[0]}, placeholder, items)
	case len(command) == 0:
		w.print(value.Join(items, space).Append("\n"))
	default:
		w.runForEach(command, placeholder, items)
	}
}

// runForEach follows a command once for each item, which replaces the placeholder. If the command
// has no placeholder, the items are added at its end.
func (w *walker) runForEach(command []value.Value, placeholder value.Value, items []value.Value) {
	if placeholder.IsEmpty() || !slices.ContainsFunc(command, func(v value.Value) bool { return v.Has(placeholder) }) {
		w.subshell(func() { w.commandAfterAssignments(slices.Concat(command, items)) })
		return
	}
	for _, item := range items {
		words := w.mapValues(command, func(word value.Value) value.Value {
			w.SpendBytes(strings.Count(word.String(), placeholder.String()) * item.Len())
			return word.Replace(placeholder, item)
		})
		w.subshell(func() { w.commandAfterAssignments(words) })
	}
}
