package policy_test

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
)

func TestRequests(t *testing.T) {
	for _, c := range []struct {
		name, yaml string
		want       verdicts
	}{
		{"the first match wins", `
rules:
  - {name: a, match: {tool: git_status}, action: allow}
  - {name: b, match: {tool: "{git,svn}_*"}, action: deny}
  - {name: c, match: {server: "prod*", tool: [x, y]}, action: ask}`,
			verdicts{"git_status": "allow a", "svn_up": "deny b", "other": "allow", "prod1@y": "ask c", "dev@y": "allow"}},

		{"defaults and catch-alls spare the handshake", `
settings: {default_action: deny}
rules:
  - {name: lists, match: {method: "prompts/l*"}, action: deny}
  - {name: tools, match: {tool: "*"}, action: allow}`,
			verdicts{"t": "allow tools", "resources/read": "deny", "prompts/get": "deny", "vendor/run": "deny",
				"initialize": "allow", "tools/list": "allow", "notifications/initialized": "allow", "prompts/list": "deny lists"}},
		{"a catch-all", `rules: [{name: all, match: {}, action: ask}]`,
			verdicts{"t": "ask all", "resources/read": "ask all", "tools/list": "allow"}},
		{"arguments imply tools/call", `
rules:
  - {name: a, match: {arguments: {x: {regex: "1"}}}, action: deny}
  - {name: b, match: {method: prompts/get, arguments: {y: {regex: "1"}}}, action: deny}`,
			verdicts{`t {"x":1}`: "deny a", `prompts/get {"x":1}`: "allow", `prompts/get {"y":1}`: "deny b", `t {"y":1}`: "allow"}},

		{"hide comes before all other rules", `
rules:
  - {name: all, match: {}, action: allow}
  - {name: h, match: [{tool: "delete_*"}, {server: old}], action: hide}
exceptions: [{rule: h, match: {tool: delete_draft}}]`,
			verdicts{"delete_repo": "hide h", "old@get": "hide h", "delete_draft": "allow all", "get": "allow all"}},

		{"every argument, and any of its keys", `
rules: [{name: r, match: {arguments: {x: {regex: "^1", pattern: "*.pem"}, y: {regex: "2"}}}, action: deny}]`,
			verdicts{`t {"x":1,"y":"2"}`: "deny r", `t {"x":"a.pem","y":2}`: "deny r", `t {"x":1,"y":3}`: "allow", `t {"x":1}`: "allow", "t": "allow"}},
		{"a deny rule sees every reading of an argument", `
rules: [{name: r, match: {arguments: {branch: {regex: '^main$|"force":true|^null$'}}}, action: deny}]`,
			verdicts{
				`t {"branch":["a",["main"]]}`: "deny r", `t {"branch":["a"]}`: "allow", `t {"branch":[]}`: "allow",
				`t {"branch":" [\"a\", \"ma\\u0069n\"]"}`: "deny r", `t {"branch":"[main"}`: "allow",
				`t {"BRANCH":"main"}`: "deny r", `t {"branch":"a","Branch":"main"}`: "deny r",
				`t {"branch":{ "f\u006frce" : true }}`: "deny r", `t {"branch":null}`: "deny r", `t {"other":{"branch":"main"}}`: "allow",
			}},
		{"an allow rule needs every reading", `
settings: {default_action: deny}
rules: [{name: r, match: {arguments: {branch: {regex: 'fix/'}}}, action: allow}]`,
			verdicts{
				`t {"branch":["fix/a","fix/b"]}`: "allow r", `t {"branch":["fix/a","main"]}`: "deny", `t {"branch":[]}`: "deny",
				`t {"branch":["fix/a",[]]}`: "deny", `t {"branch":"[\"fix/a\"]"}`: "allow r", `t {"branch":"[\"fix/a\",\"main\"]"}`: "deny",
				`t {"Branch":"fix/a"}`: "deny", `t {"branch":"fix/a","Branch":"main"}`: "deny", `t {}`: "deny",
			}},
		{"_any_value", `rules: [{name: r, match: {arguments: {_any_value: {regex: "^(no|7|true|null)$"}}}, action: deny}]`,
			verdicts{`t {"a":[{"b":["no"]}]}`: "deny r", `t {"a":7}`: "deny r", `t {"a":{"b":true}}`: "deny r",
				`t {"a":"[\"no\"]"}`: "deny r", `t {"no":"not"}`: "allow", `t {"a":null}`: "allow"}},
		{"secrets", `
rules:
  - {name: named, match: {arguments: {body: {secrets: true}}}, action: ask}
  - {name: any, match: {arguments: {_any_value: {secrets: true, regex: "^no$"}}}, action: deny}
secrets: {patterns: [{name: ticket, regex: "TKT-[0-9]{12}"}], ignore_values: ["0000$"]}`,
			verdicts{`t {"body":{"a":["see TKT-123456789012"]}}`: "ask named", `t {"a":[{"b":"TKT-123456789012"}]}`: "deny any",
				`t {"a":{"TKT-123456789012":1}}`: "deny any", `t {"a":"no"}`: "deny any", `t {"a":"TKT-123456780000"}`: "allow",
				`t {"a":"` + token() + `"}`: "allow"}},
		{"variables are literal text", `
rules:
  - {name: a, match: {arguments: {a: {regex: '^${HOME}/x|\$\{OTHER}|${OTHER}'}}}, action: deny}
  - {name: b, match: {arguments: {b: {not_under: "${PROJECT_DIR}"}}}, action: deny}
  - {name: c, match: {arguments: {c: {pattern: "~/notes/**"}}}, action: deny}`,
			verdicts{`t {"a":"/home/sam/x"}`: "deny a", `t {"a":"${OTHER}"}`: "deny a", `t {"b":"src/../../app2"}`: "deny b",
				`t {"b":["src","/home/sam/app"]}`: "allow", `t {"c":"/home/sam/notes"}`: "deny c"}},

		{"any item denies", `
rules:
  - {name: outside, match: {path: {not_in: "${PROJECT_DIR}/**", access: [write, delete]}}, action: deny}
  - {name: both, match: {command: {program: curl}, host: {not_in: "*.example.com"}}, action: ask}`,
			verdicts{"$ touch a /etc/b": "deny outside", "$ touch a; cat /etc/b": "allow", "$ touch $X/a": "deny outside",
				"$ curl https://a.example.com https://b.test": "ask both", "$ curl https://a.example.com": "allow",
				"$ wget https://b.test": "allow", "$ curl https://$H/": "ask both"}},
		{"only every item allows", `
settings: {default_action: deny}
rules:
  - {name: programs, match: [{command: {program: git}}, {command: {program: ls}}], action: allow}
  - name: pairs
    match: [{command: {program: cat}, path: {in: "/a/**"}}, {command: {program: head}, path: {in: "/b/**"}}]
    action: allow
  - {name: files, match: {method: resources/read, path: {in: "${PROJECT_DIR}/**"}}, action: allow}`,
			verdicts{"$ git status": "allow programs", "$ git status; ls": "allow programs", "$ git status; rm x": "deny",
				"$ git log $(rm x)": "deny", "$ $GIT status": "deny", "t": "deny",
				"$ cat /a/1": "allow pairs", "$ cat /a/1 /b/1": "deny", "$ cat /a/$X": "deny", "$ cat": "deny",
				`resources/read {"uri":"file:///home/sam/app/a"}`: "allow files", `resources/read {"uri":"file:///etc/a"}`: "deny"}},
		{"roles", `
rules: [{name: r, match: [{command: {program: rm}}, {path: {in: "/etc/**"}}], action: deny}]
tools:
  - {server: "ci*", name: job, arguments: {what: command, path: text}}
  - {name: "j*", arguments: {what: text, place: write}}`,
			verdicts{`ci@job {"what":"rm x"}`: "deny r", `other@job {"what":"rm x"}`: "allow",
				`ci@job {"path":"/etc/a"}`: "allow", `other@job {"path":"/etc/a"}`: "deny r", `ci@job {"place":"../../../etc/a"}`: "deny r"}},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, imagined(t, c.yaml), c.want) })
	}
}

