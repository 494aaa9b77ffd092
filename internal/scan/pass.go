package scan

import (
	"github.com/mcpwall/mcpwall/internal/scan/injection"
	"github.com/mcpwall/mcpwall/internal/scan/prefilter"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
	"github.com/mcpwall/mcpwall/internal/scan/secret"
)

// A detector is a search that takes part in the pass. Each one lists its literals in [newTables], is shown
// their places in [pass.examine], and hands over its spans in [pass.findings].
type detector uint8

const (
	secretDetector detector = iota
	injectionDetector
	regexDetector
)

// A route says where the places of one literal go.
type route struct {
	detector detector
	index    int // This is the detector's own number for the literal, or the number of the regex.
}

// The tables of a [Spec] say how its candidates are found.
type tables struct {
	filter  *prefilter.Filter // It is nil if there are no literals.
	routes  []route           // There is one for each literal of the filter.
	regexes []*regex.Regexp   // Those of the patterns come first, then those of the needles.
}

func newTables(spec *Spec) *tables {
	t := new(tables)
	for _, pattern := range spec.Patterns {
		t.regexes = append(t.regexes, pattern.Regex)
	}
	for _, n := range spec.Needles {
		if n.Regex == nil {
			n.Regex, _ = regex.Compile(regex.Quote(n.Phrase), true) // Quoted text is always a valid pattern.
		}
		t.regexes = append(t.regexes, n.Regex)
	}
	var literals []string
	add := func(d detector, list []string) {
		literals = append(literals, list...)
		for i := range list {
			t.routes = append(t.routes, route{d, i})
		}
	}
	if spec.Builtin {
		add(secretDetector, secret.Literals())
	}
	if spec.Injection {
		add(injectionDetector, injection.Literals())
	}
	for i, re := range t.regexes {
		for _, literal := range re.Literals() {
			literals = append(literals, literal)
			t.routes = append(t.routes, route{regexDetector, i})
		}
	}
	if len(literals) > 0 {
		t.filter = prefilter.New(literals)
	}
	return t
}

// A pass is the state of one search of one text.
type pass struct {
	scanner *Scanner
	mode    Mode
	budget  *regex.Budget
	text    []byte

	regexes    []*regex.Regexp // These are the ones that the mode asks for.
	searches   []regex.Search  // There is one for each of the regexes, once any has a candidate.
	secrets    secret.Search
	injections injection.Search
	err        error
}

// run searches the text as it stands, without decoding any of it.
func (p *pass) run(key string) ([]Finding, error) {
	spec, t := &p.scanner.spec, p.scanner.tables()
	p.regexes = t.regexes
	if p.mode != InResult {
		p.regexes = t.regexes[:len(spec.Patterns)]
	}
	if spec.Builtin {
		p.secrets.Start(key, p.text)
	}
	if t.filter != nil {
		t.filter.Scan(p.text, func(literal, at int) { p.examine(t.routes[literal], at) })
	}
	for i, re := range p.regexes {
		if re.Literals() == nil && p.err == nil {
			p.err = p.search(i).In(re, p.text, p.budget)
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	if spec.Injection && p.mode == InResult {
		p.injections.Finish(key, p.text)
	}
	return p.findings(key)
}

// examine shows the place of a literal to the detector that asked for it.
func (p *pass) examine(r route, at int) {
	switch r.detector {
	case secretDetector:
		p.secrets.Examine(p.text, r.index, at)
	case injectionDetector:
		if p.mode == InResult {
			p.injections.Examine(p.text, r.index, at)
		}
	case regexDetector:
		if r.index < len(p.regexes) && p.err == nil {
			p.err = p.search(r.index).At(p.regexes[r.index], p.text, at, p.budget)
		}
	}
}

func (p *pass) search(i int) *regex.Search {
	if p.searches == nil {
		p.searches = make([]regex.Search, len(p.regexes))
	}
	return &p.searches[i]
}
