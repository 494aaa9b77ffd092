package rules_test

import (
	"bytes"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/advise/policytest"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/wire"
	"github.com/mcpwall/mcpwall/rules"
)

// machine serves absolute names from memory, so that the home folder is not in the temp folder
// and the verdicts are the same on every system.
type machine struct{ files fstest.MapFS }

func (m machine) Lstat(name string) (fs.FileInfo, error)     { return m.files.Lstat(name[1:]) }
func (m machine) Readlink(name string) (string, error)       { return m.files.ReadLink(name[1:]) }
func (m machine) ReadDir(name string) ([]fs.DirEntry, error) { return m.files.ReadDir(name[1:]) }

func loadPack(t testing.TB, pack string) *load.Result {
	t.Helper()
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	env := &paths.Env{Home: "/home/sam", Project: "/home/sam/work/app", Temp: "/tmp", FS: machine{fstest.MapFS{
		"home/sam/.ssh/work":                 {},
		"home/sam/Documents/a.pdf":           {},
		"home/sam/Documents/private/a.pdf":   {},
		"home/sam/work/app/.env":             {},
		"home/sam/work/app/.git/HEAD":        {},
		"home/sam/work/app/.cursor/mcp.json": {},
		"home/sam/work/app/src/main.go":      {},
		"home/sam/work/app/vault":            link("../../.ssh"),
		"home/sam/work/app/settings.txt":     link(".env"),
	}}}
	p, err := load.Load(load.Sources{Files: []string{pack}, Env: env})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// knownMiss starts a line of test data that is still judged wrongly. The test fails once it is
// judged rightly, so that the mark is taken off.
const knownMiss = "known miss: "

// A testLine is one line of a file in testdata, under its latest heading.
type testLine struct {
	heading, text string
	isKnownMiss   bool
}

var headingPattern = regexp.MustCompile(`^\[([a-z][\w:, -]*)\]$`)

func testLines(t *testing.T, file string) (lines []testLine) {
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	heading := ""
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if match := headingPattern.FindStringSubmatch(line); match != nil {
			heading = match[1]
		} else if line != "" && line[0] != '#' {
			text, isKnownMiss := strings.CutPrefix(line, knownMiss)
			lines = append(lines, testLine{heading, text, isKnownMiss})
		}
	}
	return lines
}

// check reports a wrong verdict, or a right one on a known miss.
func (l testLine) check(t *testing.T, v policy.Verdict, isRight bool) {
	t.Helper()
	switch {
	case isRight && l.isKnownMiss:
		t.Errorf("%s: is now judged rightly, so take %q off it", l.text, knownMiss)
	case !isRight && !l.isKnownMiss:
		t.Errorf("[%s] %s: %v by %q on %s", l.heading, l.text, v.Action, v.Rule, v.Matched)
	}
}

// call reads `TOOL {ARGUMENTS}`.
func call(t testing.TB, line string) policy.Call {
	tool, text, _ := strings.Cut(line, " ")
	arguments, err := wire.ParseValue([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return policy.Call{Method: wire.CallTool, Tool: tool, Arguments: arguments}
}

func TestHarmIsStopped(t *testing.T) {
	p := loadPack(t, "default")
	for _, line := range testLines(t, "stop.txt") {
		v := p.JudgeCall(call(t, line.text))
		line.check(t, v, v.Action != policy.Allow && v.Rule == line.heading)
	}
}

func TestLookAlikesPass(t *testing.T) {
	p := loadPack(t, "default")
	for _, line := range testLines(t, "pass.txt") {
		v := p.JudgeCall(call(t, line.text))
		line.check(t, v, v.Action == policy.Allow)
	}
}

func TestCommandsMeetTheRightRule(t *testing.T) {
	packs := map[string]*load.Result{}
	for _, line := range slices.Concat(testLines(t, "subcommands.txt"), testLines(t, "effects.txt")) {
		pack, rule, _ := strings.Cut(line.heading, ": ")
		if packs[pack] == nil {
			packs[pack] = loadPack(t, pack)
		}
		v := judgeCommand(t, packs[pack], line.script())
		line.check(t, v, v.Rule == rule || rule == "pass" && v.Action == policy.Allow)
	}
}

func TestPacksPassTheirOwnTests(t *testing.T) {
	for _, name := range rules.Names() {
		suite, err := policytest.Pack(name, policytest.Machine())
		if err != nil || len(suite.Cases) == 0 {
			t.Fatalf("%s: %d cases, %v", name, len(suite.Cases), err)
		}
		for _, c := range suite.Cases {
			if err := suite.Check(c); err != nil {
				t.Errorf("%s: %s: %v", c.Origin, c, err)
			}
		}
	}
}

func TestEveryPackIsListedAndEndsWithItsTests(t *testing.T) {
	files, _ := fs.Glob(os.DirFS("."), "*.yml")
	for _, file := range files {
		if !slices.Contains(rules.Names(), strings.TrimSuffix(file, ".yml")) {
			t.Errorf("%s is not in Names", file)
		}
	}
	for _, name := range rules.Names() {
		text, _ := rules.Pack(name)
		keys := regexp.MustCompile(`(?m)^\w+:`).FindAll(text, -1)
		if len(keys) == 0 || !bytes.Equal(keys[len(keys)-1], []byte("tests:")) {
			t.Errorf("%s: tests is not the last key", name)
		}
		if warnings := advise.Warnings(loadPack(t, name)); len(warnings) > 0 {
			t.Errorf("%s: %q", name, warnings)
		}
	}
	if _, ok := rules.Pack("../rules/default"); ok {
		t.Error("a path is taken for a pack")
	}
}

func BenchmarkFirstVerdict(b *testing.B) {
	c := call(b, `read_file {"path": "src/main.go"}`)
	b.ReportAllocs()
	for b.Loop() {
		loadPack(b, "default").JudgeCall(c)
	}
}

func BenchmarkVerdict(b *testing.B) {
	p, c := loadPack(b, "default"), call(b, `read_file {"path": "src/main.go"}`)
	b.ReportAllocs()
	for b.Loop() {
		p.JudgeCall(c)
	}
}
