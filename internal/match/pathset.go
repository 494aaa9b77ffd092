package match

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/paths"
	"github.com/mcpwall/mcpwall/internal/shell"
)

// A pathSet is a list of path patterns, held against one reading at a time.
type pathSet struct {
	env           *paths.Env
	patterns      []string   // each starts with a root or with **, and has no braces
	negations     []*pathSet // one for each pattern that starts with "!"
	exact, folded lazyRoutes
}

type lazyRoutes struct {
	once   sync.Once
	routes []route
}

// A route is one pattern. Two cheap tests turn nearly every path away, so most routes are never compiled.
type route struct {
	pattern  string
	needs    uint64 // the bits of its literal names, which a matching path must have too
	ending   string // the literal text that a matching path must end with
	compiled atomic.Pointer[segments]
}

func newPathSet(patterns []string, env *paths.Env) (*pathSet, error) {
	set := &pathSet{env: env}
	for _, written := range patterns {
		body, negated := strings.CutPrefix(written, "!")
		if body == "" {
			return nil, fmt.Errorf("empty path pattern %q: write a glob such as \"**/.env\"", written)
		}
		alternatives, err := pathAlternatives(body, env)
		if err != nil {
			return nil, err
		}
		if negated {
			set.negations = append(set.negations, &pathSet{env: env, patterns: alternatives})
		} else {
			set.patterns = append(set.patterns, alternatives...)
		}
	}
	return set, nil
}

