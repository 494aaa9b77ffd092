package regex

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
	"github.com/mcpwall/mcpwall/internal/scan/prefilter"
)

// Past these limits fewer literals are known, so the engine runs on more of the text. No match is lost.
const (
	maxLiterals   = 32
	maxLiteralLen = 32
	maxSetChoices = 8
)

// requiredText is what can be said of every match of a part of a pattern without running it.
// Literals are in ASCII lower case, and stand for every case.
type requiredText struct {
	exact    []string  // The match is one of these. It is nil if there are too many.
	literals []string  // The match holds one of these. It is nil if none is known.
	whole    ascii.Run // The match is made of these bytes, and is at least this long.
	run      ascii.Run // The match holds this run, which is the rarest one known.
}

// analyze returns the text that n requires, and adds to alphabet each byte that n may consume or look at.
func analyze(n *node, alphabet *ascii.Set) (req requiredText) {
	switch n.op {
	case opSet:
		req = analyzeSet(n.set.characters())
		alphabet.Merge(&req.whole.Set)
	case opSequence:
		req = analyzeSequence(n.subs, alphabet)
	case opChoice:
		req = analyze(n.subs[0], alphabet)
		for _, sub := range n.subs[1:] {
			part := analyze(sub, alphabet)
			req.exact, req.literals = union(req.exact, part.exact), union(req.literals, part.literals)
			req.whole.Set.Merge(&part.whole.Set)
			req.run.Set.Merge(&part.run.Set)
			req.whole.Len, req.run.Len = min(req.whole.Len, part.whole.Len), min(req.run.Len, part.run.Len)
		}
	case opRepeat:
		req = analyzeRepeat(n, analyze(n.subs[0], alphabet))
	case opGroup:
		req = analyze(n.subs[0], alphabet)
	case opLook:
		analyze(n.subs[0], alphabet)
		req.exact = []string{""}
	case opAnchor:
		req.exact = []string{""}
	case opBackref:
		req.whole.Set.Add(0, math.MaxUint8)
	}
	req.literals, req.run = rarerLiterals(req.literals, req.exact), rarerRun(req.run, req.whole)
	return req
}

func analyzeSet(set charSet) (req requiredText) {
	req.whole.Len = 1
	for _, r := range set {
		if r.lo < utf8.RuneSelf {
			req.whole.Set.Add(byte(r.lo), byte(min(r.hi, utf8.RuneSelf-1)))
		}
		if r.hi >= utf8.RuneSelf {
			req.whole.Set.Add(utf8.RuneSelf, math.MaxUint8)
		}
	}
	if set.size() > maxSetChoices || set.has(utf8.RuneError) { // Any invalid byte matches U+FFFD.
		return req
	}
	for _, r := range set {
		for char := r.lo; char <= r.hi; char++ {
			if s := ascii.Lower(string(char)); !slices.Contains(req.exact, s) {
				req.exact = append(req.exact, s)
			}
		}
	}
	return req
}

func analyzeSequence(subs []*node, alphabet *ascii.Set) (req requiredText) {
	// tail lists what the latest terms can spell together. It starts anew where that list would grow too long.
	tail, tailIsAll := []string{""}, true
	for _, sub := range subs {
		part := analyze(sub, alphabet)
		req.whole.Set.Merge(&part.whole.Set)
		req.whole.Len = int(min(int64(req.whole.Len)+int64(part.whole.Len), maxCount))
		req.run = rarerRun(req.run, part.run)
		tail = concatenations(tail, part.exact)
		if tail == nil {
			tail, tailIsAll = part.exact, false
		}
		if tail == nil {
			tail = []string{""}
		}
		req.literals = rarerLiterals(rarerLiterals(req.literals, part.literals), tail)
	}
	if tailIsAll {
		req.exact = tail
	}
	return req
}

func analyzeRepeat(n *node, sub requiredText) (req requiredText) {
	req.whole = ascii.Run{Set: sub.whole.Set, Len: int(min(int64(n.min)*int64(sub.whole.Len), maxCount))}
	if n.min == 0 {
		if n.max == 1 {
			req.exact = union(sub.exact, []string{""})
		}
		return req
	}
	req.literals, req.run = sub.literals, sub.run
	req.exact = sub.exact
	for i := 1; i < min(n.min, maxLiteralLen) && req.exact != nil; i++ {
		req.exact = concatenations(req.exact, sub.exact)
		req.literals = rarerLiterals(req.literals, req.exact)
	}
	if n.max != n.min || n.min > maxLiteralLen {
		req.exact = nil
	}
	return req
}

// union returns both lists as one, or nil if either is unknown or the result is too long.
func union(a, b []string) []string {
	if a == nil || b == nil || len(a)+len(b) > maxLiterals {
		return nil
	}
	return slices.Concat(a, b)
}

// concatenations returns each head joined to each tail, or nil if either is unknown or the result is too long.
func concatenations(heads, tails []string) (out []string) {
	if len(heads)*len(tails) > maxLiterals {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			if len(head)+len(tail) > maxLiteralLen {
				return nil
			}
			out = append(out, head+tail)
		}
	}
	return out
}

// rarerLiterals prefers the list whose shortest entry is longer, up to a length that is rare enough,
// and then the shorter list. It returns nil if neither can be searched for.
func rarerLiterals(a, b []string) []string {
	score := func(literals []string) int {
		shortest := 8
		for _, l := range literals {
			shortest = min(shortest, len(l))
		}
		if literals == nil || shortest < prefilter.MinLiteral {
			return 0
		}
		return shortest*maxLiterals/2 - len(literals)
	}
	switch {
	case score(b) > score(a):
		return b
	case score(a) > 0:
		return a
	}
	return nil
}

// rarerRun compares runs as if text were random printable ASCII.
func rarerRun(a, b ascii.Run) ascii.Run {
	rarity := func(r ascii.Run) float64 { return float64(r.Len) * math.Log(130/float64(r.Set.CountASCII()+1)) }
	if rarity(b) > rarity(a) {
		return b
	}
	return a
}
