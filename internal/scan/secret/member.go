package secret

import (
	"bytes"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// userFlags take a user name, a colon and a password, as they do for curl.
const userFlags = " -u --user --proxy-user "

// ItemKey returns previous if it is a flag that says something about a secret, and otherwise listKey.
func ItemKey(listKey string, previous []byte) string {
	isFlag := ascii.At(previous, 0) == '-' && len(previous) <= 2*maxName && consistsOf(previous, &dotted)
	if !isFlag || ascii.HasPrefix(previous, "--no-") {
		return listKey
	}
	if listed(userFlags, previous) || ascii.ContainsAny(previous, stems) || IsPosition(string(previous)) {
		return string(previous)
	}
	return listKey
}

// member examines text as the value of the JSON member, or of the flag, that s.key names.
func (s *Search) member(text []byte) {
	key := s.key
	if len(text) < minPassword || strings.HasPrefix(key, "-") && bytes.HasPrefix(text, []byte("--")) {
		return
	}
	var buffer [2 * maxName]byte
	name := buffer[:copy(buffer[:], key[max(len(key)-len(buffer), 0):])]
	if listed(" cookie cookies set-cookie ", name) {
		s.cookies(text, 0)
	}
	if listed(userFlags, name) {
		if _, pass, _ := bytes.Cut(text, []byte(":")); isRandom(pass) && !isPlaceholder(pass) {
			s.addValue(commandPassword, text, len(text)-len(pass), len(text))
		}
	}
	// This runs for every string of a message. Without the test of the first byte, a short one takes a third longer.
	for at := range name {
		for _, stem := range stems {
			if name[at]|0x20 == stem[0]|0x20 && len(s.Found) == 0 && ascii.HasPrefix(name[at:], stem) {
				n := nameAround(name, at, wordEnd(name, at+len(stem)), len(name))
				s.value(text, n, assignment{quote: '\n', assigned: true}, true)
			}
		}
	}
}
