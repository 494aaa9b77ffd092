package match

import (
	"fmt"
	"strings"
	"sync"
)

// Names is a list of globs for the name of a method, a server or a tool. A name must match one of
// them. The nil list matches every name.
type Names struct {
	Patterns []string // as written
	globs    []Glob
	loose    func() []Glob // the globs with "_" for each "-" and "."
}

// NewNames compiles a list of globs. It returns nil for an empty list.
func NewNames(patterns []string) (*Names, error) {
	globs, err := compileEach(patterns, checkedNameGlob)
	if globs == nil {
		return nil, err
	}
	loose := sync.OnceValue(func() []Glob {
		// The patterns have been checked, and are still valid with other letters.
		globs, _ := compileEach(patterns, func(pattern string) (Glob, error) {
			return NewNameGlob(underscored(pattern))
		})
		return globs
	})
	return &Names{Patterns: patterns, globs: globs, loose: loose}, nil
}

func checkedNameGlob(pattern string) (Glob, error) {
	if strings.Contains(pattern, "|") || strings.Contains(pattern, ", ") || strings.HasPrefix(pattern, "^") {
		const hint = `write "{a,b}" or [a, b] for several`
		return Glob{}, fmt.Errorf("%q is read as a glob, and would match no such name; %s", pattern, hint)
	}
	return NewNameGlob(pattern)
}

// Match reports whether one of the globs matches name.
func (n *Names) Match(name string) bool { return n == nil || matchAny(n.globs, name) }

// MatchLoosely is Match with "-", "." and "_" taken for the same character.
func (n *Names) MatchLoosely(name string) bool {
	return n == nil || matchAny(n.loose(), toUnderscores.Replace(name))
}

var toUnderscores = strings.NewReplacer("-", "_", ".", "_")

// underscored writes "_" for each "-" and "." of a glob, but keeps a range such as [a-z].
func underscored(pattern string) string {
	var out strings.Builder
	for i := 0; i < len(pattern); i = nextElement(pattern, i) {
		element := pattern[i:nextElement(pattern, i)]
		if element[0] == '[' {
			out.WriteString(strings.NewReplacer("[-", "[_", "-]", "_]", ".", "_").Replace(element))
		} else {
			out.WriteString(toUnderscores.Replace(element))
		}
	}
	return out.String()
}
