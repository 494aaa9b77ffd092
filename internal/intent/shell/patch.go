package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// patchHeaders are the lines that name a file, in Codex's patch format and in git's.
var patchHeaders = []struct {
	prefix string
	how    Path
}{
	{"*** Add File:", writing(false)},
	{"*** Update File:", Path{Access: item.Write}},
	{"*** Move to:", writing(false)},
	{"*** Delete File:", Path{Access: item.Delete}},
	{"rename from ", Path{Access: item.Read | item.Delete, Moved: true}},
	{"rename to ", writing(false)},
	{"copy from ", Path{Access: item.Read}},
	{"copy to ", writing(false)},
}

// patch follows a program that applies the patch in its input, in an operand or in a file.
func (w *walker) patch(c *command) {
	file, _ := c.ValueOf("-i")
	for _, operand := range slices.Concat(c.Operands, []value.Value{file, standardStream}) {
		text := value.Concat(operand, value.Newline, w.contents(operand))
		w.SpendBytes(text.Len())
		for _, p := range Patched(text.String()) {
			w.touchAs(value.OfItem(p.Text), p)
			// A quoted name may spell a NUL, at which a system call would end it.
			if before, _, found := strings.Cut(p.Text, item.Unknown); found {
				w.touchAs(value.Of(before), p)
			}
		}
	}
}

// Patched returns the files that a unified diff or a Codex patch changes.
func Patched(text string) (files []Path) {
	add := func(name string, p Path) {
		p.Text, p.Command = name, item.NoCommand
		files = append(files, p)
	}
	var minus, plus string // the two lines before this one
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "@@") && strings.HasPrefix(minus, "--- ") && strings.HasPrefix(plus, "+++ ") {
			before, after := diffName(minus[4:], "a/"), diffName(plus[4:], "b/")
			if after == "/dev/null" {
				add(before, Path{Access: item.Delete})
			} else {
				add(after, Path{Access: item.Write, Replaces: before == "/dev/null"})
			}
			if before != after && before != "/dev/null" && after != "/dev/null" {
				add(before, Path{Access: item.Write}) // The patch program changes whichever of the two exists.
			}
		}
		header := line
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "***") {
			header = trimmed // Codex forgives indentation.
		}
		for _, h := range patchHeaders {
			if name, ok := strings.CutPrefix(header, h.prefix); ok {
				add(diffName(name, ""), h.how)
			}
		}
		minus, plus = plus, line
	}
	return files
}

// diffName returns the path in a header, without git's quoting and side prefix or diff's timestamp.
func diffName(text, side string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(text), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return strings.TrimPrefix(name, side)
}
