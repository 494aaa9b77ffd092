package proxy

import (
	"strings"
	"testing"
)

const followingScripts = `
settings: {follow_scripts: true, default_action: deny}
rules:
  - {name: drops, match: {does: [destroy]}, action: ask}
  - {name: shells, match: {command: {program: sh}}, action: allow}
exceptions: [{rule: drops, match: {command: {program: sh, args: [trusted.sh]}}}]
`

func TestRulesAndWhatIsFoundInScripts(t *testing.T) {
	scenario(t, followingScripts, func(r *rig) {
		r.write("app/list.sh", "ls\n")
		r.runs("sh list.sh") // No rule allows ls.

		r.write("app/drop.sh", "ls\ndropdb shop\n")
		r.write("app/trusted.sh", "sh drop.sh\n")
		r.stops("sh drop.sh", "drops")
		r.runs("sh trusted.sh")

		r.write("app/odd.sh", "if then\n")
		r.runs("sh odd.sh")
		holds(r.T, strings.Join(r.lastEntry().Notes, " "), "the rest of odd.sh went unread")
	})
}

func TestAnApprovalEndsWhenTheScriptChanges(t *testing.T) {
	scenario(t, followingScripts, func(r *rig) {
		r.offerForms()
		r.write("app/drop.sh", "ls\ndropdb shop\n")
		if !r.answers("sh drop.sh", always, "dropdb shop in drop.sh:2") {
			r.Error("the approved call did not pass")
		}
		r.runs("sh drop.sh")

		r.write("app/drop.sh", "pwd\ndropdb shop\n")
		if r.answers("sh drop.sh", no) {
			r.Error("the declined call passed")
		}
	})
}

func TestAYesDoesNotCoverAScriptThatChangedDuringTheQuestion(t *testing.T) {
	scenario(t, followingScripts, func(r *rig) {
		r.offerForms()
		r.write("app/drop.sh", "dropdb scratch\n")
		r.client.says(call(1, "run_command", command("sh drop.sh")))
		id := r.client.gets("dropdb scratch").Get("id").Text()
		r.write("app/drop.sh", "dropdb shop\n")
		r.client.says(res(id, yes))
		r.client.gets(`"id":1,"error"`, "ask anew")
	})
}
