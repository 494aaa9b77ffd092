package edit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

func mustParse(t testing.TB, text string, syntax Syntax) *Doc {
	t.Helper()
	d, err := Parse(text, syntax)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return d
}

func mustApply(t testing.TB, d *Doc, changes ...Change) *Doc {
	t.Helper()
	now, err := d.Apply(changes)
	if err != nil {
		t.Fatalf("%v in:\n%q", err, d)
	}
	return now
}

func path(dotted string) []string { return strings.Split(dotted, ".") }

func TestAddingFollowsTheLayoutAndRemovingUndoesIt(t *testing.T) {
	x := NewString("x")
	set := func(at string) Change { return Set(path(at), NewList(x, x), "a") }
	for _, c := range []struct {
		syntax        Syntax
		before, after string
		add           Change
		added         string
	}{
		{JSONC, `{"a":1}`, `{"a":1,"n":["x","x"]}`, set("n"), "n"},
		{JSONC, `{ "a": 1, "b": 2 }`, `{ "a": 1, "n": ["x", "x"], "b": 2 }`, set("n"), "n"},
		{JSONC, "{\r\n\t\"a\": 1,\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"n\": [\"x\", \"x\"],\r\n}", set("n"), "n"},
		{JSONC, "{\n  \"a\": 1 // why\n}", "{\n  \"a\": 1, // why\n  \"n\": [\"x\", \"x\"]\n}", set("n"), "n"},
		{
			JSONC, "{\n  \"a\": 1, // why\n  \"b\": 2\n}",
			"{\n  \"a\": 1, // why\n  \"n\": [\"x\", \"x\"],\n  \"b\": 2\n}", set("n"), "n",
		},
		{JSONC, bom + "{}// end", bom + "{\n  \"n\": [\"x\", \"x\"]\n}// end", set("n"), "n"},
		{
			JSONC, "{\n \"a\": 1\n}", "{\n \"a\": 1,\n \"n\": {\n  \"k\": \"x\"\n }\n}",
			Set(path("n"), tableOf("k", x), ""), "n",
		},
		{JSONC, `{"l": [ ]}`, `{"l": ["x" ]}`, Prepend(path("l"), x), "l.0"},
		{JSONC, "{\"l\": [ // first\n  1\n]}", "{\"l\": [ // first\n  \"x\",\n  1\n]}", Prepend(path("l"), x), "l.0"},
		{JSONC, `{"l": [1,]}`, `{"l": [1, "x",]}`, Append(path("l"), x), "l.1"},
		{TOML, "[t]\n  a = 1 # why\n  b = 2", "[t]\n  a = 1 # why\n  n = [\"x\", \"x\"]\n  b = 2", set("t.n"), "t.n"},
		{TOML, "t . 'u'.a = 1", "t . 'u'.a = 1\nt . 'u'.n = [\"x\", \"x\"]", set("t.u.n"), "t.u.n"},
		{TOML, "t = {u.a = 1, v = 2}\r\n", "t = {u.a = 1, u.n = [\"x\", \"x\"], v = 2}\r\n", set("t.u.n"), "t.u.n"},
		{
			TOML, "[t]\nb = 1\n[t.sub]\nc = 1\n", "[t]\nb = 1\n\"a b\" = \"x\"\n[t.sub]\nc = 1\n",
			Set(path("t.a b"), x, ""), "t.a b",
		},
		{
			TOML, "l = [ # ]\n  [1], '''\n]''',\n]", "l = [ # ]\n  \"x\",\n  [1], '''\n]''',\n]",
			Prepend(path("l"), x), "l.0",
		},
	} {
		added := mustApply(t, mustParse(t, c.before, c.syntax), c.add)
		if added.String() != c.after {
			t.Errorf("adding to %q gave\n%q, want\n%q", c.before, added, c.after)
		}
		if undone := mustApply(t, added, Remove(path(c.added))); undone.String() != c.before {
			t.Errorf("removing from %q gave\n%q, want\n%q", added, undone, c.before)
		}
	}
}

