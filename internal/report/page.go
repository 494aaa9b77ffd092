package report

import (
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mcpwall/mcpwall/internal/state/audit"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// rowsPerKind is how many entries the page lists of each outcome, and of routine ones. So a flood of
// allowed calls cannot push out the refusals.
const rowsPerKind = 2000

// A Page collects entries for one self-contained web page. It counts them all, and lists the latest.
type Page struct {
	stats     Stats
	timeline  timeline
	questions openQuestions
	latest    map[rowKind][]*row
}

type rowKind struct {
	outcome outcome
	routine bool
}

// A PageSource says how a page was made.
type PageSource struct {
	Dir     string `json:"dir"`
	Flags   string `json:"flags"`   // those that selected the entries, as they were typed
	All     bool   `json:"all"`     // the page opens with routine entries shown
	Empty   bool   `json:"empty"`   // the log has no entries, whatever the flags
	Skipped int    `json:"skipped"` // lines that could not be read
}

// NewPage returns an empty page whose chart divides days as now's time zone does.
func NewPage(now time.Time) *Page {
	_, offset := now.Zone()
	return &Page{timeline: timeline{Offset: int64(offset)}, latest: map[rowKind][]*row{}}
}

// Add takes in an entry.
func (p *Page) Add(r *audit.Record) error {
	added := newRow(r, p.Entries())
	p.timeline.cover(added.Time)
	p.questions.add(r, added)
	kind := rowKind{added.Outcome, added.Routine}
	rows := p.latest[kind]
	if len(rows) == rowsPerKind {
		p.timeline.countOlder(rows[0].rowKey, 1)
		rows[0], rows = nil, rows[1:]
	}
	p.latest[kind] = append(rows, added)
	return p.stats.Add(r)
}

// Entries returns how many entries the page has taken in.
func (p *Page) Entries() int { return p.stats.total.Entries }

// pageData is what the page's script reads.
type pageData struct {
	PageSource
	RowsPerKind int                 `json:"rowsPerKind"`
	From        time.Time           `json:"from,omitzero"`
	To          time.Time           `json:"to,omitzero"`
	Timeline    timeline            `json:"timeline"`
	Rows        []*row              `json:"rows"` // newest first
	Older       []olderEntries      `json:"older"`
	Targets     map[string][]Target `json:"targets"`
}

// olderEntries stands for entries that are counted but not listed.
type olderEntries struct {
	rowKey
	Count int `json:"count"`
}

func (p *Page) data(source PageSource) pageData {
	summary := p.stats.Summary()
	source.Dir, source.Flags = showText(source.Dir), showText(source.Flags)
	data := pageData{
		PageSource: source, RowsPerKind: rowsPerKind, From: summary.From, To: summary.To, Timeline: p.timeline,
		Rows: []*row{}, Older: []olderEntries{},
		Targets: map[string][]Target{"file": summary.Files, "program": summary.Programs, "host": summary.Hosts},
	}
	for _, rows := range p.latest {
		data.Rows = append(data.Rows, rows...)
	}
	slices.SortFunc(data.Rows, func(a, b *row) int { return b.order - a.order })
	for key, count := range p.timeline.older {
		data.Older = append(data.Older, olderEntries{key, count})
	}
	for _, targets := range data.Targets {
		for i := range targets {
			targets[i].Name = showText(targets[i].Name)
		}
	}
	return data
}

// HTML returns the page.
//
// The log's text is in it only as JSON, in which encoding/json escapes every "<". The script puts
// it into text nodes, and the page's own policy lets no other script run and nothing load.
func (p *Page) HTML(source PageSource) ([]byte, error) {
	data, err := json.Marshal(p.data(source))
	script := strings.ReplaceAll(pageJS, "\r\n", "\n") // as the browser reads it, if git checked it out with CRLF
	digest := sha256.Sum256([]byte(script))
	parts := strings.NewReplacer("{{digest}}", base64.StdEncoding.EncodeToString(digest[:]),
		"{{style}}", pageCSS, "{{script}}", script, "{{data}}", string(data))
	return []byte(parts.Replace(pageHTML)), err
}
