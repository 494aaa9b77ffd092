package proxy

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/state"
	"github.com/mcpwall/mcpwall/internal/state/approval"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/state/label"
	"github.com/mcpwall/mcpwall/internal/state/pin"
	"github.com/mcpwall/mcpwall/internal/state/undo"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A rig runs the real proxy, gate and policy under a fake clock, and plays both of their peers.
type rig struct {
	*testing.T
	home           string
	gate           *gate.Gate
	client, server *end
	ended          chan struct{}
	hungUp         atomic.Bool

	mu       sync.Mutex
	log      []audit.Entry
	warnings []string
}

// An end is one peer's side of a connection.
type end struct {
	t *testing.T
	*io.PipeReader
	input    *io.PipeWriter
	received chan string
}

func newEnd(t *testing.T) *end {
	r, w := io.Pipe()
	return &end{t, r, w, make(chan string, 4096)}
}

func (e *end) Write(line []byte) (int, error) { return len(line), e.Send(line) }
func (e *end) Stop() int                      { e.input.Close(); return 0 }

func (e *end) Send(line []byte) error {
	e.received <- strings.TrimSuffix(string(line), "\n")
	return nil
}

// says sends a line, and returns once the proxy has done all that it will do about it.
func (e *end) says(line string) {
	_, _ = io.WriteString(e.input, line+"\n")
	synctest.Wait()
}

// gets takes the next line, which must hold each of the parts, or lack those that start with "!".
func (e *end) gets(parts ...string) wire.Value {
	e.t.Helper()
	if synctest.Wait(); len(e.received) == 0 {
		e.t.Fatalf("nothing arrived; want %q", parts)
	}
	line := <-e.received
	holds(e.t, line, parts...)
	v, err := wire.ParseValue([]byte(line))
	if err != nil {
		e.t.Fatalf("%s: %v", line, err)
	}
	return v
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, lacks := strings.CutPrefix(part, "!"); strings.Contains(text, part) == lacks {
			t.Fatalf("got %s\nwant %q", text, parts)
		}
	}
}

func (e *end) getsExactly(line string) {
	e.t.Helper()
	if got := string(e.gets().Raw()); got != line {
		e.t.Fatalf("got  %s\nwant %s", got, line)
	}
}

func (e *end) getsNothing() {
	e.t.Helper()
	if synctest.Wait(); len(e.received) > 0 {
		e.t.Fatalf("got %s, want nothing", <-e.received)
	}
}

// scenario runs a test on a connection with the given policy. Nothing may be left unread at its end.
func scenario(t *testing.T, yaml string, test func(*rig)) {
	t.Helper()
	scenarioIn(t, t.TempDir(), yaml, test)
}

func scenarioIn(t *testing.T, home, yaml string, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, home: home, client: newEnd(t), server: newEnd(t), ended: make(chan struct{})}
		warn := func(line string) { r.mu.Lock(); r.warnings = append(r.warnings, line); r.mu.Unlock() }
		r.gate = gate.New(gate.Options{
			Policy: r.load(yaml), Server: "notes", Approvals: approval.Open(home, time.Now),
			Pins:   pin.Open(r.pins(), "", func(err error) { t.Error(err) }),
			Labels: label.Open(home, "", time.Now), Undo: undo.Open(home),
			Record: func(e audit.Entry) { r.mu.Lock(); r.log = append(r.log, e); r.mu.Unlock() },
		})
		go func() {
			Run(t.Context(), Options{Gate: r.gate, Server: r.server, Input: r.client, Output: r.client, Warn: warn, HungUp: r.hungUp.Load})
			close(r.ended)
		}()
		defer r.client.Stop()
		defer r.server.Stop()
		test(r)
		r.client.getsNothing()
		r.server.getsNothing()
	})
}

func (r *rig) pins() pin.File { return pin.FileFor(r.home, "notes", nil) }