func TestRemovingKeepsCommentsAndNeighbors(t *testing.T) {
	for _, c := range []struct {
		syntax        Syntax
		before, after string
	}{
		{JSONC, "{\n  \"a\": 1, // a\n  \"n\": 2, // n\n  \"b\": 3\n}", "{\n  \"a\": 1, // a\n   // n\n  \"b\": 3\n}"},
		{JSONC, "{\"a\": 1, // a\n\"n\": 2}", "{\"a\": 1 // a\n}"},
		{JSONC, `{"n": 1, "a": 2, "n": 3}`, `{"a": 2}`},
		{TOML, "a = 1\nn = 2 # n\nb = 3\n", "a = 1\n# n\nb = 3\n"},
		{TOML, "[a]\nx = 1\n\n[n]\nx = 1\n\n[b]\n\n[[n.list]]\ny = 2\n", "[a]\nx = 1\n\n[b]\n"},
		{TOML, bom + "n.x = 1\na = 1\nn.y = 2", bom + "a = 1"},
	} {
		if got := mustApply(t, mustParse(t, c.before, c.syntax), Remove(path("n"))); got.String() != c.after {
			t.Errorf("removing from %q gave\n%q, want\n%q", c.before, got, c.after)
		}
	}
}

func TestAChangeThatMissesIsAnError(t *testing.T) {
	d := mustParse(t, `{"a": 1}`, JSONC)
	lying := Set(path("a"), NewScalar("2"), "")
	lying.inTree = func(*Node) {}
	for _, change := range []Change{
		Remove(path("b")), Set(path("a.b"), NewString(""), ""), Prepend(path("a")),
		Set(path("a"), NewScalar("1,"), ""), lying,
	} {
		if now, err := d.Apply([]Change{change}); err == nil {
			t.Errorf("no error, and the text is %s", now)
		}
	}
}

func TestRestoreText(t *testing.T) {
	old := mustParse(t, "[s] # old\na = 'x'\n\n[s.t]\nb = 1\n\n[other]\nc = 1\n", TOML)
	for now, want := range map[string]string{
		"[s]\nt = {b = 1}\na = \"x\"\n\n[other]\nc = 2\n": "[s] # old\na = 'x'\n\n" +
			"[s.t]\nb = 1\n\n[other]\nc = 2\n",
		"[s]\nt = {b = 2}\na = \"x\"\n\n[other]\nc = 2\n":       "",
		"[s]\nt = {b = 1}\na = \"x\" # new\n\n[other]\nc = 2\n": "",
	} {
		if want == "" {
			want = now
		}
		if got := mustParse(t, now, TOML).RestoreText(old, path("s")); got.String() != want {
			t.Errorf("restoring %q gave %q", now, got)
		}
	}
}

