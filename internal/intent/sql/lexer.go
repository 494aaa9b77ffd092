package sql

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// A lexer splits text into statements of tokens, in one reading.
type lexer struct {
	rest     string // the text that is left
	reading  reading
	isScript bool

	open        tokens // of the statement, and of the brackets that are open in it
	escapesGoOn bool   // The previous token was E'…', which a following '…' continues.
	// afterComment is the length that rest will have at the end of the /*! … */ that is being read, or 0.
	afterComment int

	consulted  feature // the features that have mattered so far
	unreadable string

	statementState
}

// A statementState is what a lexer knows of the latest statement.
type statementState struct {
	previous  token
	count     int      // of its tokens
	ended     bool     // Its end has been reached.
	malformed bool     // It ends inside a quote, or has a character that this database rejects.
	uncertain bool     // It has a name that is hidden by escapes, or a client's variable.
	version   string   // what its latest /*! … */ asks of the server
	commands  []string // the client's own commands before or inside it
}

func newLexer(text string, r reading, isScript bool) *lexer {
	return &lexer{rest: text, reading: r, isScript: isScript, open: make(tokens, 0, min(len(text)/3, 256))}
}

func (l *lexer) atEnd() bool { return l.rest == "" || l.unreadable != "" }

// uses reports whether this reading has a feature. It must be asked only where the answer matters.
func (l *lexer) uses(f feature) bool {
	l.consulted |= f
	return l.reading.features&f != 0
}

func (l *lexer) take(n int) string {
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	return taken
}

// peek returns the byte at offset i, or a space past the end.
func (l *lexer) peek(i int) byte {
	if i >= len(l.rest) {
		return ' '
	}
	return l.rest[i]
}

func (l *lexer) hasAt(i int, text string) bool { return strings.HasPrefix(l.rest[i:], text) }

// statement returns the tokens up to the next semicolon. They are valid until the next call.
func (l *lexer) statement() tokens {
	l.statementState = statementState{}
	l.open = l.open[:0]
	l.sequence(0)
	return l.open
}

// sequence adds to l.open the tokens up to the closing bracket or the end of the statement.
func (l *lexer) sequence(depth int) {
	start := len(l.open)
	for !l.ended {
		counted := l.count
		l.previous = l.next()
		l.count++
		switch t := &l.previous; {
		case len(l.rest) < l.afterComment:
			l.stop("a quote or a comment in SQL runs past the end of a /*! … */ comment")
		case l.count > maxTokens:
			l.stop(fmt.Sprintf("a SQL statement has more than %d words", maxTokens))
		case depth > maxDepth:
			l.stop(fmt.Sprintf("a SQL statement has brackets more than %d deep", maxDepth))
		case t.kind == noToken, t.is(";"):
			l.ended = true
		case depth > 0 && t.is(")", "]"):
			return
		case t.is("(", "["):
			bracket, at := t.text, len(l.open)
			l.sequence(depth + 1)
			if endsWithRow(l.open[start:at]) && isPlain(l.open[at:]) {
				l.open, l.count = l.open[:at-1], counted-1
			} else {
				l.open = append(l.open[:at], token{kind: group, text: bracket, inside: slices.Clone(l.open[at:])})
			}
		default:
			l.open = append(l.open, *t)
		}
	}
}

func (l *lexer) stop(cause string) { l.unreadable, l.ended = cause, true }

// endsWithRow reports whether the list is an INSERT that ends in "VALUES (…),". Further rows that do
// nothing are left out, so that an INSERT of any size is read in little memory.
func endsWithRow(list tokens) bool {
	n := len(list)
	return list.at(n-3).is("values", "value") && list[n-2].kind == group && list[n-1].is(",") &&
		list[0].is("insert", "replace", "values") && list.at(n-4).kind != symbol && !list.at(n-4).has(afterName)
}

// isPlain reports whether a row has neither a query nor a function with effects.
func isPlain(row tokens) bool {
	for i := range row {
		t := &row[i]
		if t.class&function != 0 || t.kind == word && t.is("select", "table", "from", "with", "in", "next") ||
			t.kind == group && !isPlain(t.inside) {
			return false
		}
	}
	return true
}

