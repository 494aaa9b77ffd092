package match

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestGlobs(t *testing.T) {
	for _, row := range []struct {
		pattern, text string
		name, value   bool
	}{
		{"", "", true, true},
		{"*", "tools/call", true, false},
		{"tools/*", "tools/call", true, true},
		{"*a*", "x/a/y", true, false},
		{"a?b", "a/b", true, false},
		{"ab*ba", "aba", false, false},
		{"{git,svn}_*", "svn_up", true, true},
		{"{a,b{c,d}}e", "bde", true, true},
		{"[{,]x", ",x", true, true},
		{"[!a-c]", "d", true, true},
		{`a\*`, "ab", false, false},
		{"!git_*", "git_log", false, false},
		{"!git_*", "svn_log", true, true},
		{"*.pem", ".pem", true, true},
		{"**/*.pem", "/srv/.tls/a.pem", true, true},
		{"**/a", "a", false, true},
		{"a/**", "a", false, true},
		{"a/**", "ab", false, false},
		{"a/**/b/c", "a/b/b/c", true, true},
		{"git **", "git add a/b/c", true, true},
		{"**.pem", "a/b.pem", true, true},
		{"https://*.example.com/**", "https://evil.test/.example.com/", true, false},
	} {
		if got := must(NewNameGlob(row.pattern)).Match(row.text); got != row.name {
			t.Errorf("NewNameGlob(%q).Match(%q) = %v", row.pattern, row.text, got)
		}
		if got := must(NewPathGlob(row.pattern)).Match(row.text); got != row.value {
			t.Errorf("NewPathGlob(%q).Match(%q) = %v", row.pattern, row.text, got)
		}
	}
}

func TestBadGlobs(t *testing.T) {
	for _, pattern := range []string{"[a", "{a,b", `a\`, strings.Repeat("{a,b}", 60)} {
		if _, err := NewNameGlob(pattern); err == nil {
			t.Errorf("%q compiled", pattern)
		}
	}
}

// The fast paths give the answers of the general matcher.
func TestValueAgreesWithDoublestar(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	some := func(parts ...string) string {
		names := make([]string, 1+random.IntN(4))
		for i := range names {
			names[i] = parts[random.IntN(len(parts))]
		}
		return strings.Join(names, "/")
	}
	matches := 0
	for range 20_000 {
		pattern := some("a", "b", "*", "**", "a*", "*b", "a*b", "*a*", "?", "[ab]b", "{a,b/a}") + "/" + some("a", "?b")
		text := some("a", "b", "ab", ".a", "aab") + "/" + some("a", "ab")
		want := doublestar.MatchUnvalidated(pattern, text)
		if got := must(NewPathGlob(pattern)).Match(text); got != want {
			t.Fatalf("%q on %q: got %v", pattern, text, got)
		}
		if want {
			matches++
		}
	}
	if matches < 100 {
		t.Errorf("only %d samples matched", matches)
	}
}

func FuzzGlob(f *testing.F) {
	f.Add("!{a,[}]}/**x\\*", "a/b")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if len(pattern) > 64 || !utf8.ValidString(text) {
			t.Skip()
		}
		for _, compile := range []func(string) (Glob, error){NewNameGlob, NewPathGlob} {
			if g, err := compile(pattern); err == nil {
				g.Match(text)
			}
			if g := must(compile(QuoteGlob(text))); !g.Match(text) || g.Match(text+"x") {
				t.Fatalf("the quoted form of %q is not literal", text)
			}
		}
		if g, err := NewPathGlob(pattern); err == nil && float64(len(g.paths)) > Alternatives(strings.TrimPrefix(pattern, "!")) {
			t.Fatalf("%q has %d plain patterns, which is past its bound", pattern, len(g.paths))
		}
		if _, _, err := parseGlob(pattern); err == nil && newSegments(pattern).match(text) && !patternBloom(pattern).within(pathBloom(text)) {
			t.Fatalf("%q matches %q, but its Bloom filter turns it away", pattern, text)
		}
		if m, err := NewPath(PathSpec{In: []string{pattern}}, home()); err == nil {
			if p := pathItem("archive "+text, home()); m.Matches(p, All) && !m.Matches(p, Any) {
				t.Fatalf("%q must match %q, yet may not", pattern, text)
			}
		}
	})
}

func TestAlternatives(t *testing.T) {
	for glob, want := range map[string]float64{
		"a": 1, "**/a/**": 1, "{a,b}/{c,d,e}": 6, "{a,{b,c}{d,e},}": 6, `\{a,b\}[{,]`: 1, "a**b/**c": 4,
	} {
		if got := Alternatives(glob); got != want {
			t.Errorf("Alternatives(%q) = %v, want %v", glob, got, want)
		}
	}
}

func TestGlobsThatWouldExplodeAreRefused(t *testing.T) {
	for _, pattern := range []string{strings.Repeat("{a,b}", 13), strings.Repeat("{*}{*}a", 30), strings.Repeat("{a}", 100_000)} {
		if _, err := NewPath(PathSpec{In: []string{pattern}}, home()); err == nil {
			t.Errorf("%.20s… is accepted", pattern)
		}
	}
}
