package secret

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/mcpwall/mcpwall/internal/sieve"
)

const (
	// sampleSize is how much of a value is judged.
	sampleSize = 96
	// Random letters and digits have a [wordiness] near 0.2, and identifiers near 0.9.
	randomBelow = 0.58
	proseAbove  = 0.78
	// The shortest random value that counts as a secret, and the shortest that is certain to be one.
	minRandom  = 10
	minCertain = 16
)

// followers lists, for each letter, those that commonly follow it in English words.
var followers = [26]string{
	"bcdfgiklmnprstuvy", "aeilorsuy", "acehiklorstu", "adeilorsu", "acdefgilmnpqrstuvwxy", "aefilorstu", "aehilnorsu",
	"aeiortu", "abcdefglmnoprstvxz", "eosu", "eis", "adeilostuy", "abeimopsuy", "acdefgiklnostuvy", "abcdefgiklmnoprstuvw",
	"aehiloprstu", "u", "acdefgiklmnorstuvy", "acehiklopstuwy", "acehiloprstuwy", "abcdefgilmnprst", "aeio", "aehior",
	"aeipt", "inops", "e",
}

// wordiness returns the share of neighboring letters and digits that could stand together in a word.
// Unlike entropy, it tells a short random string from a long identifier. Two digits count neither way.
func wordiness(value []byte) float64 {
	pairs, likely := 0, 0
	for i := 1; i < min(len(value), sampleSize); i++ {
		a, b := value[i-1], value[i]
		switch {
		case !alnums.Has(a) || !alnums.Has(b) || digits.Has(a) && digits.Has(b):
		case letters.Has(a) && letters.Has(b) && (uppers.Has(a) || lowers.Has(b)) && strings.IndexByte(followers[a&31-1], b|0x20) >= 0:
			likely++
			fallthrough
		default:
			pairs++
		}
	}
	return float64(likely) / float64(max(pairs, 1))
}

func count(value []byte, set *sieve.Set) (n int) {
	for _, c := range value[:min(len(value), sampleSize)] {
		if set.Has(c) {
			n++
		}
	}
	return n
}

// isFiller reports whether value is mostly repeats, like xxxx or 0000.
func isFiller(value []byte) bool {
	repeats := 0
	for i := 1; i < len(value); i++ {
		if value[i] == value[i-1] {
			repeats++
		}
	}
	return repeats*5 > len(value)*3
}

// isProse reports whether a token's body is words, like your-key-goes-here. Capitals alone may be so by chance.
func isProse(body []byte) bool {
	body = body[:min(len(body), sampleSize)]
	return sieve.ContainsAny(body, []string{"your-", "your_", "your/"}) ||
		wordiness(body) > proseAbove && count(body, &letters)*2 > len(body) && (count(body, &lowers) > 0 || bytes.ContainsAny(body, "-_"))
}

func isRandom(value []byte) bool {
	limit := randomBelow
	if count(value, &digits) == 0 && len(value) < 2*minCertain { // could be abbreviations run together
		limit -= 0.15
	}
	return len(value) >= minRandom && count(value, &letters) >= 3 && wordiness(value) < limit && !isFiller(value) && !isSlug(value)
}

// isSlug reports whether value is short pieces in lower case, like gpt-4o-2030-08-06 or us-east-1a.
func isSlug(value []byte) bool {
	piece := sieve.Run{Set: alnums, Len: 6}
	return dotted.Skip(value, 0) == len(value) && count(value, &uppers) == 0 && piece.Index(value, 0) < 0
}

// listed reports whether word, in any case, is in list, which has a space before and after each entry.
func listed(list string, word []byte) bool {
	var key [32]byte
	if len(word) > len(key)-2 {
		return false
	}
	key[0], key[len(word)+1] = ' ', ' '
	for i, c := range word {
		key[i+1] = c | 0x20
	}
	return strings.Contains(list, string(key[:len(word)+2]))
}

// isPlaceholder reports whether value stands in for a secret: a variable, a template or an elision.
func isPlaceholder(value []byte) bool {
	if len(value) == 0 {
		return true
	}
	for _, sign := range [...]string{"${", "{{", "#{", "%(", "...", "…", "***", "•", "xxxx", "XXXX", "[REDACTED"} {
		if bytes.Contains(value[:min(len(value), sampleSize)], []byte(sign)) {
			return true
		}
	}
	first, last := value[0], value[len(value)-1]
	closer := strings.IndexByte("<[{(%", first)
	return closer >= 0 && last == ">]})%"[closer] || isFiller(value) ||
		(first == '$' || first == '%') && (dotted.Skip(value, 1) == len(value) || value[1] == '(' || sieve.HasPrefix(value, "$env:"))
}

