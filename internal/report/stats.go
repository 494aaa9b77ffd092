package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

const (
	maxGroups = 5000 // names counted apart in one table; an agent can invent any number
	others    = "(others)"
)

// Counts are the totals of some entries.
type Counts struct {
	Entries int `json:"entries"`
	Calls   int `json:"calls"`
	Refused int `json:"refused"` // calls, results and listed tools
	Asked   int `json:"asked"`
	Masked  int `json:"masked"`  // secrets, of which one result may hold several
	Flagged int `json:"flagged"` // log_only and truncate, monitor mode included
}

func (c *Counts) add(e *audit.Entry) {
	c.Entries++
	if e.IsCall() && outcomeOf(e) != asked { // the answer is another entry for the same call
		c.Calls++
	}
	switch outcomeOf(e) {
	case allowed:
	case refused:
		c.Refused++
	case asked:
		c.Asked++
	case masked:
		secrets := 0
		for _, kind := range e.RedactedPatterns {
			secrets += kind.Count
		}
		c.Masked += max(secrets, 1)
	case flagged:
		c.Flagged++
	}
}

// A Group is the totals under one name.
type Group struct {
	Name string `json:"name"`
	Counts
}

// A Target is a file, program or host, and the number of calls that changed, ran or reached it.
type Target struct {
	Name  string `json:"name"`
	Calls int    `json:"calls"`
}

// A table holds the totals by name. Its zero value is ready for use.
type table map[string]*Group

func (t *table) add(name string, width int, e *audit.Entry) {
	if *t == nil {
		*t = table{}
	}
	name = display.Clip(name, width)
	if (*t)[name] == nil && len(*t) >= maxGroups {
		name = others
	}
	if (*t)[name] == nil {
		(*t)[name] = &Group{Name: name}
	}
	(*t)[name].add(e)
}

func (t *table) addEach(names []string, e *audit.Entry) {
	for i, name := range names {
		if !slices.Contains(names[:i], name) {
			t.add(name, textWidth, e)
		}
	}
}

// groups returns the totals, busiest first.
func (t *table) groups() []Group {
	groups := make([]Group, 0, len(*t))
	for _, group := range *t {
		groups = append(groups, *group)
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Entries-a.Entries, cmp.Compare(a.Name, b.Name)) })
	return groups
}

func (t *table) targets() []Target {
	targets := []Target{}
	for _, group := range t.groups() {
		targets = append(targets, Target{group.Name, group.Calls})
	}
	return targets
}

// Stats counts entries by machine, server, tool and rule, and what the calls that went on did.
// The zero Stats is ready for use.
type Stats struct {
	total                           Counts
	from, to                        time.Time
	machines, servers, tools, rules table
	files, programs, hosts          table
}

// Add counts an entry.
func (s *Stats) Add(r *audit.Record) error {
	e := &r.Entry
	if s.total.Entries == 0 || e.Time.Before(s.from) {
		s.from = e.Time
	}
	if e.Time.After(s.to) {
		s.to = e.Time
	}
	s.total.add(e)
	if !e.ByUser { // Wrapping a server is no traffic of that server's.
		s.servers.add(e.Server, nameWidth, e)
	}
	if r.Machine != "" {
		s.machines.add(r.Machine, nameWidth, e)
	}
	if e.Tool != "" {
		s.tools.add(e.Tool, nameWidth, e)
	}
	if e.Rule != "" {
		s.rules.add(e.Rule, nameWidth, e)
	}
	if wentOn(e) {
		s.files.addEach(e.Files, e)
		s.programs.addEach(e.Programs, e)
		s.hosts.addEach(e.Hosts, e)
	}
	return nil
}

// A Summary is what Stats has counted, in the form that `logs --stats --json` prints.
type Summary struct {
	From     time.Time `json:"from,omitzero"`
	To       time.Time `json:"to,omitzero"`
	Total    Counts    `json:"total"`
	Machines []Group   `json:"machines,omitempty"`
	Servers  []Group   `json:"servers"`
	Tools    []Group   `json:"tools"`
	Rules    []Group   `json:"rules"`
	Files    []Target  `json:"files"`
	Programs []Target  `json:"programs"`
	Hosts    []Target  `json:"hosts"`
}

// Summary returns the totals so far.
func (s *Stats) Summary() Summary {
	return Summary{
		From: s.from, To: s.to, Total: s.total,
		Machines: s.machines.groups(), Servers: s.servers.groups(), Tools: s.tools.groups(), Rules: s.rules.groups(),
		Files: s.files.targets(), Programs: s.programs.targets(), Hosts: s.hosts.targets(),
	}
}
