package audit

import (
	"bytes"
	"time"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// lastCallsDepth is how many lines LastCalls looks through for a server that has been quiet.
const lastCallsDepth = 1_000_000

// LastCalls returns the newest call to each of the named servers that has one among the latest
// million entries.
func LastCalls(dir string, servers []string) (map[string]Entry, error) {
	found := map[string]Entry{}
	wanted := map[string]bool{} // by the name's JSON text, since parsing every line takes ten times as long
	for _, name := range servers {
		wanted[string(wire.Quote(name))] = true
	}
	lines := 0
	err := linesBackward(dir, anyDay, func(line []byte, _ time.Time, _ int64) bool {
		_, rest, _ := bytes.Cut(line, []byte(`,"server":`))
		name, _, _ := bytes.Cut(rest, []byte(`,"method":`))
		if wanted[string(name)] {
			if record, ok := parse(line); ok && record.IsCall() {
				found[record.Server] = record.Clone()
				delete(wanted, string(name))
			}
		}
		lines++
		return len(wanted) > 0 && lines < lastCallsDepth
	})
	return found, err
}
