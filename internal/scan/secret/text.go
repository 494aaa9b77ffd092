package secret

import (
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

var (
	digits    = ascii.SetOf("0-9")
	hexes     = ascii.SetOf("0-9A-Fa-f")
	uuids     = ascii.SetOf("0-9A-Fa-f-")
	uppers    = ascii.SetOf("A-Z")
	lowers    = ascii.SetOf("a-z")
	letters   = ascii.SetOf("A-Za-z")
	alnums    = ascii.SetOf("0-9A-Za-z")
	words     = ascii.SetOf("0-9A-Za-z_")
	urlSafe   = ascii.SetOf("0-9A-Za-z_-")
	dotted    = ascii.SetOf("0-9A-Za-z_.-")
	base64s   = ascii.SetOf("0-9A-Za-z+/=")
	anyBase64 = ascii.SetOf("0-9A-Za-z+/=_-")
	printable = ascii.SetOf(" -~\n")
	// tokenBytes are those of a value that a service issued.
	tokenBytes = ascii.SetOf("0-9A-Za-z+/=_.%:~|-")
)

// upTo returns the text before end, or all of it if it is shorter. It bounds how far a search reads.
func upTo(text []byte, end int) []byte { return text[:min(len(text), end)] }

func oneOf(c byte, list string) bool { return strings.IndexByte(list, c) >= 0 }

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func consistsOf(value []byte, set *ascii.Set) bool { return set.Skip(value, 0) == len(value) }

// count returns how many of the first [sampleSize] bytes of value are in set.
func count(value []byte, set *ascii.Set) (n int) {
	for _, c := range upTo(value, sampleSize) {
		if set.Has(c) {
			n++
		}
	}
	return n
}

// listed reports whether word, in any case, is in list, which has a space before and after each entry.
func listed(list string, word []byte) bool {
	var entry [32]byte
	if len(word) > len(entry)-2 {
		return false
	}
	entry[0], entry[len(word)+1] = ' ', ' '
	for i, c := range word {
		entry[i+1] = c | 0x20
	}
	return strings.Contains(list, string(entry[:len(word)+2]))
}
