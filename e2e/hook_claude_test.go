package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// A toolUse is a call that the scripted model makes.
type toolUse struct {
	name  string
	input object
}

// claudeUses runs the real Claude Code against a scripted model on loopback, which makes the calls
// one after another. It returns what the model was given as the result of each.
func (s *sandbox) claudeUses(uses ...toolUse) []string {
	s.t.Helper()
	var mu sync.Mutex
	results := make([]string, len(uses))
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Tools    []json.RawMessage
			Messages []struct{ Content json.RawMessage }
		}
		if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&request) != nil {
			http.NotFound(w, r)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		next := 0
		for _, m := range request.Messages {
			var blocks []struct {
				ID string `json:"tool_use_id"`
			}
			_ = json.Unmarshal(m.Content, &blocks) // plain text holds no result
			for _, block := range blocks {
				var i int
				if _, err := fmt.Sscanf(block.ID, "toolu_%d", &i); err == nil {
					results[i], next = string(m.Content), i+1
				}
			}
		}
		block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
		if len(request.Tools) > 0 && next < len(uses) {
			block = object{"type": "tool_use", "id": "toolu_" + strconv.Itoa(next), "name": uses[next].name, "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": toJSON(uses[next].input)}, "tool_use"
		}
		usage := object{"input_tokens": 1, "output_tokens": 1}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range []object{
			{"type": "message_start", "message": object{"id": "msg_" + strconv.Itoa(next), "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}},
			{"type": "content_block_start", "index": 0, "content_block": block},
			{"type": "content_block_delta", "index": 0, "delta": delta},
			{"type": "content_block_stop", "index": 0},
			{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
			{"type": "message_stop"},
		} {
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], toJSON(event))
		}
	}))
	defer model.Close()
	s.env = append(s.env, "ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=scripted")
	s.claude("--print", "go", "--permission-mode", "default", "--allowedTools", "Bash,Read,Edit,Grep,Glob,mcp__plain,mcp__guarded")
	mu.Lock()
	defer mu.Unlock()
	return results
}

func TestHookInRealClaudeCode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the calls are for a POSIX shell")
	}
	s := newSandbox(t)
	s.write("~/.mcpwall/config.yml", `version: 1
extends: [default]
rules: [{name: touch, match: {command: {program: touch}}, action: ask}]
outbound_rules: [{name: plans, match: {response_contains: [merger]}, action: deny}]
`)
	hooks := []object{{"matcher": ".*", "hooks": []object{{"type": "command", "command": "'" + s.binary + "' hook claude-code"}}}}
	s.write("~/.claude/settings.json", toJSON(object{"hooks": object{"PreToolUse": hooks, "PostToolUse": hooks}}))
	mock := s.mock(mockScript{Tools: map[string]mockTool{"token": {Text: "is " + fakeToken()}, "plans": {Text: "the merger"}}})
	wrapped := s.wrap(mock.command, "--name", "guarded")
	s.write("~/.claude.json", toJSON(object{"mcpServers": object{
		"plain":   object{"command": mock.command[0], "args": mock.command[1:]},
		"guarded": object{"command": wrapped[0], "args": wrapped[1:]},
	}}))
	key, token, plans := s.write("~/.ssh/id_rsa", "private words"), s.write("token.txt", "is "+fakeToken()), s.write("plans.txt", "the merger")
	s.write("long.txt", "is "+fakeToken()+strings.Repeat("\nfiller", 10_000))
	const blocked = "[BLOCKED BY MCPWALL]"
	steps := []struct {
		toolUse
		want string
	}{
		{toolUse{"Bash", object{"command": "echo hello"}}, "hello"},
		{toolUse{"Bash", object{"command": "cat ~/.ssh/id_rsa"}}, "block-ssh-keys"},
		{toolUse{"Read", object{"file_path": key}}, "block-ssh-keys"},
		{toolUse{"Bash", object{"command": "touch made"}}, "mcpwall: allow this call?"},      // and nobody is there to say yes
		{toolUse{"Write", object{"file_path": s.path("new"), "content": "x"}}, "permission"}, // silence leaves the client's own prompt in place
		{toolUse{"Bash", object{"command": "cat token.txt"}}, "is " + maskedSecret},
		{toolUse{"Bash", object{"command": "cat long.txt"}}, "is " + maskedSecret},
		{toolUse{"Read", object{"file_path": token}}, "is " + maskedSecret},
		{toolUse{"Grep", object{"pattern": "is", "path": token, "output_mode": "content"}}, "is " + maskedSecret},
		{toolUse{"Bash", object{"command": "cat plans.txt"}}, blocked},
		{toolUse{"Read", object{"file_path": plans}}, blocked},
		{toolUse{"Grep", object{"pattern": "the", "path": plans, "output_mode": "content"}}, blocked},
		{toolUse{"mcp__plain__token", object{}}, "is " + maskedSecret},
		{toolUse{"mcp__plain__plans", object{}}, blocked},
		{toolUse{"mcp__guarded__token", object{}}, "is " + maskedSecret},
	}
	var uses []toolUse
	for _, step := range steps {
		uses = append(uses, step.toolUse)
	}
	for i, result := range s.claudeUses(uses...) {
		leaks := strings.Contains(result, fakeToken()) || strings.Contains(result, "merger") || strings.Contains(result, "private words")
		if leaks || !strings.Contains(result, steps[i].want) {
			t.Errorf("%v: the model got %.600s", uses[i], result)
		}
	}
	calls := map[string]int{}
	for _, e := range s.auditLog() {
		if e.Method == "tools/call" && e.Tool == "token" {
			calls[e.Server]++
		}
	}
	if calls["plain"] != 1 || calls["guarded"] != 1 {
		t.Errorf("calls judged: %v", calls)
	}
}
