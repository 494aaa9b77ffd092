package policy

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpwall/mcpwall/internal/policy/match"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// An argumentMatch says whether a test matched, and on what. It may quote a path, but never an
// argument's other text, which stays out of the log.
type argumentMatch struct {
	ok   bool
	what string
}

// A scalar is a string, number or boolean at any depth of a call's arguments.
type scalar struct {
	argument string // the name at the top level
	value    wire.Value
}

// matchArguments reports whether all of a condition's argument tests hold.
func (j *callJudge) matchArguments(c *Condition, mode match.Mode) argumentMatch {
	last := argumentMatch{ok: true}
	for i := 0; i < len(c.Arguments) && last.ok; i++ {
		if test := &c.Arguments[i]; test.Name == AnyValue {
			last = j.matchAnyValue(test, mode)
		} else {
			last = j.matchNamed(test, mode)
		}
	}
	return last
}

// settles reports whether one outcome decides a search over several values: under match.Any the first
// that matches, and under match.All the first that does not.
func (j *callJudge) settles(m argumentMatch, mode match.Mode) bool {
	return m.ok == (mode == match.Any) || j.failure != nil
}

// matchNamed tests the argument of one name. Some servers read names in any letter case, so every such
// spelling can count against a call, and only the exact one can count for it.
func (j *callJudge) matchNamed(test *ArgumentTest, mode match.Mode) argumentMatch {
	var exact argumentMatch
	for name, value := range j.Arguments.Members() {
		if !strings.EqualFold(name, test.Name) {
			continue
		}
		m := j.matchValue(test, name, value, mode)
		if j.settles(m, mode) {
			return m
		}
		if name == test.Name {
			exact = m
		}
	}
	return exact
}

func (j *callJudge) matchAnyValue(test *ArgumentTest, mode match.Mode) argumentMatch {
	if test.Secrets {
		if secret := j.anySecret(); secret.ok || !test.HasPatterns() {
			return secret
		}
	}
	if j.scalars == nil {
		for name, value := range j.Arguments.Members() {
			j.collectScalars(name, value)
		}
	}
	patterns := *test
	patterns.Secrets = false
	for _, s := range j.scalars {
		if m := j.matchValue(&patterns, s.argument, s.value, mode); m.ok || j.failure != nil {
			return m
		}
	}
	return argumentMatch{}
}

func (j *callJudge) collectScalars(argument string, v wire.Value) {
	switch v.Kind() {
	case wire.Array:
		for element := range v.Items() {
			j.collectScalars(argument, element)
		}
	case wire.Object:
		for _, member := range v.Members() {
			j.collectScalars(argument, member)
		}
	case wire.Null:
	default:
		j.scalars = append(j.scalars, scalar{argument, v})
	}
}

// matchValue tests one value. A list matches if any element does, or under match.All if it has
// elements and all do. Some servers unpack a string that holds a JSON list, so that has both readings.
func (j *callJudge) matchValue(test *ArgumentTest, name string, v wire.Value, mode match.Mode) argumentMatch {
	var m argumentMatch
	if v.Kind() == wire.Array {
		for element := range v.Items() {
			m = j.matchValue(test, name, element, mode)
			if j.settles(m, mode) {
				break
			}
		}
		if !m.ok && test.Secrets && mode == match.Any && j.failure == nil {
			return j.findSecret(name, v) // An element may be a secret only because of the one before it.
		}
		return m
	}
	m = j.matchText(test, name, v, mode)
	if list, ok := ListInString(v); ok && !j.settles(m, mode) {
		return j.matchValue(test, name, list, mode)
	}
	return m
}

func (j *callJudge) matchText(test *ArgumentTest, name string, v wire.Value, mode match.Mode) argumentMatch {
	text := TextOf(v)
	regexMatches := false
	if test.Regex != nil {
		var err error
		regexMatches, err = test.Regex.Matches(text, &j.regexTime)
		if err != nil {
			j.failure = err
			return argumentMatch{}
		}
	}
	switch {
	case regexMatches || test.Pattern != nil && test.Pattern.Match(string(text), j.Cwd, mode):
		return argumentMatch{true, "argument " + strconv.Quote(name)}
	case test.NotUnder != nil && test.NotUnder.Match(string(text), j.Cwd, mode):
		return argumentMatch{true, string(text)}
	case test.Secrets:
		return j.findSecret(name, v)
	}
	return argumentMatch{}
}

// ListInString returns the JSON list that a string holds, if it holds one.
func ListInString(v wire.Value) (wire.Value, bool) {
	text := bytes.TrimSpace(v.Bytes())
	if len(text) < 2 || text[0] != '[' || text[len(text)-1] != ']' {
		return wire.Value{}, false
	}
	list, err := wire.ParseValue(text)
	return list, err == nil
}

// TextOf returns what an argument test sees of a value: a string's content, and any other value as
// JSON. That JSON is written anew, because the caller's escapes and spacing could hide text from a regex.
func TextOf(v wire.Value) []byte {
	switch v.Kind() {
	case wire.String:
		return v.Bytes()
	case wire.Object:
		compact := jsontext.Value(bytes.Clone(v.Raw()))
		_ = compact.Format(jsontext.AllowInvalidUTF8(true)) // It has been parsed more strictly than this.
		return compact
	default:
		return v.Raw()
	}
}
