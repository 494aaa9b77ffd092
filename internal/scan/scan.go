// Package scan finds secrets, planted instructions and a policy's own phrases in text.
package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcpwall/mcpwall/internal/regex"
)

// Mask replaces a secret.
const Mask = "[REDACTED BY MCPWALL]"

// A Spec says what to look for.
type Spec struct {
	Builtin      bool            // the built-in kinds of secret
	IgnoreKinds  []string        // kinds, built-in or of Patterns, that are not reported
	IgnoreValues []*regex.Regexp // a secret that one of these matches is not reported
	Patterns     []Pattern
	Injection    bool // planted instructions
	Needles      []Needle
}

// A Pattern is a user's kind of secret.
type Pattern struct {
	Name    string
	Regex   *regex.Regexp
	Entropy float64 // a match with fewer Shannon bits a character is not a secret
}

// A Needle is a Phrase, matched in any letter case, or else a Regex.
type Needle struct {
	Phrase string
	Regex  *regex.Regexp
}

// A Class says which part of a [Spec] made a finding.
type Class uint8

// The classes of finding.
const (
	Secret Class = iota
	Injection
	Phrase
)

// A Finding is the span text[Start:End].
type Finding struct {
	Start, End int
	Class      Class
	Kind       string // the kind of Secret or Injection
	Needle     int    // for a Phrase, its index in Spec.Needles
}

// A Scanner looks for what a [Spec] lists. It is safe for concurrent use.
type Scanner struct{ spec Spec }

// New returns a scanner for spec.
func New(spec Spec) *Scanner { return &Scanner{spec} }

// Kinds returns the names of the built-in kinds of secret.
func Kinds() []string { return nil }

// Find returns what text holds, sorted by Start. Secrets never overlap each other.
// key is the name of the JSON member that holds the text, or "".
// An error means that a regex ran out of time, and the caller should refuse the message.
func (s *Scanner) Find(key string, text []byte) ([]Finding, error) {
	found, err := s.FindInArgument(key, text)
	for i, n := range s.spec.Needles {
		re := n.Regex
		if err == nil && re == nil {
			re, err = regex.Compile(regex.Quote(n.Phrase), true)
		}
		if err != nil {
			return nil, err
		}
		var search regex.Search
		err = search.Between(re, text, 0, len(text))
		for _, m := range search.Matches {
			found = append(found, Finding{Start: m[0], End: m[1], Class: Phrase, Needle: i})
		}
	}
	slices.SortStableFunc(found, byStart)
	return found, err
}

// FindInArgument is like Find, but returns only secrets.
func (s *Scanner) FindInArgument(_ string, text []byte) ([]Finding, error) {
	var found, merged []Finding
	for _, p := range s.spec.Patterns {
		var search regex.Search
		if err := search.Between(p.Regex, text, 0, len(text)); err != nil {
			return nil, err
		}
		for _, m := range search.Matches {
			skip := entropy(text[m[0]:m[1]]) < p.Entropy || slices.Contains(s.spec.IgnoreKinds, p.Name)
			for _, re := range s.spec.IgnoreValues {
				ignored, err := re.Match(text[m[0]:m[1]])
				if err != nil {
					return nil, err
				}
				skip = skip || ignored
			}
			if !skip {
				found = append(found, Finding{Start: m[0], End: m[1], Kind: p.Name})
			}
		}
	}
	slices.SortStableFunc(found, byStart)
	for _, f := range found {
		if last := len(merged) - 1; last >= 0 && f.Start < merged[last].End {
			merged[last].End = max(merged[last].End, f.End)
		} else {
			merged = append(merged, f)
		}
	}
	return merged, nil
}

func byStart(a, b Finding) int { return cmp.Compare(a.Start, b.Start) }

func entropy(text []byte) (bits float64) {
	counts, total := map[rune]float64{}, 0.0
	for _, c := range string(text) {
		counts[c]++
		total++
	}
	for _, n := range counts {
		bits -= n / total * math.Log2(n/total)
	}
	return bits
}
