//go:build !purego

package wire

import "golang.org/x/sys/cpu"

func decodeBlocks(out []byte, n int, data []byte, i int) (int, int) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasPOPCNT {
		return decodePortable(out, n, data, i)
	}
	written, read := decodeAVX2(out[n:n+len(data)-i], data[i:], &shuffles)
	return n + written, i + read
}

// decodeAVX2 does what [decodePortable] does. out must be as long as data.
//
//go:noescape
func decodeAVX2(out, data []byte, tables *shuffleTables) (written, read int)

// shuffleTables are the operands of the kernel's byte shuffles.
type shuffleTables struct {
	// For a letter c that may follow a backslash, at (c>>1 - c>>4) % 16: c, and what the escape stands for.
	letters, meanings [16]byte
	// For a mask of the bytes to drop from eight, the positions of the others.
	kept [256][8]byte
}

var shuffles = newShuffleTables()

func newShuffleTables() (t shuffleTables) {
	t.letters[0] = '"' // which belongs elsewhere, so that a zero byte is no letter
	for c, meaning := range shortEscapes {
		if at := (c>>1 - c>>4) % 16; meaning != 0 {
			t.letters[at], t.meanings[at] = byte(c), meaning
		}
	}
	for dropped := range t.kept {
		n := 0
		for at := range 8 {
			t.kept[dropped][n] = byte(at)
			n += 1 &^ (dropped >> at)
		}
	}
	return t
}
