package prefilter

import "encoding/binary"

// A table has an entry for each trigram: three bytes cut to five bits each, which also folds their case.
// A window of five bytes is two trigrams that share a byte. The high four bits of an entry are the
// alignments in which it can be a window's first trigram, and the low four those in which it can be the second.
type table [1 << 15]uint8

// An alignment says where a literal starts, relative to a window. Windows start at even offsets only,
// so each literal is entered in two alignments, one for an even start and one for an odd start.
const (
	startsAt      uint8 = 1 << iota
	startsBefore        // The literal starts one byte before the window.
	startsAfter         // It starts one byte after the window does.
	shortStartsAt       // It has just three bytes, so any second trigram will do.
)

func (t *table) reset() {
	for i := 0; i < len(t); i += 8 {
		binary.LittleEndian.PutUint64(t[i:], 0x0101010101010101*uint64(shortStartsAt))
	}
}

// add enters a literal and returns the alignments that it has used.
func (t *table) add(literal string) uint8 {
	switch len(literal) {
	case 3:
		t[trigram(literal, 0)] |= shortStartsAt << 4
		return shortStartsAt | t.addWindow(literal, -1, startsAfter)
	case 4:
		return t.addWindow(literal, 0, startsAt) | t.addWindow(literal, -1, startsAfter)
	}
	return t.addWindow(literal, 0, startsAt) | t.addWindow(literal, 1, startsBefore)
}

func (t *table) addWindow(literal string, at int, alignment uint8) uint8 {
	t.addTrigram(literal, at, alignment<<4)
	t.addTrigram(literal, at+2, alignment)
	return alignment
}

// addTrigram sets a bit for literal[at:at+3]. If one of those bytes is outside the literal, it can be anything.
func (t *table) addTrigram(literal string, at int, bit uint8) {
	known := trigram(literal, at)
	switch {
	case at < 0:
		for first := range uint16(32) {
			t[known|first] |= bit
		}
	case at+2 >= len(literal):
		for last := range uint16(32) {
			t[known|last<<10] |= bit
		}
	default:
		t[known] |= bit
	}
}

// trigram returns the table index for text[at:at+3], with zero for bytes outside text.
func trigram[T string | []byte](text T, at int) (t uint16) {
	if at >= 0 && at+2 < len(text) {
		return uint16(text[at]&31) | uint16(text[at+1]&31)<<5 | uint16(text[at+2]&31)<<10
	}
	for i := max(at, 0); i < min(at+3, len(text)); i++ {
		t |= uint16(text[i]&31) << (5 * (i - at))
	}
	return t
}

// Windows are marked a chunk at a time. A chunk is a whole number of blocks.
const (
	chunkSize        = 4096
	blockSize        = 32
	lookahead        = 2 // The last trigram needs bytes past the last block.
	bytesPerMarkByte = 16
)

// marks has a bit for each even offset of a chunk. It is set if the table passes the window whose
// second trigram starts there.
type marks [chunkSize / bytesPerMarkByte]byte

// markPortable fills m for text, which is a chunk and the lookahead. previous is the entry for the
// trigram before the chunk. It works on eight trigrams at once, each in a part of a 64-bit word.
// One at a time, the ten patterns of BenchmarkFind in package scan take 34% longer.
func markPortable(t *table, text []byte, previous uint8, m *marks) {
	const low5, low4, low1 = 0x001f001f001f001f, 0x0f0f0f0f0f0f0f0f, 0x0101010101010101
	const gather = 0x0102040810204080 // A product with this has the low bit of each byte in its top byte.
	fourEntries := func(word, third uint64) uint64 {
		index := word&low5 | word>>3&(low5<<5) | third&low5<<10
		return uint64(t[index&0x7fff]) | uint64(t[index>>16&0x7fff])<<8 |
			uint64(t[index>>32&0x7fff])<<16 | uint64(t[index>>48&0x7fff])<<24
	}
	le := binary.LittleEndian
	for i := 0; len(text) >= bytesPerMarkByte+lookahead; i, text = i+1, text[bytesPerMarkByte:] {
		entries := fourEntries(le.Uint64(text), le.Uint64(text[2:])) |
			fourEntries(le.Uint64(text[8:]), le.Uint64(text[10:]))<<32
		if alignments := (entries<<8 | uint64(previous)) >> 4 & entries & low4; alignments != 0 {
			notZero := (alignments + low4) >> 4 & low1
			m[i] = byte(notZero * gather >> 56)
		}
		previous = uint8(entries >> 56)
	}
}
