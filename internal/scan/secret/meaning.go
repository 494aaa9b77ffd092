package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

const (
	// keyQualifiers make a key a secret one. Most keys are not: cacheKey, issueKey, fileKey.
	keyQualifiers = " api access secret private priv auth authentication app application client account master" +
		" encryption encrypt decryption crypto cipher signing sign license licence subscription consumer shared" +
		" preshared session service admin storage hmac jwt aes write ingest deploy role integration routing" +
		" functions server sas sdk webhook developer dev security team merchant unseal recovery root bot stream" +
		" openai anthropic gemini google azure github gitlab stripe slack twilio mailgun sendgrid datadog" +
		" rapidapi fernet maps weather "
	// positions, just before a token, make it a place in a list.
	positions = " page next prev previous continuation continue pagination paging cursor scroll sync resume delta" +
		" skip offset more results "
	// plainQualifiers, just before a key or a token, make it a position or an identifier.
	plainQualifiers = positions + "change mint unexpected progress idempotency idempotence request cancel" +
		" cancellation lock task marker start starting end last from to input output base quote csrf xsrf forgery" +
		" verification confirm confirmation file folder doc document node spreadsheet obj wiki cache primary" +
		" foreign partition sort row object s3 site host gpg pgp project issue kms anon search query forward" +
		" backward after before batch upload dedup correlation "
	// handleWords, anywhere before a token that is a UUID, make it the handle of some piece of work.
	handleWords = plainQualifiers + "context state nonce lease fencing reservation checkpoint transaction operation" +
		" job trace tracking undo version idempotent dedupe deduplication antiforgery authenticity "
	// publicWords, anywhere before the word, say that the value is meant to be seen.
	publicWords = " public pub publishable hashed "
	// plainSuffixes say that the value is something about the secret.
	plainSuffixes = " id ids name names file path dir url uri arn ref type hash digest sha sha1 sha256 md5" +
		" checksum fingerprint thumbprint length len size count ttl expiry expires endpoint address addr prefix" +
		" header version sid hint algorithm alg mint contract regex pattern format policy vault domain host owner" +
		" user username by at project org account client tenant accessor commit rev etag bucket region issuer" +
		" certificate "
	// valueSuffixes leave it the secret.
	valueSuffixes = " s value val string str text data base hex b64 base64 raw plain word phrase old new current" +
		" default primary secondary prod production live dev development staging stage test sandbox confirm" +
		" confirmation wo "
)

// A meaning is what a name says of its value. The later ones are the surer signs of a secret.
type meaning uint8

const (
	ordinary meaning = iota
	// maybePassword is "pass" or "pwd" alone, which is a password in NAME=value but not in "PASS: TestName".
	maybePassword
	// azureKey is primaryKey, which is Azure's secret if it is padded base64 and a database's id if not.
	azureKey
	// unknownToken is a secret unless it is shaped like an id.
	unknownToken
	// issuedToken is a key or token, which has no punctuation but that of base64.
	issuedToken
	// anySecret may hold any characters.
	anySecret
	// password may hold any characters too, and a person may have chosen it.
	password
)

// meaningIn settles the meanings that depend on how the name is tied to its value.
func (n name) meaningIn(a assignment) meaning {
	m := n.meaning()
	switch {
	case m == maybePassword && a.tight:
		return password
	case m == maybePassword && !n.isVariable() && a.assigned:
		return anySecret
	case m == maybePassword:
		return ordinary
	case m == unknownToken && listed(" auth ", n.word) && !a.assigned && !n.isFlag():
		return ordinary // This is a sentence such as "fix auth 9f8e7d6c5b4a".
	}
	return m
}

// meaning returns what the whole name says of its value.
func (n name) meaning() meaning {
	variable := n.isVariable()
	m := n.wordMeaning(variable)
	if m == ordinary {
		return ordinary
	}
	_, public := countWords(n.head, publicWords)
	_, about := countWords(n.tail, plainSuffixes)
	suffixes, harmless := countWords(n.tail, valueSuffixes)
	_, qualifier := cutLastWord(n.head)
	switch {
	case public > 0 || about > 0 || bytes.HasSuffix(n.before, []byte("checksum/")): // Helm annotates with these.
		return ordinary
	case suffixes == harmless:
		return m
	// Another suffix may be a remark, as in apiKeyBackup, or the real subject, as in PASSWORD_HASHER.
	case m <= unknownToken || len(n.word) < 5 && !listed(" key keys ", n.word) || !variable && len(qualifier) == 0:
		return ordinary
	case variable && len(qualifier) > 0 && m >= anySecret:
		return m
	}
	return unknownToken
}

// wordMeaning returns what the word and the one before it say.
func (n name) wordMeaning(variable bool) meaning {
	switch {
	case listed(" key keys ", n.word):
		switch {
		case n.qualifiedBy(" secret "):
			return anySecret
		case n.qualifiedBy(keyQualifiers),
			variable && bytes.HasSuffix(n.head, []byte("_")) && !n.qualifiedBy(plainQualifiers):
			return issuedToken
		case oneOf(ascii.At(n.before, len(n.before)-1), "?&") || n.within(" jwt api encryption signing license "):
			return unknownToken
		case n.qualifiedBy(" primary secondary "):
			return azureKey
		}
	case listed(" token tokens ", n.word):
		// AWS calls its idempotency ids ClientToken.
		if !n.qualifiedBy(plainQualifiers) && !n.within(positions) && (variable || !n.qualifiedBy(" client ")) {
			return n.tokenMeaning(variable)
		}
	case listed(" secret secrets ", n.word), listed(" salt ", n.word) && variable:
		return anySecret
	case listed(" password passwords passwd passwort passphrase passcode mnemonic bindpw rootpw ", n.word):
		return password
	case listed(" pass pw pwd ", n.word): // Neither bypass nor the shell's OLDPWD is a password.
		if _, before := cutLastWord(n.head); len(before) == 0 || n.head[len(n.head)-1] == ' ' {
			return maybePassword
		}
		if !n.runTogether() || n.qualifiedBy(" db ssh user require store key root admin smtp mail ftp sql bind ") {
			return password
		}
	case n.runTogether() && !n.qualifiedBy(" master basic redis cli "):
		return ordinary
	case listed(" auth credential credentials ", n.word):
		return n.tokenMeaning(variable)
	case listed(" authorization cred creds pat ", n.word):
		return issuedToken
	case listed(" psk ", n.word):
		return password
	}
	return ordinary
}

func (n name) tokenMeaning(variable bool) meaning {
	if variable || n.qualifiedBy(keyQualifiers+"refresh bearer ") {
		return issuedToken
	}
	return unknownToken
}

// isServiceToken reports whether the name is a flag such as --token, or says whose token it is, as splunk_token does.
func (n name) isServiceToken() bool {
	_, handles := countWords(n.head, handleWords)
	isOneName := len(n.head) > 0 && urlSafe.Has(n.head[len(n.head)-1])
	return isOneName && handles == 0 && len(n.tail) == 0 && listed(" token ", n.word)
}
