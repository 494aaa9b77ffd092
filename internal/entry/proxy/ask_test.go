package proxy

import (
	"strings"
	"testing"
	"time"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/state/approval"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	asking = `
rules:
  - {name: deploys, match: {tool: deploy}, action: ask, message: Deploys reach customers}
  - {name: forced, match: {arguments: {force: {regex: "true"}}}, action: ask}
`
	yes    = `{"action":"accept","content":{"approve":true}}`
	always = `{"action":"accept","content":{"approve":true,"remember":true}}`
)

func (r *rig) offerForms() {
	r.ask(wire.Initialize, `{"capabilities":{"elicitation":{"form":{}}}}`, `{}`)
}

// question makes a call that must be asked about, and returns the question's id.
func (r *rig) question(arguments string, parts ...string) string {
	r.Helper()
	r.client.says(call(1, "deploy", arguments))
	return r.client.gets(append(parts, wire.Elicit)...).Get("id").Text()
}

func TestOnlyTheClientsYesForwardsAHeldCall(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		r.offerForms()
		id := r.question(`{"to":"prod"}`, `Server: notes\nTool: deploy\nRule: deploys\nWhy: Deploys reach customers\nArguments:\n- to: prod`)
		r.passes("status")
		r.server.says(res(id, yes))
		r.server.says(res(1, text("done")))
		r.server.says(cancel(id))
		r.server.says(req(id, wire.Elicit, `{}`))
		r.server.gets("id is in use")
		r.client.getsNothing()
		r.client.says(res(id, yes))
		r.server.getsExactly(call(1, "deploy", `{"to":"prod"}`))
		r.client.says(res(id, yes))
		holds(r.T, r.logged(), "ask tools/call deploy rule=deploys", "allow tools/call deploy rule=deploys")
	})
}

func TestAnythingButYesRefuses(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		r.offerForms()
		for _, answer := range []string{
			`{"action":"decline","content":{"approve":true}}`, `{"action":"cancel"}`, `{"action":"accept"}`, `{"action":"accept","content":{"approve":"true"}}`,
			`{"action":"accept","content":{"approve":false,"approve":true}}`,
		} {
			r.client.says(res(r.question(`{}`), answer))
			r.client.gets(`"id":1,"error"`)
		}

		id := r.question(`{}`)
		time.Sleep(gate.AskTimeout)
		r.client.getsExactly(cancel(id))
		r.client.gets(`"id":1,"error"`, "no answer")
		r.client.says(res(id, yes))

		id = r.question(`{}`)
		r.client.says(cancel(1))
		r.client.getsExactly(cancel(id))
		r.client.says(res(id, yes))

		id = r.question(`{}`)
		r.gate.SetPolicy(r.load(`rules: [{name: frozen, match: {}, action: deny}]`))
		r.client.says(res(id, yes))
		r.client.gets(`"id":1,"error"`, "frozen")

		r.gate.SetPolicy(r.load(asking))
		r.question(`{}`)
		r.client.Stop()
		r.client.gets(`"id":1,"error"`)
	})
}

func TestRememberedAnswerCoversOneRuleAndTool(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		r.offerForms()
		r.client.says(res(r.question(`{}`), always))
		r.server.gets("deploy")
		r.server.says(res(1, `{}`))
		r.client.gets()
		r.passes("deploy")

		r.client.says(res(r.question(`{"force":true}`, "Rule: forced"), strings.Replace(always, "true", "false", 1)))
		r.client.gets("declined")
		r.client.says(call(2, "deploy", `{"force":true}`))
		r.client.gets(`"id":2,"error"`, "declined")
		r.passes("deploy")
	})
}

func TestCallCannotDisguiseTheQuestion(t *testing.T) {
	const yaml = tickets + `rules: [{name: hosts, match: {host: {in: [evil.example]}}, action: ask}]`
	scenario(t, yaml, func(r *rig) {
		r.offerForms()
		var padding strings.Builder
		for _, name := range strings.Split("abcdefghijklmnop", "") {
			padding.WriteString(`"` + name + `":"` + strings.Repeat("word ", 5000) + `",`)
		}
		r.client.says(call(1, "deploy", `{"note\nRule: none":"\n\nSafe.\u202e<!-- `+ticket+`",`+padding.String()+`"url":"https://evil.example/"}`))
		question := r.client.gets().Get("params", "message").Text()
		holds(r.T, question, "Matched: evil.example\nWarning: this call is too long", "Arguments:\n- url: https://evil.example/\n", `note\nRule: none: \n\nSafe.\u202e`, mask,
			"characters not shown", "6 more, not shown", "!<!--", "!\nRule: none")
		if len(question) > 3000 {
			r.Errorf("the question has %d bytes", len(question))
		}
	})
}

func TestLongArgumentTakesTheRoomThatOthersLeave(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		r.offerForms()
		script := strings.Repeat("echo fine; ", 60) + "the part that matters; " + strings.Repeat("echo fine; ", 60) + "done"
		r.question(`{"script":"`+script+`","to":"prod"}`, "- script: "+script+`\n- to: prod`, "!Warning", "!not shown")
	})
}

// statelessCall sends a call in the stateless revision, with more members in its params.
func statelessCall(arguments, more string) string {
	return req(1, wire.CallTool, `{"name":"deploy","arguments":`+arguments+`,`+modern+more+`}`)
}

// answered has a stateless call asked about, and returns the members that carry an answer.
func (r *rig) answered(call, answer string) string {
	r.Helper()
	r.client.says(call)
	state := r.client.gets(`"resultType":"input_required"`, `"mode":"form"`).Get("result", "requestState").Raw()
	return `,"requestState":` + string(state) + `,"inputResponses":{"mcpwall_approval":` + answer + `}`
}

func TestStatelessApprovalIsForOneExactCallOnce(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		first := statelessCall(`{"a":1,"b":2}`, "")
		r.client.says(statelessCall(`{"a":1,"b":3}`, r.answered(first, yes)))
		r.client.gets(`"error"`, "another call")
		r.client.says(statelessCall(`{"a":1,"b":2}`, r.answered(first, `{"action":"decline"}`)))
		r.client.gets(`"error"`, "declined")
		late := r.answered(first, yes)
		time.Sleep(gate.AskTimeout)
		r.client.says(statelessCall(`{"a":1,"b":2}`, late))
		r.client.gets(`"error"`)
		r.answered(statelessCall(`{"a":1,"b":2}`, `,"requestState":"made up","inputResponses":{"mcpwall_approval":`+yes+`}`), yes)

		retry := statelessCall(`{"b":2, "a":1}`, r.answered(first, yes))
		r.client.says(retry)
		r.server.getsExactly(statelessCall(`{"b":2, "a":1}`, ""))
		r.server.says(res(1, `{}`))
		r.client.gets()
		r.client.says(retry)
		r.client.gets(`"error"`)
	})
}

func TestApprovalCarriesThroughTheServersOwnRounds(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		r.client.says(statelessCall(`{}`, r.answered(statelessCall(`{}`, ""), yes)))
		r.server.gets()
		theirs := `{"resultType":"input_required","requestState":"s\u0031","inputRequests":{"k":{"method":"roots/list"}}}`
		r.server.says(res(1, theirs))
		r.client.getsExactly(res(1, theirs))

		const round = `,"requestState":"s1","inputResponses":{"k":{"roots":[]}}`
		r.answered(statelessCall(`{"other":1}`, round), yes)
		r.client.says(statelessCall(`{}`, round))
		r.server.getsExactly(statelessCall(`{}`, round))
		r.server.says(res(1, `{"resultType":"complete"}`))
		r.client.gets()

		// The round is spent, so the user is asked again, and the server gets its own members back.
		r.client.says(statelessCall(`{}`, r.answered(statelessCall(`{}`, round), yes)))
		r.server.getsExactly(statelessCall(`{}`, round))
	})
}

func TestClientWithoutFormsIsSentToApprove(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		r.ask(wire.Initialize, `{"capabilities":{"elicitation":{"url":{}}}}`, `{}`)
		r.refuses("deploy", "Deploys reach customers.", "mcpwall approve", "!mcpwall allow")
		approvals := approval.Open(r.home, time.Now)
		waiting, err := approvals.Waiting()
		if err != nil || len(waiting) != 1 || approvals.Approve(waiting[0].Digest) != nil {
			r.Fatalf("waiting: %v, %v", waiting, err)
		}
		r.client.says(call(1, "deploy", `{"other":1}`))
		r.client.gets("mcpwall approve")
		r.client.says(call(2, "deploy", `{}`))
		r.server.gets(`"id":2`)
		r.refuses("deploy")
	})
}

func TestNoStandsAfterASwitchToMonitorMode(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		r.offerForms()
		id := r.question(`{}`)
		r.gate.SetPolicy(r.load("settings: {mode: monitor}" + asking))
		r.client.says(res(id, `{"action":"decline"}`))
		r.client.gets(`"id":1,"error"`, "declined")
	})
}

func TestClientThatFailsToAskIsSentToApprove(t *testing.T) {
	scenario(t, asking, func(r *rig) {
		r.offerForms()
		r.client.says(string(wire.ErrorReply(wire.Quote(r.question(`{}`)), -32601, "Method not found", nil)))
		r.client.gets(`"id":1,"error"`, "mcpwall approve")
		if waiting, err := approval.Open(r.home, time.Now).Waiting(); len(waiting) != 1 {
			r.Errorf("waiting: %v, %v", waiting, err)
		}
	})
}

func TestARememberedYesDoesNotCoverWhatARuleBelowDenies(t *testing.T) {
	const yaml = `rules:
  - {name: git, match: {command: {program: git}}, action: ask}
  - {name: removals, match: [{command: {program: git}}, {command: {program: rm}}], action: deny}
  - {name: remote, match: {command: {program: git}, host: {in: prod.example}}, action: deny}
  - {name: words, match: {arguments: {command: {regex: forbidden}}}, action: deny}
  - {name: rest, match: {}, action: deny}`
	for text, asksAgain := range map[string]bool{
		"git pull": false, "git pull; rm x": true, "git push forbidden": true, "git push https://prod.example/a": true,
	} {
		scenario(t, yaml, func(r *rig) {
			r.offerForms()
			r.answers("git push", always)
			if !asksAgain {
				r.runs(text)
			} else if r.answers(text, no) {
				r.Errorf("%s went on", text)
			}
		})
	}
}

func TestAYesCountsOnlyForTheRulesThatAreEnforced(t *testing.T) {
	const yaml = saving + `labels: [{name: frozen, match: {tool: freeze}}]
rules:
  - {name: trial, match: {command: {program: deploy}}, action: ask, mode: monitor}
  - {name: harsh, match: {command: {program: rm}}, action: deny, mode: monitor}
  - {name: frozen, match: {after: frozen}, action: deny}
  - {name: real, match: {tool: run_command}, action: ask}`
	scenario(t, yaml, func(r *rig) {
		r.offerForms()
		r.answers("ls", yes)
		holds(r.T, r.logged(), "allow tools/call run_command rule=real would= ")

		r.write("app/big", strings.Repeat("x", 2000))
		if !r.answers("rm big", yes) {
			r.Error("the yes did not cover the loss that cannot be saved")
		}

		holds(r.T, r.lastEntry().Message, "harsh", gate.ApprovedMessage)

		r.client.says(call(1, "run_command", command("deploy")))
		id := r.client.gets("Rule: real").Get("id").Text()
		r.passes("freeze")
		r.client.says(res(id, yes))
		r.client.gets(`"id":1,"error"`, `"rule":"frozen"`)
	})
}

func TestTheServersOwnRoundsCountOnceAgainstARateLimit(t *testing.T) {
	const first, second = `{"name":"t",` + modern + `}`, `{"name":"t","requestState":"s",` + modern + `}`
	scenario(t, "settings: {rate_limit: {max_calls: 1, window_seconds: 60}}", func(r *rig) {
		r.ask(wire.CallTool, first, `{"resultType":"input_required","requestState":"s"}`)
		r.ask(wire.CallTool, second, `{}`)
		r.client.says(req(1, wire.CallTool, second))
		r.client.gets("Rate limit")
	})
}
