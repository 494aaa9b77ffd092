package display

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Diff returns a unified diff of two texts, or "" if they are equal. It stays short however many changes
// lie far apart. It escapes nothing, so pass it through Lines before showing it.
func Diff(beforeTitle, before, afterTitle, after string) string {
	text := string(diff.Diff(beforeTitle, []byte(before), afterTitle, []byte(after)))
	return strings.TrimPrefix(text, "diff "+beforeTitle+" "+afterTitle+"\n")
}
