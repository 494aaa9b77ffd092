package wire

import (
	"os"
	"strings"
	"testing"
)

func BenchmarkParseSourceCode(b *testing.B) {
	var source []byte
	for _, name := range []string{"message.go", "methods.go", "parse.go", "reader.go", "string.go", "texts.go", "value.go"} {
		text, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		source = append(source, text...)
	}
	text, p := Quote(strings.Repeat(string(source), 30)), new(parser)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := p.parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
