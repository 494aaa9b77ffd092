package policy

import (
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
)

// A SecretFinder finds the secrets in texts that are bound for the log or the terminal. It finds the
// built-in kinds and the policy's patterns, also when encoded, whatever the policy ignores.
//
// Make one for each message, because its searches share one time limit. It is not safe for concurrent use.
type SecretFinder struct {
	scanner   *scan.Scanner
	regexTime regex.Budget
}

// NewSecretFinder returns a finder for the texts of one message.
func (p *Policy) NewSecretFinder() *SecretFinder { return &SecretFinder{scanner: p.spec.LogScanner} }

// ForRefusal returns the policy whose finders are for a call that is refused. See Spec.RefusalScanner.
func (p *Policy) ForRefusal() *Policy {
	other := New(p.spec)
	other.spec.LogScanner = p.spec.RefusalScanner
	return other
}

// Find returns the secrets in a text that stands under a key, which may be "".
// If the search cannot finish, the whole text counts as a secret.
func (f *SecretFinder) Find(key string, text []byte) []scan.Finding {
	found, err := f.scanner.Search(scan.InLog, key, text, &f.regexTime)
	if err != nil {
		return []scan.Finding{{End: len(text), Class: scan.Secret, Kind: "unchecked"}}
	}
	return found
}

// Secrets is SecretFinder.Find for a message of one text.
func (p *Policy) Secrets(key string, text []byte) []scan.Finding {
	return p.NewSecretFinder().Find(key, text)
}
