package policy

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// A Box is what one entry's sandbox lets a server use.
type Box struct {
	Read, Write  []string // absolute paths
	NeedsProject bool     // There is no project, so the paths that name it are still as written.

	HostPatterns []string // as written
	Hosts        *match.Host
	AnyHost      bool

	LimitsEnv   bool
	EnvPatterns []string
	Env         *match.Names // It is nil if no variable is named.

	BestEffort bool
	Origin     string
}

// Boxes returns every box that a server is to run in. A remote server has none. Monitor mode changes
// nothing here, since the kernel can only refuse.
func (p *Policy) Boxes(s Server) []*Box {
	if s.URL != nil {
		return nil
	}
	var all []*Box
	for _, list := range p.spec.Servers {
		_, boxes := list.find(s)
		for _, box := range boxes {
			if !slices.Contains(all, box) { // Two owners may extend the same file.
				all = append(all, box)
			}
		}
	}
	return all
}
