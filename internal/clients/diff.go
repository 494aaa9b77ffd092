package clients

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpwall/mcpwall/internal/scan"
)

// Diff returns a rewrite as a unified diff. Configs hold tokens, and a diff gets pasted and recorded,
// so they are masked: what looks like a secret, and any value under a name that sounds like one.
func (r Rewrite) Diff(label string) string {
	diff := udiff.Unified(label, label, r.Before, r.After)
	named := regexp.MustCompile(`(?i)([\w-]*(?:key|token|secret|passw|auth|credential|cookie)[\w-]*["']?\s*[:=]\s*)("(?:\\.|[^"\\\n])+"|'[^'\n]+')`)
	onlyVariable := regexp.MustCompile(`^.(\w+ )?(\$?\{[^}]*\}|\$\w+).$`)
	diff = named.ReplaceAllStringFunc(diff, func(pair string) string {
		match := named.FindStringSubmatch(pair)
		if strings.HasPrefix(match[1], codexBearer) || onlyVariable.MatchString(match[2]) && !strings.Contains(match[2], ":-") {
			return pair
		}
		return match[1] + `"` + scan.Mask + `"`
	})
	found, _ := scan.New(scan.Spec{Builtin: true}).Find("", []byte(diff)) // only a user's regex can fail
	for _, secret := range slices.Backward(found) {
		diff = diff[:secret.Start] + scan.Mask + diff[secret.End:]
	}
	return diff
}
