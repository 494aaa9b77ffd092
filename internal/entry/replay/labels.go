package replay

import (
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/state/label"
)

// A labelStore holds one project's labels in memory, on the log's clock.
type labelStore struct {
	now    time.Time
	labels []label.Label
}

func (s *Session) labelsAt(e *audit.Entry) *labelStore {
	at := machineProject{e.Hostname, e.Project}
	if s.labels[at] == nil {
		s.labels[at] = &labelStore{}
	}
	s.labels[at].now = e.Time
	return s.labels[at]
}

// follow does what an entry tells about labels. Those of calls are worked out anew, by the gate. The
// log does not hold replies, so a reply sets the labels that it set at the time, if p still has them.
func (s *labelStore) follow(e *audit.Entry, p *load.Result) {
	if e.Method == label.ClearMethod {
		s.labels = slices.DeleteFunc(s.labels, func(l label.Label) bool { return slices.Contains(e.Labels, l.Name) })
		return
	}
	for _, layer := range p.Layers {
		for _, l := range layer.Compiled.Labels {
			if e.Outbound && l.ReplyConditions != nil && slices.Contains(e.Labels, l.Name) {
				s.put(label.Label{Name: l.Name, Server: e.Server, Tool: e.Tool, Reply: true}, l.Lifetime)
			}
		}
	}
}

func (s *labelStore) put(l label.Label, lifetime time.Duration) {
	l.Since, l.Until = s.now, s.now.Add(lifetime)
	outlasted := func(old label.Label) bool { return old.Name == l.Name && !old.Until.After(l.Until) }
	s.labels = append(slices.DeleteFunc(s.labels, outlasted), l)
}

// List returns the labels that have not lapsed at the time of the entry being judged.
func (s *labelStore) List() ([]label.Label, error) {
	s.labels = slices.DeleteFunc(s.labels, func(l label.Label) bool { return !s.now.Before(l.Until) })
	return s.labels, nil
}

// Set sets labels as of the entry being judged.
func (s *labelStore) Set(labels []label.Label) error {
	_, _ = s.List() // It drops those that have lapsed.
	for _, l := range labels {
		s.put(l, l.Until.Sub(l.Since))
	}
	return nil
}

// Clear is never called, since nobody answers a question in a replay.
func (s *labelStore) Clear([]label.Label) error { return nil }