func TestErrorsSayWhere(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{JSONC, "{\n  \"a\": 1\n  \"b\": 2\n}", "line 3, column 3"},
		{JSONC, "\xff\xfe{\x00}\x00", "UTF-16"},
		{JSONC, strings.Repeat("[", 10<<20), "depth"},
		{JSONC, `/* " */` + strings.Repeat("[", 10<<20), "depth"},
		{JSONC, "[,]", "column 2"},
		{JSONC, "[1,,]", "column 3"},
		{JSONC, "{} {}", "more text follows"},
		{JSONC, "{} /* open", "more text follows"},
		{JSONC, "{ // \u2028 \"a\": 1\n}", "column 3"},
		{JSONC, `{"a": "open`, "unexpected EOF"},
		{TOML, "a = 1\na = 2\n", "already defined"},
		{TOML, "a = 1\nb = \n", "line 2"},
	} {
		if _, err := Parse(c.text, c.syntax); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestManyEditsShareTheirParses(t *testing.T) {
	allocations := func(n int) float64 {
		text, edits := "", [][]Change(nil)
		for i := range n {
			text += fmt.Sprintf("\"s%d\": {\"a\": 1},\n", i)
			edits = append(edits, []Change{
				Set(path(fmt.Sprintf("s%d.b", i)), NewString("x"), ""), Remove(path(fmt.Sprintf("s%d.a", i))),
			})
		}
		d := mustParse(t, "{"+text+"}", JSONC)
		return testing.AllocsPerRun(1, func() {
			if _, err := d.Apply(edits...); err != nil {
				t.Fatal(err)
			}
		})
	}
	if small, large := allocations(100), allocations(1000); large > 15*small {
		t.Errorf("ten times the edits take %.0f allocations against %.0f", large, small)
	}
}

// fuzzEditing adds to every table and list of a text and removes the addition, which has to give the
// text back, and removes every part, which has to succeed.
func fuzzEditing(f *testing.F, syntax Syntax, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(text, syntax)
		if err != nil || len(text) > 400 {
			return
		}
		undoes := func(add Change, added []string) {
			if back := mustApply(t, mustApply(t, d, add), Remove(added)); back.String() != text {
				t.Errorf("adding and removing %q turned\n%q into\n%q", added, text, back)
			}
		}
		var walk func(n *Node, at []string)
		walk = func(n *Node, at []string) {
			at = at[:len(at):len(at)]
			if n.Kind() == List && n.raw != "" {
				undoes(Prepend(at, NewString("\"\x7f")), append(at, "0"))
			}
			for i, item := range n.Items() {
				if n.raw != "" {
					mustApply(t, d, Remove(append(at, fmt.Sprint(i))))
				}
				walk(item, append(at, fmt.Sprint(i)))
			}
			for key, value := range n.Members() {
				pairs := n.field(key).occurrences
				if len(pairs) > 0 && pairs[len(pairs)-1].keyStart >= 0 && n.Get("new key") == nil {
					undoes(Set(append(at, "new key"), NewList(NewString("x")), key), append(at, "new key"))
					if n.Len() > 1 {
						mustApply(t, d, Remove(append(at, key)))
					}
				}
				walk(value, append(at, key))
			}
		}
		walk(d.Root, nil)
	})
}

func FuzzJSONC(f *testing.F) {
	fuzzEditing(f, JSONC, `{"a":[1,{"b":[]}],"c":null}`,
		bom+"// c\r\n{\r\n \"a\": [ /* x */ \"y\" , // z\r\n 2,\r\n ], // w\r\n \"a\" : 1 // v\r\n}",
		"{\"a\": 1 // c\n, \"b\": [\n]}")
}

func FuzzTOML(f *testing.F) {
	fuzzEditing(f, TOML, "a.b = [1, [2]] # c\n\n[ t . \"u\" ]\n x = {y.z = '', w = []}\r\n"+
		"[[l]]\nk = 1979-05-27 07:32:00\n[l.m]\nn = \"\"\"\n#\"\"\"", "t = {\n a = 1, # c\n b = [ # d\n ],\n}\n")
}

// FuzzJSONCAgreesWithAnotherParser checks that no text gets a meaning that a client would not give it.
func FuzzJSONCAgreesWithAnotherParser(f *testing.F) {
	f.Add(`{"a\u0062": [1/**/,"\\",{"c":null,},], "ab": {"k": "}", "k": -1e3}} // end`)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(text, JSONC)
		if err != nil || d.Root == nil || !utf8.ValidString(text) {
			return
		}
		var want any
		plain, err := hujson.Standardize([]byte(strings.TrimPrefix(text, bom) + "\n"))
		if err != nil {
			t.Fatalf("%q was accepted: %v", text, err)
		}
		if json.Unmarshal(plain, &want) != nil {
			return // A number is out of range.
		}
		if got := decode(d.Root); !reflect.DeepEqual(got, want) {
			t.Errorf("%q reads as %v, want %v", text, got, want)
		}
	})
}

func decode(n *Node) (value any) {
	switch n.Kind() {
	case Table:
		table := make(map[string]any)
		for key := range n.clone().Members() {
			table[key] = decode(n.Get(key))
		}
		return table
	case List:
		list := []any{}
		for _, item := range n.Items() {
			list = append(list, decode(item))
		}
		return list
	case String:
		return n.Text()
	default:
		_ = json.Unmarshal([]byte(n.text), &value)
		return value
	}
}

func tableOf(key string, value *Node) *Node {
	table := NewTable()
	table.Put(key, value)
	return table
}
