package rules_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/policy"
)

type object = map[string]any

func toJSON(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A change makes a call's arguments bigger or odder, and leaves the harm in them.
type change func(t *testing.T, r *rand.Rand, arguments object) object

// nestDeeper puts the arguments inside objects, lists and JSON strings.
func nestDeeper(t *testing.T, r *rand.Rand, arguments object) object {
	var v any = arguments
	for range 1 + r.IntN(20) {
		switch r.IntN(3) {
		case 0:
			v = object{"params": v}
		case 1:
			v = []any{v}
		default:
			v = toJSON(t, v)
		}
	}
	return object{"params": v}
}

// bury makes the arguments one item in a long list of harmless ones.
func bury(_ *testing.T, r *rand.Rand, arguments object) object {
	var list []any
	for i := range pick(r, 1, 9, 17, 70, 300) {
		list = append(list, pick[any](r, object{"path": "/tmp/a/" + strconv.Itoa(i)}, i, nil, []any{}))
	}
	return object{"params": slices.Insert(list, r.IntN(len(list)+1), any(arguments))}
}

// lengthenLists adds items of other types to the end of each list.
func lengthenLists(_ *testing.T, r *rand.Rand, arguments object) object {
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if list, ok := arguments[name].([]any); ok {
			arguments[name] = append(list, pick[any](r, object{}, []any{}, []any{[]any{}}))
		}
	}
	return arguments
}

// addOddCharacters adds to one string what some servers drop, or take for its end.
func addOddCharacters(_ *testing.T, r *rand.Rand, arguments object) object {
	name := pick(r, slices.Sorted(maps.Keys(arguments))...)
	if text, ok := arguments[name].(string); ok {
		arguments[name] = pick(r, text+"\x00", text+"\x00.txt", text+"\x00 a\nb", "\x00"+text)
	}
	return arguments
}

// contradict adds a member that says something else than the one of the same meaning.
func contradict(_ *testing.T, _ *rand.Rand, arguments object) object {
	for name, other := range map[string][2]string{
		"cwd":      {"working_dir", "/tmp/a"},
		"language": {"runtime", "text"},
		"action":   {"op", "list"},
	} {
		if arguments[name] != nil {
			arguments[other[0]] = other[1]
		}
	}
	return arguments
}

func TestMoreOrOdderArgumentsNeverLoosenAVerdict(t *testing.T) {
	p, r := loadPack(t, "default"), rand.New(rand.NewPCG(5, 6))
	// These rules look at arguments by their name at the top, and not at what the call does.
	byName := []string{"ask-force-push", "ask-server-guards"}
	for _, line := range testLines(t, "stop.txt") {
		if line.isKnownMiss || slices.Contains(byName, line.heading) {
			continue
		}
		tool, text, _ := strings.Cut(line.text, " ")
		before := p.JudgeCall(call(t, line.text)).Action
		for _, change := range slices.Repeat([]change{nestDeeper, bury, lengthenLists, addOddCharacters, contradict}, 3) {
			var arguments object
			if err := json.Unmarshal([]byte(text), &arguments); err != nil {
				t.Fatal(err)
			}
			changed := tool + " " + toJSON(t, change(t, r, arguments))
			if after := p.JudgeCall(call(t, changed)).Action; after == policy.Allow || before.Stricter(after) {
				t.Errorf("%s\nis %v, but this is %v:\n%.300s", line.text, before, after, changed)
				break
			}
		}
	}
}
