package policy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/wire"
)

func result(tool string, texts ...string) policy.Reply {
	return policy.Reply{
		Server: "files", Method: wire.CallTool, Tool: tool, Texts: unnamed(texts...), Size: len(strings.Join(texts, "")),
	}
}

// unnamed returns texts that stand under no key. Their IDs count from 1.
func unnamed(texts ...string) wire.TextList {
	var quoted [][]byte
	for _, text := range texts {
		quoted = append(quoted, wire.Quote(text))
	}
	list, _ := wire.ParseValue(wire.ArrayOf(quoted...))
	return wire.TextsOf(list)
}

func ofUnknownTool(text string) policy.Reply {
	r := result("", text)
	r.AnyTool = true
	return r
}

func listed(tool, text string) policy.Reply {
	r := result("", text)
	r.Method, r.Listed = wire.ListTools, tool
	return r
}

// outcome returns "ACTION RULE", and after a redaction the texts with # for each mask.
func outcome(p *load.Result, r policy.Reply) string {
	o := p.JudgeReply(r)
	if o.Action != policy.Redact {
		return short(o)
	}
	var texts []string
	for _, text := range r.Texts.All() {
		texts = append(texts, text.Value.Text())
	}
	for _, m := range slices.Backward(o.Edits.Masks) {
		i := m.Text - 1
		texts[i] = texts[i][:m.Start] + "#" + texts[i][m.End:]
	}
	return short(o) + ": " + strings.Join(texts, "|")
}

const tickets = "\nsecrets: {patterns: [{name: ticket, regex: 'TKT-[0-9]{4}'}]}"

func TestResponses(t *testing.T) {
	type row struct {
		reply policy.Reply
		want  string
	}
	notification := policy.Reply{Method: "vendor/news", Unprompted: true, Texts: unnamed("hush")}
	for _, c := range []struct {
		name, yaml string
		rows       []row
	}{
		{"every key must match", `
outbound_rules:
  - {name: all, match: {server: "f*", tool: "read*", secrets: true, response_contains: [one, two], response_contains_regex: "x+y"}, action: deny}
  - {name: big, match: {response_size_exceeds: 30}, action: log_only}` + tickets, []row{
			{result("read", "TWO", "TKT-1234 XXY"), "deny all"}, {result("read", "TKT-1234 xy"), "allow"}, {result("read", "one TKT-1234"), "allow"},
			{result("read", "one xy"), "allow"}, {result("write", "one TKT-1234 xy"), "allow"},
			{result("t", strings.Repeat("a", 30)), "allow"}, {result("t", strings.Repeat("a", 31)), "log_only big"},
		}},
		{"a rule sees only its own phrases", `
outbound_rules:
  - {name: a, match: {tool: a, response_contains: one}, action: deny}
  - {name: none, match: {response_contains: []}, action: deny}
  - {name: b, match: {response_contains: [one two, two]}, action: log_only}`, []row{
			{result("a", "two"), "log_only b"}, {result("b", "one"), "allow"}, {result("a", "one two"), "deny a"},
		}},
		{"redact masks what it matched and every secret", `
outbound_rules:
  - {name: phrase, match: [{response_contains: "code TKT"}, {response_contains: hush}], action: redact}
  - {name: tool, match: {tool: vault}, action: redact}` + tickets, []row{
			{result("t", "a code TKT-1234 b", "Hush TKT-9999"), "redact phrase: a # b|# #"},
			{result("vault", "TKT-1234TKT-5678"), "redact tool: ##"}, {result("vault", "nothing"), "allow tool"}, {result("t", "TKT-1234"), "allow"},
		}},
		{"a tool's name stands for its results", `
outbound_rules:
  - {name: results, match: {tool: "*"}, action: log_only}
  - {name: listing, match: {method: tools/list, tool: odd}, action: deny}
  - {name: hush, match: {response_contains: hush}, action: deny}
exceptions: [{rule: hush, match: {tool: library}}]`, []row{
			{result("odd", "a"), "log_only results"}, {listed("odd", "a"), "deny listing"}, {listed("even", "a"), "allow"},
			{listed("even", "hush"), "deny hush"}, {listed("library", "hush"), "allow"}, {notification, "deny hush"},
		}},
		{"the default action covers results only", `
settings: {outbound_default_action: deny}
outbound_rules: [{name: fine, match: {tool: fine}, action: allow}]`, []row{
			{result("t", "a"), "deny"}, {result("fine", "a"), "allow fine"}, {listed("t", "a"), "allow"}, {notification, "allow"},
		}},
		{"every redact rule applies, until an allow or a deny", `
outbound_rules:
  - {name: a, match: {response_contains: one}, action: redact}
  - {name: empty, match: {tool: t}, action: redact}
  - {name: note, match: {response_contains: note}, action: log_only}
  - {name: open, match: {response_contains: open}, action: allow}
  - {name: b, match: {response_contains_regex: two}, action: redact}
  - {name: stop, match: {response_contains: stop}, action: deny}`, []row{
			{result("t", "one two"), "redact a: # #"}, {result("t", "two"), "redact b: #"},
			{result("t", "one note two"), "redact a: # note #"}, {result("t", "one open two"), "redact a: # open two"},
			{result("t", "one stop"), "deny stop"}, {result("t", "note"), "log_only note"},
		}},
		{"a size rule leaves listings alone unless it names them", `
outbound_rules:
  - {name: big, match: {response_size_exceeds: 3}, action: deny}
  - {name: long, match: {method: tools/list, response_size_exceeds: 6}, action: deny}`, []row{
			{result("t", "1234"), "deny big"}, {listed("t", "1234"), "allow"}, {listed("t", "1234567"), "deny long"},
			{policy.Reply{Method: wire.Initialize, Size: 9}, "allow"},
		}},
		{"the result of an unknown tool meets every tool's restrictions", `
exceptions: [{rule: mask, match: {tool: "*"}}]
outbound_rules:
  - {name: open, match: {tool: "*"}, action: allow}
  - {name: mask, match: {tool: notes, response_contains: one}, action: redact}
  - {name: vault, match: {tool: vault, response_contains: two}, action: deny}`, []row{
			{ofUnknownTool("one"), "redact mask: #"}, {ofUnknownTool("two"), "deny vault"}, {ofUnknownTool("a"), "allow"},
		}},
		{"redact by default", `settings: {outbound_default_action: redact}` + tickets, []row{
			{result("t", "a TKT-1234"), "redact: a #"}, {result("t", "a"), "allow"},
		}},
		{"a regex that runs out of time", `outbound_rules: [{name: r, match: {response_contains_regex: '` + slowRegex + `'}, action: log_only}]`, []row{
			{result("t", slowText), "deny r"},
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := imagined(t, c.yaml)
			for i, row := range c.rows {
				if got := outcome(p, row.reply); got != row.want {
					t.Errorf("row %d: got %q, want %q", i, got, row.want)
				}
			}
		})
	}
}

