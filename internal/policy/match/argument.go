package match

import (
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
)

// NotUnder is an argument's `not_under:` matcher.
type NotUnder struct {
	env     *paths.Env
	outside Path
}

// NewNotUnder compiles `not_under: dir`. The folder is a path, not a glob, but may end in "/**".
func NewNotUnder(dir string, env *paths.Env) (*NotUnder, error) {
	dir, err := substitute(strings.TrimSuffix(dir, "**"), nil, env)
	if err != nil {
		return nil, err
	}
	set := &pathSet{env: env, patterns: []string{strings.TrimSuffix(quotePath(dir), "/") + "/**"}}
	return &NotUnder{env, Path{notIn: set, access: item.Read}}, nil
}

// Match reports whether the path written leads out of the folder.
func (m *NotUnder) Match(written, cwd string, mode Mode) bool {
	return m.outside.matchWritten(written, cwd, m.env, mode)
}

// matchWritten matches an argument's text as a path that is read. One that cannot be followed to its
// end may be any path, and so may one with a NUL, at which some servers cut it.
func (m *Path) matchWritten(written, cwd string, env *paths.Env, mode Mode) bool {
	if strings.Contains(written, "\x00") {
		return mode == Any
	}
	resolver := env.NewResolver()
	read := &item.Path{Readings: resolver.Readings(written, cwd), Access: item.Read}
	if resolver.Unreadable != "" {
		return mode == Any
	}
	return m.match(preparePath(read, env), mode)
}

// Pattern is an argument's `pattern:` matcher.
type Pattern struct {
	env      *paths.Env
	text     Glob
	path     *Path
	negated  bool
	anchored bool // it starts from a root, so it is about paths
}

// NewPattern compiles `pattern: glob`.
func NewPattern(glob string, env *paths.Env) (*Pattern, error) {
	body, negated := strings.CutPrefix(glob, "!")
	substituted, err := env.Substitute(body, quotePath)
	if err != nil {
		return nil, err
	}
	m := &Pattern{env: env, negated: negated, anchored: paths.IsRooted(substituted)}
	m.text, err = NewPathGlob(substituted)
	if err != nil && !isBackslashed(body) {
		return nil, err
	}
	hasStart := env.Project != "" || m.anchored || strings.HasPrefix(body, "**")
	if body != "" && !strings.Contains(body, "://") && hasStart {
		m.path, err = NewPath(PathSpec{In: []string{body}}, env)
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Match reports whether the glob matches text. Text that is a path is also judged by where it
// leads, so "src/**" never lets "src/../../key" through.
func (m *Pattern) Match(text, cwd string, mode Mode) bool {
	if m.negated {
		return !m.match(text, cwd, !mode)
	}
	return m.match(text, cwd, mode)
}

func (m *Pattern) match(text, cwd string, mode Mode) bool {
	if cut, _, hasNUL := strings.Cut(text, "\x00"); hasNUL && m.match(cut, cwd, mode) == (mode == Any) {
		return mode == Any // Some servers read the text only up to there.
	}
	asText := m.text.Match(text)
	if m.path == nil {
		return asText && (mode == Any || !strings.Contains(text+"/", "/../"))
	}
	if asText && mode == Any || !m.isPath(text, cwd) {
		return asText
	}
	return m.path.matchWritten(text, cwd, m.env, mode)
}

// maxNameBytes is the longest name that file systems allow.
const maxNameBytes = 255

func (m *Pattern) isPath(text, cwd string) bool {
	env := m.env
	switch {
	case paths.LooksLikePath(text) || strings.Contains(text+"/", "/../"):
		return true
	case text == "" || strings.Contains(text, "\n") || strings.Contains(text, "://"):
		return false
	case m.anchored:
		return strings.Contains(text, "/") || !strings.Contains(text, " ")
	}
	first, _, _ := strings.Cut(text, "/")
	return len(first) <= maxNameBytes && env.Stat(env.Readings(first, cwd)[0]) != nil
}