// stockWords make up the passwords of examples and of services that run on a developer's own machine.
var stockWords = [...]string{
	"password", "passwd", "pass", "pwd", "secret", "token", "p@ssword", "changeme", "changeit", "change", "example", "sample", "dummy",
	"fake", "test", "demo", "default", "placeholder", "redacted", "hidden", "your", "here", "this", "some", "admin", "root",
	"user", "guest", "local", "postgres", "mysql", "mongo", "redis", "rabbit", "minio", "none", "null", "true", "false",
	"enabled", "disabled", "required", "optional", "prompt", "string", "unset", "empty", "undefined", "masked", "sensitive", "always", "never",
	"foo", "bar", "baz", "abc", "xyz", "dev", "app", "api", "key", "my", "me", "db", "pw",
}

// isStock reports whether password is a word or two of [stockWords], perhaps with a number.
func isStock(password []byte) bool {
	rest := password
next:
	for len(rest) > 0 {
		if !letters.Has(rest[0]) {
			rest = rest[1:]
			continue
		}
		for _, word := range stockWords {
			if sieve.HasPrefix(rest, word) {
				rest = rest[len(word):]
				continue next
			}
		}
		// Other words are a description, as in name-of-the-password, if one of them says so.
		return len(password) < 3 || count(password, &digits) == 0 && urlSafe.Skip(password, 0) == len(password) &&
			sieve.ContainsAny(password, stockWords[:6])
	}
	return len(password) < 8 || count(password, &letters) > 0 || countsUp(password)
}

// isTyped reports whether a value that looks random was more likely made up for a test:
// it counts upwards, like abc123def456, spells words with digits, or is such a thing in base64.
func isTyped(value []byte) bool {
	value = value[:min(len(value), sampleSize)]
	var buffer [sampleSize]byte
	if plain := decodeText(&buffer, value); plain != nil {
		plain = bytes.TrimSuffix(plain, []byte(":")) // an API key as the user name
		plain = plain[bytes.LastIndexByte(plain, ':')+1:]
		return len(plain) < minCertain || !isRandom(plain) || countsUp(plain)
	}
	if countsUp(value) || sieve.HasPrefix(value, "123e4567-") || sieve.HasPrefix(value, "550e8400-") { // the UUIDs of every example
		return true
	}
	if uuids.Skip(value, 0) == len(value) || len(value) >= 2*minCertain {
		return false
	}
	spelled := buffer[:copy(buffer[:], value)]
	for i, c := range spelled {
		if at := strings.IndexByte("013457@$", c); at >= 0 {
			spelled[i] = "oieastas"[at]
		}
	}
	return wordiness(spelled) > randomBelow+0.1 || sieve.ContainsAny(spelled, testWords)
}

var testWords = []string{"pass", "secret", "secure", "strong", "test", "fake", "mock", "dummy", "token", "admin", "valid", "change"}

var printable = sieve.Set{1<<64 - 1<<' ' | 1<<'\n', 1<<63 - 1}

// decodeText returns the start of the text that value is the base64 of, or nil.
func decodeText(buffer *[sampleSize]byte, value []byte) []byte {
	n, err := base64.RawStdEncoding.Decode(buffer[:], bytes.TrimRight(value[:min(len(value), sampleSize)], "="))
	if err != nil || printable.Skip(buffer[:n], 0) < n {
		return nil
	}
	return buffer[:n]
}

// isStockLogin reports whether value is the base64 of a user name and a password such as examples have.
func isStockLogin(value []byte) bool {
	user, pass, ok := bytes.Cut(decodeText(new([sampleSize]byte), value), []byte(":"))
	return ok && (isPlaceholder(pass) || isStock(pass)) && !isRandom(user)
}

func countsUp(value []byte) bool {
	steps := 0
	for i := 2; i < len(value); i++ {
		if c := value[i] | 0x20; c == value[i-1]|0x20+1 || c == value[i-2]|0x20+1 {
			steps++
		}
	}
	return steps*2 >= len(value)
}
