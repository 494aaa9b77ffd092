// Package literal reads the JSON, and the printed values of Python and JavaScript, that a text holds.
//
// It takes any text, because servers put prose around their data and cut it off anywhere. Nothing is
// an error: what has no other meaning is a word.
package literal

import (
	"bytes"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// A Kind is a kind of token. For a bracket or a punctuation mark, it is that character.
type Kind byte

// The kinds of token that are not one character.
const (
	End    Kind = 0
	Word   Kind = 'w' // A number, a name, or anything else without quotes.
	String Kind = 's'
)

// A Token is text[Start:End]. For a string, that is its content without the quotes.
type Token struct {
	Kind       Kind
	Start, End int
	Next       int // The next token starts at or after this offset.
}

var endsWord = func() (set [256]bool) {
	for _, c := range []byte(" \t\r\n\"'[]{}(),:=;<>&|") {
		set[c] = true
	}
	return set
}()

// Read returns the first token at or after text[at].
func Read(text []byte, at int) Token {
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	if at == len(text) {
		return Token{End, at, at, at}
	}
	quote := at
	if (text[at] == 'b' || text[at] == 'u') && ascii.At(text, at+1) == '\'' {
		quote++ // This is a prefix of a Python string.
	}
	if isQuote(text[quote]) && (at == 0 || !ascii.IsAlnum(text[at-1]) && text[at-1] != '\\') {
		end, next := stringEnd(text, quote)
		// A quote before a letter opens a string, so the first one was a stray.
		if !ascii.IsAlnum(ascii.At(text, next)) {
			return Token{String, quote + 1, end, next}
		}
	}
	if endsWord[text[at]] {
		next := at + 1
		for isQuote(text[at]) && next < len(text) && text[next] == text[at] {
			next++
		}
		return Token{Kind(text[at]), at, next, next}
	}
	end := at
	for end < len(text) && !endsWord[text[end]] {
		end++
	}
	return Token{Word, at, end, end}
}

// stringEnd returns the end of the content of the string that opens at text[open], and the end of the
// string. One that is not closed ends with its line. A doubled quote is an escape, as in CSV and SQL.
func stringEnd(text []byte, open int) (end, next int) {
	quote := text[open]
	for end = open + 1; end < len(text) && text[end] != '\n' && text[end] != '\r'; end++ {
		hasNext := end+1 < len(text) && text[end+1] != '\n'
		switch {
		case hasNext && text[end] == '\\':
			end++
		case text[end] != quote:
		case hasNext && text[end+1] == quote && end > open+1:
			end++
		default:
			return end, end + 1
		}
	}
	return end, end
}

// IsBare reports whether a word is a value that JSON writes without quotes, other than null.
func IsBare(word []byte) bool {
	isNumber := len(bytes.Trim(word, "0123456789+-.eE")) == 0 && bytes.ContainsAny(word, "0123456789")
	return isNumber || string(word) == "true" || string(word) == "false"
}

// BareValues visits the numbers and booleans that stand as values in the text's lists and objects.
func BareValues(text []byte, visit func(start, end int)) {
	depth := 0
	var previous Token
	for t := Read(text, 0); t.Kind != End; {
		next := Read(text, t.Next)
		switch t.Kind {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(0, depth-1)
		case Word:
			isValue := previous.Is("[(,:") && (next.Is(",)]}") || next.Kind == End)
			if depth > 0 && isValue && IsBare(text[t.Start:t.End]) {
				visit(t.Start, t.End)
			}
		default:
		}
		previous, t = t, next
	}
}

// Is reports whether the token is one of some brackets or punctuation marks.
func (t Token) Is(marks string) bool { return strings.IndexByte(marks, byte(t.Kind)) >= 0 }

func isQuote(c byte) bool { return c == '"' || c == '\'' }