// load compiles a policy. What follows a line "# project" or "# managed" is that file.
func (r *rig) load(yaml string) *policy.Policy {
	r.Helper()
	sources := load.Sources{Env: &paths.Env{Home: r.home, Project: filepath.Join(r.home, "app"), FS: paths.OS}}
	write := func(name, text string) string {
		path := filepath.Join(r.home, name)
		if err := os.WriteFile(path, []byte("version: 1\n"+text), 0o600); err != nil {
			r.Fatal(err)
		}
		return path
	}
	own, managed, hasManaged := strings.Cut(yaml, "# managed\n")
	if own, project, hasProject := strings.Cut(own, "# project\n"); hasProject {
		r.write(".mcpwall/config.yml", own)
		r.write("app/"+load.ProjectFileName, project)
	} else {
		sources.Files = []string{write("policy.yml", own)}
	}
	if hasManaged {
		sources.Managed = write("managed.yml", managed)
	}
	p, err := load.Load(sources)
	if err != nil {
		r.Fatal(err)
	}
	return p.Policy
}

// logged returns the audit entries so far, a line each.
func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var out strings.Builder
	for _, e := range r.log {
		fmt.Fprintf(&out, "%s %s %s rule=%s would=%s id=%s args=%s %v %s %s %s\n",
			e.Action, e.Method, e.Tool, e.Rule, e.Would, e.ID, e.Args, e.RedactedPatterns, e.Matched, e.Message, e.Exception)
	}
	return out.String()
}

// lastEntry returns the latest audit entry of a call.
func (r *rig) lastEntry() audit.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range slices.Backward(r.log) {
		if !e.Outbound {
			return e
		}
	}
	return audit.Entry{}
}

// write puts a file into the home folder.
func (r *rig) write(name, content string) {
	r.Helper()
	if err := state.WriteFile(filepath.Join(r.home, name), []byte(content)); err != nil {
		r.Fatal(err)
	}
}

func command(text string) string { return `{"command":` + string(wire.Quote(text)) + `}` }

// runs and stops are passes and refuses for a shell command, which is never run.
func (r *rig) runs(text string) {
	r.Helper()
	r.ask(wire.CallTool, `{"name":"run_command","arguments":`+command(text)+`}`, `{}`, `"result":{}`)
}

func (r *rig) stops(text string, parts ...string) {
	r.Helper()
	r.client.says(call(98, "run_command", command(text)))
	r.client.gets(append(parts, `"id":98,"error"`)...)
	r.server.getsNothing()
}

// answers makes a call that must be asked about, and answers the question. It reports whether the call went on.
func (r *rig) answers(text, answer string, parts ...string) bool {
	r.Helper()
	r.client.says(call(97, "run_command", command(text)))
	r.client.says(res(r.client.gets(append(parts, wire.Elicit)...).Get("id").Text(), answer))
	wentOn := len(r.server.received) > 0
	if wentOn {
		r.server.gets()
		r.server.says(res(97, `{}`))
	}
	r.client.gets(`"id":97`)
	return wentOn
}

// ask has the client send a request that must reach the server, and returns what it gets for the server's result.
func (r *rig) ask(method, params, result string, parts ...string) wire.Value {
	r.Helper()
	r.client.says(req(99, method, params))
	r.server.getsExactly(req(99, method, params))
	r.server.says(res(99, result))
	return r.client.gets(parts...)
}

func (r *rig) passes(tool string) {
	r.Helper()
	r.ask(wire.CallTool, `{"name":"`+tool+`"}`, `{}`, `"result":{}`)
}

func (r *rig) refuses(tool string, parts ...string) {
	r.Helper()
	r.client.says(call(98, tool, `{}`))
	r.client.gets(append(parts, `"id":98,"error"`)...)
	r.server.getsNothing()
}

func (r *rig) hasEnded() bool {
	synctest.Wait()
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

func idText[ID int | string](id ID) []byte {
	text, _ := json.Marshal(id)
	return text
}

func req[ID int | string](id ID, method, params string) string {
	return string(wire.RequestOf(idText(id), method, []byte(params)))
}

func res[ID int | string](id ID, result string) string {
	return string(wire.ResultReply(idText(id), []byte(result)))
}

func note(method, params string) string { return string(wire.RequestOf(nil, method, []byte(params))) }

func call(id int, tool, arguments string) string {
	return req(id, wire.CallTool, `{"name":"`+tool+`","arguments":`+arguments+`}`)
}

func cancel[ID int | string](id ID) string {
	return note(wire.Cancelled, `{"requestId":`+string(idText(id))+`}`)
}

func array(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }

func text(s string) string { return `{"content":[{"type":"text","text":"` + s + `"}]}` }

const modern = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
