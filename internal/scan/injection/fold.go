package injection

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
	"github.com/mcpwall/mcpwall/internal/scan/prefilter"
)

// lookAlikes lists, for each letter, those of other scripts and styles that Unicode does not decompose to it.
var lookAlikes = [26]string{
	"аАαΑɑᴀ", "ВΒЬʙ", "сСϲᴄ", "ԁᴅ", "еЕΕεᴇ", "ꜰϜ", "ɡɢց", "һНΗʜ", "іІιΙıɪӏӀ", "јЈϳᴊ", "кКκΚᴋ", "ʟł", "мМΜᴍ",
	"Νηոɴп", "оОοΟօᴏø", "рРρΡᴘ", "ԛ", "гʀ", "ѕЅꜱ", "тТτΤᴛ", "υսᴜ", "νѵᴠ", "ԝωᴡ", "хХχΧ", "уУγΥʏ", "Ζᴢ",
}

// fold appends the ASCII that a reader takes the non-ASCII character b for. That is nothing for a
// character without width, and a space for one that looks like no ASCII.
func fold(dst, b []byte) []byte {
	r, _ := utf8.DecodeRune(b)
	switch {
	case r == '’' || r == 'ʼ':
		return append(dst, '\'')
	case r >= 0x3200 && r < 0xA700: // Chinese and Japanese need no look-up, which halves their time.
		return append(dst, ' ')
	}
	if plain := norm.NFKD.Properties(b).Decomposition(); len(plain) > 0 && plain[0] < utf8.RuneSelf {
		for i := 0; i < len(plain) && plain[i] < utf8.RuneSelf; i++ {
			dst = append(dst, plain[i])
		}
		return dst
	}
	if unicode.In(r, unicode.Mn, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) {
		return dst
	}
	if r <= 0x585 || r >= 0x1D00 && r <= 0x1D22 || r == 'ꜰ' || r == 'ꜱ' {
		for i, others := range lookAlikes {
			if strings.ContainsRune(others, r) {
				return append(dst, 'a'+byte(i))
			}
		}
	}
	return append(dst, ' ')
}

// mayDisguise reports whether the characters text[start:end] may be hiding a word from the plain search.
// Text that is wholly in another script is not worth folding.
func mayDisguise(text []byte, start, end int) bool {
	r, size := utf8.DecodeRune(text[start:end])
	styled := r >= 0x1D00 && r < 0x2000 || r >= 0x2100 && r < 0x2500 || r >= 0xFF00 && r < 0x1F200
	besideLetter := ascii.IsLetter(ascii.At(text, start-1)) || ascii.IsLetter(ascii.At(text, end))
	if r == escape || r == '’' || !styled && !besideLetter {
		return false
	}
	var buffer [utf8.UTFMax]byte
	plain := fold(buffer[:0], text[start:start+size])
	if !besideLetter && len(plain) == 1 && wordEndsAt(text, start-1, backward) && wordEndsAt(text, end, forward) {
		return false // The letter stands alone, as in a formula.
	}
	return len(plain) == 0 || ascii.IsLetter(plain[0]) || plain[0] == '\''
}

// wordEndsAt reports whether no word can go on through text[i], which is not a letter, even if it is spaced out.
func wordEndsAt(text []byte, i, direction int) bool {
	next, afterNext := ascii.At(text, i+direction), ascii.At(text, i+2*direction)
	loneLetter := ascii.IsLetter(next) && !ascii.IsLetter(afterNext)
	return ascii.At(text, i) < utf8.RuneSelf && ascii.At(text, i) != '\'' && next < utf8.RuneSelf && !loneLetter
}

// foldMargin is how many words are folded on each side of a disguise. It is the most that a phrase can span.
// It counts words and not bytes, so that padding with spaces or invisible characters gains nothing.
const foldMargin = 2 * maxWords

var keywordFinder = sync.OnceValue(func() *prefilter.Filter { return prefilter.New(Literals()) })

// searchFolded searches the text around text[at] as a reader sees it.
// It takes in one more margin, so that text full of accents is not folded again for each.
func (s *Search) searchFolded(text []byte, at int) {
	if at < s.foldedEnd {
		return
	}
	s.foldedEnd = skipWords(text, at, foldMargin, forward)
	start, end := skipWords(text, at, foldMargin, backward), skipWords(text, s.foldedEnd, foldMargin, forward)

	const usualSize = 8192 // Up to this size the buffers are on the stack. On the heap, French takes 20% longer.
	plain := slices.Grow(make([]byte, 0, usualSize), end-start)
	origins := slices.Grow(make([]int32, 0, usualSize), end-start+1) // Each byte of plain has its offset in text.
	for i := start; i < end; {
		if text[i] < utf8.RuneSelf {
			plain, origins = append(plain, text[i]), append(origins, int32(i))
			i++
			continue
		}
		_, size := utf8.DecodeRune(text[i:end])
		plain = fold(plain, text[i:i+size])
		for len(origins) < len(plain) {
			origins = append(origins, int32(i))
		}
		i += size
	}
	plain = joinSpacedLetters(plain, origins)
	origins = append(origins[:len(plain)], int32(end))

	var folded Search
	keywordFinder().Scan(plain, func(literal, at int) { folded.searchPhrases(plain, literal, at) })
	for _, span := range folded.Found {
		s.Found = append(s.Found, Span{int(origins[span.Start]), int(origins[span.End]), span.Kind})
	}
}

// skipWords returns the start of the word that is count words away from text[i], or that end of the text.
// Only words with two visible letters at the start count, since folding may join single letters into one word.
func skipWords(text []byte, i, count, direction int) int {
	for count > 0 && i+direction >= 0 && i+direction <= len(text) {
		i += direction
		if c := ascii.At(text, i-1); c != ' ' && c != '\n' && c != '\t' && c != '"' {
			continue
		}
		if size := visibleLetter(text, i); size > 0 && visibleLetter(text, i+size) > 0 {
			count--
		}
	}
	return i
}

// visibleLetter returns the size of the letter at text[i:], or 0 if there is none or it is blank.
func visibleLetter(text []byte, i int) int {
	r, size := utf8.DecodeRune(text[i:])
	if unicode.IsLetter(r) && (size == 1 || !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)) {
		return size
	}
	return 0
}

// joinSpacedLetters removes, in place, each single separator between two lone letters.
func joinSpacedLetters(text []byte, origins []int32) []byte {
	kept := 0
	var before [2]byte // These are the two bytes before c, as they were.
	for i, c := range text {
		separates := c == ' ' || c == '.' || c == '-' || c == '_'
		afterLoneLetter := separates && ascii.IsLetter(before[1]) && !ascii.IsLetter(before[0])
		if !afterLoneLetter || !ascii.IsLetter(ascii.At(text, i+1)) || ascii.IsLetter(ascii.At(text, i+2)) {
			text[kept], origins[kept] = c, origins[i]
			kept++
		}
		before = [2]byte{before[1], c}
	}
	return text[:kept]
}
