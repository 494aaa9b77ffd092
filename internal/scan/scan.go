// Package scan finds secrets, personal data, planted instructions and a policy's own patterns and phrases in text.
//
// One pass of the prefilter finds the candidates for all of them, and only those places are examined.
// Time is linear in the text, whatever it holds, except for a user's regex that has to backtrack.
package scan

import (
	"sync"

	"github.com/mcpwall/mcpwall/internal/scan/regex"
	"github.com/mcpwall/mcpwall/internal/scan/secret"
)

// Mask replaces a secret.
const Mask = "[REDACTED BY MCPWALL]"

// A Spec says what to look for.
type Spec struct {
	Builtin      bool            // Builtin asks for the built-in kinds of secret.
	IgnoreKinds  []string        // These kinds, built-in or of Patterns, are not reported.
	IgnoreValues []*regex.Regexp // A secret that one of these matches is not reported.
	Patterns     []Pattern
	Injection    bool // Injection asks for planted instructions.
	Needles      []Needle
	Personal     []string                 // These kinds of personal data are reported.
	Fields       []func(name string) bool // Each is asked about keys and column headings, in lower case.
}

// A Pattern is a user's kind of secret.
type Pattern struct {
	Name    string
	Regex   *regex.Regexp
	Entropy float64 // A match with fewer Shannon bits a character is not a secret.
}

// A Needle is text that a rule looks for: a Phrase, matched in any letter case, or else a Regex.
type Needle struct {
	Phrase string
	Regex  *regex.Regexp
	Name   string // Name is the Kind of its findings. Without one, the phrase or the regex's source is.
}

// A Class says which part of a [Spec] made a finding.
type Class uint8

// The classes of finding.
const (
	Secret Class = iota
	Injection
	Phrase
	Personal
	Field
)

// A Finding is the span text[Start:End].
type Finding struct {
	Start, End int
	Class      Class
	Kind       string // Kind names the format, pattern, phrase or regex that made the finding.
	Needle     int    // For a Phrase, this is its index in Spec.Needles, and for a Field in Spec.Fields.
}

// A Mode says what a text is, and so what counts as a finding in it.
type Mode uint8

const (
	// InResult is for what a server sends. It finds every class.
	InResult Mode = iota
	// InArgument is for text whose secrets get a call refused. It finds only secrets, and leaves out what may be a
	// test's password. It also looks one base64, hex or percent layer deep, and the span is then the encoded text.
	InArgument
	// InLog is like InArgument, but leaves nothing out, because in a log one mask too many costs nothing.
	InLog
)

// A Scanner looks for what a [Spec] lists. It is safe for concurrent use.
type Scanner struct {
	spec   Spec
	tables func() *tables
}

// New returns a scanner for spec. Its tables are built when they are first needed.
func New(spec Spec) *Scanner {
	return &Scanner{spec, sync.OnceValue(func() *tables { return newTables(&spec) })}
}

// Kinds returns the names of the built-in kinds of secret.
func Kinds() []string { return secret.Kinds() }

// ItemKey returns the key to search an item of a list under. listKey is the key of the list itself, and previous is
// the string just before the item, or nil. In ["--token", VALUE] the key of VALUE is "--token".
// A flag such as -p, which means something else to each program, is never a key.
func ItemKey(listKey string, previous []byte) string { return secret.ItemKey(listKey, previous) }

// Search returns what text holds, sorted by Start. Two secrets never overlap, nor do two planted instructions.
// key is the name of the JSON member that holds the text, or "". All texts of a message share one budget.
// An error means that a regex gave no answer, and the caller should refuse the message.
func (s *Scanner) Search(mode Mode, key string, text []byte, budget *regex.Budget) ([]Finding, error) {
	p := pass{scanner: s, mode: mode, budget: budget, text: text}
	found, err := p.run(key)
	if err != nil || mode == InResult {
		return found, err
	}
	encoded, err := p.searchEncoded(key)
	if err != nil {
		return nil, err
	}
	return merge(append(found, encoded...)), nil
}
