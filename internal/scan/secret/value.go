package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// named examines the name whose stem is text[at:stemEnd].
func (s *Search) named(text []byte, at, stemEnd int) {
	word := wordEnd(text, stemEnd)
	end := urlSafe.Skip(upTo(text, word+maxName), word)
	if oneOf(ascii.At(text, end), ".);") || at < s.done[namedPassword] {
		return
	}
	a, ok := readAssignment(text, end)
	if !ok {
		return
	}
	n := nameAround(text, at, word, end)
	if text[end] == ':' && a.start == end+1 && isPartOfAddress(text, n) {
		return
	}
	a.variable = a.tight && n.isVariable()
	s.value(text, n, a, false)
}

// isPartOfAddress reports whether a name, with a colon and no space after it, belongs to the address of an image,
// an AWS resource or a Java package: team/auth:1f2e…, arn:…:secret:db-Ab12Cd, io.jsonwebtoken:jjwt-api.
func isPartOfAddress(text []byte, n name) bool {
	domain, _, isDotted := bytes.Cut(n.head, []byte("."))
	isPackage := isDotted && listed(" com org io net ", domain)
	return (isPackage || oneOf(ascii.At(text, n.start-1), "/:")) && !bytes.HasSuffix(n.head, []byte(" "))
}

const (
	minPassword = 6
	minPlain    = 12 // A shorter password of letters only is mostly a local service's own name.
)

// value judges the value that a points at. The name is in text too, unless it is a JSON member's.
func (s *Search) value(text []byte, n name, a assignment, isMember bool) {
	sample := upTo(text, a.start+sampleSize)
	if end := urlSafe.Skip(sample, a.start); ascii.At(sample, end) == ' ' && listed(schemes, text[a.start:end]) {
		a = assignment{start: end + 1, assigned: true}
	}
	if a.start+minPassword > len(sample) {
		return
	}
	if a.quote == 0 && bytes.Contains(sample[a.start:a.start+minPassword], []byte(" ")) {
		return
	}
	m := n.meaningIn(a)
	if m == ordinary {
		return
	}
	kind := namedSecret
	if m == password {
		kind = namedPassword
	}
	if n.isVariable() {
		if end := passphraseEnd(text, a, m); end > 0 {
			s.addValue(kind, text, a.start, end)
			return
		}
	}
	// In a config file or on a command line, a bare word is a value and not a variable.
	isFirst := !isMember && startsLine(text, n.start, a)
	isSetting := isMember || isFirst || a.tight || n.isVariable() && a.assigned
	anyBytes := m >= anySecret && (isSetting || a.quote != 0 || m == password && a.assigned)
	end := valueEnd(sample, a, anyBytes)
	value := text[a.start:end]
	if len(value) < minPassword || isPlaceholder(value) || isPublic(value) || n.isID(value, m, a) {
		return
	}
	if !isWholeLiteral(value, ascii.At(text, end), a, isFirst) || isMostlySymbols(value) || isStockLogin(value) {
		return
	}
	chosen := m == password && isSetting && isChosen(value, n, a, isMember, upTo(text[end:], maxName))
	if chosen || isRandom(value) && (m == password || len(value) >= minIssued) {
		s.addList(kind, text, a.start, valueEnd(text, a, anyBytes))
	}
}

// isWholeLiteral reports whether value, followed by next, is neither the start of a sentence nor an expression.
func isWholeLiteral(value []byte, next byte, a assignment, nameStartsLine bool) bool {
	switch {
	case len(value) > sampleSize-4: // Its end is past the sample, and no word or expression is that long.
		return true
	case a.quote != 0:
		return next == a.quote || oneOf(next, "\\\r\x00") || oneOf(next, ",\n") && len(value) >= minCertain
	case !a.tight && isPair(value):
		return false
	}
	return !isCode(value, next, a) || nameStartsLine && isGenerated(value)
}

// isMostlySymbols reports whether value has more punctuation than a password does, as a regex has.
func isMostlySymbols(value []byte) bool {
	symbols := len(value) - count(value, &tokenBytes)
	return symbols*5 >= len(value)*3 || symbols*5 >= len(value)*2 && !hasEvenCase(value)
}

