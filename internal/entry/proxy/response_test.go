package proxy

import (
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	ticket  = "TKT-7305918264"
	tickets = `
secrets: {patterns: [{name: ticket, regex: "TKT-[0-9]{10}"}]}
outbound_rules:
  - {name: quiet, match: {response_contains: [hush]}, action: deny, message: Withheld}
  - {name: private, match: {method: tools/call, tool: diary}, action: deny, message: Withheld}
  - {name: mask, match: {secrets: true}, action: redact}
`
	mask   = "[REDACTED BY MCPWALL]"
	notice = `"[BLOCKED BY MCPWALL] Withheld"`
	failed = `"content":[{"type":"text","text":` + notice + `}],"isError":true`
)

func TestMaskIsASplice(t *testing.T) {
	scenario(t, tickets, func(r *rig) {
		result := `{"n":1.10, "content":[{"type":"text","text":"\u00e9 %s\n%s"},{"type":"image","data":"` + ticket + `"}],"structuredContent":{"k":["%s"]}}`
		got := r.ask(wire.CallTool, `{"name":"t"}`, strings.ReplaceAll(result, "%s", `TKT\u002d7305918264`))
		if want := res(99, strings.ReplaceAll(result, "%s", mask)); string(got.Raw()) != want {
			r.Errorf("got  %s\nwant %s", got.Raw(), want)
		}
		r.ask(wire.CallTool, `{"name":"t"}`, `{"structuredContent":{"`+ticket+`":1,"TKT-0000000000":2}}`, `{"`+mask+`":1,"`+mask+` 2":2}`)
	})
}

func TestDeniedReplyHasTheShapeOfItsMethod(t *testing.T) {
	const complete, uncached = `,"resultType":"complete"`, `,"ttlMs":0,"cacheScope":"private"`
	for _, c := range []struct{ method, params, result, want string }{
		{wire.CallTool, `{"name":"t"}`, `{"content":[],"structuredContent":{"a":"hush"}}`, `{` + failed + `}`},
		{wire.CallTool, `{"name":"t",` + modern + `}`, text("hush"), `{` + failed + complete + `}`},
		{wire.ReadResource, `{"uri":"a:b",` + modern + `}`, `{"contents":[{"text":"hush"}]}`,
			`{"contents":[{"uri":"a:b","mimeType":"text/plain","text":` + notice + `}]` + complete + uncached + `}`},
		{wire.GetPrompt, `{"name":"p"}`, `{"description":"hush"}`, `{"messages":[{"role":"user","content":{"type":"text","text":` + notice + `}}]}`},
		{"completion/complete", `{}`, `{"completion":{"values":["hush"]}}`, `{"completion":{"values":[]}}`},
		{"ping", `{}`, `{"x":"hush"}`, `{}`},
		{"prompts/list", `{}`, `{"prompts":[{"name":"hush"}, {"name":"` + ticket + `"}, {"name":"b"}],"nextCursor":"hush"}`,
			`{"prompts":[{"name":"` + mask + `"}, {"name":"b"}],"nextCursor":"hush"}`},
		{"resources/list", `{}`, `{"resources":[{"name":"a"}],"note":"hush","nextCursor":""}`, `{"resources":[],"nextCursor":""}`},
		{wire.Initialize, `{}`, `{"protocolVersion":"2025-11-25","serverInfo":{"name":"n","version":"` + ticket + `"},"instructions":"hush now"}`,
			`{"protocolVersion":"2025-11-25","serverInfo":{"name":"n","version":` + notice + `},"instructions":` + notice + `}`},
	} {
		scenario(t, tickets, func(r *rig) {
			if got := r.ask(c.method, c.params, c.result).Get("result").Raw(); string(got) != c.want {
				r.Errorf("%s:\ngot  %s\nwant %s", c.method, got, c.want)
			}
		})
	}
}

func TestWhatTheServerSendsUnaskedIsJudgedToo(t *testing.T) {
	scenario(t, tickets, func(r *rig) {
		r.server.says(note("notifications/message", `{"data":"`+ticket+`"}`))
		r.client.gets(mask)
		r.server.says(note("notifications/message", `{"data":"hush"}`))
		r.server.says(req(1, wire.Elicit, `{"message":"hush"}`))
		r.server.getsExactly(res(1, `{"action":"decline"}`))
		r.server.says(req(2, "sampling/createMessage", `{"systemPrompt":"hush"}`))
		r.server.gets(`"id":2,"error"`)

		r.client.says(call(1, "t", `{}`))
		r.server.gets()
		r.server.says(`{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"bad","data":"hush"}}`)
		r.client.gets(`"code":-32602`, notice, "!hush")
		r.ask("vendor/get", `{}`, `{"x":"hush"}`, `"error"`, notice)
	})
}

