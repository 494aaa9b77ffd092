package report

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

var (
	tokyo = time.FixedZone("JST", 9*3600)
	now   = time.Date(2026, 3, 14, 12, 0, 0, 0, tokyo)
)

const hostile = "</script><img src=x onerror=alert(1)>{{script}}\x1b[2J\u009b\u202e\n12:00:00  ALLOW"

func hostileEntry() audit.Entry {
	list := []string{hostile}
	return audit.Entry{
		Time: now, Server: hostile, Method: "tools/call", Tool: hostile, Action: hostile, Rule: hostile,
		Would: hostile, Message: hostile, Matched: hostile, Args: []byte(hostile), Project: hostile,
		Connection: hostile, RedactedPatterns: []audit.Redaction{{Name: hostile}},
		Exception: strings.ReplaceAll(hostile, "\n", "\r"), ExceptionFile: hostile, Ref: hostile, Undo: hostile,
		Call: []byte(`{"\u001b[2J":["\n12:00:00  ALLOW","<img \u202e"]}`),
		Does: list, Files: list, Programs: list, Hosts: list, Notes: list, Labels: list, After: list,
		Source: audit.Source{Hostname: hostile, User: hostile},
	}
}

func feed(t *testing.T, add func(*audit.Record) error, entries ...audit.Entry) {
	t.Helper()
	for _, e := range entries {
		if err := add(&audit.Record{Entry: e}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFilter(t *testing.T) {
	e := audit.Entry{Server: "github", Tool: "get[1]", Action: "log_only", Would: "deny"}
	for _, c := range []struct {
		filter Filter
		want   bool
	}{
		{Filter{}, true},
		{Filter{Server: "git*", Actions: []string{"deny", " LOG"}}, true},
		{Filter{Server: "git"}, false},
		{Filter{Server: "!github"}, false},
		{Filter{Tool: "get[1]"}, true},
		{Filter{Rule: "*"}, false},
		{Filter{Actions: []string{"would"}}, true},
		{Filter{Actions: []string{"deny"}}, false},
	} {
		if keep, err := c.filter.Compile(); err != nil || keep(&e) != c.want {
			t.Errorf("%+v: want %v (error: %v)", c.filter, c.want, err)
		}
	}
}

func TestParseSince(t *testing.T) {
	for text, want := range map[string]string{
		"90m": "03-14 10:30", "-1h30m": "03-14 10:30", "2D": "03-12 12:00", "1w": "03-07 12:00",
		"Today": "03-14 00:00", "yesterday": "03-13 00:00", "9:15": "03-14 09:15", "2026-02-01": "02-01 00:00",
		"2026-02-01 08:05": "02-01 08:05", "2026-02-01T00:00:00.5Z": "02-01 09:00",
		"soon": "", "7": "", "d": "", "2026-13-01": "",
	} {
		got, err := ParseSince(text, now)
		if (err != nil) != (want == "") || err == nil && got.In(tokyo).Format("01-02 15:04") != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestStatsStayBounded(t *testing.T) {
	var stats Stats
	for i := range maxGroups + 10 {
		feed(t, stats.Add, audit.Entry{Time: now, Method: "tools/call", Tool: strconv.Itoa(i), Action: "deny"})
	}
	s := stats.Summary()
	want := Group{others, Counts{Entries: 10, Calls: 10, Refused: 10}}
	if len(s.Tools) != maxGroups+1 || s.Tools[0] != want {
		t.Errorf("%d groups, first %+v", len(s.Tools), s.Tools[0])
	}
}

func TestHostileTextStaysTextInTheTerminal(t *testing.T) {
	var shown strings.Builder
	var stats Stats
	listing := Listing{Out: &shown, Zone: tokyo}
	for _, add := range []func(*audit.Record) error{stats.Add, listing.Add} {
		if err := add(&audit.Record{Entry: hostileEntry(), Machine: hostile}); err != nil {
			t.Fatal(err)
		}
	}
	stats.Summary().Print(&shown, display.Painter{}, tokyo)
	text := shown.String()
	if strings.ContainsAny(text, "\x1b\r\u009b\u202e") || strings.Contains(text, "\n12:00:00  ALLOW") {
		t.Errorf("%q", text)
	}
}

func TestOnlyCallsThatWentOnChangeFiles(t *testing.T) {
	var stats Stats
	for _, action := range []string{"allow", "log_only", "deny", "ask"} {
		files := []string{action, "both", "both"}
		feed(t, stats.Add, audit.Entry{Time: now, Method: "tools/call", Action: action, Files: files})
	}
	if got := stats.Summary().Files; !slices.Equal(got, []Target{{"both", 2}, {"allow", 1}, {"log_only", 1}}) {
		t.Error(got)
	}
}

func TestTheUsersOwnCommandsAreNoServersTraffic(t *testing.T) {
	var stats Stats
	feed(t, stats.Add, audit.Entry{Time: now, Server: "files", Method: "wrap", Action: "allow", ByUser: true})
	if got := stats.Summary().Servers; len(got) != 0 {
		t.Error(got)
	}
}

func TestRoutineEntries(t *testing.T) {
	for _, c := range []struct {
		entry audit.Entry
		want  bool
	}{
		{audit.Entry{Method: "initialize", Action: "allow"}, true},
		{audit.Entry{Method: "resources/templates/list", Action: "allow"}, true},
		{audit.Entry{Method: "response", Action: "allow"}, true},
		{audit.Entry{Method: "response", Action: "allow", Labels: []string{"planted-text"}}, false},
		{audit.Entry{Method: "response", Action: "redact"}, false},
		{audit.Entry{Method: "tools/list", Action: "deny"}, false},
		{audit.Entry{Method: "sampling/createMessage", Action: "allow"}, false},
		{audit.Entry{Method: "unwrap", Action: "allow", ByUser: true}, false},
	} {
		if isRoutine(&c.entry) != c.want {
			t.Errorf("%s, %s: want %v", c.entry.Method, c.entry.Action, c.want)
		}
	}
}