func TestExceptionsWorkOnItems(t *testing.T) {
	const rules = `
rules:
  - {name: env, match: {path: {in: "**/.env*"}}, action: deny}
  - {name: sudo, match: {command: {program: sudo}}, action: ask}
  - {name: net, match: {command: {program: curl}}, action: ask}
  - {name: word, match: {arguments: {content: {regex: forbidden}}}, action: deny}
  - {name: fine, match: {command: {program: [make, npm]}}, action: allow}
exceptions: `
	for exception, want := range map[string]verdicts{
		`{rule: env}`:                         {"$ cat .env": "allow", "$ sudo cat .env": "ask sudo"},
		`{rule: env, match: {server: files}}`: {`files@read {"path":".env"}`: "allow", `other@read {"path":".env"}`: "deny env"},
		`{rule: env, match: {path: {in: "${PROJECT_DIR}/.env.test", access: read}}}`: {
			"$ cat .env.test": "allow", "$ cat .env.test .env": "deny env", "$ rm .env.test": "deny env",
			"$ cat $X/.env.test": "deny env", "$ cat ../.env.test": "deny env"},
		`{rule: env, match: {command: {program: head}}}`: {
			"$ head .env": "allow", "$ head .env; cat .env": "deny env", "$ head a > .env": "deny env", "$ head < .env": "deny env",
			"$ head $(cat .env)": "deny env", "$ head $X/.env": "deny env"},
		`{rule: env, match: {command: {program: head}, path: {in: "**/.env.a"}}}`: {
			"$ head .env.a": "allow", "$ head .env.a .env": "deny env", "$ head a; cat .env.a": "deny env", "$ head a > .env.a": "deny env"},
		`{rule: env, match: [{path: {in: "**/.env.a"}}, {path: {in: "**/.env.b"}}]}`: {"$ cat .env.a .env.b": "allow"},
		`{rule: sudo, match: {arguments: {command: {regex: "^sudo true$"}}}}`:        {"$ sudo true": "allow", "$ sudo true; sudo id": "ask sudo"},
		`{rule: net, match: {command: {program: curl}, host: {in: a.test}}}`: {
			"$ curl https://a.test": "allow", "$ curl https://a.test https://b.test": "ask net", "$ curl https://a.test; curl https://b.test": "ask net"},
		`{rule: word, match: {path: {in: "${PROJECT_DIR}/docs/**"}}}`: {
			`write_file {"path":"docs/a","content":"forbidden"}`: "allow", `write_file {"path":"a","content":"forbidden"}`: "deny word",
			`post {"content":"forbidden"}`: "deny word"},
		`{rule: fine, match: {command: {program: [npm, rm]}}}`: {"$ make": "allow fine", "$ make; npm i": "allow", "$ make; rm x": "allow"},
	} {
		t.Run(exception, func(t *testing.T) { expect(t, imagined(t, rules+exception), want) })
	}
}

