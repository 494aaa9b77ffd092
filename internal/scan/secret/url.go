package secret

import (
	"bytes"
	"encoding/base64"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

const (
	// maxPunctuated is how far into a URL a password may hold the punctuation that usually ends a host.
	maxPunctuated = 256
	mysqlHost     = "@tcp("
)

// userinfoBytes are those that people leave unescaped in a URL's password.
var userinfoBytes = ascii.SetOf("!#-&(-[]-_a-~")

// url examines what stands between a URL's scheme and its host.
func (s *Search) url(text []byte, literal string, at int) {
	start, end := at+len(literal), at
	if literal == mysqlHost {
		start = s.mysqlDone + userinfoBytes.SkipBack(text[s.mysqlDone:], at-s.mysqlDone)
		s.mysqlDone = at
	} else {
		end = userinfoEnd(text, start)
	}
	if end < 0 {
		return
	}
	user, pass, hasPassword := bytes.Cut(text[start:end], []byte(":"))
	host := text[end+1 : min(len(text), end+maxName)]
	isExample := isPlaceholder(pass) || isStock(pass) || bytes.EqualFold(user, pass)
	userIsToken := len(user) >= minCertain+4 && consistsOf(user, &urlSafe) && isRandom(user)
	switch {
	case ascii.HasPrefix(host, "sha256:"): // This is an image, as in docker://image:tag@sha256:….
	case hasPassword && !isExample && string(pass) != "x-oauth-basic":
		s.addValue(urlPassword, text, end-len(pass), end)
	case userIsToken && !bytes.Contains(host, []byte("sentry")): // Sentry's addresses are public.
		s.addValue(urlPassword, text, start, start+len(user))
	}
}

// encodedSchemes start postgres, mysql, mongodb, redis and amqp in base64.
var encodedSchemes = []string{"cG9zdGdyZX", "bXlzcW", "bW9uZ29kY", "cmVkaX", "YW1xc"}

// encodedURL examines the base64 at text[at:], which is a secret as a whole if it spells a URL with a password.
func (s *Search) encodedURL(text []byte, at int) {
	end := base64s.Skip(text, at)
	s.done[encodedURL] = end
	plain, _ := base64.StdEncoding.AppendDecode(nil, text[at:end]) // What comes before an error will do.
	var inner Search
	if i := bytes.Index(plain, []byte("://")); i > 0 {
		inner.url(plain, "://", i)
	}
	if inner.Found != nil {
		s.add(encodedURL, at, end, inner.Found[0].Certain)
	}
}

// userinfoEnd returns the position of the @ before the host of the authority at text[start:], or -1.
func userinfoEnd(text []byte, start int) int {
	end, colon := -1, -1
	for i := start; i < len(text) && userinfoBytes.Has(text[i]); i++ {
		switch c := text[i]; {
		case c == '@':
			end = i
		case c == ':' && colon < 0:
			colon = i
		case oneOf(c, "/?#,;)]"):
			// These end the authority, except in a password, which is what follows a colon and is nothing else.
			if colon < 0 || text[start] == '[' || i-start > maxPunctuated {
				return end
			}
			afterHost := end >= 0 && (c == '/' || bytes.IndexByte(text[end:i], '.') >= 0)
			afterPort := i > colon+2 && digits.Skip(text[:i], colon+1) == i
			inNextURL := text[i-1] == ':' && ascii.At(text, i+1) == '/'
			inPath := c == '/' && i > colon+3 && wordiness(text[colon:i]) > proseAbove
			if afterHost || afterPort || inNextURL || inPath {
				return end
			}
		}
	}
	return end
}
