// Package ascii has what the scanner's packages share for reading text byte by byte: classes of
// characters, comparison in any letter case, and sets and runs of bytes.
package ascii

// At returns text[i], or 0 outside the text.
func At(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsUpper reports whether c is A to Z.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IsLetter reports whether c is A to Z in either case.
func IsLetter(c byte) bool { return IsUpper(c &^ 0x20) }

// IsAlnum reports whether c is a letter or a digit.
func IsAlnum(c byte) bool { return IsDigit(c) || IsLetter(c) }

func lower(c byte) byte {
	if IsUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

// Lower returns s with its ASCII letters in lower case.
func Lower(s string) string {
	b := []byte(s)
	for i, c := range b {
		b[i] = lower(c)
	}
	return string(b)
}

// HasPrefix reports whether text starts with literal, in any ASCII case.
func HasPrefix(text []byte, literal string) bool {
	if len(text) < len(literal) {
		return false
	}
	for i := range len(literal) {
		if lower(text[i]) != lower(literal[i]) {
			return false
		}
	}
	return true
}

// ContainsAny reports whether text holds one of literals, in any ASCII case.
// It needs no tables, which suits a few literals and short text.
func ContainsAny(text []byte, literals []string) bool {
	for _, literal := range literals {
		for i := 0; i+len(literal) <= len(text); i++ {
			if HasPrefix(text[i:], literal) {
				return true
			}
		}
	}
	return false
}
