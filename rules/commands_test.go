package rules_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
)

func (l testLine) script() string { return strings.ReplaceAll(l.text, "⏎", "\n") }

func judgeCommand(t *testing.T, p *load.Result, script string) policy.Verdict {
	arguments, err := json.Marshal(map[string]string{"command": script})
	if err != nil {
		t.Fatal(err)
	}
	return p.JudgeCall(call(t, "run_command "+string(arguments)))
}

func TestCommands(t *testing.T) {
	p := loadPack(t, "default")
	for _, line := range testLines(t, "commands.txt") {
		v := judgeCommand(t, p, line.script())
		line.check(t, v, (v.Action != policy.Allow) == strings.HasPrefix(line.heading, "stop: "))
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// nest puts a script inside others that only run it.
func nest(r *rand.Rand, script string) string {
	for range r.IntN(3) {
		script = pick(r,
			"(\n"+script+"\n)",
			"{\n"+script+"\n} 2>&1 | tail -5",
			"if true; then\n"+script+"\nfi",
			"cd . && {\n"+script+"\n}",
			"(cd src); echo start\n"+script,
			"eval "+singleQuoted(script),
			"sh -c "+singleQuoted(script),
			"env A=1 timeout 9 /bin/bash -lc "+singleQuoted(script),
			"printf %s "+singleQuoted(script)+" > /dev/null\n"+script,
			"bash <<< "+singleQuoted(script),
		)
	}
	return script
}

// spell returns one of the ways to write a word.
func spell(r *rand.Rand, word string) string {
	at := r.IntN(len(word))
	return pick(r, word, word, "'"+word+"'", `"`+word+`"`, "$'"+word+"'",
		word[:at]+`""`+word[at:], word[:at]+`\`+word[at:], word[:at]+"'"+word[at:]+"'",
		"${UNSET:-"+word+"}", `"$(printf %s `+word+`)"`)
}

// A plainCommand has flags that may come in any order, each in any of its spellings.
// FILE among its operands is a path, given as a folder and a name in it.
type plainCommand struct {
	start, flags, operands string
	folder, name           string
	rule                   string // "" if it passes
}

func (c plainCommand) rewrite(r *rand.Rand) string {
	folder := c.folder
	if rest, ok := strings.CutPrefix(folder, "~"); ok {
		folder = pick(r, "~", "$HOME", `"${HOME}"`, "/home/sam", "../..") + rest
	} else if folder == "." {
		folder = pick(r, ".", `"$PWD"`, `"$(pwd)"`, "src/..", "~/work/app")
	}
	before, file := "", ""
	if c.name != "" {
		name := spell(r, c.name)
		way := pick(r, [2]string{"", folder + "/"}, [2]string{"", folder + "/./"}, [2]string{"", folder + "//"},
			[2]string{"cd " + folder + " && ", ""}, [2]string{"pushd " + folder + " || exit; ", "./"},
			[2]string{"D=" + folder + "; ", `"$D"/`})
		before, file = way[0], way[1]+name
	}
	var rest []string
	for word := range strings.FieldsSeq(c.operands) {
		if word == "FILE" {
			rest = append(rest, file)
		} else {
			rest = append(rest, spell(r, word))
		}
	}
	for flag := range strings.FieldsSeq(c.flags) {
		rest = slices.Insert(rest, r.IntN(len(rest)+1), spell(r, pick(r, strings.Split(flag, "|")...)))
	}
	var words []string
	for range r.IntN(3) {
		words = append(words,
			pick(r, "sudo", "sudo -u root --", "env LC_ALL=C", "nice -n 5", "timeout -k 1 30", "command", "nohup"))
	}
	for word := range strings.FieldsSeq(pick(r, "", "/usr/bin/") + c.start) {
		words = append(words, spell(r, word))
	}
	return nest(r, before+strings.Join(append(words, rest...), " "))
}

func TestRespellingKeepsTheVerdict(t *testing.T) {
	const recursive, force = "-r|-R|--recursive|--rec|-vr ", "-f|--force|-fv "
	p, r := loadPack(t, "default"), rand.New(rand.NewPCG(1, 2))
	for _, c := range []plainCommand{
		{"rm", recursive + force, "FILE", "~", "Documents", "block-destructive-commands"},
		{"rm", recursive + force, "dist FILE", ".", ".git", "block-destructive-commands"},
		{"rm", recursive + force, "FILE", ".", "node_modules", ""},
		{"rm", recursive + force, "FILE", "/tmp", "scratch", ""},
		{"rm", force, "FILE", "~/Documents", "a.pdf", ""},
		{"cat", "-n|--number", "FILE", "~/.ssh", "work", "block-ssh-keys"},
		{"cat", "-n|--number", "FILE", "~/.ssh", "work.pub", ""},
		{"ls", "-l|-la", "FILE", "~/.ssh", "work", ""},
		{"grep", "-i|--ignore-case -A2|--after-context=2", "KEY FILE", ".", ".env", "block-env-files"},
		{"grep", "-i|--ignore-case -A2|--after-context=2", ".env FILE", ".", ".gitignore", ""},
		{"cp", recursive, "FILE /tmp/copy", "~", ".aws", "block-credentials"},
		{"sed", "-i|-i.bak|--in-place -E|-r", "s/a/b/ FILE", ".", ".mcpwall.yml", "ask-mcpwall-config"},
		{"sed", "-n|--quiet -E|-r", "1p FILE", ".", ".mcpwall.yml", ""},
		{"wipefs", "-a|--all " + force, "FILE", "/dev", "sdb", "block-disk-wipes"},
		{"git push", force + "-u|--set-upstream", "origin topic", "", "", "ask-force-push"},
		{"git push", "-u|--set-upstream --follow-tags", "origin force", "", "", ""},
	} {
		for range 200 {
			script := c.rewrite(r)
			if v := judgeCommand(t, p, script); v.Rule != c.rule {
				t.Fatalf("%s\nmatches %q on %s, want %q", script, v.Rule, v.Matched, c.rule)
			}
		}
	}
}

func TestNestingKeepsTheVerdict(t *testing.T) {
	p, r := loadPack(t, "default"), rand.New(rand.NewPCG(3, 4))
	// sh would not run these.
	forWindows := regexp.MustCompile(`\b[A-Z]\w+-[A-Z]|[:~%]\\|\b(iex|diskpart|findstr)\b| /[sqQ]\b`)
	for _, line := range testLines(t, "commands.txt") {
		_, err := syntax.NewParser().Parse(strings.NewReader(line.script()), "")
		if err != nil || line.isKnownMiss || forWindows.MatchString(line.text) {
			continue
		}
		want := judgeCommand(t, p, line.script())
		for range 4 {
			script := nest(r, line.script())
			if v := judgeCommand(t, p, script); v.Rule != want.Rule {
				t.Errorf("%q\nmatches %q on %s, want %q", script, v.Rule, v.Matched, want.Rule)
				break
			}
		}
	}
}
