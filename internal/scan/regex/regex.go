// Package regex runs JavaScript regular expressions, as written without the u flag, on UTF-8 text.
//
// A pattern runs on Go's linear-time engine unless it has a lookaround, a back-reference or a repeat
// count over 1,000. Those backtrack, within a [Budget]. Both engines are slow on long text, so they see
// only the parts that hold something which every match needs: a literal, or a run of certain bytes.
//
// Unlike in JavaScript, a character past U+FFFF counts as one character and is never matched by halves.
package regex

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// A Regexp is a checked pattern. It is safe for concurrent use.
type Regexp struct {
	source   string
	limit    time.Duration
	literals []string
	run      ascii.Run // Every match holds it. Its length is 0 if none is known.
	alphabet ascii.Set // It holds every byte that the pattern may consume or look at.
	engine   func() (engine, error)
}

// Compile checks a pattern. A leading (?i) has the effect of ignoreCase.
// The costly part of compiling waits for the first text that may match.
func Compile(source string, ignoreCase bool) (*Regexp, error) {
	body, flagged := strings.CutPrefix(source, "(?i)")
	ignoreCase = ignoreCase || flagged
	tree, err := parse(body, ignoreCase)
	if err != nil {
		return nil, fmt.Errorf("invalid regex %#q: %w", source, err)
	}
	r := &Regexp{source: source, limit: timeLimit}
	required := analyze(tree, &r.alphabet)
	r.literals, r.run = required.literals, required.run
	r.engine = sync.OnceValues(func() (engine, error) { return compile(tree, ignoreCase, r.limit) })
	return r, nil
}

// Quote returns a pattern that matches exactly literal.
func Quote(literal string) string { return regexp.QuoteMeta(literal) }

// String returns the pattern as it was written.
func (r *Regexp) String() string { return r.source }

// Literals returns strings of which every match holds one, in some ASCII case. It is nil if none are known.
func (r *Regexp) Literals() []string { return r.literals }

// Matches reports whether the pattern matches anywhere in text.
// An error means that there is no answer, and the caller should refuse the message.
func (r *Regexp) Matches(text []byte, budget *Budget) (bool, error) {
	if len(text) < r.run.Len || r.literals != nil && !ascii.ContainsAny(text, r.literals) {
		return false, nil
	}
	s := Search{firstOnly: true}
	err := s.In(r, text, budget)
	return s.Matched, err
}
