package policy

import (
	"cmp"
	"slices"

	"github.com/mcpwall/mcpwall/internal/scan"
)

// A Span is a finding in one of a reply's texts.
type Span struct {
	Text int // the ID of the string, or of the number or boolean, among the values of the message
	scan.Finding
}

// Edits are the changes that redact and truncate rules make to a reply.
type Edits struct {
	// Masks are the parts that are hidden. They are sorted and do not overlap.
	Masks []Span
	// MaxSize is how many bytes of a result the truncate rule SizeRule keeps. It is 0 if none matched.
	MaxSize  int
	SizeRule string
}

// Add makes other edits to the same reply apply as well.
func (e *Edits) Add(other Edits) {
	if len(other.Masks) > 0 {
		e.Masks = joinOverlapping(slices.Concat(e.Masks, other.Masks))
	}
	if e.MaxSize == 0 || 0 < other.MaxSize && other.MaxSize < e.MaxSize {
		e.MaxSize, e.SizeRule = other.MaxSize, other.SizeRule
	}
}

// joinOverlapping sorts spans and joins those that overlap. A joined span that holds a secret
// counts as that secret.
func joinOverlapping(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Or(a.Text-b.Text, a.Start-b.Start) })
	joined := spans[:0]
	for _, span := range spans {
		last := len(joined) - 1
		if last < 0 || joined[last].Text != span.Text || joined[last].End <= span.Start {
			joined = append(joined, span)
			continue
		}
		joined[last].End = max(joined[last].End, span.End)
		if span.Class == scan.Secret && joined[last].Class != scan.Secret {
			joined[last].Class, joined[last].Kind = span.Class, span.Kind
		}
	}
	return joined
}
