package secret

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// placeholderSigns are in variables, templates, elisions, masks and regexes.
var placeholderSigns = [...]string{
	"${", "{{", "#{", "...", "…", "***", "•", "xxxx", "XXXX", "[REDACTED", "a-zA-Z", "A-Za-z", "a-z0-9", "A-Z0-9",
}

// isPlaceholder reports whether value stands in for a secret: a variable, a template, a pattern or an elision.
func isPlaceholder(value []byte) bool {
	if len(value) == 0 {
		return true
	}
	for _, sign := range placeholderSigns {
		if bytes.Contains(upTo(value, sampleSize), []byte(sign)) {
			return true
		}
	}
	first, last := value[0], value[len(value)-1]
	if closer := strings.IndexByte("<[{(%", first); closer >= 0 && last == ">]})%"[closer] || isFiller(value) {
		return true
	}
	// This is a variable, unless a password generator drew the sign.
	if oneOf(first, "$%") && consistsOf(value[1:], &dotted) {
		return !hasEvenCase(value) || wordiness(value) > 0.4
	}
	isPythonFormat := bytes.Contains(value, []byte("%(")) && bytes.Contains(value, []byte(")s"))
	return ascii.HasPrefix(value, "$(") || ascii.HasPrefix(value, "$env:") || isPythonFormat
}

// stockWords make up the passwords of examples and of services that run on a developer's own machine.
var stockWords = []string{
	"password", "passwd", "pass", "pwd", "secret", "token", "p@ssword", "changeme", "changeit", "change", "example",
	"sample", "dummy", "fake", "test", "demo", "default", "placeholder", "redacted", "hidden", "your", "here",
	"this", "some", "admin", "root", "user", "guest", "local", "postgres", "mysql", "mongo", "redis", "rabbit",
	"minio", "none", "null", "true", "false", "enabled", "disabled", "required", "optional", "prompt", "string",
	"unset", "empty", "undefined", "masked", "sensitive", "always", "never", "foo", "bar", "baz", "abc", "xyz",
	"dev", "app", "api", "key", "my", "me", "db", "pw",
}

// isStock reports whether password is a word or two of [stockWords], perhaps with a number.
func isStock(password []byte) bool {
	for rest := password; len(rest) > 0; {
		if !letters.Has(rest[0]) {
			rest = rest[1:]
			continue
		}
		i := slices.IndexFunc(stockWords, func(word string) bool { return ascii.HasPrefix(rest, word) })
		if i < 0 { // Other words are a description, as in name-of-the-password, if one of them says so.
			return len(password) < 3 || count(password, &digits) == 0 && consistsOf(password, &urlSafe) &&
				ascii.ContainsAny(password, stockWords[:6])
		}
		rest = rest[len(stockWords[i]):]
	}
	return len(password) < 8 || count(password, &letters) > 0 || countsUp(password)
}

// isTyped reports whether a value that looks random was more likely made up for a test:
// it counts upwards, like abc123def456, spells words with digits, or is such a thing in base64.
func isTyped(value []byte) bool {
	value = upTo(value, sampleSize)
	if plain := decodeText(value); plain != nil {
		plain = bytes.TrimSuffix(plain, []byte(":")) // An API key may stand as the user name.
		plain = plain[bytes.LastIndexByte(plain, ':')+1:]
		return len(plain) < minCertain || !isRandom(plain) || countsUp(plain)
	}
	isExampleUUID := ascii.HasPrefix(value, "123e4567-") || ascii.HasPrefix(value, "550e8400-")
	if countsUp(value) || isExampleUUID {
		return true
	}
	if consistsOf(value, &uuids) || len(value) >= 2*minCertain {
		return false
	}
	spelled := bytes.Clone(value)
	for i, c := range spelled {
		if at := strings.IndexByte("013457@$", c); at >= 0 {
			spelled[i] = "oieastas"[at]
		}
	}
	return wordiness(spelled) > randomBelow+0.1 || ascii.ContainsAny(spelled, testWords)
}

// testWords give away a password that was made up for a test.
var testWords = []string{
	"pass", "secret", "secure", "strong", "test", "fake", "mock", "dummy", "token", "admin", "valid", "change",
}

// decodeText returns the start of the text that value is the base64 of, or nil.
func decodeText(value []byte) []byte {
	encoded := bytes.TrimRight(upTo(value, sampleSize), "=")
	var buffer [sampleSize]byte
	size, err := base64.RawStdEncoding.Decode(buffer[:], encoded)
	if err != nil || !consistsOf(buffer[:size], &printable) {
		return nil
	}
	return bytes.Clone(buffer[:size])
}

// isStockLogin reports whether value is the base64 of a user name and a password such as examples have.
func isStockLogin(value []byte) bool {
	user, pass, ok := bytes.Cut(decodeText(value), []byte(":"))
	return ok && (isPlaceholder(pass) || isStock(pass)) && !isRandom(user)
}

// countsUp reports whether most of value runs through the alphabet or the digits, as abc123 and a1b2c3 do.
func countsUp(value []byte) bool {
	steps := 0
	for i := 2; i < len(value); i++ {
		if c := value[i] | 0x20; c == value[i-1]|0x20+1 || c == value[i-2]|0x20+1 {
			steps++
		}
	}
	return steps*2 >= len(value)
}