func TestResponsesAcrossFiles(t *testing.T) {
	p := newMachine(t, files{
		managedFile: `outbound_rules: [{name: managed, match: {response_contains: alpha}, action: redact}]`,
		globalFile: `
extends: team.yml
outbound_rules: [{name: global, match: {response_contains: beta}, action: redact}]`,
		"home/.mcpwall/team.yml": `outbound_rules: [{name: team, match: {response_contains: gamma}, action: deny}]`,
		projectFile: `
outbound_rules:
  - {name: noted, match: {tool: noted}, action: log_only}
  - {name: open, match: {tool: open}, action: allow}`,
	}).load()
	for _, c := range []struct {
		reply policy.Reply
		want  string
	}{
		{result("t", "alpha beta"), "redact managed: # #"},
		{result("t", "beta gamma"), "deny team"},
		{result("noted", "beta"), "redact global: #"},
		{result("noted", "plain"), "log_only noted"},
		{result("open", "gamma beta"), "allow open"},
		{result("open", "alpha beta"), "redact managed: # beta"},
	} {
		if got := outcome(p, c.reply); got != c.want {
			t.Errorf("%s: got %q, want %q", c.reply.Tool, got, c.want)
		}
	}
	if p.Layers[0].Compiled.Scanner != p.Layers[1].Compiled.Scanner {
		t.Error("layers that agree on secrets each scan for themselves")
	}
}

func TestOutcomeSaysWhatMatched(t *testing.T) {
	p := imagined(t, `outbound_rules: [{name: r, match: {secrets: true, response_contains: [a phrase], response_size_exceeds: 5}, action: deny}]`+tickets)
	o := p.JudgeReply(result("t", "TKT-1234 TKT-5678", "A PHRASE"))
	if o.Matched != "ticket, a phrase, 25 bytes" || len(o.Found) != 3 || o.Found[2].Text != 2 {
		t.Errorf("got %+v", o)
	}
}

func TestAPhrasesMaskIsNamedAfterItsRule(t *testing.T) {
	p := imagined(t, `outbound_rules: [{name: orders, match: {response_contains_regex: 'ORD-\d+'}, action: redact}]`)
	if masks := p.JudgeReply(result("t", "ORD-1")).Edits.Masks; len(masks) != 1 || masks[0].Kind != "orders" {
		t.Errorf("got %+v", masks)
	}
}

func TestWhichSecretsCount(t *testing.T) {
	const redact = "outbound_rules: [{name: r, match: {secrets: true}, action: redact}]\n"
	const trusted = "settings: {project_config: trusted}\n"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"the catalog is on":                   {files{globalFile: redact}, "# TKT-1234"},
		"own patterns replace it":             {files{globalFile: redact + tickets}, "TOKEN #"},
		"unless it is asked for":              {files{globalFile: redact + "secrets: {builtin: true, patterns: [{name: t, regex: 'TKT-\\d+'}]}"}, "# #"},
		"or a pack is inherited":              {files{globalFile: "extends: default" + tickets}, "# #"},
		"a project's patterns add to it":      {files{globalFile: redact, projectFile: tickets}, "# #"},
		"a project may ignore a kind":         {files{globalFile: "extends: default" + tickets, projectFile: "secrets: {ignore: ticket}"}, "# TKT-1234"},
		"or switch the catalog off":           {files{globalFile: "extends: default" + tickets, projectFile: "secrets: {builtin: false}"}, "TOKEN #"},
		"but not if it is not trusted":        {files{globalFile: redact + trusted, projectFile: "secrets: {builtin: false, ignore_values: '.'}"}, "# TKT-1234"},
		"though its patterns count even then": {files{globalFile: redact + trusted, projectFile: tickets}, "# #"},
		"nobody exempts from the managed":     {files{managedFile: redact, globalFile: "secrets: {builtin: false, ignore_values: '.'}"}, "# TKT-1234"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newMachine(t, c.files).load()
			_, got, _ := strings.Cut(outcome(p, result("t", token()+" TKT-1234")), ": ")
			if got = strings.ReplaceAll(got, token(), "TOKEN"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if len(p.Secrets("", []byte(token()))) != 1 {
				t.Error("the token would reach the log")
			}
		})
	}
}

func TestTextThatCannotBeSearchedStaysOutOfTheLog(t *testing.T) {
	found := imagined(t, `secrets: {patterns: [{name: s, regex: '`+slowRegex+`'}]}`).Secrets("", []byte(slowText))
	if len(found) != 1 || found[0].Start != 0 || found[0].End != len(slowText) {
		t.Errorf("got %+v", found)
	}
}
