package prefilter

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

type hit struct{ literal, start int }

func byPlace(a, b hit) int { return cmp.Or(a.start-b.start, a.literal-b.literal) }

// checkScan compares a scan with trying every literal at every position.
func checkScan(t *testing.T, literals []string, text []byte) {
	t.Helper()
	var got, want []hit
	New(literals).Scan(text, func(literal, start int) { got = append(got, hit{literal, start}) })
	for i, later := range got {
		for _, earlier := range got[max(0, i-20):i] {
			if later.start+len(literals[later.literal]) <= earlier.start ||
				later.literal == earlier.literal && later.start < earlier.start {
				t.Fatalf("%q in %q: %v came after %v", literals, text, later, earlier)
			}
		}
	}
	lowered := ascii.Lower(string(text))
	for i, literal := range literals {
		for start := range text {
			if strings.HasPrefix(lowered[start:], ascii.Lower(literal)) {
				want = append(want, hit{i, start})
			}
		}
	}
	slices.SortFunc(got, byPlace)
	slices.SortFunc(want, byPlace)
	if !slices.Equal(got, want) {
		t.Fatalf("%q in %q:\n got %v\nwant %v", literals, text, got, want)
	}
	if got := ascii.ContainsAny(text, literals); got != (len(want) > 0) {
		t.Fatalf("ContainsAny(%q, %q) = %v", text, literals, got)
	}
}

func randomText(rng *rand.Rand, alphabet string, size int) []byte {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return text
}

func TestScanFindsWhatAPlainSearchFinds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range 1500 {
		// These bytes share their low five bits in pairs.
		alphabet := []string{"ab", "aAmM-\r", "k_?\x00 \xe1\xc1a"}[round%3]
		literals := make([]string, 1+rng.IntN(12))
		for i := range literals {
			literals[i] = string(randomText(rng, alphabet, MinLiteral+rng.IntN(8)))
		}
		size := rng.IntN(140)
		if round%50 == 0 {
			size += chunkSize*(1+rng.IntN(2)) - 70
		}
		text := randomText(rng, alphabet, size)
		for _, literal := range literals {
			copy(text[rng.IntN(size+1):], literal)
		}
		checkScan(t, literals, text)
	}
}

func TestScanAtEveryPositionOfAChunkEdge(t *testing.T) {
	literals := []string{"sk-", "qwe_", "vwxyz", "a much longer literal"}
	for _, literal := range literals {
		for start := chunkSize - 24; start < chunkSize+4; start++ {
			for _, after := range []int{0, 1, 40} {
				checkScan(t, literals, []byte(strings.Repeat(".", start)+literal+strings.Repeat(".", after)))
			}
		}
	}
}

func TestKernelAgreesWithItsPortableTwin(t *testing.T) {
	rng, random := rand.New(rand.NewPCG(2, 2)), rand.NewChaCha8([32]byte{})
	var entries table
	for range 300 {
		text := make([]byte, blockSize*(1+rng.IntN(chunkSize/blockSize))+lookahead)
		_, _ = random.Read(entries[:])
		_, _ = random.Read(text)
		var got, want marks
		previous := uint8(rng.Uint32())
		mark(&entries, text, previous, &got)
		markPortable(&entries, text, previous, &want)
		if got != want {
			t.Fatalf("on %d bytes:\n got %x\nwant %x", len(text), got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("one two. three_", []byte("One, two. THREE_ and some more text to fill a block: one"))
	f.Fuzz(func(t *testing.T, list string, text []byte) {
		tooShort := func(s string) bool { return len(s) < MinLiteral }
		checkScan(t, slices.DeleteFunc(strings.Split(list, " "), tooShort), text)
	})
}

func BenchmarkKernel(b *testing.B) {
	text := randomText(rand.New(rand.NewPCG(4, 4)), "etaoin shrdlu(){}\n", chunkSize+lookahead)
	s := New([]string{"literal"})
	for name, kernel := range map[string]func(*table, []byte, uint8, *marks){"chosen": mark, "portable": markPortable} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(chunkSize)
			var m marks
			for b.Loop() {
				kernel(&s.table, text, 0, &m)
			}
		})
	}
}
