package intent

import (
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/shell"
)

// patchHeaders are the lines that name a file, in Codex's patch format and in git's.
var patchHeaders = []struct {
	prefix string
	access Access
}{
	{"*** Add File:", shell.Write},
	{"*** Update File:", shell.Write},
	{"*** Move to:", shell.Write},
	{"*** Delete File:", shell.Delete},
	{"rename from ", shell.Read | shell.Delete},
	{"rename to ", shell.Write},
	{"copy from ", shell.Read},
	{"copy to ", shell.Write},
}

// patch adds the files that a patch changes, and reports whether it found any.
func (r *reader) patch(text string, s *scope) bool {
	found := false
	add := func(name string, access Access) {
		if found = true; !s.elsewhere || r.leadsHome(name) {
			r.addPath(shell.Path{Text: name, Cwd: s.cwd, Access: access, Command: -1})
		}
	}
	var minus, plus string // the two lines before this one
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "@@") && strings.HasPrefix(minus, "--- ") && strings.HasPrefix(plus, "+++ ") {
			before, after := diffName(minus[4:], "a/"), diffName(plus[4:], "b/")
			if after == "/dev/null" {
				add(before, shell.Delete)
			} else if add(after, shell.Write); before != after && before != "/dev/null" {
				add(before, shell.Write) // patch(1) changes whichever of the two exists
			}
		}
		header := line
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "***") {
			header = trimmed // Codex forgives indentation
		}
		for _, h := range patchHeaders {
			if name, ok := strings.CutPrefix(header, h.prefix); ok {
				add(diffName(name, ""), h.access)
			}
		}
		minus, plus = plus, line
	}
	return found
}

// diffName returns the path in a header, without git's quoting and side prefix or diff's timestamp.
func diffName(text, side string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(text), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return strings.TrimPrefix(name, side)
}
