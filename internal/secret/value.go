package secret

import (
	"bytes"
	"strings"

	"github.com/mcpwall/mcpwall/internal/sieve"
)

const (
	maxGap = 96 // bytes between a name and its value
	// connectives may stand between them: `key: str = …`, "the key is …", {name: key, value: …}.
	connectives = " value parametervalue defaultvalue is string str text secretstr default content cdata "
	// schemes may start the value of an authorization header.
	schemes = " bearer basic token apikey api-key key bot oauth ssws splunk negotiate ntlm geniekey deepl-auth-key "
)

// A link is how a name is tied to the value at text[start:].
type link struct {
	start    int
	quote    byte // that opens the value, or 0
	assigned bool // by =, : or an XML tag, and not just by space
	tight    bool // NAME=value
}

// readLink follows the punctuation after a name, which ends at text[end], to its value.
// It knows no one syntax, so it serves env, YAML, JSON (also escaped), ini, XML, flags, tables and source code.
func readLink(text []byte, end int) (l link, ok bool) {
	// wantQuote: in code, only a literal is a value. wantWord: the next item is another one, unless it is "value".
	var wantQuote, wantWord, mayBreak bool
	wordEnd := end
	for i := end; i < min(len(text), end+maxGap); i++ {
		c, next := text[i], byteAt(text, i+1)
		if c == '\\' && (next == 'n' || next == 'r') {
			c, i = '\n', i+1
		}
		switch {
		case c == ' ' || c == '\t' || c == '\\' && (isQuote(next) || next == '\\'):
		case c == '\\' && (next == '\n' || next == '\r'):
			mayBreak = true
		case c == '\x1b' && next == '[': // a color, as from grep
			for i += 2; i < min(len(text), end+maxGap) && !letters.Has(text[i]); {
				i++
			}
		case c == '\n' || c == '\r':
			wantWord = wantWord || !mayBreak
		case isQuote(c):
			if closes := len(bytes.TrimRight(text[wordEnd:i], `\`)) == 0; !closes && connective(text, i+1) == 0 {
				return link{start: i + 1, quote: c, assigned: l.assigned}, !wantWord
			}
		case (c == '|' || c == '>') && l.assigned && bytes.IndexByte(text[i:min(i+4, len(text))], '\n') > 0: // a YAML block
			if mayBreak = true; next == '-' {
				i++
			}
		case c == '=' && i == wordEnd && next != '=' && next != '>' && next != '\\' && next > ' ' && !isQuote(next):
			return link{start: i + 1, assigned: true, tight: true}, true
		case c == '=' || c == ':' || c == '>':
			wantQuote = c == '=' && (l.assigned || next == '>') || c == ':' && next == ':' || wantQuote && l.assigned
			if l.assigned, mayBreak = true, c == '>' && !wantQuote; c == ':' && next == '-' { // ${NAME:-value}
				i++
			}
		case c == '<' && (next == '/' || next == '!' || connective(text, i+1) > 0):
			switch next {
			case '/': // </key><string>
				i, wantWord = letters.Skip(text[:min(len(text), i+16)], i+2), true
			case '!':
				i += len("![CDATA[")
			}
		case c == ',' && !l.assigned:
			wantQuote, wantWord = true, wantWord || !isQuote(text[i-1])
		case (c == '(' || c == '?' || c == '|' && next == '|') && !l.assigned:
			wantQuote, mayBreak = true, true
		case (c == ']' || c == '|') && !l.assigned || c == '*' && (next == '*' || text[i-1] == '*'):
		case connective(text, i) > 0:
			wordEnd = connective(text, i)
			i, l.assigned, wantQuote, wantWord = wordEnd-1, false, false, wantWord && !sieve.ContainsAny(text[i:wordEnd], []string{"value", "string"})
		default:
			l.start = i
			return l, i > end && !wantQuote && !wantWord
		}
	}
	return l, false
}

// connective returns the end of the connective at text[i:], or 0.
func connective(text []byte, i int) int {
	end := letters.Skip(text[:min(len(text), i+16)], i)
	if next := byteAt(text, end); end > i && (isQuote(next) || strings.IndexByte(" :=>\\", next) >= 0) && listed(connectives, text[i:end]) {
		return end
	}
	return 0
}

func byteAt(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// tokenBytes are those of a value that a service issued.
var tokenBytes = sieve.Set{base64Bits | 1<<'-' | 1<<'.' | 1<<'%' | 1<<':', wordBits | 1<<('~'-64) | 1<<('|'-64)}

// valueEnd returns the end of the value at text[l.start:]. With anyBytes it may hold punctuation, as a password does.
func valueEnd(text []byte, l link, anyBytes bool) int {
	end := l.start
scan:
	for ; end < len(text); end++ {
		c, next := text[end], byteAt(text, end+1)
		switch {
		case tokenBytes.Has(c):
		case c == '\\' && next == '/':
		case c <= ' ' || !anyBytes || c == l.quote || l.quote == 0 && isQuote(c):
			break scan
		case c == '\\' && (next == 'n' || next == 'r' || next == 'u' || next == 'x' || next == '\\' || isQuote(next)):
			break scan
		case l.quote == 0 && (c == '<' && (next == '/' || text[l.start-1] == '>') || c == ']' && next == ']' || strings.IndexByte(",;&", c) >= 0 && startsPair(text, end+1)):
			break scan
		}
	}
	for l.quote == 0 && end > l.start && strings.IndexByte(".,;:|)]}", text[end-1]) >= 0 {
		end--
	}
	return end
}

// startsPair reports whether text[i:] starts another setting of a query or a connection string.
func startsPair(text []byte, i int) bool {
	end := dotted.Skip(text[:min(len(text), i+32)], i)
	next := byteAt(text, end)
	return end-i >= 2 && (next == '=' || next == ':' || next == ' ' || next == ';') && wordiness(text[i:end]) > 0.4
}

// named examines the name whose stem is text[at:stemEnd].
func (s *Search) named(text []byte, at, stemEnd int) {
	word := wordEnd(text, stemEnd)
	end := urlSafe.Skip(text[:min(len(text), word+maxName)], word)
	if next := byteAt(text, end); next == '.' || next == ')' || next == ';' || at < s.resume[namedPassword] {
		return
	}
	if l, ok := readLink(text, end); ok {
		s.value(text, nameAround(text, at, word, end), l, at)
	}
}

// Member examines text as the value of a JSON member with the given name.
func (s *Search) Member(key string, text []byte) {
	if len(text) < minPassword || len(key) < sieve.MinLiteral {
		return
	}
	var buffer [2 * maxName]byte
	name := buffer[:copy(buffer[:], key[max(len(key)-len(buffer), 0):])]
	if listed(" cookie cookies set-cookie ", name) {
		s.cookies(text, 0)
	}
	for at := range name {
		for _, stem := range stems {
			if name[at]|0x20 == stem[0]|0x20 && len(s.Found) == 0 && sieve.HasPrefix(name[at:], stem) {
				s.value(text, nameAround(name, at, wordEnd(name, at+len(stem)), len(name)), link{quote: '\n', assigned: true}, -1)
			}
		}
	}
}

const minPassword = 6

// value judges what l points at. The name's word is at text[at], or at is negative for a JSON member's name.
func (s *Search) value(text []byte, n name, l link, at int) {
	sample := text[:min(len(text), l.start+sampleSize)]
	if end := urlSafe.Skip(sample, l.start); byteAt(sample, end) == ' ' && listed(schemes, text[l.start:end]) {
		l = link{start: end + 1, assigned: true}
	}
	if l.start+minPassword > len(sample) || bytes.IndexByte(sample[l.start:l.start+minPassword], ' ') >= 0 {
		return
	}
	sense := n.sense()
	if sense == ambiguous && l.tight {
		sense = password
	} else if sense == ambiguous && !n.isVariable() && l.assigned {
		sense = phrase
	}
	if sense <= ambiguous {
		return
	}
	// A setting is written in a config file or on a command line, where a bare word is a value and not a variable.
	setting := at < 0 || l.tight || n.isVariable() && l.assigned || l.quote == 0 && startsLine(text, at-len(n.head), l)
	anyBytes := sense >= phrase && (setting || l.quote != 0)
	end := valueEnd(sample, l, anyBytes)
	value := text[l.start:end]
	if len(value) < minPassword || isPlaceholder(value) || isPublic(value, sense == vague || !l.assigned) || isStockLogin(value) {
		return
	}
	next := byteAt(text, end)
	if cut := end > l.start+sampleSize-4; !cut && (l.quote != 0 && next != l.quote && next != '\\' && next != 0 && next != '\r' || l.quote == 0 && isCode(value, next, n, l)) {
		return
	}
	slot := namedSecret
	if sense == password {
		slot = namedPassword
	}
	symbols := len(value) - count(value, &tokenBytes)
	chosen := sense == password && setting && count(value, &letters) > 0 && count(value, &digits)+symbols > 0 && !isStock(value) &&
		value[0] != '/' && (l.quote != 0 || l.tight || l.assigned && endsLine(text, end))
	if symbols*5 < len(value)*2 && (chosen || isRandom(value) && (sense == password || len(value) >= minRandom+2)) {
		s.addValue(slot, text, l.start, valueEnd(text, l, anyBytes))
	}
}

// startsLine reports whether the name at text[at:] is the first word of its line, or a flag.
func startsLine(text []byte, at int, l link) bool {
	before := bytes.TrimRight(text[max(at-maxName, 0):at], " \t-+0123456789:|→")
	return len(before) == 0 || bytes.HasSuffix(before, []byte("\n")) || bytes.HasSuffix(before, []byte(`\n`)) ||
		text[at] == '-' || text[l.start-1] == '>'
}

// endsLine reports whether nothing but a comment or a closing tag follows text[:end] on its line.
func endsLine(text []byte, end int) bool {
	rest := bytes.TrimLeft(text[end:min(len(text), end+maxName)], " \t")
	return len(rest) == 0 || strings.IndexByte("\r\n#<\\", rest[0]) >= 0
}

// isCode reports whether an unquoted value, followed by next, is an expression.
func isCode(value []byte, next byte, n name, l link) bool {
	if l.tight && n.isVariable() {
		return false
	}
	if next == '(' || next == '[' || next == '{' || isQuote(next) && !l.tight && len(value) < minCertain {
		return true
	}
	if digits.Has(value[0]) {
		return false
	}
	// A call, an index or a path of short names. Random values have longer parts.
	operand := words.Skip(value, 0)
	if !l.tight && (value[0] == '$' || bytes.Count(value, []byte("_")) > 1 && count(value, &uppers)*count(value, &lowers) == 0) {
		return true
	}
	if operand < len(value) && strings.IndexByte("([{.,:=|?&*", value[operand]) >= 0 {
		random := sieve.Run{Set: eitherOf, Len: minCertain}
		start := random.Index(value, 0)
		return operand == 0 || operand < 5 && value[operand] == '[' || (start < 0 || !isRandom(value[start:eitherOf.Skip(value, start)])) &&
			(wordiness(value[:operand]) > randomBelow || operand <= 2 || value[operand] == '.')
	}
	return (next == ',' || next == ';' || next == ')') && !l.tight && len(value) < minCertain+4
}

// isPublic reports whether value is a reference, a digest, a version or a public key. With orID, so is any id.
func isPublic(value []byte, orID bool) bool {
	for _, prefix := range [...]string{
		"arn:", "urn:", "vault:", "projects/", "sha1-", "sha256", "sha384-", "sha512", "md5", "h1:", "$2a$", "$2b$", "$2y$", "$argon2",
		"$6$", "$5$", "$1$", "$y$", "pbkdf2", "scrypt", "{ssha}", "enc[", "enc(", "pk_live_", "pk_test_", "pk.eyj", "phc_",
		"sb_publishable_", "age1", "aaaab3nza", "aaaac3nza", "-----", "./", "../", "~/", "npm:", "file:", "workspace:",
	} {
		if value[0]|0x20 == prefix[0]|0x20 && sieve.HasPrefix(value, prefix) {
			return true
		}
	}
	unsigned := bytes.TrimLeft(value, "v^~")
	if major := digits.Skip(unsigned, 0); major > 0 && major < 4 && byteAt(unsigned, major) == '.' && byteAt(unsigned, digits.Skip(unsigned, major+1)) == '.' {
		return true
	}
	isAddress := len(value) == 42 && sieve.HasPrefix(value, "0x")
	isPath := value[0] == '/' && (wordiness(value) > randomBelow || listed(" tmp var home users run etc opt mnt ", value[1:letters.Skip(value, 1)])) || len(value) > 2 && value[1] == ':' && value[2] == '\\'
	return isAddress || isPath || bytes.Contains(value, []byte("://")) || orID && len(value) == 36 && value[8] == '-' && uuids.Skip(value, 0) == 36
}
