// Package prefilter finds the few places in a text that deserve a closer look: every occurrence of
// hundreds of literals, in one pass whose cost hardly depends on how many there are.
//
// A search has two stages, and the second sees only what passed the first:
//
//  1. A table says, for a window of five bytes at every second offset, whether a literal may start there.
//  2. The text is compared with the literals that start with the same three bytes.
package prefilter

import (
	"encoding/binary"
	"math/bits"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// MinLiteral is the length of the shortest literal that [New] takes.
const MinLiteral = 3

// A Filter searches for a list of literals. It is safe for concurrent use.
type Filter struct {
	table    table
	literals []literal
	buckets  [1024]int32 // For the hash of a first trigram, the index of a literal plus 1, or 0.
}

type literal struct {
	text       string
	next       int32 // The next literal of the same bucket, in the same form. Slices double BenchmarkFirstUse.
	trigram    uint16
	alignments uint8
}

// New returns a search for literals, which match in any ASCII case and are at least [MinLiteral] long.
func New(literals []string) *Filter {
	f := &Filter{literals: make([]literal, len(literals))}
	f.table.reset()
	for i, text := range literals {
		first := trigram(text, 0)
		bucket := f.bucket(first)
		f.literals[i] = literal{text: text, next: *bucket, trigram: first, alignments: f.table.add(text)}
		*bucket = int32(i + 1)
	}
	return f
}

func (f *Filter) bucket(trigram uint16) *int32 { return &f.buckets[trigram*40503>>6] }

// Scan calls found with the index and the start of each literal in text. Of two that do not
// overlap the earlier comes first, and so does the earlier of two occurrences of the same literal.
func (f *Filter) Scan(text []byte, found func(literal, start int)) {
	var previous uint8 // This is the table's entry for the trigram that starts two bytes before pos.
	pos := 0
	for len(text)-pos >= blockSize+lookahead {
		size := min(chunkSize, (len(text)-pos-lookahead)&^(blockSize-1))
		var m marks
		mark(&f.table, text[pos:pos+size+lookahead], previous, &m)
		for i := 0; i < size/bytesPerMarkByte; i += 8 {
			firstWindow := pos + i*bytesPerMarkByte - 2
			for marked := binary.LittleEndian.Uint64(m[i:]); marked != 0; marked &= marked - 1 {
				f.examine(text, firstWindow+2*bits.TrailingZeros64(marked), found)
			}
		}
		pos += size
		previous = f.table[trigram(text, pos-2)]
	}
	for ; pos < len(text); pos += 2 {
		entry := f.table[trigram(text, pos)]
		if previous>>4&entry != 0 {
			f.examine(text, pos-2, found)
		}
		previous = entry
	}
}

// examine compares the text with the literals that may start within a byte of text[window].
func (f *Filter) examine(text []byte, window int, found func(literal, start int)) {
	possible := f.table[trigram(text, window)] >> 4 & f.table[trigram(text, window+2)]
	for i, alignment := range [...]uint8{startsBefore, startsAt | shortStartsAt, startsAfter} {
		start := window - 1 + i
		if alignment&possible == 0 || start < 0 {
			continue
		}
		first := trigram(text, start)
		for next := *f.bucket(first); next != 0; next = f.literals[next-1].next {
			l := &f.literals[next-1]
			if l.trigram == first && l.alignments&alignment&possible != 0 && ascii.HasPrefix(text[start:], l.text) {
				found(int(next-1), start)
			}
		}
	}
}
