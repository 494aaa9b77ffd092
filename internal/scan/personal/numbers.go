package personal

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// cardLayouts are the ways in which cards are written. The longer of two that start alike comes first.
var cardLayouts = []string{
	"#### #### #### #### ###", "#### #### #### ####", "#### ###### #####", "#### ###### ####", "#### #### #### ###",
	"####-####-####-####-###", "####-####-####-####", "####-######-#####", "####-######-####", "####-####-####-###",
	"###################", "################", "###############", "##############", "#############",
}

// cardRanges are the first digits and the lengths of the cards that the large networks issue.
var cardRanges = []struct {
	from, to string
	lengths  []int
}{
	{"4", "4", []int{13, 16, 19}},   // Visa
	{"51", "55", []int{16}},         // Mastercard
	{"2221", "2720", []int{16}},     // Mastercard
	{"2200", "2204", []int{16, 19}}, // Mir
	{"34", "34", []int{15}},         // American Express
	{"37", "37", []int{15}},         // American Express
	{"300", "305", []int{14, 16}},   // Diners Club
	{"36", "36", []int{14, 16}},     // Diners Club
	{"38", "39", []int{14, 16}},     // Diners Club
	{"3528", "3589", []int{16, 19}}, // JCB
	{"50", "50", []int{16, 19}},     // Maestro
	{"56", "58", []int{16, 19}},     // Maestro
	{"60", "60", []int{16, 19}},     // Discover, RuPay
	{"62", "65", []int{16, 19}},     // UnionPay, Discover
	{"67", "67", []int{16, 19}},     // Maestro
}

func findCard(p place) (start, end int) {
	if !ascii.IsDigit(ascii.At(p.text, p.at+3)) {
		return 0, 0
	}
	for _, layout := range cardLayouts {
		digits := p.match(layout)
		if digits == "" || !isIssued(digits) || !passesLuhn(digits) {
			continue
		}
		end = p.at + len(layout)
		if !p.looksLikeOtherNumber(end, layout) || p.isAnnounced(p.at, "card") {
			return p.at, end
		}
	}
	return 0, 0
}

// looksLikeOtherNumber reports whether a number that could be a card is more likely an id, an amount or a part
// of a hex dump. One in ten of those passes the checksum.
func (p place) looksLikeOtherNumber(end int, layout string) bool {
	if strings.Contains(layout, " ") {
		return isHexGroup(p.text, p.at-len("ffff ")) || isHexGroup(p.text, end+1)
	}
	// Few cards have 13 or 19 digits, and many times and 64-bit ids do.
	if layout == strings.Repeat("#", 13) || layout == strings.Repeat("#", 19) {
		return true
	}
	before, earlier := ascii.At(p.text, p.at-1), ascii.At(p.text, p.at-2)
	// A dash after a word is a hyphen, and at the start of a line it is that of a diff.
	negative := before == '-' && !ascii.IsLetter(earlier) && earlier != '\n' && earlier != 0
	return negative || before == '$' || before == '/'
}

// isHexGroup reports whether a word of four hex digits, with both a letter and a digit, starts at text[i].
func isHexGroup(text []byte, i int) bool {
	if i < 0 || i+4 > len(text) || ascii.IsAlnum(ascii.At(text, i-1)) || ascii.IsAlnum(ascii.At(text, i+4)) {
		return false
	}
	group := strings.ToLower(string(text[i : i+4]))
	return strings.Trim(group, "0123456789abcdef") == "" &&
		strings.ContainsAny(group, "abcdef") && strings.ContainsAny(group, "0123456789")
}

func isIssued(card string) bool {
	for _, r := range cardRanges {
		if first := card[:len(r.from)]; r.from <= first && first <= r.to {
			return slices.Contains(r.lengths, len(card))
		}
	}
	return false
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit*2/10
		}
		sum += digit
	}
	return sum%10 == 0
}

// ibanCountries lists, for each length, the countries whose account numbers have it.
var ibanCountries = [...]string{
	15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
	22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG",
	25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
	29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}

// findIBAN starts from the check digits, which follow the two letters of the country.
func findIBAN(p place) (start, end int) {
	start = p.at - 2
	hasCountry := start >= 0 && ascii.IsLetter(p.text[start]) && ascii.IsLetter(p.text[start+1])
	if !hasCountry || ascii.IsAlnum(ascii.At(p.text, start-1)) {
		return 0, 0
	}
	country := strings.ToUpper(string(p.text[start:p.at]))
	length := slices.IndexFunc(ibanCountries[:], func(list string) bool { return strings.Contains(list, country) })
	var account []byte
	for end = start; len(account) < length; end++ {
		if ascii.At(p.text, end) == ' ' && len(account) >= 4 {
			end++
		}
		if !ascii.IsAlnum(ascii.At(p.text, end)) {
			return 0, 0
		}
		account = append(account, p.text[end])
	}
	if length < 0 || !ascii.IsDigit(account[3]) || !p.standsAlone(start, end) || !passesMod97(account) {
		return 0, 0
	}
	return start, end
}

func passesMod97(account []byte) bool {
	rest := 0
	for _, c := range slices.Concat(account[4:], account[:4]) {
		if ascii.IsDigit(c) {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(c|0x20-'a') + 10) % 97
		}
	}
	return rest == 1
}

func findSSN(p place) (start, end int) {
	for i, layout := range []string{"###-##-####", "### ## ####", "#########"} {
		digits := p.match(layout)
		if digits == "" {
			continue
		}
		area, group, serial := digits[:3], digits[3:5], digits[5:]
		issued := area != "000" && area != "666" && area < "900" && group != "00" && serial != "0000"
		if issued && (i == 0 || p.isAnnounced(p.at, "ssn")) {
			return p.at, p.at + len(layout)
		}
	}
	return 0, 0
}
