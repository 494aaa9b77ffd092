package secret

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/sieve"
)

const (
	maxGap = 96 // bytes between a name and its value
	// connectives may stand between them: `key: str = …`, "the key is …", {name: key, value: …}.
	connectives = " value parametervalue defaultvalue is string str text secretstr default content cdata type sensitive true provided "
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
	var (
		wantQuote bool // this is code, where only a literal is a value
		wantWord  bool // the next item is another one, unless a word such as "value" comes first
		mayBreak  bool // the value may be on the next line
	)
	wordEnd := end
	for i := end; i < min(len(text), end+maxGap); i++ {
		var c byte
		c, i = plainByte(text, i)
		next := byteAt(text, i+1)
		switch {
		case c == ' ' || c == '\t' || c == '\\' && (isQuote(next) || next == '\\'):
		case c == '&' && connective(text, i+1) > 0: // &str
		case l.assigned && isQuote(next) && strings.IndexByte("@bruL", c) >= 0: // a string literal's prefix
		case l.assigned && c == '[' && (isQuote(next) || next <= ' '): // the first of a list
			wantQuote, mayBreak = true, true
		case l.assigned && c == '-' && next == ' ' && wantWord: // the same in YAML
			wantWord = false
		case c == '{' && (isQuote(next) || next <= ' '): // a block, which may have a value or a default
			wantWord = true
		case c == '\\' && (next == '\n' || next == '\r'): // a continued line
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
		case c == '=' && i == wordEnd && next != '=' && next != '>' && next != '\\' && next > ' ' && !isQuote(next): // NAME=value
			return link{start: i + 1, assigned: true, tight: true}, true
		case c == '=' || c == ':' || c == '>': // also :=, =>, == and ::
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
		case c == ',' && !l.assigned: // set("name", "value")
			wantQuote, wantWord = true, wantWord || !isQuote(text[i-1])
		case (c == '(' || c == '?' || c == '|' && next == '|') && !l.assigned: // a call or a fallback
			wantQuote, mayBreak = true, true
		case (c == ']' || c == '|' || c == '[' && next == ']') && !l.assigned || c == '*' && (next == '*' || text[i-1] == '*'): // an index, a table, bold
		case connective(text, i) > 0:
			wordEnd = connective(text, i)
			wantWord = wantWord && !sieve.ContainsAny(text[i:wordEnd], []string{"value", "string", "default"})
			i, l.assigned, wantQuote = wordEnd-1, false, false
		case i == end+1 && text[end] == ' ' && labelEnd(text, i) > 0:
			i = labelEnd(text, i)
		default:
			l.start = i
			return l, i > end && !wantQuote && !wantWord
		}
	}
	return l, false
}

// plainByte returns the byte that text[i:] stands for between a name and its value, and the last position of its spelling.
func plainByte(text []byte, i int) (byte, int) {
	if c := text[i]; c == '\\' || c == '&' || c >= utf8.RuneSelf {
		for _, s := range [...][2]string{{`\n`, "\n"}, {`\r`, "\n"}, {"&quot;", " "}, {"：", ":"}, {"│", "|"}} {
			if bytes.HasPrefix(text[i:], []byte(s[0])) {
				return s[1][0], i + len(s[0]) - 1
			}
		}
	}
	return text[i], i
}

// labelEnd returns the position of the colon after a label at text[i:], as in "Key 2:" or "token for staging:", or 0.
func labelEnd(text []byte, i int) int {
	end := digits.Skip(text[:min(len(text), i+2)], i)
	if sieve.HasPrefix(text[i:], "for ") {
		label := sieve.Set{digitBits | 1<<' ' | 1<<'-' | 1<<'.', wordBits | 1<<('@'-64)}
		end = label.Skip(text[:min(len(text), i+32)], i)
	}
	if end > i && byteAt(text, end) == ':' && byteAt(text, end+1) == ' ' {
		return end
	}
	return 0
}

// connective returns the end of the connective at text[i:], or 0.
func connective(text []byte, i int) int {
	end := letters.Skip(text[:min(len(text), i+16)], i)
	if next := byteAt(text, end); end > i && (isQuote(next) || strings.IndexByte(" :=>,\r\n\\", next) >= 0) && listed(connectives, text[i:end]) {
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
		case l.quote == 0 && (c == '<' && (next == '/' || text[l.start-1] == '>') || c == ']' && next == ']' || c == '&' && next == '&' && byteAt(text, end+2) == ' ' ||
			strings.IndexByte(",;&", c) >= 0 && startsPair(text, end+1)):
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
