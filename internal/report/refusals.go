package report

import (
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

const (
	maxRefusals = 9
	refusalAge  = 7 * 24 * time.Hour // Older ones are not looked for.
)

// RecentRefusals returns the latest refused calls, newest first, each once.
func RecentRefusals(reader *audit.Reader, keep func(*audit.Entry) bool) ([]audit.Entry, error) {
	reader.Since = time.Now().Add(-refusalAge)
	reader.Keep = func(e *audit.Entry) bool {
		stopped := e.Action == policy.Deny.String() || e.Action == policy.Ask.String()
		return stopped && !e.Outbound && (e.Ref != "" || e.Managed) && keep(e)
	}
	var refusals []audit.Entry
	err := reader.Read(func(r *audit.Record) error {
		refusals = slices.DeleteFunc(refusals, func(e audit.Entry) bool { return e.Ref != "" && e.Ref == r.Ref })
		refusals = slices.Insert(refusals[:min(len(refusals), maxRefusals-1)], 0, r.Clone())
		return nil
	})
	return refusals, err
}