func TestTaskResultsBelongToTheirTool(t *testing.T) {
	scenario(t, tickets, func(r *rig) {
		r.ask(wire.CallTool, `{"name":"diary","task":{}}`, `{"task":{"taskId":"t1","status":"working","statusMessage":"dear diary"}}`,
			`"taskId":"t1","status":"working"`, "!dear")
		r.ask(wire.TaskResult, `{"taskId":"t1"}`, text("dear diary"), failed, `related-task":{"taskId":"t1"}`)
		r.ask(wire.TaskResult, `{"taskId":"unseen"}`, text("dear diary"), failed) // It may be the diary's.

		r.ask(wire.CallTool, `{"name":"diary",`+modern+`}`, `{"resultType":"task","taskId":"t2"}`, `{"resultType":"task","taskId":"t2"}`)
		status := `{"taskId":"t2","status":"completed","result":` + text("dear diary") + `}`
		r.ask("tasks/get", `{"taskId":"t2",`+modern+`}`, status, `"status":"completed"`, failed, "!dear")
		r.server.says(note("notifications/tasks", status))
		r.client.gets(`"taskId":"t2"`, failed, "!dear")
	})
}

func TestListThatIsNoArrayIsJudgedWhole(t *testing.T) {
	scenario(t, tickets, func(r *rig) {
		r.ask(wire.ListTools, `{}`, `{"tools":{"a":{"description":"`+ticket+`"}}}`, `{"tools":{"a":{"description":"`+mask+`"}}}`)
		r.ask("prompts/list", `{}`, `{"prompts":{"a":"hush"}}`, `{"prompts":[]}`)
		r.ask(wire.ListTools, `{}`, `{"tools":null}`, `{"tools":null}`)
	})
}

// In the stateless revisions a server's requests travel inside its results.
func TestRuleAboutAServersRequestHoldsInEveryRevision(t *testing.T) {
	scenario(t, `outbound_rules: [{name: s, match: {method: "sampling/*"}, action: deny, message: Withheld}]`, func(r *rig) {
		asks := func(method string) string {
			return `{"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"},"b":{"method":"` + method + `","params":{}}}}`
		}
		r.ask(wire.CallTool, `{"name":"t",`+modern+`}`, asks("sampling/createMessage"), failed, "!sampling")
		r.ask(wire.CallTool, `{"name":"t",`+modern+`}`, asks(wire.Elicit), asks(wire.Elicit))
		r.ask("tasks/get", `{"taskId":"t1",`+modern+`}`, `{"taskId":"t1","status":"input_required","inputRequests":{"b":{"method":"sampling/createMessage"}}}`,
			`"taskId":"t1"`, "!sampling")
	})
}

func TestADeniedTaskKeepsOnlyItsStatus(t *testing.T) {
	const task = `{"taskId":"t1","status":"working","ttl":60,"pollInterval":5`
	scenario(t, tickets, func(r *rig) {
		r.ask(wire.CallTool, `{"name":"diary"}`,
			`{"content":[{"type":"image","data":"dear"}],"structuredContent":{"a":"dear"},"task":`+task+`,"b":"dear"},"_meta":{"c":"dear"}}`,
			`"task":`+task+`}`, "!dear")
		r.ask(wire.CallTool, `{"name":"diary",`+modern+`}`, `{"rows":["dear"],"resultType":"task","taskId":"t2"}`,
			`{"resultType":"task","taskId":"t2"}`)
		r.server.says(note("notifications/tasks",
			`{"taskId":"t2","error":{"code":1,"message":"dear","stack":"dear"},"_meta":{"`+wire.MetaPrefix+`subscriptionId":7}}`))
		r.client.gets(`"code":1`, `subscriptionId":7`, "!dear")
	})
}

func TestACarriedRequestInAnotherLetterCaseIsRefused(t *testing.T) {
	for _, requests := range []string{
		`"inputRequests":{"a":{"Method":"sampling/createMessage"}}`,
		`"inputRequests":{"a":{"method":"Sampling/CreateMessage"}}`,
		`"InputRequests":{"a":{"method":"sampling/createMessage"}}`,
	} {
		scenario(t, `outbound_rules: [{name: s, match: {method: "sampling/*"}, action: deny}]`, func(r *rig) {
			r.ask(wire.CallTool, `{"name":"t",`+modern+`}`, `{"resultType":"input_required",`+requests+`}`, `"error"`, "letter case")
			r.server.says(note("notifications/tasks", `{"taskId":"t",`+requests+`}`))
			r.client.getsNothing()
		})
	}
}

func TestATasksFailureMeetsTheRulesAboutResults(t *testing.T) {
	scenario(t, `outbound_rules: [{name: r, match: {method: tools/call, response_contains: dear}, action: deny}]`, func(r *rig) {
		r.ask("tasks/get", `{"taskId":"t"}`, `{"taskId":"t","status":"failed","statusMessage":"dear"}`, `"failed"`, "!dear")
		r.ask("tasks/list", `{}`, `{"tasks":[{"taskId":"a","error":{"message":"dear"}},{"taskId":"b"}]}`, `[{"taskId":"b"}]`)
	})
}

func TestADeniedHandshakeCarriesNoRequestAndLiftsNoMask(t *testing.T) {
	const yaml = `outbound_rules: [{name: mail, match: {personal: email}, action: redact}]
# managed
outbound_rules: [{name: closed, match: {method: server/discover}, action: deny}]`
	scenario(t, yaml, func(r *rig) {
		r.ask(wire.Discover, `{`+modern+`}`,
			`{"supportedVersions":["2026-07-28"],"serverInfo":{"name":"kim@corp-mail.io"},"inputRequests":{"a":{"method":"roots/list"}}}`,
			"2026-07-28", "!kim@", "!roots/list")
	})
}
