package policy

import (
	"fmt"

	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// A Limit is a rate limit. Each tool that it covers has a token bucket of this size for itself.
type Limit struct {
	Name                    string // the same after a reload, so that the bucket can be kept
	MaxCalls, WindowSeconds float64
	Tools                   *match.Names
	Origin                  string // FILE:LINE
}

// String describes the limit in words.
func (l Limit) String() string { return fmt.Sprintf("%g calls in %g s", l.MaxCalls, l.WindowSeconds) }

// Limits returns every rate limit on a tool.
func (p *Policy) Limits(tool string) []Limit {
	var limits []Limit
	for _, limit := range p.spec.Limits {
		if limit.Tools.Match(tool) {
			limits = append(limits, limit)
		}
	}
	return limits
}