// next returns the next token, or the zero token at the end of the text.
func (l *lexer) next() token {
	escapesGoOn := l.escapesGoOn
	l.escapesGoOn = false
	touchesPrevious := true
	for l.skipGap() {
		touchesPrevious = false
	}
	if l.rest == "" || l.ended {
		return token{}
	}
	switch c := l.rest[0]; {
	case c == '\'':
		l.escapesGoOn = escapesGoOn
		return l.quoted('\'', stringEscapes, escapesGoOn)
	case c == '"':
		return l.quoted('"', doubleQuoteEscapes, false)
	case c == '`' && l.uses(backticks):
		return l.quoted('`', 0, false)
	case c == '[' && l.uses(brackets):
		return l.quoted(']', 0, false)
	case c == '\\' && l.peek(1) == 'N': // MySQL's NULL
		return token{kind: number, text: l.take(2)}
	case c == '|' && l.peek(1) == '|':
		return token{kind: symbol, text: l.take(2)}
	case c == '`', c == '\\',
		c == '[' && (l.previous.is("from", "join", "into", "table", ".") || l.previous.is("update") && l.count == 1):
		l.malformed = true
	case isDigit(c), c == '.' && isDigit(l.peek(1)) && (!touchesPrevious || !l.previous.isName()):
		return l.number()
	case c == '$' || c == '@' || c == ':' || c == '#':
		if t, ok := l.afterSign(); ok {
			return t
		}
	case isNameByte(c):
		return l.word(l.previous.is(".") || touchesPrevious && l.previous.is("@"))
	}
	return token{kind: symbol, text: l.take(1)}
}

const byteOrderMark = "\ufeff"

// skipGap skips one space, comment or command of the client, and reports whether there was any.
func (l *lexer) skipGap() bool {
	if l.rest == "" || l.ended {
		return false
	}
	switch c := l.rest[0]; {
	case len(l.rest) == l.afterComment:
		l.take(len("*/"))
		l.afterComment = 0
	case l.isScript && l.skipClientCommand():
	case c <= ' ' && c != item.Unknown[0]:
		l.take(1)
	case c == '-' && l.peek(1) == '-' && (l.peek(2) <= ' ' || l.peek(2) == 0x7f || !l.uses(mysqlComments)),
		c == '#' && l.uses(mysqlComments):
		end := strings.IndexAny(l.rest, "\r\n")
		if end >= 0 && l.rest[end] == '\r' && l.peek(end+1) != '\n' && !l.uses(returnEndsComment) {
			end = strings.IndexByte(l.rest, '\n')
		}
		if end < 0 {
			end = len(l.rest)
		}
		l.take(end)
	case c == '/' && l.peek(1) == '*':
		l.skipBlockComment()
	case strings.HasPrefix(l.rest, byteOrderMark):
		l.take(len(byteOrderMark))
	default:
		return c >= utf8.RuneSelf && l.take(l.unicodeSpace(0)) != ""
	}
	return true
}

// unicodeSpace returns the length of the space beyond ASCII at offset i, or 0.
func (l *lexer) unicodeSpace(i int) int {
	c, size := utf8.DecodeRuneInString(l.rest[i:])
	if (unicode.IsSpace(c) || c == '\u200b') && l.uses(unicodeSpaces) {
		return size
	}
	return 0
}

// skipBlockComment skips a comment. One that is not closed ends with the text, as SQLite has it.
func (l *lexer) skipBlockComment() {
	l.take(len("/*"))
	runs := strings.HasPrefix(l.rest, "!") || strings.HasPrefix(l.rest, "M!")
	if runs && l.uses(runsComments) && l.afterComment == 0 {
		code := strings.TrimLeft(l.rest[strings.IndexByte(l.rest, '!')+1:], "0123456789")
		version := l.take(len(l.rest) - len(code))
		// The readings run all such comments or none, but a server may run only the older ones.
		l.uncertain = l.uncertain || l.version != "" && l.version != version
		l.version = version
		if end := strings.Index(l.rest, "*/"); end >= 0 {
			l.afterComment = len(l.rest) - end
		} else {
			l.stop("a /*! comment in SQL is not closed")
		}
		return
	}
	for depth := 1; depth > 0 && l.rest != ""; {
		switch {
		case strings.HasPrefix(l.rest, "*/"):
			depth--
			l.take(2)
		case strings.HasPrefix(l.rest, "/*") && l.uses(nestedComments):
			depth++
			l.take(2)
		default:
			l.take(1)
		}
	}
}

// quoted reads a string or a quoted name. A backslash escapes in it if the reading has the feature
// escapes, or if always is set.
func (l *lexer) quoted(closer byte, escapes feature, always bool) token {
	escaped := false
	for i := 1; i < len(l.rest); i++ {
		switch c := l.rest[i]; {
		case c == '\\' && (always || escapes != 0 && l.uses(escapes)):
			escaped = true
			i++
		case c == closer && l.peek(i+1) == closer && (closer != ']' || l.uses(doubledBrackets)):
			i++
		case c == closer && closer == '\'':
			return token{kind: text, written: unquote(l.take(i+1), escaped)}
		case c == closer:
			written := l.take(i + 1)
			lower := strings.ToLower(unquote(written, false))
			return token{kind: name, class: classOf(lower), text: lower, written: written}
		}
	}
	l.rest, l.malformed = "", true
	return token{}
}

