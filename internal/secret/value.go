package secret

import (
	"bytes"
	"strings"

	"github.com/mcpwall/mcpwall/internal/sieve"
)

// named examines the name whose stem is text[at:stemEnd].
func (s *Search) named(text []byte, at, stemEnd int) {
	word := wordEnd(text, stemEnd)
	end := urlSafe.Skip(text[:min(len(text), word+maxName)], word)
	if next := byteAt(text, end); next == '.' || next == ')' || next == ';' || at < s.resume[namedPassword] {
		return
	}
	l, ok := readLink(text, end)
	if !ok {
		return
	}
	n := nameAround(text, at, word, end)
	// An image's tag and an ARN's last part are not values: team/auth:1f2e…, arn:…:secret:db-Ab12Cd.
	if before := byteAt(text, n.start-1); text[end] != ':' || l.start > end+1 || before != '/' && before != ':' {
		s.value(text, n, l, false)
	}
}

// Member examines text as the value of a JSON member with the given name.
func (s *Search) Member(key string, text []byte) {
	if s.key = key; len(text) < minPassword || len(key) < sieve.MinLiteral {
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
				s.value(text, nameAround(name, at, wordEnd(name, at+len(stem)), len(name)), link{quote: '\n', assigned: true}, true)
			}
		}
	}
}

const minPassword = 6

// value judges what l points at. The name is in text too, unless it is a JSON member's.
func (s *Search) value(text []byte, n name, l link, isMember bool) {
	sample := text[:min(len(text), l.start+sampleSize)]
	if end := urlSafe.Skip(sample, l.start); byteAt(sample, end) == ' ' && listed(schemes, text[l.start:end]) {
		l = link{start: end + 1, assigned: true}
	}
	if l.start+minPassword > len(sample) || l.quote == 0 && bytes.IndexByte(sample[l.start:l.start+minPassword], ' ') >= 0 {
		return
	}
	sense := n.senseWith(l, !isMember && text[n.start] == '-')
	if sense == ordinary {
		return
	}
	slot := namedSecret
	if sense == password {
		slot = namedPassword
	}
	if size := bytes.IndexByte(sample[l.start:], l.quote); size > 0 && isQuote(l.quote) && n.isVariable() &&
		isFreeText(sample[l.start:l.start+size], sense == password && l.quote != '`' && byteAt(text, l.start-2) == '=' && words.Has(byteAt(text, l.start-3))) {
		s.addValue(slot, text, l.start, l.start+size)
		return
	}
	// A setting is written in a config file or on a command line, where a bare word is a value and not a variable.
	setting := isMember || l.tight || n.isVariable() && l.assigned || startsLine(text, n.start, l)
	anyBytes := sense >= phrase && (setting || l.quote != 0)
	end := valueEnd(sample, l, anyBytes)
	value := text[l.start:end]
	if len(value) < minPassword || isPlaceholder(value) || isStockLogin(value) || isPublic(value) || n.isID(value, sense, l) {
		return
	}
	next := byteAt(text, end)
	endsWell := next == l.quote || strings.IndexByte("\\\r\x00", next) >= 0 || next == ',' && len(value) >= minCertain
	if cut := end > l.start+sampleSize-4; !cut && (l.quote != 0 && !endsWell || l.quote == 0 && isCode(value, next, n, l)) {
		return
	}
	symbols := len(value) - count(value, &tokenBytes)
	chosen := sense == password && setting && isChosen(value, n, l, isMember, text[end:min(len(text), end+maxName)])
	if symbols*5 < len(value)*2 && (chosen || isRandom(value) && (sense == password || len(value) >= minRandom+2)) {
		s.addList(slot, text, l.start, valueEnd(text, l, anyBytes))
	}
}

// isChosen reports whether a setting's value, which rest follows, is a password that a person made up.
func isChosen(value []byte, n name, l link, isMember bool, rest []byte) bool {
	hasDigit, isASCII := count(value, &digits) > 0, printable.Skip(value, 0) == len(value)
	mixed := count(value, &letters) > 0 && (hasDigit || isASCII && count(value, &tokenBytes) < len(value))
	switch {
	case isStock(value) || value[0] == '/':
		return false
	case l.tight && n.isVariable(): // only here is a plain word not a label, a type or a variable
		return mixed || len(n.word) > len("PWD") && alnums.Skip(value, 0) == len(value)
	case l.tight || isMember:
		return mixed
	case l.quote != 0: // a config file looks like a test's source, so the value has to tell them apart
		return mixed && hasDigit && !sieve.ContainsAny(value, testWords) && (n.isVariable() || endsLine(bytes.TrimLeft(rest, `"',`)))
	}
	return mixed && l.assigned && endsLine(rest)
}

