package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcpwall/mcpwall/internal/scan/secret"
)

// findings turns what the detectors collected into the result of the pass.
func (p *pass) findings(key string) ([]Finding, error) {
	spec := &p.scanner.spec
	secrets := p.secrets.Found
	var planted, phrases []Finding
	for _, span := range p.injections.Found {
		planted = append(planted, Finding{Start: span.Start, End: span.End, Class: Injection, Kind: span.Kind})
	}
	for i, search := range p.searches {
		if i < len(spec.Patterns) {
			secrets = append(secrets, spec.Patterns[i].secrets(p.text, search.Matches)...)
			continue
		}
		// A regex that matches without taking any text, as (?=a)(?!b) does, speaks of the whole text.
		if search.Matched && search.Matches == nil {
			search.Matches = [][2]int{{0, len(p.text)}}
		}
		index := i - len(spec.Patterns)
		kind := cmp.Or(spec.Needles[index].Name, spec.Needles[index].Phrase, p.regexes[i].String())
		for _, m := range search.Matches {
			phrases = append(phrases, Finding{Start: m[0], End: m[1], Class: Phrase, Kind: kind, Needle: index})
		}
	}
	found, err := p.chooseSecrets(secrets)
	if err != nil {
		return nil, err
	}
	found = slices.Concat(merge(found), merge(planted), phrases)
	if p.mode == InResult && p.scanner.FindsData() {
		found = append(found, p.scanner.searchData(key, p.text)...)
	}
	slices.SortStableFunc(found, byStart)
	return found, nil
}

// secrets returns the matches that are random enough. The user's name for a secret outranks every built-in one.
func (p *Pattern) secrets(text []byte, matches [][2]int) (spans []secret.Span) {
	for _, m := range matches {
		if p.Entropy <= 0 || entropy(text[m[0]:m[1]]) >= p.Entropy {
			spans = append(spans, secret.Span{Start: m[0], End: m[1], Kind: p.Name, Certain: true, Rank: math.MaxInt})
		}
	}
	return spans
}

// chooseSecrets returns the spans that the mode and the spec ask for. It gives each span only its best kind,
// so that ignoring that kind exempts the secret whatever else it resembles.
func (p *pass) chooseSecrets(spans []secret.Span) (found []Finding, err error) {
	slices.SortStableFunc(spans, func(a, b secret.Span) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, cmp.Compare(b.Rank, a.Rank))
	})
	spans = slices.CompactFunc(spans, func(a, b secret.Span) bool { return a.Start == b.Start && a.End == b.End })
	for _, span := range spans {
		ignored, err := p.ignores(span)
		if err != nil {
			return nil, err
		}
		if !ignored {
			found = append(found, Finding{Start: span.Start, End: span.End, Kind: span.Kind})
		}
	}
	return found, nil
}

func (p *pass) ignores(span secret.Span) (bool, error) {
	spec := &p.scanner.spec
	if p.mode == InArgument && !span.Certain || p.signsLink(span) || slices.Contains(spec.IgnoreKinds, span.Kind) {
		return true, nil
	}
	for _, re := range spec.IgnoreValues {
		matched, err := re.Matches(p.text[span.Start:span.End], p.budget)
		if matched || err != nil {
			return matched, err
		}
	}
	return false, nil
}

// signsLink reports whether span has to stay for a presigned link to work. In a log, no link has to work.
func (p *pass) signsLink(span secret.Span) bool { return p.mode != InLog && p.secrets.SignsLink(span) }

// merge sorts findings of one class and joins those that overlap, under the kind of the first.
func merge(found []Finding) []Finding {
	slices.SortStableFunc(found, byStart)
	out := found[:0]
	for _, f := range found {
		if last := len(out) - 1; last >= 0 && f.Start < out[last].End {
			out[last].End = max(out[last].End, f.End)
		} else {
			out = append(out, f)
		}
	}
	return out
}

func byStart(a, b Finding) int { return cmp.Compare(a.Start, b.Start) }

// entropy returns the Shannon entropy of text, in bits a character.
func entropy(text []byte) (bits float64) {
	chars := []rune(string(text))
	slices.Sort(chars)
	for start, i := 0, 1; i <= len(chars); i++ {
		if i == len(chars) || chars[i] != chars[start] {
			share := float64(i-start) / float64(len(chars))
			bits -= share * math.Log2(share)
			start = i
		}
	}
	return bits
}
