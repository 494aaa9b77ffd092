package gate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const dataRules = `outbound_rules:
  - {name: people, match: {personal: [email, card, iban, ssn, phone]}, action: redact}
  - {name: columns, match: {fields: [Salary, "*_dob", name_on_card]}, action: redact}
`

// outboundPolicy loads a global file, and a project file if one is given.
func outboundPolicy(tb testing.TB, texts ...string) *policy.Policy {
	tb.Helper()
	home := tb.TempDir()
	for i, text := range texts {
		file := filepath.Join(home, []string{".mcpwall/config.yml", "app/.mcpwall.yml"}[i])
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	env := &paths.Env{Home: home, Project: filepath.Join(home, "app"), FS: paths.OS}
	loaded, err := load.Load(load.Sources{Env: env, Cwd: env.Project})
	if err != nil {
		tb.Fatal(err)
	}
	return loaded.Policy
}

// answered returns the decision on a server's result, and the result that the client gets.
func answered(tb testing.TB, g *Gate, method, result string) (Decision, wire.Value) {
	tb.Helper()
	messages, _ := wire.Parse(wire.ResultReply([]byte("1"), []byte(result)))
	d := g.FromServer(&messages[0], RequestInfo{ID: []byte("1"), Method: method, Tool: "query"})
	seen, err := wire.ParseValue(d.Forward)
	if err != nil || d.Rule == internalRule {
		tb.Fatalf("the client gets %s: %v, %s", d.Forward, err, d.Message)
	}
	return d, seen.Get("result")
}

func textResult(text string) string { return `{"content":[` + string(textBlock(text)) + `]}` }

func firstText(result wire.Value) string {
	for block := range result.Get("content").Items() {
		return block.Get("text").Text()
	}
	return ""
}

func TestJSONInATextStaysJSON(t *testing.T) {
	g := New(Options{Policy: outboundPolicy(t, dataRules)})
	for text, want := range map[string]string{
		`[{"salary": -9.1e4, "id": 7}]`:                 `[{"salary": "#", "id": 7}]`,
		`{"a":[5555555555554444,1],"salary":true}`:      `{"a":["#",1],"salary":"#"}`,
		`{"n": 5555555555554444.0}`:                     `{"n": "#"}`,
		`{"salary": {"eur": 1, "was": [2, null, "x"]}}`: `{"salary": {"eur": "#", "was": ["#", null, "#"]}}`,
		`{"doc": "{\"salary\": 1, \"k_dob\": \"x\"}"}`:  `{"doc": "{\"salary\": \"#\", \"k_dob\": \"#\"}"}`,
		`{"to": "Kim\nkim@example.com\u003e"}`:          `{"to": "Kim\n#\u003e"}`,
		`{"to": "\u00e9mile\u0040example.com"}`:         `{"to": "#"}`,
		`{"tel": "\u002B49 30 901820"}`:                 `{"tel": "#"}`,
		`{"csv": "id,salary\n1,91000\n"}`:               `{"csv": "id,salary\n1,#\n"}`,
		`{"note": "salary: ", "b": "salary: [", "c":1}`: `{"note": "salary: ", "b": "salary: [", "c":1}`,
		`Found 1: [{"salary":1}] (it's all)`:            `Found 1: [{"salary":"#"}] (it's all)`,
		`[{'salary': 1, 'to': 'kim@example.com'}]`:      `[{'salary': "#", 'to': '#'}]`,
		"{\"a\":[\n\"salary\",\"b\"\n],\"c\":[]}":       "{\"a\":[\n\"salary\",\"b\"\n],\"c\":[]}",
		"[\n\"salary|b\"\n]":                            "[\n\"salary|b\"\n]",
		"id,doc\n1,\"{\"\"salary\"\": 1}\"":             "id,doc\n1,\"{\"\"salary\"\": \"\"#\"\"}\"",
		"id,salary,n\n\"a\",91000,5555555555554444\n":   "id,salary,n\n\"a\",#,#\n",
	} {
		_, seen := answered(t, g, wire.CallTool, textResult(text))
		if got := strings.ReplaceAll(firstText(seen), scan.Mask, "#"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestStructuredContentIsMasked(t *testing.T) {
	var entry audit.Entry
	p := outboundPolicy(t, dataRules+"settings: {log_redacted: hash}")
	g := New(Options{Policy: p, Record: func(e audit.Entry) { entry = e }})
	for data, want := range map[string]string{
		`{"SALARY":1,"id":4111111111111112,"n":5555555555554444}`: `{"SALARY":"#","id":4111111111111112,"n":"#"}`,
		`{"s\u0061lary":{"a":[" x ",false,null]},"b":2}`:          `{"s\u0061lary":{"a":["#","#",null]},"b":2}`,
		`{"columns":["id","salary"],"rows":[[1,2],[3,4]]}`:        `{"columns":["id","salary"],"rows":[[1,"#"],[3,"#"]]}`,
		`[{"ssn":512346789,"to":"Kim <kim@example.com>"}]`:        `[{"ssn":"#","to":"Kim <#>"}]`,
	} {
		_, seen := answered(t, g, wire.CallTool, `{"content":[],"structuredContent":`+data+`}`)
		if got := strings.ReplaceAll(string(seen.Get("structuredContent").Raw()), scan.Mask, "#"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if len(entry.RedactedPatterns) == 0 || entry.RedactedPatterns[0].Hashes != nil {
			t.Errorf("the log has %v", entry.RedactedPatterns)
		}
		result, _ := wire.ParseValue([]byte(data))
		d := g.JudgeResult(policy.Call{Tool: "query"}, nil, result)
		if got := strings.ReplaceAll(string(d.Forward), scan.Mask, "#"); got != want {
			t.Errorf("a hook gets %s\nwant %s", got, want)
		}
	}
}

func TestFieldsLeaveTheProtocolAlone(t *testing.T) {
	rules := `outbound_rules: [{name: all, match: {fields: [name, text, type, tools]}, action: redact}]`
	g := New(Options{Policy: outboundPolicy(t, rules)})
	schema := `{"type":"object","properties":{"name":{"type":"string"}}}`
	for method, result := range map[string]string{
		wire.CallTool:   textResult("fine"),
		wire.ListTools:  `{"tools":[{"name":"a","description":"name: whose","inputSchema":` + schema + `}]}`,
		wire.Initialize: `{"capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"db"}}`,
	} {
		if _, seen := answered(t, g, method, result); string(seen.Raw()) != result {
			t.Errorf("%s: got %s", method, seen.Raw())
		}
	}
}

// FuzzMaskedJSON shows that JSON inside a text is still JSON after masking.
func FuzzMaskedJSON(f *testing.F) {
	f.Add(`[{"salary": 1, "a": "{\"k_dob\": [1, \"x\"]}", "b": "id,salary\n1,\"2\"", "c": "kim@example.com"}]`)
	f.Add("{\n\"columns\": [\n\"salary\",\n\"b\"\n],\n\"rows\": [[5555555555554444, \"+49 30 901820\"]]}")
	g := New(Options{Policy: outboundPolicy(f, dataRules+"secrets: {builtin: false}")})
	f.Fuzz(func(t *testing.T, text string) {
		_, seen := answered(t, g, wire.CallTool, textResult(text))
		isJSON := json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "[{")
		if isJSON && !json.Valid([]byte(firstText(seen))) {
			t.Fatalf("the client gets %s", firstText(seen))
		}
	})
}

func BenchmarkMaskRows(b *testing.B) {
	var rows []string
	for i := range 1000 {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"at":"2026-01-02 03:04","to":"k%[1]d@example.com","salary":9%[1]d}`, i))
	}
	result := textResult("[" + strings.Join(rows, ",\n") + "]")
	for name, rules := range map[string]string{"default": "", "personal and fields": dataRules} {
		b.Run(name, func(b *testing.B) {
			g := New(Options{Policy: outboundPolicy(b, "extends: [default]\n"+rules)})
			b.SetBytes(int64(len(result)))
			for b.Loop() {
				answered(b, g, wire.CallTool, result)
			}
		})
	}
}