// senseWith settles the senses that depend on how the name is tied to its value.
func (n name) senseWith(l link, isFlag bool) sense {
	switch s := n.sense(); {
	case s == ambiguous && l.tight:
		return password
	case s == ambiguous && !n.isVariable() && l.assigned:
		return phrase
	case s == ambiguous, s == vague && listed(" auth ", n.word) && !l.assigned && !isFlag: // "fix auth 9f8e7d6c5b4a"
		return ordinary
	default:
		return s
	}
}

// isID reports whether value, under this name, only identifies something.
func (n name) isID(value []byte, s sense, l link) bool {
	if s == padded {
		return len(value) < 44 || value[len(value)-1] != '='
	}
	if hexes.Skip(value, 0) < len(value) {
		return (s == vague || !l.assigned) && len(value) == 36 && value[8] == '-' && uuids.Skip(value, 0) == 36
	}
	isFingerprint := len(value) <= 40 && count(value, &lowers) == 0 && n.qualifiedBy(" signing ")
	isChecksum := len(value) == 40 && string(n.word) == "Auth" // of FirebaseAuth, in a lock file
	isObjectID := len(value) == 24 && s == vague && !l.assigned
	return isFingerprint || isChecksum || isObjectID
}

// isFreeText reports whether a variable's quoted value is a secret that may have spaces in it:
// a passphrase, where one is expected, or random printable characters, as WordPress makes them.
func isFreeText(value []byte, passphrase bool) bool {
	if len(value) < minPassword || value[0] == '$' || bytes.ContainsAny(value, "\r\n") {
		return false
	}
	if passphrase {
		return !isPlaceholder(value) && !isPublic(value) && !isStock(value) && !bytes.ContainsAny(value, "`$") &&
			!sieve.ContainsAny(value, []string{"password", "phrase", "mnemonic"})
	}
	symbols := len(value) - count(value, &tokenBytes)
	return len(value) == 64 && symbols > 4 && symbols < 32 && isRandom(value) && !bytes.Contains(value, []byte("a-z"))
}

// addList records text[start:end], and the values of the same length that follow it in a list.
func (s *Search) addList(slot int, text []byte, start, end int) {
	separators := sieve.Set{1<<'\t' | 1<<'\n' | 1<<'\r' | 1<<' ' | 1<<'"' | 1<<'\'' | 1<<',' | 1<<'-'}
	for size := end - start; ; {
		s.addValue(slot, text, start, end)
		start = separators.Skip(text[:min(len(text), end+maxName)], end)
		isItem := bytes.ContainsAny(text[end:start], ",-")
		end = eitherOf.Skip(text[:min(len(text), start+size+1)], start)
		if item := text[start:end]; !isItem || size < minCertain || len(item) != size || !isRandom(item) ||
			bytes.IndexByte(item[:size-2], '=') >= 0 || bytes.IndexByte(text[end:min(len(text), end+2)], ':') >= 0 {
			return
		}
	}
}

// startsLine reports whether the name at text[at:] is the first word of its line, or a flag.
func startsLine(text []byte, at int, l link) bool {
	before := bytes.TrimRight(text[max(at-maxName, 0):at], " \t-+0123456789:|→\"")
	return len(before) == 0 || bytes.HasSuffix(before, []byte("\n")) || bytes.HasSuffix(before, []byte(`\n`)) ||
		text[at] == '-' || text[l.start-1] == '>'
}

// endsLine reports whether nothing but a comment or a closing tag is left of the line that rest continues.
func endsLine(rest []byte) bool {
	rest = bytes.TrimLeft(rest, " \t")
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
	if !l.tight && (value[0] == '$' || value[0] == '!' && value[1] == '!' || bytes.Count(value, []byte("_")) > 1 && count(value, &uppers)*count(value, &lowers) == 0) {
		return true
	}
	if operand < len(value) && strings.IndexByte("([{.,:=|?&*});", value[operand]) >= 0 {
		random := sieve.Run{Set: eitherOf, Len: minCertain}
		start := random.Index(value, 0)
		return operand == 0 || operand < 5 && value[operand] == '[' || (start < 0 || !isRandom(value[start:eitherOf.Skip(value, start)])) &&
			(wordiness(value[:operand]) > randomBelow || operand <= 2 || value[operand] == '.')
	}
	return (next == ',' || next == ';' || next == ')') && !l.tight && len(value) < minCertain+4
}

// isPublic reports whether value is a reference, a digest, a version, a date or a public key.
func isPublic(value []byte) bool {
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
	isFile := bytes.IndexByte(value, '/') >= 0 && listed(" json yml yaml txt csv pem key png jpg pdf js zip ", value[bytes.LastIndexByte(value, '.')+1:])
	isDate := digits.Skip(value, 0) == 4 && byteAt(value, 4) == '-' && digits.Skip(value, 5) == 7 && byteAt(value, 7) == '-'
	return isAddress || isDate || isFile || isPath || bytes.Contains(value, []byte("://"))
}
