package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// longMiss is how far a failed match must have read for its kind not to be tried again within that text.
// Without this, a long run of anchors would take quadratic time.
const longMiss = 128

// token examines an anchor of the catalog at text[at:].
func (s *Search) token(text []byte, t *trigger, at int) {
	after := at + len(t.literal)
	if string(text[at:after]) != t.literal {
		return
	}
	start, body := at, after // The body is the part of the secret that should be random.
	if t.before != "" {
		p, _ := cutPart(t.before)
		floor := max(at-p.max, 0)
		start = floor + p.set.SkipBack(text[floor:], at-floor)
		if at-start < p.min {
			return
		}
		body = start
	}
	// Telegram's URLs run straight into the token.
	if alnums.Has(text[start]) && !startsWord(text, start) && !bytes.HasSuffix(text[:start], []byte("/bot")) {
		return
	}
	from, end, ok := matchShape(t.after, text, after)
	if from > 0 {
		start, body = from, from
	}
	if ok && !isFiller(text[body:end]) && !isProse(text[body:end]) && !s.matchesByChance(text, t.literal, start, end) {
		rank := len(t.literal)*kindCount - t.kind
		s.Found = append(s.Found, Span{Start: start, End: end, Kind: catalog[t.kind].name, Certain: true, Rank: rank})
		s.done[t.kind] = end
		if t.kind == awsAccessKey {
			s.awsSecretAfter(text, end)
		}
	} else if end-after > longMiss {
		s.done[t.kind] = end
	}
}

// matchesByChance reports whether text[start:end] has a token's shape, but stands where such text is something else.
func (s *Search) matchesByChance(text []byte, anchor string, start, end int) bool {
	switch {
	case len(anchor) > 4:
		return false
	case anchor == "eyJ" && followsCursorName(s.key, text[:start]): // Some servers sign their cursors.
		return true
	case anchor[len(anchor)-1] == '-' && inName(text, start, end):
		return true
	}
	return inBlob(text, start, end)
}

// awsSecretAfter finds the secret key beside a key ID that ends at text[at], as in the console's CSV file.
func (s *Search) awsSecretAfter(text []byte, at int) {
	const size, maxDistance = 40, 48
	near := upTo(text, at+maxDistance+size+1)
	key := ascii.Run{Set: ascii.SetOf("0-9A-Za-z+/"), Len: size}
	start := key.Index(near, at)
	if start >= 0 && key.Set.Skip(near, start) == start+size &&
		hexes.Skip(near, start) < start+size && isRandom(near[start:start+size]) {
		s.addValue(awsSecretKey, text, start, start+size)
	}
}

// startsWord reports whether text[at] starts a word. An escape before it, such as \n, %20 or a color code,
// is not part of the word.
func startsWord(text []byte, at int) bool {
	if at == 0 || !alnums.Has(text[at-1]) {
		return true
	}
	before := text[max(at-16, 0):at]
	start := alnums.SkipBack(before, len(before))
	escape := before[start:]
	switch ascii.At(before, start-1) {
	case '\\':
		return len(escape) == 1 || len(escape) == 3 && escape[0] == 'x' || len(escape) == 5 && escape[0] == 'u'
	case '%':
		return len(escape) == 2
	case '[', ';':
		return len(escape) <= 4 && digits.Skip(escape, 0) == len(escape)-1 && oneOf(text[at-1], "mK")
	}
	return false
}

// inName reports whether text[start:end] is a piece of a longer name, like cache-key-… or key-….json.
func inName(text []byte, start, end int) bool {
	extension := lowers.Skip(upTo(text, end+6), end+1)
	return ascii.At(text, start-1) == '-' && alnums.Has(ascii.At(text, start-2)) ||
		ascii.At(text, end) == '.' && extension > end+2 && !alnums.Has(ascii.At(text, extension))
}

// inBlob reports whether text[start:end] is only a piece of encoded data, where any short prefix turns up by chance.
func inBlob(text []byte, start, end int) bool {
	const enough = 24
	isData := func(b []byte) bool {
		return len(b) == enough && consistsOf(b, &anyBase64) && uuids.Skip(b, 0) < enough/2 &&
			!bytes.Contains(b, []byte("=")) && count(b, &uppers) > 0 && wordiness(b) < randomBelow
	}
	return isData(text[max(start-enough, 0):start]) || ascii.At(text, end) == '+' && isData(upTo(text[end:], enough))
}