func TestACheckThatCannotFinishRefuses(t *testing.T) {
	slow := `{arguments: {a: {regex: '` + slowRegex + `'}}}`
	for name, c := range map[string]struct{ yaml, call string }{
		"a regex in an ask rule":   {`rules: [{name: r, match: ` + slow + `, action: ask}]`, `t {"a":"` + slowText + `"}`},
		"a regex in an allow rule": {`rules: [{name: r, match: ` + slow + `, action: allow}]`, `t {"a":"` + slowText + `"}`},
		"a secret's pattern": {`{rules: [{name: r, match: {arguments: {_any_value: {secrets: true}}}, action: ask}],
			secrets: {patterns: [{name: s, regex: '` + slowRegex + `'}]}}`, `t {"a":"` + slowText + `"}`},
		"a script past a bound": {`{rules: [{name: r, match: {command: {program: x}}, action: ask}], exceptions: [{rule: r, match: {command: {}}}]}`,
			"$ " + strings.Repeat("eval ", 500) + "true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if v := imagined(t, c.yaml).JudgeCall(call(t, c.call)); short(v) != "deny r" || !strings.Contains(v.Message, "could not be checked") {
				t.Errorf("got %+v", v)
			}
		})
	}
}

func TestVerdictsExplainThemselves(t *testing.T) {
	m := newMachine(t, files{"p.yml": `settings:
  default_action: ask
rules:
  - {name: a, match: {host: {in: "*.test"}}, action: deny, message: "Not from ${HOME}"}
  - {name: b, match: {arguments: {note: {regex: private}}}, action: deny}
  - {name: c, match: {tool: gone}, action: hide}
`})
	p, at := m.load("p.yml"), m.path("p.yml")
	for text, want := range map[string]policy.Verdict{
		`get {"url":"https://A.test/x"}`: {Action: policy.Deny, Rule: "a", Message: "Not from " + m.path("home"), Matched: "a.test", Origin: at + ":4"},
		`t {"note":"private words"}`:     {Action: policy.Deny, Rule: "b", Message: `Refused by rule "b"`, Matched: `argument "note"`, Origin: at + ":5"},
		"t":                              {Action: policy.Ask, Message: "No rule allows this, and default_action is ask. The user can add an allow rule.", Origin: at + ":2"},
		"tools/list":                     {Action: policy.Allow},
	} {
		got := p.JudgeCall(call(t, text))
		got.RuleID, got.Items, got.Intent, got.Subjects = "", nil, nil, nil
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
	if v, hidden := p.Hidden("s", "gone"); !hidden || short(v) != "hide c" {
		t.Errorf("Hidden(gone) = %+v, %v", v, hidden)
	}
	if _, hidden := p.Hidden("s", "t"); hidden {
		t.Error("t is hidden")
	}
}

func TestWithoutAProjectRefusalsSaySo(t *testing.T) {
	src := newMachine(t, files{"p.yml": `
settings: {default_action: deny}
rules:
  - {name: plain, match: {tool: plain}, action: deny}
  - {name: outside, match: {tool: write_file, arguments: {path: {not_under: "${PROJECT_DIR}"}}}, action: deny}
  - {name: inside, match: {path: {in: "${PROJECT_DIR}/**"}}, action: allow}`}).sources("p.yml")
	src.TestMachine = &paths.Env{Home: "/home/sam"}
	p, err := load.Load(src)
	must(t, err)
	for text, advised := range map[string]bool{"plain": false, `write_file {"path":"a"}`: true, `read_file {"path":"/a"}`: true} {
		if v := p.JudgeCall(call(t, text)); v.Action != policy.Deny || strings.Contains(v.Message, "--project-dir") != advised {
			t.Errorf("%s: got %+v", text, v)
		}
	}
}

func TestAVerdictCarriesWhatTheCallDoes(t *testing.T) {
	p := imagined(t, `rules: [{name: p, match: {tool: run_command, path: {in: "/x/**"}}, action: deny}]`)
	if v := p.JudgeCall(call(t, `other {"path":"a"}`)); v.Intent != nil {
		t.Error("it was worked out though no rule needs it")
	}
	v := p.JudgeCall(call(t, "$ cat /x/a /y /x/b"))
	if got := fmt.Sprint(v.Items); got != "[/x/a /x/b]" || len(v.Intent.Paths) != 3 {
		t.Errorf("the rule matched %s of %v", got, v.Intent)
	}
}

func TestASubcommandHasItsPlace(t *testing.T) {
	expect(t, imagined(t, `settings: {default_action: ask}
rules:
  - {name: drop, match: {command: {program: git, subcommand: [stash drop, "{filter-*,gc}"]}}, action: deny}
  - {name: status, match: {command: {program: git, subcommand: status}}, action: allow}`), verdicts{
		"$ git -C web status --short": "allow status", "$ git push --force origin status": "ask", "$ git $A status": "ask",
		"$ git --odd status push": "ask", "$ git stash -q drop": "deny drop", "$ git --odd x stash drop": "deny drop",
		"$ git filter-repo": "deny drop", "$ git stash push drop": "ask",
	})
}

func TestRewrittenNamesStillMeetTheirRules(t *testing.T) {
	p := imagined(t, `rules:
  - {name: a, match: {server: my.db, tool: "drop-[a-z]*"}, action: deny}
  - {name: b, match: {server: other, tool: "!list-all"}, action: ask}`)
	for text, want := range (verdicts{
		"my_db@drop_table": "deny a", "my-db@drop-table": "deny a", "my_db@drop_1": "allow",
		"other@list_all": "allow", "other@list_one": "ask b",
	}) {
		c := call(t, text)
		c.LooseNames = true
		if got := short(p.JudgeCall(c)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	expect(t, p, verdicts{"my_db@drop_table": "allow"})
}

func TestAClientsAnswerMeetsOnlyTheRulesAboutSecrets(t *testing.T) {
	p := imagined(t, `settings: {default_action: deny}
exceptions: [{rule: leak, match: {server: vault}}]
rules:
  - {name: words, match: {arguments: {_any_value: {regex: hello}}}, action: deny}
  - {name: leak, match: {arguments: {_any_value: {secrets: true, regex: hello}}}, action: deny}`)
	for _, c := range []struct{ server, text, want string }{
		{"a", "hello", "allow"}, {"a", token(), "deny leak"}, {"vault", token(), "allow"},
	} {
		answer := call(t, `sampling/createMessage {"content":{"text":"`+c.text+`"}}`)
		answer.Server, answer.IsReplyToServer = c.server, true
		if got := short(p.JudgeCall(answer)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestASecretAfterItsFlagIsFound(t *testing.T) {
	const value = "Zq8vLw3nRt6yKp2x"
	expect(t, imagined(t, `rules:
  - {name: named, match: {arguments: {args: {secrets: true}}}, action: deny}
  - {name: any, match: {arguments: {_any_value: {secrets: true}}}, action: deny}`), verdicts{
		`run {"args":["--token","` + value + `"]}`: "deny named", `run {"a":{"b":["--token","` + value + `"]}}`: "deny any",
		`run {"args":["--name","` + value + `"]}`: "allow",
	})
}

func TestInvisibleMistakesAreMendedOrReported(t *testing.T) {
	const drop = `drop_table {"q":"DROP TABLE t"}`
	for _, c := range []struct{ match, verdict, warning string }{
		{`arguments: {q: {regex: "\bDROP\b"}}`, "deny r", "is a backspace"},
		{"tool: >\n        drop_table", "deny r", ""},
		{"arguments:\n        q:\n          regex: |\n            ^DROP", "deny r", ""},
		{"tool: drop_table\u00a0", "deny r", ""},
		{"arguments: {q\u200b: {regex: DROP}}", "deny r", ""},
		{"tool: 'drop_table\u00a0'", "allow", "U+00A0"},
		{"arguments: {q: {regex: DROP\u00a0TABLE}}", "allow", "U+00A0"},
		{`arguments: {q: {regex: "\u200b"}}`, "allow", ""},
		{`path: {in: "C:\temp"}`, "allow", "U+0009"},
		{"arguments: {}", "deny r", "tests nothing"},
	} {
		p := imagined(t, "rules:\n  - name: r\n    action: deny\n    match:\n      "+c.match+"\n")
		expect(t, p, verdicts{drop: c.verdict})
		if got := strings.Join(p.Warnings, "\n"); (got == "") != (c.warning == "") || !strings.Contains(got, c.warning) {
			t.Errorf("%s: got the warning %q", c.match, got)
		}
	}
	warned(t, imagined(t, "outbound_rules: [{name: r, match: {secrets: false}, action: allow}]").Warnings, "tests nothing")
	warned(t, imagined(t, "outbound_rules: [{name: r, match: {response_size_exceeds: 9}, action: redact}]").Warnings,
		"does not shorten")
}

func TestManyToolNamesAtOnce(t *testing.T) {
	p := imagined(t, `rules: [{name: odd, match: {tool: "*[13579]"}, action: deny}]`)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for i := range 3 * 1024 {
				if v := p.JudgeCall(call(t, fmt.Sprint("t", i))); (v.Action == policy.Deny) != (i%2 == 1) {
					t.Errorf("t%d: got %s", i, short(v))
				}
			}
		})
	}
	callers.Wait()
}

func TestStrictness(t *testing.T) {
	order := []policy.Action{policy.Hide, policy.Deny, policy.Ask, policy.Redact, policy.LogOnly, policy.Allow}
	for i, a := range order {
		for j, b := range order {
			if a.Stricter(b) != (i < j) {
				t.Errorf("%s.Stricter(%s) = %v", a, b, a.Stricter(b))
			}
		}
	}
	if (policy.Verdict{}).Action != policy.Deny {
		t.Error("the zero verdict does not deny")
	}
}

func TestAFolderMayBeWrittenWithItsSlash(t *testing.T) {
	expect(t, imagined(t, `rules:
  - {name: a, match: {path: {in: secrets/}}, action: deny}
  - {name: b, match: {arguments: {to: {not_under: "${PROJECT_DIR}/**"}}}, action: deny}`), verdicts{
		`read {"path":"secrets/a/b"}`: "deny a", `read {"path":"secrets"}`: "deny a", `read {"path":"secrets.md"}`: "allow",
		`put {"to":"a"}`: "allow", `put {"to":"../a"}`: "deny b",
	})
}

func TestPatternsThatWouldSilentlyMatchNothingAreRefused(t *testing.T) {
	for match, want := range map[string]string{
		`{tool: "read|write"}`:                  `write "{a,b}"`,
		`{tool: "{read, write}"}`:               `write "{a,b}"`,
		`{tool: "^read"}`:                       "is read as a glob",
		`{path: {in: $PROJECT_DIR/a}}`:          "needs braces",
		`{host: {in: .example.com}}`:            `"*.example.com"`,
		`{command: {flags: "--force*"}}`:        "without a wildcard",
		`{command: {flags: --registry=a.test}}`: "or a value",
	} {
		m := newMachine(t, files{"p.yml": "rules:\n- {name: a, action: deny, match: " + match + "}"})
		if _, err := load.Load(m.sources("p.yml")); err == nil || !strings.Contains(err.Error(), "p.yml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", match, err, want)
		}
	}
}

func TestAPatternTakesAPathThatCannotBeReadForAMatch(t *testing.T) {
	m := newMachine(t, files{globalFile: `rules:
  - {name: keys, match: {tool: a, arguments: {x: {pattern: /srv/key}}}, action: deny}
  - {name: names, match: {tool: c, arguments: {x: {pattern: "**/id_rsa"}}}, action: deny}
  - {name: public, match: {tool: b, arguments: {x: {pattern: "!/srv/key"}}}, action: allow}
  - {name: rest, match: {tool: b}, action: deny}`})
	for i := range 300 {
		m.link("home/app/link"+strconv.Itoa(i), "link"+strconv.Itoa(i+1))
	}
	expect(t, m.load(), verdicts{
		`a {"x":"/srv/other"}`: "allow", `a {"x":"/srv/key\u0000/../x"}`: "deny keys", `a {"x":"./link0"}`: "deny keys",
		`c {"x":"id_rsa\u0000"}`: "deny names", `c {"x":"./id_rsa\u0000\n"}`: "deny names", `c {"x":"some\u0000 text"}`: "allow",
		`b {"x":"/srv/other"}`: "allow public", `b {"x":"/srv/key\u0000/../x"}`: "deny rest", `b {"x":"./link0"}`: "deny rest",
	})
}
