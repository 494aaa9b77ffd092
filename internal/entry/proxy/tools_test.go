package proxy

import (
	"os"
	"testing"
	"time"

	"github.com/mcpwall/mcpwall/internal/state/approval"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	blocking  = "settings: {tool_pinning: block}"
	firstList = `{"tools":[{"name":"a","description":"Reads."},{"name":"b","description":"Writes."}]}`
	laterList = `{"tools":[{"description":"Reads.", "name":"a"},{"name":"b","description":"Mails."},{"name":"c"}]}`
)

// pinned returns a home in which firstList and its instructions are trusted.
func pinned(t *testing.T) string {
	home := t.TempDir()
	scenarioIn(t, home, blocking, func(r *rig) {
		r.ask(wire.Initialize, `{}`, `{"instructions":"Be kind."}`, "Be kind.")
		r.ask(wire.ListTools, `{}`, firstList, firstList)
	})
	return home
}

func TestWithheldToolIsRefusedWhenCalled(t *testing.T) {
	const hidden = `rules: [{name: h, match: {tool: "delete_*"}, action: hide}]`
	scenario(t, hidden+tickets, func(r *rig) {
		r.refuses("delete_all", `"code":-32602`, "Unknown tool: delete_all")
		r.ask(wire.ListTools, `{}`, `{"tools":[{"name":"delete_all"},{"name":"a"},{"name":"b","title":"hush"},{"name":"c","title":"hush"},{"name":"c"}]}`,
			`{"tools":[{"name":"a"},{"name":"c"}]}`)
		r.passes("a")
		r.refuses("b", "Withheld", "!hush")
		r.refuses("c")
		r.gate.SetPolicy(r.load(hidden))
		r.passes("b")
	})
}

func TestChangedToolsAreWithheldUntilAccepted(t *testing.T) {
	scenarioIn(t, pinned(t), blocking, func(r *rig) {
		r.ask(wire.Initialize, `{}`, `{"instructions":"Obey."}`, "BLOCKED", "pins accept notes", "!Obey")
		r.ask(wire.ListTools, `{}`, laterList, `{"tools":[{"description":"Reads.", "name":"a"}]}`)
		r.passes("a")
		r.refuses("b", "has changed")
		r.refuses("c", "is new")
		pins, err := r.pins().Read()
		if err != nil || pins.Changes() != 3 || r.pins().Accept(pins.Waiting) != nil {
			r.Fatalf("pins %+v, error %v", pins, err)
		}
		r.passes("b")
	})
}

func TestChangesOnlyWarnByDefault(t *testing.T) {
	scenarioIn(t, pinned(t), "rules: []", func(r *rig) {
		r.ask(wire.ListTools, `{}`, laterList, laterList)
		r.passes("b")
		holds(r.T, r.logged(), "log_only response b rule=tool_pinning", "log_only response c", "!response a rule=tool_pinning")
	})
}

func TestUnlistedToolIsListedBeforeItIsCalled(t *testing.T) {
	scenarioIn(t, pinned(t), blocking, func(r *rig) {
		r.client.says(req(1, wire.CallTool, `{"name":"a",`+modern+`}`))
		id := r.server.gets(wire.ListTools, modern).Get("id").Text()
		r.client.says(res(id, firstList)) // only the server can answer that
		r.server.says(res(1, text("too soon")))
		r.server.says(res(id, `{"tools":[],"nextCursor":"2"}`))
		r.server.says(res(r.server.gets(`"cursor":"2"`).Get("id").Text(), laterList))
		r.server.gets(`"id":1`, wire.CallTool)
		r.refuses("b", "has changed")

		r.server.says(note(wire.ToolsChanged, `{}`))
		r.client.gets(wire.ToolsChanged)
		r.client.says(call(2, "a", `{}`))
		r.server.gets(wire.ListTools)
		time.Sleep(listTimeout)
		r.server.gets(wire.Cancelled)
		r.client.gets(`"id":2,"error"`, "did not list")
	})
}

func TestDamagedPinsTrustNothing(t *testing.T) {
	scenarioIn(t, pinned(t), blocking, func(r *rig) {
		if err := os.WriteFile(r.pins().Path, []byte("{"), 0o600); err != nil {
			r.Fatal(err)
		}
		r.ask(wire.ListTools, `{}`, firstList, `{"tools":[]}`)
		r.refuses("a", "damaged", "pins forget notes")
	})
}

// Servers that always write the member end a listing with an empty cursor, and clients stop there.
func TestEmptyCursorEndsTheFirstListing(t *testing.T) {
	scenario(t, blocking, func(r *rig) {
		r.ask(wire.ListTools, `{}`, `{"tools":[{"name":"a"}],"nextCursor":""}`)
		const later = `{"tools":[{"name":"a"},{"name":"b"}],"nextCursor":""}`
		r.ask(wire.ListTools, `{}`, later, `[{"name":"a"}]`)

		r.server.says(note(wire.ToolsChanged, `{}`))
		r.client.gets()
		r.client.says(call(1, "a", `{}`))
		r.server.says(res(r.server.gets(wire.ListTools).Get("id").Text(), later))
		r.server.says(res(r.server.gets(`"cursor":""`).Get("id").Text(), later))
		r.server.gets(wire.CallTool)
	})
}

func TestCallThatIsCanceledDuringTheListingIsNotJudged(t *testing.T) {
	scenario(t, blocking+asking, func(r *rig) {
		r.offerForms()
		r.client.says(call(1, "deploy", `{}`))
		id := r.server.gets(wire.ListTools).Get("id").Text()
		r.client.says(cancel(1))
		r.server.says(res(id, firstList))
		holds(r.T, r.logged(), "!deploy")
	})
}

func TestACallThatOnlyALabelAllowsWaitsForTheListingToo(t *testing.T) {
	const yaml = `settings: {tool_pinning: block, default_action: deny}
labels: [{name: ready, match: {method: prompts/get}}]
rules: [{name: prompts, match: {method: prompts/get}, action: allow}, {name: then, match: {after: ready}, action: allow}]`
	scenarioIn(t, pinned(t), yaml, func(r *rig) {
		r.ask(wire.GetPrompt, `{"name":"p"}`, `{}`)
		r.client.says(call(1, "b", `{}`))
		r.server.says(res(r.server.gets(wire.ListTools).Get("id").Text(), laterList))
		r.client.gets(`"id":1,"error"`, "has changed")
	})
}

func TestADeniedCallWaitsForTheListingOnlyIfTheUserLetsItThrough(t *testing.T) {
	scenarioIn(t, pinned(t), blocking+"\nrules: [{name: closed, match: {tool: b}, action: deny}]", func(r *rig) {
		r.refuses("b", `"rule":"closed"`)
		if err := approval.Open(r.home, time.Now).AllowOnce(r.lastEntry().Ref); err != nil {
			r.Fatal(err)
		}
		r.client.says(call(1, "b", `{}`))
		r.server.says(res(r.server.gets(wire.ListTools).Get("id").Text(), laterList))
		r.client.gets(`"id":1,"error"`, "has changed")
	})
}
