package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

const (
	// sampleSize is how much of a value is judged.
	sampleSize = 96
	// Random letters and digits have a [wordiness] near 0.2, and identifiers near 0.9.
	randomBelow = 0.58
	proseAbove  = 0.78
	// The shortest random value that counts as a secret, and the shortest that is certain to be one.
	minRandom  = 10
	minCertain = 16
	// minIssued is the length of the shortest key or token that a service would issue.
	minIssued = 12
	// Below this length, letter case and symbols say little.
	minGenerated = 14
)

// followers lists, for each letter, those that commonly follow it in English words.
var followers = [26]string{
	"bcdfgiklmnprstuvy", "aeilorsuy", "acehiklorstu", "adeilorsu", "acdefgilmnpqrstuvwxy", "aefilorstu",
	"aehilnorsu", "aeiortu", "abcdefglmnoprstvxz", "eosu", "eis", "adeilostuy", "abeimopsuy", "acdefgiklnostuvy",
	"abcdefgiklmnoprstuvw", "aehiloprstu", "u", "acdefgiklmnorstuvy", "acehiklopstuwy", "acehiloprstuwy",
	"abcdefgilmnprst", "aeio", "aehior", "aeipt", "inops", "e",
}

// wordiness returns the share of neighboring letters and digits that could stand together in a word.
// Unlike entropy, it tells a short random string from a long identifier. Two digits count neither way.
func wordiness(value []byte) float64 {
	pairs, likely := 0, 0
	for i := 1; i < min(len(value), sampleSize); i++ {
		a, b := value[i-1], value[i]
		if !alnums.Has(a) || !alnums.Has(b) || digits.Has(a) && digits.Has(b) {
			continue
		}
		pairs++
		inOneWord := letters.Has(a) && letters.Has(b) && (uppers.Has(a) || lowers.Has(b))
		if inOneWord && oneOf(b|0x20, followers[a|0x20-'a']) {
			likely++
		}
	}
	return float64(likely) / float64(max(pairs, 1))
}

// isFiller reports whether value is mostly repeats, like xxxx or 0000.
func isFiller(value []byte) bool {
	repeats := 0
	for i := 1; i < len(value); i++ {
		if value[i] == value[i-1] {
			repeats++
		}
	}
	return repeats*5 > len(value)*3
}

// isProse reports whether a token's body is words, like your-key-goes-here. Capitals alone may be so by chance.
func isProse(body []byte) bool {
	body = upTo(body, sampleSize)
	if ascii.ContainsAny(body, []string{"your-", "your_", "your/"}) {
		return true
	}
	return wordiness(body) > proseAbove && count(body, &letters)*2 > len(body) &&
		(count(body, &lowers) > 0 || bytes.ContainsAny(body, "-_"))
}

// isRandom reports whether value looks drawn at random, and not like a word or a name.
func isRandom(value []byte) bool {
	limit := randomBelow
	// Without digits or even case, a short value could be abbreviations run together.
	if count(value, &digits) == 0 && len(value) < 2*minCertain && !hasEvenCase(value) {
		limit -= 0.15
	}
	return len(value) >= minRandom && count(value, &letters) >= 3 && wordiness(value) < limit &&
		!isFiller(value) && !isSlug(value)
}

// hasEvenCase reports whether value has many capitals and many small letters, as few names do.
func hasEvenCase(value []byte) bool {
	rarer := min(count(value, &uppers), count(value, &lowers))
	return len(value) >= minGenerated && rarer*4 >= count(value, &letters)
}

// isGenerated reports whether value is so plainly random that a $ or a bracket in it is not syntax.
func isGenerated(value []byte) bool { return hasEvenCase(value) && wordiness(value) < 0.45 }

// isSlug reports whether value is short pieces in lower case, like gpt-4o-2030-08-06,
// or words and a short id, like app-tls-7k2m9x4b5c.
func isSlug(value []byte) bool {
	if !consistsOf(value, &dotted) || count(value, &uppers) > 0 {
		return false
	}
	piece := ascii.Run{Set: alnums, Len: 6}
	stem := value[:bytes.LastIndexByte(value, '-')+1]
	hasShortID := len(value)-len(stem) <= 10 && count(stem, &digits) == 0 && wordiness(stem) > randomBelow
	return piece.Index(value, 0) < 0 || hasShortID
}
