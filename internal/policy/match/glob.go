package match

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Glob matches whole strings. The zero Glob matches nothing.
type Glob struct {
	negated bool
	names   []namePattern // from NewNameGlob
	paths   []segments    // from NewPathGlob
}

// NewNameGlob compiles a pattern for a name, in which * matches anything, slashes too.
func NewNameGlob(pattern string) (Glob, error) {
	alternatives, negated, err := parseGlob(pattern)
	g := Glob{negated: negated, names: make([]namePattern, len(alternatives))}
	for i, alternative := range alternatives {
		g.names[i] = newNamePattern(alternative)
	}
	return g, err
}

// NewPathGlob compiles a pattern for text with slashes: * stops at one, ** does not, and X/** includes X.
func NewPathGlob(pattern string) (Glob, error) {
	alternatives, negated, err := parseGlob(pattern)
	g := Glob{negated: negated}
	for _, alternative := range alternatives {
		for _, plain := range splitDoubleStars(alternative) {
			g.paths = append(g.paths, newSegments(plain))
		}
	}
	return g, err
}

// Match reports whether the pattern matches all of s.
func (g Glob) Match(s string) bool {
	for i := range g.names {
		if g.names[i].match(s) {
			return !g.negated
		}
	}
	for _, path := range g.paths {
		if path.match(s) {
			return !g.negated
		}
	}
	return g.negated
}

// globCharacters are those that have a meaning in a glob.
const globCharacters = `\*?[]{},!`

// QuoteGlob returns a pattern that matches only literal.
func QuoteGlob(literal string) string {
	if !strings.ContainsAny(literal, globCharacters) {
		return literal
	}
	var quoted strings.Builder
	for i := range len(literal) {
		if strings.IndexByte(globCharacters, literal[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(literal[i])
	}
	return quoted.String()
}

// A namePattern is a pattern without braces, in which * matches anything. Most are literal
// or have one star, and need no general matcher.
type namePattern struct {
	prefix, suffix string // literal text; all of it is in prefix if there is no wildcard
	wild           bool
	general        string // the whole pattern, if more than stars lies between prefix and suffix
}

// hiddenSlash replaces "/" where doublestar must not see a separator. Unicode keeps it for such uses.
const hiddenSlash = "\uFDD0"

func newNamePattern(pattern string) namePattern {
	first, last, onlyStars := -1, 0, true
	for i := 0; i < len(pattern); i = nextElement(pattern, i) {
		if c := pattern[i]; isWildcard(c) {
			onlyStars = onlyStars && c == '*' && (first < 0 || last == i)
			last = nextElement(pattern, i)
			if first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		return namePattern{prefix: unquote(pattern)}
	}
	w := namePattern{prefix: unquote(pattern[:first]), suffix: unquote(pattern[last:]), wild: true}
	if !onlyStars {
		w.general = strings.ReplaceAll(pattern, "/", hiddenSlash)
	}
	return w
}

func unquote(literal string) string {
	if !strings.Contains(literal, `\`) {
		return literal
	}
	plain := make([]byte, 0, len(literal))
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) {
			i++
		}
		plain = append(plain, literal[i])
	}
	return string(plain)
}

func (w *namePattern) match(s string) bool {
	if !w.wild {
		return s == w.prefix
	}
	if len(s) < len(w.prefix)+len(w.suffix) || !strings.HasPrefix(s, w.prefix) || !strings.HasSuffix(s, w.suffix) {
		return false
	}
	return w.general == "" || doublestar.MatchUnvalidated(w.general, strings.ReplaceAll(s, "/", hiddenSlash))
}

// segments is a pattern without braces, split at its slashes.
type segments []segment

type segment struct {
	namePattern
	deep bool // it is **, which matches any number of names
}

func newSegments(pattern string) segments {
	list := make(segments, 0, strings.Count(pattern, "/")+1)
	for start, i := 0, 0; ; i = nextElement(pattern, i) {
		if i < len(pattern) && pattern[i] != '/' {
			continue
		}
		list = append(list, segment{newNamePattern(pattern[start:i]), pattern[start:i] == "**"})
		if i == len(pattern) {
			return list
		}
		start = i + 1
	}
}

// match reports whether the segments match the slash-separated names of text. Only the latest
// ** is ever retried, so the time is linear in the text.
func (list segments) match(text string) bool {
	if last := &list[len(list)-1]; !last.deep && !last.match(text[strings.LastIndexByte(text, '/')+1:]) {
		return false
	}
	nameEnd := func(at int) int {
		if i := strings.IndexByte(text[at:], '/'); i >= 0 {
			return at + i
		}
		return len(text)
	}
	i, retry, retryAt := 0, -1, 0
	for at := 0; at <= len(text); {
		end := nameEnd(at)
		switch {
		case i < len(list) && list[i].deep:
			i++
			if i == len(list) {
				return true
			}
			retry, retryAt = i, at
		case i < len(list) && list[i].match(text[at:end]):
			i, at = i+1, end+1
		case retry >= 0:
			retryAt = nameEnd(retryAt) + 1
			i, at = retry, retryAt
		default:
			return false
		}
	}
	for i < len(list) && list[i].deep {
		i++
	}
	return i == len(list)
}

// LiteralStart returns what every text that a glob matches starts with.
func LiteralStart(glob string) string {
	if i := strings.IndexAny(glob, `*?[{!\`); i >= 0 {
		return glob[:i]
	}
	return glob
}

// IsLiteral reports whether a glob is plain text, which matches only itself.
func IsLiteral(glob string) bool { return LiteralStart(glob) == glob }
