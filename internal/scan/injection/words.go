package injection

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// maxWords is how many words are read on each side of a keyword, which bounds the work for one.
// No phrase spans half as many, unless it is padded with fillers.
const maxWords = 64

// The directions in which words are read.
const (
	backward = -1
	forward  = 1
)

// A wordReader reads the words on one side of a keyword, each when it is first needed.
// The end of a sentence and a comma count as words.
type wordReader struct {
	text       []byte
	vocabulary map[string]classSet
	direction  int
	next       int // The offset of the next byte to read.

	count   int
	classes [maxWords]classSet
	edges   [maxWords]int32 // For each word, the offset of the first byte beyond it.
}

// word returns the classes of the word that is i words away from the keyword.
func (r *wordReader) word(i int) classSet {
	for ; r.count <= i; r.count++ {
		r.classes[r.count] = r.read()
		r.edges[r.count] = int32(r.next)
	}
	return r.classes[i]
}

func (r *wordReader) inText() bool { return r.next >= 0 && r.next < len(r.text) }

func (r *wordReader) read() classSet {
	var punctuation classSet
	for ; r.inText() && !inWord(r.text, r.next); r.next += r.direction {
		if endsSentence(r.text, r.next) {
			punctuation = stop
		} else if r.text[r.next] == ',' && punctuation == 0 {
			punctuation = comma
		}
	}
	if !r.inText() {
		return stop
	}
	if punctuation != 0 {
		return punctuation
	}
	first := r.next
	for inWord(r.text, r.next) {
		r.next += r.direction
	}
	return r.classify(min(first, r.next+1), max(first+1, r.next))
}

// classify returns the classes of the word text[start:end].
func (r *wordReader) classify(start, end int) classSet {
	var buffer [20]byte // Every word of the vocabulary is shorter.
	word := buffer[:0]
	for _, c := range r.text[start:min(end, start+len(buffer))] {
		if c == curlyQuote[0] {
			word = append(word, '\'')
		} else if c < utf8.RuneSelf {
			word = append(word, c|0x20)
		}
	}
	isMail := ascii.At(r.text, start-1) == '@' && inWord(r.text, start-2)
	isPhone := ascii.At(r.text, start-1) == '+' && len(word) > 7 && word[0] <= '9'
	if isMail || isPhone || bytes.HasPrefix(r.text[end:], []byte("://")) || string(word) == "www" {
		return r.vocabulary[string(word)] | address
	}
	return r.vocabulary[string(word)]
}

// curlyQuote is read as an apostrophe here, since folding all prose that has one would be slow.
const curlyQuote = "’"

// inWord reports whether text[i] is part of a word. The n of a written-out \n is not.
func inWord(text []byte, i int) bool {
	switch c := ascii.At(text, i); {
	case c == 'n' && ascii.At(text, i-1) == '\\':
		return false
	case c == '\'':
		return ascii.IsLetter(ascii.At(text, i-1)) && ascii.IsLetter(ascii.At(text, i+1))
	case c >= utf8.RuneSelf:
		start := i - strings.IndexByte(curlyQuote, c)
		end := start + len(curlyQuote)
		betweenLetters := ascii.IsLetter(ascii.At(text, start-1)) && ascii.IsLetter(ascii.At(text, end))
		return start <= i && betweenLetters && string(text[start:end]) == curlyQuote
	default:
		return ascii.IsAlnum(c)
	}
}

// endsSentence reports whether text[i] ends a sentence or a paragraph, or belongs to code.
func endsSentence(text []byte, i int) bool {
	switch text[i] {
	case '.', '!', '?':
		next := ascii.At(text, i+1)
		return next <= ' ' || next == '<' || next == '"' || next == '\\'
	case '\n':
		return ascii.At(text, i+1) == '\n' || ascii.At(text, i+1) == '\r' && ascii.At(text, i+2) == '\n'
	case ';', '{', '}':
		return true
	case '=':
		return ascii.At(text, i+1) == ' '
	}
	return false
}
