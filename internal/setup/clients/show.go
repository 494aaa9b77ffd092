package clients

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/scan"
)

// Configs hold tokens, and what a command prints gets pasted and recorded. So the functions here mask
// what looks like a secret, and any value under a name that sounds like one.

const secretName = `[\w-]*(?:key|token|secret|passw|auth|credential|cookie)[\w-]*`

// Diff returns a rewrite as a unified diff, with secrets masked.
func (r Rewrite) Diff(title string) string {
	const name = secretName + `["']?\s*`
	const text = `"(?:\\.|[^"\\\n])+"|'[^'\n]+'`
	// The name is that of a key or of a flag.
	named := regexp.MustCompile(`(?i)(` + name + `[:=]\s*|["']-` + name + `,[\s+-]*)(` + text + `)`)
	onlyVariable := regexp.MustCompile(`^.(\w+ )?(\$?\{[^}]*\}|\$\w+).$`)
	diff := named.ReplaceAllStringFunc(display.Diff(title, r.Before, title, r.After), func(pair string) string {
		match := named.FindStringSubmatch(pair)
		namesVariable := onlyVariable.MatchString(match[2]) && !strings.Contains(match[2], ":-")
		if namesVariable || strings.HasPrefix(match[1], codexBearer) {
			return pair
		}
		return match[1] + `"` + scan.Mask + `"`
	})
	return maskKnownSecrets(diff)
}

// secretInCommand matches a flag or a name, and the value behind it. A NUL stands between the words.
var secretInCommand = lazyRegexp(`(?i)(` + secretName + `["']?[:=]|[\x00 ]-` + secretName + `[\x00 ])[^\x00-][^\x00]*`)

// MaskedCommand returns the server's own command line, or its URL, with secrets masked.
func (s *Server) MaskedCommand() string {
	words := slices.Clone(s.Command)
	if s.Kind == Remote {
		words = []string{s.URL}
	}
	for i, word := range words {
		if strings.Contains(word, "://") && secretURL().MatchString(word) {
			words[i] = urlHost().ReplaceAllString(word, "$1$2/"+scan.Mask)
		}
	}
	line := secretInCommand().ReplaceAllString(strings.Join(words, "\x00"), "${1}"+scan.Mask)
	return maskKnownSecrets(strings.ReplaceAll(line, "\x00", " "))
}

// urlHost matches a URL. Its groups are the scheme and the host.
var urlHost = lazyRegexp(`(?s)(://)(?:[^/]*@)?([^/?#]*).*`)

func maskKnownSecrets(text string) string {
	// Only a user's regex needs a budget, or can fail.
	found, _ := scan.New(scan.Spec{Builtin: true}).Search(scan.InLog, "", []byte(text), nil)
	for _, secret := range slices.Backward(found) {
		text = text[:secret.Start] + scan.Mask + text[secret.End:]
	}
	return text
}
