package personal

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

const (
	encodedAt = "%40" // This is how a URL spells "@".
	// These two limits are those of RFC 5321.
	longestLocalPart = 64
	longestDomain    = 255
)

var (
	// privateEndings are the top-level domains of companies' own networks and of test data.
	privateEndings = []string{"corp", "example", "internal", "invalid", "lan", "local", "localdomain", "test"}
	// SSH names its algorithms in the form of addresses at these domains.
	algorithmDomains = []string{"openssh.com", "libssh.org"}
)

func findEmail(p place) (start, end int) {
	host := p.at + 1
	if p.text[p.at] == '%' {
		host = p.at + len(encodedAt)
	}
	start, end = localPartStart(p.text, p.at), domainEnd(p.text, host)
	if start == p.at || !isMailDomain(strings.ToLower(string(p.text[host:end]))) || isLogin(p.text, start, p.at, end) {
		return 0, 0
	}
	return start, end
}

// isNameRune reports whether r is a letter or a digit of a script that puts spaces between words.
func isNameRune(r rune) bool {
	return r < 0x2000 && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

func localPartStart(text []byte, at int) int {
	start := at
	for at-start < longestLocalPart {
		r, size := utf8.DecodeLastRune(text[:start])
		inName := r == '\'' && start < at && ascii.IsLetter(ascii.At(text, start-2)) && ascii.IsLetter(text[start]) &&
			ascii.At(text, start-2) != 'b' // O'Neil has an apostrophe, and Python's b'…' has a quote.
		if !isNameRune(r) && !strings.ContainsRune("._+-", r) && !inName {
			break
		}
		start -= size
	}
	// The rest of an escape, such as \n, \u003c or %20, is not part of the address.
	switch before := ascii.At(text, start-1); {
	case before == '\\' && text[start] == 'u' && ascii.IsDigit(ascii.At(text, start+1)):
		start += len("u003c")
	case before == '\\' && strings.IndexByte("bfnrt", text[start]) >= 0:
		start++
	case before == '%' && ascii.IsDigit(text[start]):
		start += len("20")
	}
	for start < at && strings.IndexByte(".+-", text[start]) >= 0 {
		start++
	}
	return min(start, at)
}

func domainEnd(text []byte, host int) int {
	end := host
	for end-host < longestDomain {
		r, size := utf8.DecodeRune(text[end:])
		if !isNameRune(r) && r != '-' && (r != '.' || ascii.At(text, end+1) == '.') {
			break
		}
		end += size
	}
	return host + len(bytes.TrimRight(text[host:end], ".-"))
}

// isMailDomain tells a domain from what follows the "@" in icon@2x.png, getty@tty1.service or react@18.2.0.
func isMailDomain(domain string) bool {
	dot := strings.LastIndexByte(domain, '.')
	if dot <= 0 || domain[0] == '.' || slices.Contains(algorithmDomains, domain) {
		return false
	}
	ending := domain[dot+1:]
	// Some countries, such as South Africa, are in the list only with a second level.
	_, listed := publicsuffix.PublicSuffix(ending)
	_, listedWhole := publicsuffix.PublicSuffix(domain)
	inOtherScript := ending[0] >= utf8.RuneSelf // The list has these only in their encoded form.
	return listed || listedWhole || inOtherScript || slices.Contains(privateEndings, ending)
}

// isLogin reports whether text[start:end] is a user at a host, as in a URL or a target of git or scp.
func isLogin(text []byte, start, at, end int) bool {
	if string(text[start:at]) == "git" {
		return true
	}
	if ascii.At(text, end) == ':' && strings.IndexByte("/~", ascii.At(text, end+1)) >= 0 {
		return true
	}
	before := text[max(0, start-longestLocalPart):start]
	slash := bytes.LastIndexAny(before, "/ \t\n\"',;|?")
	return text[at] == '@' && bytes.HasSuffix(before[:slash+1], []byte("://"))
}