// isChosen reports whether a setting's value, which rest follows, is a password that a person made up.
func isChosen(value []byte, n name, a assignment, isMember bool, rest []byte) bool {
	hasDigit, isASCII := count(value, &digits) > 0, consistsOf(value, &printable)
	mixed := count(value, &letters) > 0 && (hasDigit || isASCII && count(value, &tokenBytes) < len(value))
	switch {
	case isStock(value) || value[0] == '/':
		return false
	case a.variable: // Only here is a plain word not a caption, a type or a variable.
		return mixed || consistsOf(value, &digits) || len(value) >= minPlain && consistsOf(value, &letters)
	case a.tight || isMember:
		return mixed
	case a.quote != 0: // A config file looks like a test's source, so the value has to tell them apart.
		return mixed && hasDigit && !ascii.ContainsAny(value, testWords) &&
			(n.isVariable() || endsLine(bytes.TrimLeft(rest, `"',`)))
	}
	return mixed && a.assigned && endsLine(rest)
}

// passphraseEnd returns the end of a quoted secret that may have spaces in it, or 0. That is a passphrase
// in NAME="…", or 64 random printable characters, as WordPress makes them.
func passphraseEnd(text []byte, a assignment, m meaning) int {
	if !oneOf(a.quote, `"'`) {
		return 0
	}
	end := closingQuote(text, a.start, a.quote)
	if end < a.start+minPassword {
		return 0
	}
	value := text[a.start:end]
	ok := false
	if m == password && ascii.At(text, a.start-2) == '=' && words.Has(ascii.At(text, a.start-3)) {
		isExample := isPlaceholder(value) || isPublic(value) || isStock(value) ||
			ascii.ContainsAny(value, []string{"password", "phrase", "mnemonic"})
		ok = alnums.Has(value[0]) && len(value) >= minPlain && !bytes.ContainsAny(value, "`$") && !isExample
	} else if len(value) == 64 {
		symbols := len(value) - count(value, &tokenBytes)
		ok = symbols > 4 && symbols < len(value)/2 && isRandom(value) && !bytes.Contains(value, []byte("a-z"))
	}
	if !ok {
		return 0
	}
	return end
}

var listSeparators = ascii.SetOf("\t\n\r \"',>-")

// addList records text[start:end], and the values of the same length that follow it in a list or on its next lines.
func (s *Search) addList(kind int, text []byte, start, end int) {
	const wrappedLine = 64 // Base64 is broken into lines of at least this length.
	for size := end - start; ; {
		s.addValue(kind, text, start, end)
		if bytes.HasPrefix(text[end:], []byte(`\n`)) {
			end += len(`\n`)
		}
		start = listSeparators.Skip(upTo(text, end+maxName), end)
		inList := bytes.ContainsAny(text[end:start], ",-")
		end = anyBase64.Skip(upTo(text, start+size+1), start)
		item := text[start:end]
		if size < minCertain || len(item) != size || !isRandom(item) {
			return
		}
		isNextLine := size >= wrappedLine && !consistsOf(item, &hexes)
		isSetting := bytes.Contains(item[:size-2], []byte("=")) || bytes.Contains(upTo(text[end:], 2), []byte(":"))
		if !inList && !isNextLine || isSetting {
			return
		}
	}
}

// startsLine reports whether the name at text[at:] is the first word of its line, or a flag.
func startsLine(text []byte, at int, a assignment) bool {
	before := bytes.TrimRight(text[max(at-maxName, 0):at], " \t-+0123456789:|→\"")
	return len(before) == 0 || bytes.HasSuffix(before, []byte("\n")) || bytes.HasSuffix(before, []byte(`\n`)) ||
		text[at] == '-' || text[a.start-1] == '>'
}

// endsLine reports whether nothing but a comment or a closing tag is left of the line that rest continues.
func endsLine(rest []byte) bool {
	rest = bytes.TrimLeft(rest, " \t")
	return len(rest) == 0 || oneOf(rest[0], "\r\n#<\\")
}
