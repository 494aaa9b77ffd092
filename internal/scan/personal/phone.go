package personal

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// The digits of a phone number, by E.164. A shorter one cannot be told from other numbers.
const (
	fewestPhoneDigits = 7
	mostPhoneDigits   = 15
)

// callingCodes gives the range of digits that may follow each country's code. Codes that are not listed
// have three digits, and 7 to 10 after them.
var callingCodes = []struct {
	codes        string
	fewest, most int
}{
	{" 1 7 52 57 90 91 ", 10, 10},
	{" 27 33 34 41 48 56 61 94 ", 9, 9},
	{" 45 47 53 65 ", 8, 8},
	{" 20 30 31 32 36 40 44 51 58 60 63 64 66 81 82 84 92 93 95 98 ", 8, 10},
	{" 54 55 86 ", 9, 11},
	{" 39 43 46 49 62 ", 7, 13},
}

// unassignedCodes start no country's code. Many powers of two and other constants start with them.
var unassignedCodes = []string{"0", "210", "214", "215", "217", "219", "28", "42", "80", "83", "87", "89", "99"}

// assignedCodes are the exceptions to unassignedCodes.
const assignedCodes = " 420 421 423 992 993 994 995 996 998 "

func findPhone(p place) (start, end int) {
	start = p.at
	if ascii.At(p.text, start-1) == '+' {
		start--
	}
	if ascii.At(p.text, start-1) == '(' {
		start--
	}
	// The longest reading comes first, since what follows a number may be another one.
	for _, end := range slices.Backward(groupEnds(p.text, p.at)) {
		number := p.text[start:end]
		if number[0] == '(' && !bytes.Contains(number, []byte(")")) {
			number = number[1:]
		}
		if p.standsAlone(end-len(number), end) && p.isPhone(end-len(number), number) {
			return end - len(number), end
		}
	}
	return 0, 0
}

// groupEnds returns the ends of the groups of digits from text[at] on at which a phone number could end.
func groupEnds(text []byte, at int) (ends []int) {
	for digits := 0; ascii.IsDigit(ascii.At(text, at)) && digits <= mostPhoneDigits; {
		at, digits = at+1, digits+1
		if ascii.IsDigit(ascii.At(text, at)) {
			continue
		}
		if digits >= fewestPhoneDigits {
			ends = append(ends, at)
		}
		for _, separator := range []string{") ", " (", ")-", " - ", " / ", " ", "-", ".", "(", ")", "/", "\u00a0"} {
			if bytes.HasPrefix(text[at:], []byte(separator)) {
				at += len(separator)
				break
			}
		}
	}
	return ends
}

func (p place) isPhone(start int, number []byte) bool {
	if bytes.Count(number, []byte("(")) != bytes.Count(number, []byte(")")) {
		return false
	}
	if p.isAnnounced(start, "phone") {
		return true
	}
	if bytes.IndexByte(number, '+') < 0 {
		return isNorthAmerican(number)
	}
	digits := digitsOf(bytes.Replace(number, []byte("(0)"), nil, 1))
	isFraction := bytes.Count(number, []byte(".")) == 1
	afterOperand := strings.IndexByte(")]+", ascii.At(p.text, start-1)) >= 0
	return !isFraction && !afterOperand && isInternational(digits)
}

func isInternational(digits string) bool {
	if digits[0] == '1' {
		return len(digits) == 11 && digits[1] >= '2'
	}
	for _, row := range callingCodes {
		for _, code := range []string{digits[:1], digits[:2]} {
			if rest := len(digits) - len(code); strings.Contains(row.codes, " "+code+" ") {
				return row.fewest <= rest && rest <= row.most
			}
		}
	}
	for _, code := range unassignedCodes {
		if strings.HasPrefix(digits, code) && !strings.Contains(assignedCodes, " "+digits[:3]+" ") {
			return false
		}
	}
	return 3+7 <= len(digits) && len(digits) <= 3+10
}

// isNorthAmerican reports whether a number is written as in the US and Canada, with a possible area and exchange.
func isNorthAmerican(number []byte) bool {
	layout := bytes.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return '#'
		}
		return r
	}, number)
	switch string(layout) {
	case "(###) ###-####", "(###)###-####", "(###) ### ####", "###-###-####", "###.###.####":
	case "#-###-###-####", "# (###) ###-####":
		if number[0] != '1' {
			return false
		}
	default:
		return false
	}
	digits := digitsOf(number)
	return digits[len(digits)-10] >= '2' && digits[len(digits)-7] >= '2'
}
