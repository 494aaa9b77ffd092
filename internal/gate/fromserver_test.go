package gate

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// The gate's scenarios are in package proxy, where both peers can be played.

// FuzzResponse shows that whatever a server answers, the client gets one readable reply under its
// own id, in which no rule would find anything more.
func FuzzResponse(f *testing.F) {
	home := f.TempDir()
	file := filepath.Join(home, "policy.yml")
	err := os.WriteFile(file, []byte(`version: 1
secrets: {patterns: [{name: ticket, regex: "TKT"}]}
rules: [{name: hidden, match: {tool: h}, action: hide}]
outbound_rules:
  - {name: quiet, match: {response_contains: [hush]}, action: deny, message: Withheld}
  - {name: mask, match: {secrets: true}, action: redact}
`), 0o600)
	if err != nil {
		f.Fatal(err)
	}
	p, err := load.Load(load.Sources{Files: []string{file}, Env: &paths.Env{Home: home, FS: paths.OS}})
	if err != nil {
		f.Fatal(err)
	}
	methods := []string{wire.CallTool, wire.ListTools, wire.Initialize, wire.ReadResource, wire.TaskResult, "tasks/get", "tasks/list", "prompts/list", "vendor/get"}
	for i := range methods {
		for _, outcome := range []string{
			`"result":{"content":[{"type":"text","text":"a TKT\n"},{"type":"image","data":"TKT"}],"structuredContent":{"TKT":"TKT","TKT ":1}}`,
			`"result":{"tools":[{"name":"h"},{"name":"a","title":"hush"},{"name":"TKT"},7],"prompts":{"a":1},"tasks":[{"taskId":"t"}],"nextCursor":""}`,
			`"result":{"taskId":"t","status":"working","task":{"taskId":"t"},"instructions":"hush","result":{"a":"TKT"},"inputRequests":{"k":{"method":"roots/list"}}}`,
			`"error":{"code":1,"message":"hush","data":["TKT"]}`,
		} {
			f.Add(uint8(i), outcome)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, outcome string) {
		messages, _ := wire.Parse([]byte(`{"jsonrpc":"2.0","id":1,` + outcome + `}`))
		if len(messages) != 1 || messages[0].Err != nil || messages[0].Kind != wire.Reply {
			return
		}
		to := RequestInfo{ID: []byte("1"), Method: methods[int(which)%len(methods)]}
		d := New(Options{Policy: p.Policy}).FromServer(&messages[0], to)
		out := d.Forward
		again, _ := wire.Parse(out)
		switch {
		case d.Rule == "internal_error":
			t.Fatal(d.Message)
		case len(again) != 1 || again[0].Err != nil || string(again[0].ID.Raw()) != "1":
			t.Fatalf("the client gets %s", out)
		case d.Passes() != bytes.Equal(out, messages[0].Root.Raw()):
			t.Fatalf("the action is %v, and the client gets %s", d.Action, out)
		}
		if d := New(Options{Policy: p.Policy}).FromServer(&again[0], to); d.Rule == "quiet" || d.Rule == "mask" {
			t.Fatalf("rule %s still matches %s", d.Rule, out)
		}
	})
}
