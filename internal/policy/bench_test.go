package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/policy"
)

// thousandRules returns rules of one shape, none of which matches an ordinary call.
func thousandRules(match string) string {
	var text strings.Builder
	text.WriteString("rules:\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "  - {name: r%d, action: deny, match: %s}\n", i, strings.ReplaceAll(match, "N", fmt.Sprint(i)))
	}
	return text.String()
}

func eachPolicy(b *testing.B, run func(*testing.B, machine)) {
	for _, c := range [][2]string{
		{"default", "extends: default"},
		{"1000-tools", thousandRules(`{tool: "tool_N_*", arguments: {a: {regex: b}}}`)},
		{"1000-regexes", thousandRules(`{arguments: {_any_value: {regex: "word_N\\b"}}}`)},
		{"1000-paths", thousandRules(`{path: {in: "**/dir_N/**"}}`)},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			run(b, newMachine(b, files{globalFile: c[1]}))
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	eachPolicy(b, func(b *testing.B, m machine) {
		for b.Loop() {
			m.load()
		}
	})
}

func BenchmarkRequest(b *testing.B) {
	for _, text := range []string{`search {"query":"open issues"}`, `read_file {"path":"src/main.go"}`, `$ cd src && grep -rn "item" . | head -20 && go test ./part/...`} {
		b.Run(strings.Fields(text)[0], func(b *testing.B) {
			eachPolicy(b, func(b *testing.B, m machine) {
				p, c := m.load(), call(b, text)
				for b.Loop() {
					if v := p.JudgeCall(c); v.Action != policy.Allow {
						b.Fatal(v)
					}
				}
			})
		})
	}
}

func BenchmarkSmallResponse(b *testing.B) {
	p, reply := newMachine(b, nil).load(), result("t", "text", "package main\n\nfunc main() {}\n")
	b.ReportAllocs()
	for b.Loop() {
		p.JudgeReply(reply)
	}
}
