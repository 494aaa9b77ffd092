package gate

import (
	"fmt"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy"
)

type bucketKey struct{ limit, tool string }

// A bucket holds the calls that a tool has in hand. It starts full and refills continuously.
// It is kept as the calls spent, so that it carries over to a limit of another size.
type bucket struct {
	spent float64
	at    time.Time
}

func (b bucket) refilled(limit policy.Limit, now time.Time) bucket {
	return bucket{max(0, b.spent-now.Sub(b.at).Seconds()*limit.MaxCalls/limit.WindowSeconds), now}
}

// limited refuses a call that is over one of its tool's rate limits, before anybody is asked about
// it. Otherwise it returns decide's decision, and counts the call if that lets it pass.
func (g *Gate) limited(p *policy.Policy, tool string, decide func() Decision) Decision {
	limits := p.Limits(tool)
	if len(limits) == 0 {
		return decide()
	}
	g.limitsMu.Lock()
	defer g.limitsMu.Unlock()
	buckets := make([]bucket, len(limits))
	for i, limit := range limits {
		b, _ := g.buckets.get(bucketKey{limit.Name, tool})
		if buckets[i] = b.refilled(limit, g.now()); buckets[i].spent+1 > limit.MaxCalls {
			return decision(policy.Deny, "rate_limit", fmt.Sprintf("Rate limit exceeded for tool %q", g.Quotable(tool)))
		}
	}
	d := decide()
	if d.Passes() {
		for i, limit := range limits {
			buckets[i].spent++
			g.buckets.put(bucketKey{limit.Name, tool}, buckets[i])
		}
	}
	return d
}
