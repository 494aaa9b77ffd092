package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// stems start the words that make a name sound secret.
var stems = []string{
	"key", "token", "secret", "pass", "pwd", "auth", "cred", "_pat", "_pw", "psk", "_salt", "mnemonic",
	"bindpw", "rootpw",
}

// A name is an identifier around a word that may sound secret.
type name struct {
	head, word, tail []byte
	before           []byte // This is some of the text before the word, head included.
	start            int    // This is where head starts in the text.
}

// wordEnd returns the end of the word whose stem ends at text[end], in snake, kebab or camel case.
func wordEnd(text []byte, end int) int {
	text = upTo(text, end+16)
	if uppers.Has(text[end-1]) {
		return uppers.Skip(text, end)
	}
	return lowers.Skip(text, end)
}

const maxName = 48 // This much of a name is read on either side of its word.

// nameAround returns the name around text[at:end], which is its word and its tail.
func nameAround(text []byte, at, wordEnd, end int) name {
	if text[at] == '_' {
		at++
	}
	floor := max(at-maxName, 0)
	start := at
	if start > floor && text[start-1] == ' ' { // The name may be "API key".
		start--
	}
	start = floor + dotted.SkipBack(text[floor:], start-floor)
	if start > 0 && text[start-1] == '\\' && start < at { // The n of \n is not part of the name.
		start++
	}
	return name{text[start:at], text[at:wordEnd], text[wordEnd:end], text[floor:at], start}
}

// within reports whether the word stands alone and first in a block whose name is in list, as in Jwt: {Key: …}.
func (n name) within(list string) bool {
	rest, block := cutLastWord(n.before)
	between := n.before[len(rest):]
	return listed(list, block) && bytes.Contains(between, []byte(":")) && !bytes.Contains(between, []byte(","))
}

// cutLastWord splits an identifier before its last word. Digits belong to the word before them.
func cutLastWord(b []byte) (rest, word []byte) {
	for len(b) > 0 && !alnums.Has(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	end := digits.SkipBack(b, len(b))
	start := lowers.SkipBack(b, end)
	if start == end {
		start = uppers.SkipBack(b, end)
	} else if start > 0 && uppers.Has(b[start-1]) {
		start--
	}
	return b[:start], b[start:]
}

// countWords returns how many words an identifier has, numbers aside, and how many of them are in list.
func countWords(b []byte, list string) (all, known int) {
	for rest, word := cutLastWord(b); len(word) > 0; rest, word = cutLastWord(rest) {
		if listed(list, word) {
			known++
		} else if digits.Skip(word, 0) == len(word) {
			continue
		}
		all++
	}
	return all, known
}

// isVariable reports whether the name is written like an environment variable.
func (n name) isVariable() bool {
	head := n.head[bytes.LastIndexByte(n.head, ' ')+1:]
	return count(n.word, &lowers)+count(head, &lowers)+count(n.tail, &lowers) == 0
}

func (n name) isFlag() bool { return ascii.At(n.head, 0) == '-' }

// qualifiedBy reports whether the word before is in list. In "myapikey" that is any ending of three letters or more.
func (n name) qualifiedBy(list string) bool {
	_, word := cutLastWord(n.head)
	for len(word) > 3 && n.runTogether() && !listed(list, word) {
		word = word[1:]
	}
	return listed(list, word)
}

// runTogether reports whether nothing marks where the word starts, as in "monkey" and "APIKEY".
func (n name) runTogether() bool {
	last := len(n.head) - 1
	return last >= 0 && letters.Has(n.head[last]) &&
		(lowers.Has(n.word[0]) || uppers.Has(n.head[last]) && uppers.Has(n.word[1]))
}
