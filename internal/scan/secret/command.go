package secret

import (
	"bytes"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// passwordFlags lists the programs that take a password after a flag whose name does not say so.
// A flag that ends in a space takes the next word. Where hasUser is set, the password follows "user:".
var passwordFlags = [...]struct {
	program, flags string
	hasUser        bool
}{
	{"curl ", " -u, -su, -sSu, -U, --user , --user=, --proxy-user ", true},
	{"mysql", " -p", false},
	{"mariadb", " -p", false},
	{"sshpass", " -p , -p", false},
	{" login ", " -p ", false}, // This serves docker, podman, helm, az and oc.
	{"mongosh", " -p ", false},
	{"redis-cli", " -a ", false},
	{"sqlcmd", " -P ", false},
	{"ldapsearch", " -w ", false},
	{"-securestring ", "String ", false}, // This is PowerShell's ConvertTo-SecureString.
	{"identified ", " BY ", false},       // This is SQL's CREATE USER.
}

// userBytes are those of a user name on a command line, which may be quoted or a variable.
var userBytes = ascii.SetOf(`0-9A-Za-z_.@+/${}"'\-`)

// command examines the command whose program, the given row of [passwordFlags], is named at text[at:].
func (s *Search) command(text []byte, program, at int) {
	if at < s.programDone[program] {
		return
	}
	end, row := commandEnd(text, at), &passwordFlags[program]
	s.programDone[program] = end
	for flag := range strings.SplitSeq(row.flags, ",") {
		for from := at; from < end; {
			i := bytes.Index(text[from:end], []byte(flag))
			if i < 0 {
				break
			}
			from = s.flagValue(text, from+i+len(flag), row.hasUser)
		}
	}
}

// flagValue examines the value of a password flag at text[start:], and returns its end.
func (s *Search) flagValue(text []byte, start int, hasUser bool) int {
	var quote byte
	if hasUser {
		if ascii.At(text, start) == ' ' {
			start++
		}
		colon := userBytes.Skip(text, start)
		if ascii.At(text, colon) != ':' {
			return colon
		}
		// A quote that is still open at the colon, as in 'user:password', covers the password too.
		if isQuote(text[start]) && bytes.Count(text[start:colon], text[start:start+1]) == 1 {
			quote = text[start]
		}
		start = colon + 1
	}
	if ascii.At(text, start) == '\\' && isQuote(ascii.At(text, start+1)) { // The command is itself in a string.
		start++
	}
	if quote == 0 && isQuote(ascii.At(text, start)) {
		quote = text[start]
		start++
	}
	end := valueEnd(text, assignment{start: start, quote: quote}, true)
	if quote != 0 && ascii.At(text, end) == ' ' {
		end = max(end, closingQuote(text, start, quote))
	}
	password := text[start:end]
	if len(password) >= minPassword && !isPlaceholder(password) && !isStock(password) &&
		(isRandom(password) || count(password, &digits) > 0) {
		s.addValue(commandPassword, text, start, end)
	}
	return end
}

// commandEnd returns the end of the shell command that goes on at text[at]. Quoted words, such as a request's
// body, and continued lines do not end it.
func commandEnd(text []byte, at int) int {
	for i := at; i < len(text); i++ {
		c, previous, next := text[i], ascii.At(text, i-1), ascii.At(text, i+1)
		switch {
		case isQuote(c) && previous == ' ':
			i += 1 + bytes.IndexByte(text[i+1:], c) // A quote that is never closed is passed over.
		case c == '\n' || c == '\\' && next == 'n':
			if previous != '\\' && (previous != '\r' || ascii.At(text, i-2) != '\\') {
				return i
			}
		case oneOf(c, "|;&") && next == ' ':
			return i
		}
	}
	return len(text)
}
