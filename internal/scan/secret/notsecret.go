package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// isID reports whether value, under this name, only identifies something.
func (n name) isID(value []byte, m meaning, a assignment) bool {
	switch {
	case m == azureKey:
		return len(value) < 44 || value[len(value)-1] != '='
	case len(value) == 36 && value[8] == '-' && consistsOf(value, &uuids):
		return !a.assigned && !n.isFlag() || m == unknownToken && !n.isServiceToken()
	case !consistsOf(value, &hexes):
		return false
	}
	isFingerprint := len(value) <= 40 && count(value, &lowers) == 0 && n.qualifiedBy(" signing ")
	isChecksum := len(value) == 40 && string(n.word) == "Auth" // A lock file has one for FirebaseAuth.
	isObjectID := len(value) == 24 || len(value) == 12         // It may be the commit of a branch named fix-token.
	return isFingerprint || isChecksum || isObjectID && m == unknownToken && !a.assigned
}

// isCode reports whether an unquoted value, followed by next, is an expression.
func isCode(value []byte, next byte, a assignment) bool {
	if a.variable {
		return false
	}
	if oneOf(next, "([{") || isQuote(next) && !a.tight && len(value) < minCertain {
		return true
	}
	operand := words.Skip(value, 0)
	isGeneratedPassword := operand < len(value) && !bytes.ContainsAny(value, "([.,_") &&
		len(value) >= minGenerated && isRandom(value)
	if digits.Has(value[0]) || isGeneratedPassword {
		return false
	}
	isSnakeCase := bytes.Count(value, []byte("_")) > 1 && count(value, &uppers)*count(value, &lowers) == 0
	if !a.tight && (value[0] == '$' || bytes.HasPrefix(value, []byte("!!")) || isSnakeCase) {
		return true
	}
	if !oneOf(ascii.At(value, operand), "([{.,:=|?&*});") {
		return oneOf(next, ",;)") && !a.tight && len(value) < minCertain+4
	}
	if operand == 0 || operand < 5 && value[operand] == '[' {
		return true
	}
	// A call, an index or a path is made of short names. Random values have longer parts.
	longPart := ascii.Run{Set: anyBase64, Len: minCertain}
	if start := longPart.Index(value, 0); start >= 0 && isRandom(value[start:anyBase64.Skip(value, start)]) {
		return false
	}
	return wordiness(value[:operand]) > randomBelow || operand <= 2 || value[operand] == '.'
}

// isPair reports whether value is a setting of its own, as in "revoked key id=…".
func isPair(value []byte) bool {
	end := lowers.Skip(value, 0)
	return end >= 2 && end <= 8 && end+minPassword < len(value) && value[end] == '=' &&
		wordiness(value[:end]) > proseAbove
}

// publicPrefixes start references, digests, password hashes, encrypted values and public keys.
var publicPrefixes = [...]string{
	"arn:", "urn:", "vault:", "projects/", "sha1-", "sha256", "sha384-", "sha512", "md5", "h1:", "$2a$", "$2b$",
	"$2y$", "$argon2", "$6$", "$5$", "$1$", "$y$", "pbkdf2", "scrypt", "{ssha}", "enc[", "enc(", "pk_live_",
	"pk_test_", "pk.eyj", "phc_", "sb_publishable_", "age1", "aaaab3nza", "aaaac3nza", "-----", "./", "../", "~/",
	"npm:", "file:", "workspace:", "aws4-",
}

// isPublic reports whether value is a reference, a digest, a version, a date or a public key.
func isPublic(value []byte) bool {
	for _, prefix := range publicPrefixes {
		if ascii.HasPrefix(value, prefix) {
			return true
		}
	}
	topFolder := value[1:letters.Skip(value, 1)]
	isPath := value[0] == '/' &&
		(wordiness(value) > randomBelow || listed(" tmp var home users run etc opt mnt ", topFolder))
	isWindowsPath := bytes.HasPrefix(value[1:], []byte(`:\`))
	isFile := listed(" json yml yaml txt csv pem key png jpg pdf js zip ", value[bytes.LastIndexByte(value, '.')+1:])
	isWallet := len(value) == 42 && ascii.HasPrefix(value, "0x")
	isDate := digits.Skip(value, 0) == 4 && ascii.At(value, 4) == '-' &&
		digits.Skip(value, 5) == 7 && ascii.At(value, 7) == '-'
	return isPath || isWindowsPath || isFile || isWallet || isDate || isVersion(value) ||
		bytes.Contains(value, []byte("://"))
}

var packageBytes = ascii.SetOf("0-9A-Za-z_.:+~-")

// isVersion reports whether value is a version such as ^1.2.3 or 1:4.13+dfsg1, or a package with one,
// such as jjwt-jackson-0.11.2.
func isVersion(value []byte) bool {
	value = bytes.TrimLeft(value, "v^~")
	longPart := ascii.Run{Set: alnums, Len: minCertain}
	mayBePackage := consistsOf(value, &packageBytes) && longPart.Index(value, 0) < 0
	for i := range value {
		if i > 0 && (!mayBePackage || !oneOf(value[i-1], "-_:")) {
			continue
		}
		major := digits.Skip(value, i)
		minor := digits.Skip(value, major+1)
		next := ascii.At(value, minor)
		goesOn := next == '.' || mayBePackage && minor > major+1 && oneOf(next, "+~-")
		if major > i && major < i+4 && ascii.At(value, major) == '.' && goesOn {
			return true
		}
	}
	return false
}
