package ascii

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestRunIndex(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 3000 {
		run := Run{Len: rng.IntN(7)}
		run.Set.Add('a', 'a')
		text := make([]byte, rng.IntN(40))
		for i := range text {
			text[i] = "aaab"[rng.IntN(4)]
		}
		from := rng.IntN(len(text) + 1)
		want := bytes.Index(text[from:], bytes.Repeat([]byte("a"), run.Len))
		if want >= 0 {
			want += from
		}
		if got := run.Index(text, from); got != want {
			t.Fatalf("run of %d in %q from %d: got %d, want %d", run.Len, text, from, got, want)
		}
	}
}

func TestSetAdd(t *testing.T) {
	edges := []byte{0, 1, 63, 64, 65, 127, 128, 200, 255}
	for i, lo := range edges {
		for _, hi := range edges[i:] {
			var set Set
			set.Add(lo, hi)
			for c := range 256 {
				if got := set.Has(byte(c)); got != (byte(c) >= lo && byte(c) <= hi) {
					t.Fatalf("%d-%d has %d: %v", lo, hi, c, got)
				}
			}
		}
	}
}