// unquote returns what stands between a token's quotes. Escapes other than those of a quote, a
// backslash or a line break are left unknown, since databases differ on them.
func unquote(quoted string, escapes bool) string {
	closer, inside := quoted[len(quoted)-1:], quoted[1:len(quoted)-1]
	if !escapes || !strings.Contains(inside, `\`) {
		return strings.ReplaceAll(inside, closer+closer, closer)
	}
	var value strings.Builder
	for i := 0; i < len(inside); i++ {
		c := inside[i]
		if c == closer[0] {
			i++
		} else if c == '\\' && i+1 < len(inside) {
			i++
			c = (item.Unknown + "'\"\\\n\r\t")[strings.IndexByte(`'"\nrt`, inside[i])+1]
		}
		value.WriteByte(c)
	}
	return value.String()
}

// afterSign reads the tokens that start with $, @, : or #, where these are more than a symbol.
func (l *lexer) afterSign() (t token, ok bool) {
	sign, end := l.rest[0], 1
	for isNameByte(l.peek(end)) && l.peek(end) != '$' {
		end++
	}
	switch {
	case sign == '$' && l.peek(end) == '$' && !isDigit(l.peek(1)) && l.uses(postgresQuotes):
		tag := l.take(end + 1)
		value, rest, closed := strings.Cut(l.rest, tag)
		l.rest, l.malformed = rest, l.malformed || !closed
		return token{kind: text, written: value}, true
	case (end > 1 && l.peek(end) == '(' || l.peek(end) == '$' || l.hasAt(end, "::")) && l.uses(tclVariables):
		return l.tclVariable(), true
	case sign == '#' && l.uses(hashNames):
		return l.word(true), true
	}
	l.uncertain = l.uncertain || l.isScript && l.atClientVariable()
	return token{}, false
}

// tclVariable reads a variable of SQLite. Its name may hold "$" and "::", and may end in brackets that hold
// anything but white space.
func (l *lexer) tclVariable() token {
	end := 1
	for isNameByte(l.peek(end)) || l.hasAt(end, "::") {
		if l.peek(end) == ':' {
			end++
		}
		end++
	}
	if l.peek(end) == '(' {
		for !strings.ContainsRune(") \t\n\v\f\r", rune(l.peek(end))) {
			end++
		}
		l.malformed = l.malformed || l.peek(end) != ')'
		end = min(end+1, len(l.rest))
	}
	return token{kind: number, text: l.take(end)}
}

// number reads a number. A word may follow it at once, as in "SELECT 1FROM t".
func (l *lexer) number() token {
	skipDigits := func(i int) int {
		for isDigit(l.peek(i)) {
			i++
		}
		return i
	}
	digits := skipDigits(0)
	end := digits
	if l.peek(end) == '.' {
		end = skipDigits(end + 1)
	}
	if l.peek(end)|0x20 == 'e' && (isDigit(l.peek(end+1)) || l.peek(end+1) == '+' || l.peek(end+1) == '-') {
		end = skipDigits(end + 2)
	}
	if l.rest[0] == '0' && l.peek(1)|0x20 == 'x' {
		end = len(l.rest) - len(strings.TrimLeft(l.rest[2:], "0123456789abcdefABCDEF"))
		digits = end
	}
	mayBeName := end == digits && isNameByte(l.peek(end)) || l.previous.is(".")
	if digits > 0 && mayBeName && l.uses(digitNames) {
		return l.word(true)
	}
	if l.peek(end)|0x20 == 'e' && l.uses(bareExponents) {
		end++
	}
	return token{kind: number, text: l.take(end)}
}

// word reads a word, or a string with a prefix.
func (l *lexer) word(isName bool) token {
	end := 0
	for end < len(l.rest) && (l.rest[end] < utf8.RuneSelf || l.unicodeSpace(end) == 0) &&
		(isNameByte(l.rest[end]) || l.rest[end] == '#' && l.uses(hashNames)) {
		end++
	}
	written := l.take(end)
	lower := strings.ToLower(written)
	switch {
	case lower == "e" && l.peek(0) == '\'' && l.uses(postgresQuotes):
		l.escapesGoOn = true
		return l.quoted('\'', 0, true)
	case lower == "n" && l.peek(0) == '\'':
		return l.quoted('\'', stringEscapes, false)
	case lower == "u" && l.peek(0) == '&' && (l.peek(1) == '"' || l.peek(1) == '\'') && l.uses(postgresQuotes):
		l.take(1)
		t := l.quoted(l.rest[0], 0, false)
		l.uncertain = l.uncertain || t.kind == name
		return token{kind: t.kind, text: item.Unknown, written: item.Unknown}
	case isName:
		return token{kind: name, class: classOf(lower), text: lower, written: written}
	}
	return token{kind: word, class: classOf(lower), text: lower, written: written}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isNameByte reports whether c may be part of a name. The unknown part of a text is taken for one.
func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= utf8.RuneSelf ||
		c == item.Unknown[0]
}
