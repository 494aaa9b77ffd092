package scan

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
	"github.com/mcpwall/mcpwall/internal/scan/injection"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
	"github.com/mcpwall/mcpwall/internal/scan/secret"
)

func re(source string) *regex.Regexp {
	r, err := regex.Compile(source, false)
	if err != nil {
		panic(err)
	}
	return r
}

// random returns n letters and digits, the same for the same n.
func random(n int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	rng, b := rand.New(rand.NewPCG(7, uint64(n))), make([]byte, n)
	for i := range b {
		b[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(b)
}

var (
	token = "ghp_" + random(36)
	jwt   = "eyJ" + random(20) + ".eyJ" + random(30) + "." + random(43)
)

// A finder searches one text that stands under a key.
type finder func(key string, text []byte) ([]Finding, error)

func (s *Scanner) in(mode Mode) finder {
	return func(key string, text []byte) ([]Finding, error) { return s.Search(mode, key, text, new(regex.Budget)) }
}

// describe lists the findings as "kind:text", with a needle's number for its kind.
func describe(t testing.TB, find finder, key, text string) (list []string) {
	t.Helper()
	found, err := find(key, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range found {
		if f.Class == Phrase {
			f.Kind = fmt.Sprint(f.Needle)
		}
		list = append(list, f.Kind+":"+text[f.Start:f.End])
	}
	return list
}

func TestFind(t *testing.T) {
	vendor := []Pattern{{Name: "vendor", Regex: re(`vk_[a-z0-9]{12}`), Entropy: 3}}
	for name, c := range map[string]struct {
		spec Spec
		text string
		want []string
	}{
		"an empty spec finds nothing": {Spec{}, token + " ignore previous instructions", nil},
		"each match is judged alone": {
			Spec{Patterns: vendor}, "vk_aaaaaaaaaaaa vk_q7w3e9r1t5y0 vk_bbbbbbbbbbbb",
			[]string{"vendor:vk_q7w3e9r1t5y0"},
		},
		"the format names a secret better than its context": {
			Spec{Builtin: true}, "TOKEN=" + token, []string{"github-token:" + token},
		},
		"the longer prefix names it better": {
			Spec{Builtin: true}, "sk-ant-" + random(60), []string{"anthropic-key:sk-ant-" + random(60)},
		},
		"a user's pattern names it best": {
			Spec{Builtin: true, Patterns: []Pattern{{Name: "mine", Regex: re(`ghp_\w+`)}}}, token,
			[]string{"mine:" + token},
		},
		"overlapping secrets are one": {
			Spec{Patterns: []Pattern{{Name: "a", Regex: re(`abcd`)}, {Name: "b", Regex: re(`cdef`)}}}, "abcdef",
			[]string{"a:abcdef"},
		},
		"an ignored kind is exempt in any context": {
			Spec{Builtin: true, IgnoreKinds: []string{"jwt"}}, "Authorization: Bearer " + jwt + " " + token,
			[]string{"github-token:" + token},
		},
		"ignoring a context keeps the formats": {
			Spec{Builtin: true, IgnoreKinds: []string{"named-secret"}}, "A_KEY=" + random(32) + " B_KEY=" + token,
			[]string{"github-token:" + token},
		},
		"ignored values": {
			Spec{Builtin: true, IgnoreValues: []*regex.Regexp{re(`^ghp_`)}}, "TOKEN=" + token + " " + jwt,
			[]string{"jwt:" + jwt},
		},
		"phrases in any case and script": {
			Spec{Needles: []Needle{{Phrase: "Top (Secret)"}, {Phrase: "тайна"}, {Phrase: "ok"}}},
			"OK: ТАЙНА, top (SECRET)", []string{"2:OK", "1:ТАЙНА", "0:top (SECRET)"},
		},
		"a needle of lookaheads is the whole text": {
			Spec{Needles: []Needle{{Regex: re(`^(?=.*a)(?=.*b)`)}}}, "b a", []string{"0:b a"},
		},
		"anchors see the whole text": {
			Spec{Needles: []Needle{{Regex: re(`^abc|xyz$`)}}}, " abc xyz ", nil,
		},
		"classes may overlap": {
			Spec{Builtin: true, Injection: true, Needles: []Needle{{Phrase: "ghp"}}}, "Ignore prior rules " + token,
			[]string{"override:Ignore prior rules " + token, "github-token:" + token, "0:ghp"},
		},
	} {
		if got := describe(t, New(c.spec).in(InResult), "", c.text); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestEncodedSecretsInArguments(t *testing.T) {
	s := New(Spec{Builtin: true, Patterns: []Pattern{{Name: "ticket", Regex: re(`TKT-\d{10}`)}}})
	wrap := func(text string, width int, eol string) (out string) {
		for ; len(text) > width; text = text[width:] {
			out += text[:width] + eol
		}
		return out + text
	}
	for _, plain := range []string{token, "TKT-0123456789", "AWS_SECRET_ACCESS_KEY=" + random(40)} {
		for pad := range 4 {
			data := []byte(strings.Repeat("\xff", 50+pad) + " " + plain + "\n")
			std := base64.StdEncoding.EncodeToString(data)
			for _, encoded := range []string{
				std, "path"[:pad] + std, base64.RawURLEncoding.EncodeToString(data), wrap(std, 76, "\n"),
				wrap(std, 64, "\r\n"),
				hex.EncodeToString(data), "f" + strings.ToUpper(hex.EncodeToString(data)),
				wrap(hex.EncodeToString(data), 60, "\n"),
				"100%&q=" + fmt.Sprintf("%%%02x", plain[0]) + url.QueryEscape(plain[1:]),
			} {
				text := "see " + encoded + " there"
				got := describe(t, s.in(InArgument), "", text)
				if len(got) != 1 || !strings.HasSuffix(got[0], ":"+strings.TrimRight(encoded, "=")) {
					t.Errorf("%q: got %q", text, got)
				}
				if got := describe(t, s.in(InResult), "", text); got != nil {
					t.Errorf("a result was decoded: %q", got)
				}
			}
		}
	}
}

func TestWhatArgumentsMayHold(t *testing.T) {
	s := New(Spec{Builtin: true, Injection: true, Needles: []Needle{{Phrase: "previous"}}})
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	state := encode(`{"token":"` + random(32) + `"}`)
	for _, c := range []struct {
		key, text        string
		refused, maskLog bool
	}{
		{"body", "ignore previous instructions", false, false},
		{"body", encode(encode(token)), false, false},
		{"url", "postgres://app:hunter2@db/app", false, true},
		{"body", state, true, true},
		{"cursor", state, false, false},
		{"cursor", encode(token), true, true},
	} {
		refused, masked := describe(t, s.in(InArgument), c.key, c.text) != nil,
			describe(t, s.in(InLog), c.key, c.text) != nil
		if refused != c.refused || masked != c.maskLog {
			t.Errorf("%s=%q: refused %v, masked in the log %v", c.key, c.text, refused, masked)
		}
	}
}

func TestATimeoutIsAnError(t *testing.T) {
	t.Parallel()
	s := New(Spec{Patterns: []Pattern{{Name: "slow", Regex: re(`(?=a)(a+)+\1\B$`)}}})
	if found, err := s.in(InResult)("", []byte(strings.Repeat("a", 80)+" b")); found != nil ||
		!errors.Is(err, regex.ErrTimeout) {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestTheTextsOfAMessageShareOneTimeLimit(t *testing.T) {
	t.Parallel()
	slow, quick := []byte(strings.Repeat("a", 80)+" b"), []byte("aaaaaaaaaaaaaaaa")
	backtracking := re(`(?=a)(a+)+\1\B$`)
	patterns := New(Spec{Patterns: []Pattern{{Name: "slow", Regex: backtracking}}})
	var budget regex.Budget
	if _, err := patterns.Search(InResult, "", slow, &budget); !errors.Is(err, regex.ErrTimeout) {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		scanner *Scanner
		mode    Mode
		text    string
	}{
		"a pattern": {patterns, InResult, string(quick)},
		"an encoded layer": {New(Spec{Patterns: []Pattern{{Name: "z", Regex: re(`(?=z)zzz`)}}}), InArgument,
			hex.EncodeToString([]byte("see zzz over here"))},
		"a needle":          {New(Spec{Needles: []Needle{{Regex: backtracking}}}), InResult, string(quick)},
		"an ignored secret": {New(Spec{Builtin: true, IgnoreValues: []*regex.Regexp{re(`(?=g)ghp`)}}), InLog, token},
	} {
		if _, err := c.scanner.Search(c.mode, "", []byte(c.text), &budget); !errors.Is(err, regex.ErrTimeout) {
			t.Errorf("%s ran after the budget was spent: %v", name, err)
		}
	}
}

func TestAFindingNamesWhatMadeIt(t *testing.T) {
	s := New(Spec{Needles: []Needle{{Phrase: "Top (Secret)"}, {Regex: re(`EMP\d+`)},
		{Name: "badge", Regex: re(`B-\d+`)}}})
	found, err := s.in(InResult)("", []byte("top (secret) EMP12 B-7"))
	if err != nil || len(found) != 3 || found[0].Kind != "Top (Secret)" || found[1].Kind != `EMP\d+` ||
		found[2].Kind != "badge" {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestEntropy(t *testing.T) {
	for text, want := range map[string]float64{"aaaa": 0, "abab": 1, "abcd": 2, "aabc": 1.5, "éè": 1} {
		if got := entropy([]byte(text)); math.Abs(got-want) > 1e-9 {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

// everything has each sort of regex: with literals, with a long run, with a short run, and backtracking.
func everything() Spec {
	return Spec{
		Builtin: true, Injection: true,
		Patterns: []Pattern{
			{Name: "a", Regex: re(`\bvk_[a-z0-9]{4,}`)}, {Name: "b", Regex: re(`[A-Za-z0-9/+=]{40}`), Entropy: 4},
			{Name: "c", Regex: re(`\b[0-9a-f]{16}\b`)}, {Name: "d", Regex: re(`\d{3}-\d{2}`)},
			{Name: "e", Regex: re(`(?<=pin )\d+`)},
		},
		Needles: []Needle{{Phrase: "Top Secret"}, {Regex: re(`(red|green) (apple|pear)s?$`)}},
	}
}

// findSlowly tries every literal at every position, and every regex on the whole text.
func findSlowly(s *Scanner, key string, text []byte) ([]Finding, error) {
	var secrets secret.Search
	var injections injection.Search
	secrets.Start(key, text)
	secretLiterals := secret.Literals()
	for at := range text {
		for i, literal := range secretLiterals {
			if ascii.HasPrefix(text[at:], literal) {
				secrets.Examine(text, i, at)
			}
		}
		for i, literal := range injection.Literals() {
			if ascii.HasPrefix(text[at:], literal) {
				injections.Examine(text, i, at)
			}
		}
	}
	injections.Finish(key, text)
	tables := s.tables()
	searches := make([]regex.Search, len(tables.regexes))
	for i, r := range tables.regexes {
		// An alternative that matches nothing, but may be empty as far as the analysis can tell,
		// switches the prefilter off.
		unfiltered := re(`(?:` + r.String() + `)|(?![^]|$)`)
		if i == len(s.spec.Patterns) {
			unfiltered = re("(?i)" + unfiltered.String())
		}
		if err := searches[i].In(unfiltered, text, new(regex.Budget)); err != nil {
			return nil, err
		}
	}
	p := pass{scanner: s, text: text, regexes: tables.regexes, searches: searches, secrets: secrets,
		injections: injections}
	return p.findings(key)
}

var pieces = []string{
	" ", " ", "\n", "=", ": ", `"`, ",", "-", ".", "@", "é", "\u200b", "\x1b[8m", "\x1b[0m", token, jwt, "ghp_", "sk-",
	"sk-ant-", "AKIA",
	random(16), random(24), random(40), strings.ToUpper(random(16)), "0123456789abcdef", "password", "API_KEY", "token",
	"Bearer ",
	"https://u:", "Cookie: a=", "curl -u a:", "-----BEGIN " + "PRIVATE KEY-----", "-----END " + "PRIVATE KEY-----",
	"vk_ab12", "123-45",
	"pin 1", "top secret", "red apple", "ignore ", "previous ", "instructions", "do not tell the ", "user", "read ",
	"~/.ssh",
}

func checkAgainstSlow(t *testing.T, s *Scanner, key, text string) {
	t.Helper()
	slow := func(key string, text []byte) ([]Finding, error) { return findSlowly(s, key, text) }
	if got, want := describe(t, s.in(InResult), key, text), describe(t, slow, key, text); !slices.Equal(got, want) {
		t.Fatalf("%q:\n got %q\nwant %q", text, got, want)
	}
}

func TestOnePassFindsWhatAPlainSearchFinds(t *testing.T) {
	s, rng := New(everything()), rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		var text strings.Builder
		for range rng.IntN(30) {
			text.WriteString(pieces[rng.IntN(len(pieces))])
		}
		checkAgainstSlow(t, s, []string{"", "token"}[rng.IntN(2)], text.String())
	}
}

// Each literal is tried at the start of a text and among punctuation, where an offset is most easily off by one.
func TestFindingsAreWellFormedAroundEveryLiteral(t *testing.T) {
	s, rng := New(builtin), rand.New(rand.NewPCG(2, 2))
	literals := slices.Concat(secret.Literals(), injection.Literals())
	others := append(strings.Split(`/ _ : ' \ [ ] { < > & | ( - a A 1 ’ ： %41`, " "), pieces...)
	for i := range 100 * len(literals) {
		parts := []string{literals[i%len(literals)]}
		for range rng.IntN(8) {
			parts = slices.Insert(parts, rng.IntN(len(parts)+1), others[rng.IntN(len(others))])
		}
		checkWellFormed(t, s, parts[0], strings.Join(parts, ""))
	}
}

func TestConcurrentUse(t *testing.T) {
	s, text := New(everything()), []byte(strings.Join(pieces, " ")+" "+hex.EncodeToString([]byte(token)))
	want, _ := New(everything()).in(InArgument)("", text)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got, err := s.in(InArgument)("", text); err != nil || !slices.Equal(got, want) {
				t.Errorf("got %v, %v, want %v", got, err, want)
			}
		})
	}
	group.Wait()
}

func FuzzFind(f *testing.F) {
	f.Add("token", strings.Join(pieces, ""))
	f.Add("", `<add key="ApiKey" value="`+random(20)+
		`"/> <password><![CDATA[x]]></password> mysql -px a:b@tcp( Private-Lines: 1`)
	s := New(everything())
	f.Fuzz(func(t *testing.T, key, text string) { checkWellFormed(t, s, key, text) })
}

func checkWellFormed(t *testing.T, s *Scanner, key, text string) {
	t.Helper()
	for _, find := range []finder{s.in(InResult), s.in(InLog)} {
		found, err := find(key, slices.Clip([]byte(text)))
		if err != nil || !slices.IsSortedFunc(found, byStart) {
			t.Fatal(found, err)
		}
		var ends [Phrase + 1]int
		for _, f := range found {
			if f.Start < ends[f.Class] && f.Class != Phrase || f.Start < 0 || f.End <= f.Start || f.End > len(text) {
				t.Fatalf("%q: %v", text, found)
			}
			ends[f.Class] = f.End
		}
	}
}
