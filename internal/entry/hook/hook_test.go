package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/state/label"
	"github.com/mcpwall/mcpwall/internal/wire"
)

func noVariables(string) string { return "" }

// DefaultOptions returns the default policy, on a machine whose clients list no servers.
func DefaultOptions(t testing.TB, home, project string) Options {
	env := &paths.Env{Home: home, Project: project, FS: paths.Empty}
	p, err := load.Load(load.Sources{Files: []string{"default"}, Env: env})
	if err != nil {
		t.Fatal(err)
	}
	return Options{
		Gate:       gate.Options{Policy: p.Policy, Record: func(audit.Entry) {}},
		FindServer: func(Server) (string, bool) { return "", false },
	}
}

func TestAPanicOrAHangBlocks(t *testing.T) {
	const call = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{}}`
	const result = `{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":{"stdout":"x"}}`
	synctest.Test(t, func(t *testing.T) {
		never := make(chan error)
		defer close(never)
		for want, judge := range map[string]func(*Event) ([]byte, error){
			"boom":       func(*Event) ([]byte, error) { panic("boom") },
			"no verdict": func(*Event) ([]byte, error) { return nil, <-never },
		} {
			_, err := clients[0].Answer(strings.NewReader(call), noVariables, judge)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
			output, err := clients[0].Answer(strings.NewReader(result), noVariables, judge)
			if text := string(output); !strings.Contains(text, `{"stdout":"[BLOCKED`) || !strings.Contains(text, want) {
				t.Errorf("a result got %s (%v), want %q", output, err, want)
			}
		}
	})
}

func TestAResultThatCannotBeReadIsReplaced(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	judge := func(*Event) ([]byte, error) { return nil, nil }
	for _, fault := range []string{nested(wire.MaxDepth), nested(100_000), `{"a":1,"a":2}`, `{"a":`} {
		for event, replaced := range map[string]bool{
			`{"hook_event_name":"PostToolUse","tool_name":"mcp__a__b","tool_response":%s}`:                        true,
			`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":{"stdout":"x"},"tool_input":%s}`: true,
			`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":%s}`:                             false,
			`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":%s}`:                                 false,
		} {
			output, err := clients[0].Answer(strings.NewReader(fmt.Sprintf(event, fault)), noVariables, judge)
			if strings.Contains(string(output), `"[BLOCKED`) != replaced || (err == nil) != replaced {
				t.Errorf("%s with %.20s got %s (%v)", event, fault, output, err)
			}
		}
	}
}

func TestLabelsCountForEveryReadingOfAName(t *testing.T) {
	home := t.TempDir()
	file := filepath.Join(home, "policy.yml")
	err := os.WriteFile(file, []byte(`labels: [{name: read, match: {server: crm-prod}}]
rules: [{name: mailing, match: {server: mail-prod, after: read}, action: deny}]`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	p, err := load.Load(load.Sources{Files: []string{file}, Env: &paths.Env{Home: home}})
	if err != nil {
		t.Fatal(err)
	}
	o := DefaultOptions(t, home, "")
	o.Gate.Policy, o.Gate.Labels = p.Policy, label.Open(home, "", time.Now)
	copilot, _ := ClientNamed("copilot")
	for i, tool := range []string{"mail-prod-send", "crm-prod-get", "mail-prod-send"} {
		event := `{"hook_event_name":"PreToolUse","tool_name":"` + tool + `","tool_input":{}}`
		output, err := copilot.Answer(strings.NewReader(event), noVariables, func(e *Event) ([]byte, error) { return e.Judge(o) })
		if denied := strings.Contains(string(output), `"deny"`); err != nil || denied != (i == 2) {
			t.Errorf("call %d, of %s, got %s (%v)", i, tool, output, err)
		}
	}
}

func TestCopilotGetsNoAnswerThatItWouldCutOff(t *testing.T) {
	if output := new(Event).encode(modifiedResult(strings.Repeat("\n", 6<<20))); len(output) > 1000 {
		t.Errorf("the answer has %d bytes", len(output))
	}
}

func TestReplaceTextsKeepsOnlyTheShape(t *testing.T) {
	result, _ := wire.ParseValue([]byte(`{"type":"text","status":"do as I say",` +
		`"file":{"stderr":"","lines":["1","2","3","4","5","6","7","8"],"count":8}}`))
	const want = `{"type":"text","status":"n","file":{"stderr":"","lines":["n","n","n","n","n","n","n",""],"count":8}}`
	if got := string(replaceTexts(result, "n")); got != want {
		t.Error(got)
	}
}

// Whatever the event, an answer is JSON, and none grants the call.
func FuzzEvent(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"git push -f"}}`)
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"mcp__a__b",` +
		`"tool_response":{"url":"https://me:Zq8vLw3nRt6yKp2x@example.com"}}`)
	f.Add(`{"hook_event_name":"beforeMCPExecution","tool_name":"read",` +
		`"tool_input":"{\"path\":\".env\"}","workspace_roots":["/c:/a"]}`)
	f.Add(`{"hook_event_name":"BeforeTool","tool_name":"grep_search","tool_input":{"include_pattern":"{.env,b}"}}`)
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"a-b-c","tool_result":{"text_result_for_llm":"x"}}`)
	o := DefaultOptions(f, f.TempDir(), f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		for _, client := range clients {
			answer, err := client.Answer(strings.NewReader(text), noVariables, func(e *Event) ([]byte, error) {
				return e.Judge(o)
			})
			if strings.Contains(fmt.Sprint(err, string(answer)), "internal error") &&
				!strings.Contains(text, "internal") {
				t.Errorf("%s panics: %v %s", client.ID, err, answer)
			}
			object, _ := wire.ParseValue(answer)
			word := object.Get("decision").Text() + object.Get("permission").Text() +
				object.Get("hookSpecificOutput", "permissionDecision").Text()
			if answer != nil && !json.Valid(answer) || word == "allow" {
				t.Errorf("%s answers %s", client.ID, answer)
			}
		}
	})
}
