package shell

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"mvdan.cc/sh/v3/syntax"
)

const (
	testHome    = "/home/sam"
	testProject = testHome + "/app"
)

func testEnv() Env {
	disk := fstest.MapFS{"tmp/x": {}}
	for _, name := range []string{".aws/credentials", "Documents/tax.pdf", "app/.env", "app/.env.example", "app/.git/HEAD", "app/src/main.go"} {
		disk[testHome[1:]+"/"+name] = &fstest.MapFile{}
	}
	return Env{Home: testHome, Cwd: testProject, Project: testProject, Temp: "/tmp", ReadDir: func(dir string) ([]fs.DirEntry, error) {
		return disk.ReadDir(path.Clean("./" + dir))
	}}
}

// summary lists what a result says, in the notation of testdata/scripts.txt.
func summary(r Result) string {
	var items []string
	for _, p := range r.Paths {
		name := p.Text
		if !path.IsAbs(name) && !hasDrive(name) && !strings.HasPrefix(name, Unknown) && name[0] != '~' {
			name = p.Cwd + "/" + name
		}
		name = strings.TrimPrefix(path.Clean(name), testProject+"/")
		if name == testProject {
			name = "."
		}
		if name = strings.Replace(name, testHome, "~", 1); p.Below {
			name += "/+"
		}
		for i, letter := range "rwdt" {
			if p.Access&(1<<i) != 0 {
				items = append(items, string(letter)+":"+name)
			}
		}
	}
	for _, h := range r.Hosts {
		items = append(items, "h:"+h.Text)
	}
	for _, c := range r.Commands {
		if c.Does != 0 {
			items = append(items, strings.Split(c.Does.String(), ",")...)
		}
	}
	if r.Unreadable != "" {
		items = append(items, "unreadable")
	}
	for i := range items {
		items[i] = strings.ReplaceAll(items[i], Unknown, "?")
	}
	slices.Sort(items)
	return strings.Join(slices.Compact(items), " ")
}

type scriptCase struct{ script, want string }

func scriptCases(t testing.TB) (cases []scriptCase) {
	data, err := os.ReadFile("testdata/scripts.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if script, want, ok := strings.Cut(line, " →"); ok && line[0] != '#' {
			cases = append(cases, scriptCase{strings.ReplaceAll(script, "⏎", "\n"), strings.TrimSpace(want)})
		}
	}
	return cases
}

func TestScript(t *testing.T) {
	env := testEnv()
	for _, c := range scriptCases(t) {
		if got := summary(Script(c.script, env)); got != c.want {
			t.Errorf("%s\n got: %s\nwant: %s", c.script, got, c.want)
		}
	}
}

const everydayScript = `cd src && grep -rn "item 3" . | head -20 && go test ./part3/...`

func BenchmarkScript(b *testing.B) {
	env := testEnv()
	b.ReportAllocs()
	for b.Loop() {
		Script(everydayScript, env)
	}
}

// BenchmarkParse is the parser's share of BenchmarkScript.
func BenchmarkParse(b *testing.B) {
	parser := syntax.NewParser()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parser.Parse(strings.NewReader(everydayScript), ""); err != nil {
			b.Fatal(err)
		}
	}
}
