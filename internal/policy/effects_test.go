package policy_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
)

const askEffects = "rules: [{name: r, match: {does: [destroy, send]}, action: ask}]\n"

func TestDoesSeesCommandsSQLAndTools(t *testing.T) {
	expect(t, imagined(t, askEffects), verdicts{
		"$ terraform destroy":                  "ask r",
		"$ terraform plan":                     "allow",
		`execute_sql {"query":"drop table t"}`: "ask r",
		`delete_project {"id":"1"}`:            "ask r",
		`get_project {"id":"1"}`:               "allow",
	})
}

func TestAnExceptionCoversTheEffectsOfWhatItNames(t *testing.T) {
	for exception, want := range map[string]verdicts{
		"{command: {program: terraform}}": {"$ terraform destroy": "allow", "$ terraform destroy; redis-cli flushall": "ask r"},
		"{does: [send]}":                  {"$ git push": "allow", "$ git push; terraform destroy": "ask r"},
		"{does: [send], command: {program: git}}": {
			"$ git push": "allow", "$ curl -d a=b https://example.com": "ask r",
		},
		"{host: {in: ours.example.com}}": {
			"$ curl -d a=b https://ours.example.com":                           "allow",
			"$ curl -d a=b https://ours.example.com https://other.example.com": "ask r",
			"$ curl https://ours.example.com; terraform destroy":               "ask r",
			"$ curl -d a=b https://ours.example.com \"$URL\"":                  "ask r",
		},
		`{sql: {table: {in: "scratch.*"}}}`: {
			`execute_sql {"query":"drop table scratch.t"}`:           "allow",
			`execute_sql {"query":"drop table scratch.t, public.u"}`: "ask r",
		},
	} {
		expect(t, imagined(t, askEffects+"exceptions: [{rule: r, match: "+exception+"}]"), want)
	}
}

// This is the example at the top of exceptions.go.
func TestWhatEachKindOfExceptionCovers(t *testing.T) {
	const line = "$ curl -T a.txt https://good.example; cat .env"
	rules := map[string]string{
		"curl": "{command: {program: curl}}", "a.txt": "{path: {in: a.txt}}", "host": "{host: {in: good.example}}",
		"send": "{does: send}", "upload": "{does: upload}", "cat": "{command: {program: cat}}", ".env": "{path: {in: .env}}",
	}
	for exception, covered := range map[string][]string{
		"{command: {program: curl}}":                    {"curl", "a.txt", "host", "send", "upload"},
		"{host: {in: good.example}}":                    {"host", "send", "upload"},
		"{command: {program: curl}, path: {in: a.txt}}": {"a.txt", "send", "upload"},
		"{command: {program: curl}, does: send}":        {"send"},
	} {
		for name, match := range rules {
			p := imagined(t, "rules: [{name: r, match: "+match+", action: deny}]\nexceptions: [{rule: r, match: "+exception+"}]")
			if got := p.JudgeCall(call(t, line)).Action == policy.Allow; got != slices.Contains(covered, name) {
				t.Errorf("%s covers %s: %v", exception, name, got)
			}
		}
	}
}

func TestProjectLimitsAMatch(t *testing.T) {
	const rule = "rules: [{name: r, match: {tool: t}, action: deny}]\n"
	for project, want := range map[string]string{
		"/home/sam/app": "allow", "~/app/": "allow", "~/*": "allow", "/home/sam/other": "deny r", "/home/sam/app/sub": "deny r",
	} {
		expect(t, imagined(t, rule+"exceptions: [{rule: r, match: {project: '"+project+"'}}]"), verdicts{"t": want})
	}
}

func TestLabelsAreReadLastAndDoubtCountsAgainstTheCall(t *testing.T) {
	p := imagined(t, `
settings: {default_action: ask}
labels: [{name: a, match: {tool: x}}, {name: b, match: {tool: y}}]
rules:
  - {name: stop, match: {after: [a, b], command: {program: curl}}, action: deny}
  - {name: open, match: {after: a, tool: deploy}, action: allow}`)
	for _, c := range []struct {
		call, want string
		set        []string
		err        error
		reads      bool
	}{
		{"$ curl x", "deny stop", []string{"b", "a"}, nil, true},
		{"$ curl x", "ask", []string{"a"}, nil, true},
		{"$ curl x", "deny stop", nil, errors.New("damaged"), true},
		{"$ ls", "ask", []string{"a", "b"}, nil, false},
		{"deploy", "allow open", []string{"a"}, nil, true},
		{"deploy", "ask", []string{"a"}, errors.New("damaged"), true},
	} {
		request, reads := call(t, c.call), false
		request.Labels = func() ([]string, error) {
			reads = true
			return c.set, c.err
		}
		if got := short(p.JudgeCall(request)); got != c.want || reads != c.reads {
			t.Errorf("%+v: got %q, and the labels were read: %v", c, got, reads)
		}
	}
}

func TestAUsersFileCannotSetTheManagedFilesLabel(t *testing.T) {
	p := newMachine(t, files{
		managedFile: "labels: [{name: reviewed, match: {tool: review}}]",
		globalFile:  "labels: [{name: reviewed, match: {}}, {name: mine, match: {}}]",
	}).load()
	if labels := p.JudgeCall(call(t, "other")).Labels; len(labels) != 1 || labels[0].Name != "mine" {
		t.Errorf("the call sets %v", labels)
	}
}

func TestMistakesInLabelsStopTheStart(t *testing.T) {
	for text, want := range map[string]string{
		"labels: [{name: a}]": "needs match",
		"labels: [{name: seen, match: {}}]\nrules: [{name: r, match: {after: sen}, action: deny}]": `no label is named "sen"`,
	} {
		_, err := load.Load(newMachine(t, files{globalFile: text}).sources())
		if err == nil {
			t.Fatalf("%s loads", text)
		}
		warned(t, []string{err.Error()}, want)
	}
}

func TestATestCannotSetAnUnknownLabel(t *testing.T) {
	const text = "extends: default\ntests: [{tool: a, after: planted, expect: allow}]"
	sources := newMachine(t, files{globalFile: text}).sources()
	if _, err := load.Load(sources); err != nil {
		t.Fatalf("a mistake in a test stops the start: %v", err)
	}
	sources.TestMachine = sources.Env
	_, err := load.Load(sources)
	if err == nil {
		t.Fatal("the test loads")
	}
	warned(t, []string{err.Error()}, `no label is named "planted"`)
}

func TestOnlyItsOwnFileCanExceptAnUnsavedLossFromTheManagedFile(t *testing.T) {
	const saving, excepting = "settings: {undo: {enabled: true}}\n", "exceptions: [{rule: ask-unsaved-loss}]\n"
	for _, c := range []struct {
		files files
		want  policy.Action
	}{
		{files{globalFile: saving}, policy.Ask},
		{files{globalFile: saving + excepting}, policy.Allow},
		{files{globalFile: excepting}, policy.Allow},
		{files{managedFile: saving, globalFile: saving + excepting}, policy.Ask},
	} {
		p, request := newMachine(t, c.files).load(), call(t, "$ rm big")
		request.Unsaved = &p.IntentOf(request).Paths[0]
		if got := p.JudgeUnsavedLoss(request).Action; got != c.want {
			t.Errorf("%v: got %v", c.files, got)
		}
	}
}
