package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// valueEnd returns the end of the value at text[a.start:]. With anyBytes it may hold punctuation, as a password does.
func valueEnd(text []byte, a assignment, anyBytes bool) int {
	end := a.start
scan:
	for ; end < len(text); end++ {
		c, next := text[end], ascii.At(text, end+1)
		switch {
		case tokenBytes.Has(c):
		case c == '\\' && next == '/':
		case c <= ' ' || !anyBytes || c == a.quote || a.quote == 0 && isQuote(c):
			break scan
		case c == '\\' && (oneOf(next, `nrux\`) || isQuote(next)):
			break scan
		case a.quote == 0 && endsBareValue(text, end, a):
			break scan
		}
	}
	for a.quote == 0 && end > a.start && oneOf(text[end-1], ".,;:|)]}") {
		end--
	}
	return end
}

// endsBareValue reports whether the punctuation at text[i] is syntax around an unquoted value, and not part of it.
func endsBareValue(text []byte, i int, a assignment) bool {
	switch rest := text[i:]; text[i] {
	case '<':
		return ascii.HasPrefix(rest, "</") || ascii.At(text, a.start-1) == '>'
	case ']':
		return ascii.HasPrefix(rest, "]]")
	case '&':
		return ascii.HasPrefix(rest, "&& ") || ascii.HasPrefix(rest, "&quot;") ||
			!a.variable && startsPair(text, i+1)
	case ',', ';':
		return startsPair(text, i+1)
	}
	return false
}

// startsPair reports whether text[i:] starts another setting of a query or a connection string.
func startsPair(text []byte, i int) bool {
	end := dotted.Skip(upTo(text, i+32), i)
	next := ascii.At(text, end)
	endsName := next == '=' || text[i-1] != '&' && oneOf(next, ": ;")
	return end-i >= 2 && endsName && wordiness(text[i:end]) > 0.4
}

// maxPassphrase is the length of the longest quoted secret that may have spaces in it.
const maxPassphrase = 1024

// closingQuote returns where the quoted text that starts at text[start] ends on the same line, or -1.
func closingQuote(text []byte, start int, quote byte) int {
	size := bytes.IndexByte(upTo(text[start:], maxPassphrase), quote)
	if size < 0 || bytes.ContainsAny(text[start:start+size], "\r\n") {
		return -1
	}
	return start + size
}