// pathAlternatives expands a pattern's variables and braces, and starts relative ones from the project.
func pathAlternatives(pattern string, env *paths.Env) ([]string, error) {
	if isBackslashed(pattern) {
		pattern = strings.ReplaceAll(pattern, `\`, "/")
	}
	text, err := env.Substitute(pattern, quotePath)
	if err != nil {
		return nil, err
	}
	alternatives, _, err := parse(text)
	for i, alternative := range alternatives {
		if !strings.HasPrefix(alternative, "**") && !env.Rooted(alternative) {
			project, _ := env.Substitute("${PROJECT_DIR}/", quotePath)
			alternatives[i] = project + alternative
		}
	}
	return slices.DeleteFunc(alternatives, func(a string) bool { return strings.HasPrefix(a, paths.Nowhere) }), err
}

func quotePath(path string) string { return QuoteGlob(paths.Slash(path)) }

// isBackslashed reports whether a pattern is written the Windows way. In any other, a
// backslash is an escape.
func isBackslashed(pattern string) bool {
	first, _, found := strings.Cut(pattern, `\`)
	if !found || strings.Contains(first, "/") {
		return false
	}
	return strings.HasPrefix(pattern, `\\`) || first == "~" || first == "**" || len(first) == 2 && first[1] == ':' ||
		strings.HasSuffix(first, "%") || strings.HasPrefix(first, "${") && strings.HasSuffix(first, "}")
}

// routes compiles the set at its first use. The literal start of each pattern gets all its
// readings, so a rule on /tmp also covers /private/tmp where one is a link to the other.
func (s *pathSet) routes(fold bool) []route {
	lazy := &s.exact
	if fold {
		lazy = &s.folded
	}
	lazy.once.Do(func() {
		lazy.routes = make([]route, 0, len(s.patterns))
		for _, pattern := range s.patterns {
			for _, text := range s.spellings(pattern) {
				if fold {
					text = paths.Fold(text)
				}
				if !strings.Contains(strings.TrimSuffix(strings.TrimPrefix(text, "**/"), "/**"), "**") {
					lazy.routes = append(lazy.routes, newRoute(text))
					continue
				}
				for _, text := range splitDoubleStars(text) {
					lazy.routes = append(lazy.routes, newRoute(text))
				}
			}
		}
	})
	return lazy.routes
}

func (s *pathSet) spellings(pattern string) []string {
	if pattern = strings.TrimRight(pattern, "/"); strings.HasPrefix(pattern, "**") {
		return []string{pattern}
	}
	literal := len(pattern)
	for i := 0; i < len(pattern); i = next(pattern, i) {
		if c := pattern[i]; c == '*' || c == '?' || c == '[' {
			literal = max(strings.LastIndexByte(pattern[:i], '/'), 0)
			break
		}
	}
	list := s.env.Readings(unquote(pattern[:literal])+"/", "")
	for i, reading := range list {
		list[i] = QuoteGlob(strings.TrimSuffix(reading, "/")) + pattern[literal:]
	}
	return list
}

func newRoute(pattern string) route {
	needs, start, literalFrom := uint64(0), 0, 0
	for i := 0; i <= len(pattern); i++ {
		switch {
		case i == len(pattern) || pattern[i] == '/':
			if literalFrom <= start {
				needs |= bit(pattern[start:i])
			}
			start = i + 1
		case pattern[i] == '*' || pattern[i] == '?' || pattern[i] == '[' || pattern[i] == '\\':
			literalFrom = next(pattern, i)
			i = literalFrom - 1
		}
	}
	return route{pattern: pattern, needs: needs, ending: pattern[max(literalFrom, strings.LastIndexByte(pattern, '/')+1):]}
}

func (r *route) segments() segments {
	list := r.compiled.Load()
	if list == nil {
		list = new(newSegments(r.pattern))
		r.compiled.Store(list)
	}
	return *list
}

func (r *route) match(text string) bool {
	return strings.HasSuffix(text, r.ending) && r.segments().match(text)
}

// bit hashes a name to one of 64 bits, cheaply.
func bit(name string) uint64 {
	if name == "" {
		return 0
	}
	return 1 << ((uint(len(name))*11 + uint(name[len(name)/2])*5 + uint(name[len(name)-1])) % 64)
}

// A subject is one reading of a path, prepared for matching.
type subject struct {
	reading string
	text    string // folded if fold is set; a root has no final slash
	has     uint64 // the bits of its names
	fold    bool
	below   bool
	reach   reach
}

// reach is how far an access extends below the path that it names.
type reach uint8

const (
	nowhere reach = iota
	// nearby is for an access to some files below, of which we cannot say which: copying into a
	// folder, or a filtered find. Only a pattern for a file right in that folder counts.
	nearby
	everywhere
)

// someName stands for any name below a path. Only wildcards match it.
const someName = "/\x01"

func newSubject(reading string, p *intent.Path, env *paths.Env) subject {
	s := subject{reading: reading, text: strings.TrimSuffix(reading, "/"), fold: env.Folds(reading), below: p.Below}
	if s.fold {
		s.text = paths.Fold(s.text)
	}
	for start, i := 0, 0; i <= len(s.text); i++ {
		if i == len(s.text) || s.text[i] == '/' {
			s.has |= bit(s.text[start:i])
			start = i + 1
		}
	}
	switch {
	case p.Tree && !p.Below && p.Access&^(shell.Write|shell.Inspect) != 0:
		s.reach = everywhere
	case (p.Tree || p.Below) && !env.IsTop(reading):
		s.reach = nearby
	}
	return s
}

// touches reports whether the access may concern a path in the set.
func (s *pathSet) touches(p *subject) bool {
	text := p.text
	if p.below {
		text += someName
	}
	routes := s.routes(p.fold)
	for i := range routes {
		r := &routes[i]
		if r.needs&^p.has == 0 && r.match(text) || p.reach != nowhere && s.reaches(p, r.segments()) {
			return true
		}
	}
	for _, negation := range s.negations {
		if !negation.covers(p) {
			return true
		}
	}
	return false
}

// reaches reports whether a pattern names something below the folder p in particular.
//
// "**/.aws/credentials" does so for ~/.aws, and "~/.aws/credentials" for ~ as well. "**/.env"
// does so for no folder: it could be in any, and then no folder could ever be copied.
func (s *pathSet) reaches(p *subject, pattern segments) bool {
	floats := pattern[0].deep
	for n := 1; n < len(pattern); n++ {
		head, rest := pattern[:n], pattern[n:]
		if p.reach == nearby && (len(rest) > 1 || rest[0].deep) {
			continue
		}
		if last := &head[n-1]; last.deep || floats && last.wild && last.prefix == "" && n == 2 || !head.match(p.text) {
			continue
		}
		// A folder may just share its name with a protected one. Unless it is among the user's
		// own files, look whether the rest is there.
		if !floats || p.reach == nearby || s.env.InHome(p.reading) && !s.env.InProject(p.reading) || s.holds(p, &rest[0].word) {
			return true
		}
	}
	return false
}

// holds reports whether the folder p has an entry with the given name.
func (s *pathSet) holds(p *subject, name *word) bool {
	entries, _ := s.env.ReadDir(p.reading)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return name.match(e.Name()) || p.fold && name.match(paths.Fold(e.Name()))
	})
}

// covers reports whether the path is certainly in the set. Of a partly unknown path that can
// only be said by a pattern that starts with ** and matches the names after the unknown.
func (s *pathSet) covers(p *subject) bool {
	text := paths.KnownTail(p.text)
	known := len(text) == len(p.text)
	routes := s.routes(p.fold)
	for i := range routes {
		r := &routes[i]
		if r.needs&^p.has != 0 || !known && (text == "" || !strings.HasPrefix(r.pattern, "**/")) {
			continue
		}
		if p.below && r.match(text+someName) && r.match(text+someName+someName) || !p.below && r.match(text) {
			return true
		}
	}
	for _, negation := range s.negations {
		if known && !negation.touches(p) {
			return true
		}
	}
	return false
}
