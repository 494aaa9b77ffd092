package wire

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// Nearly every byte of a large message is inside a string, so strings are read a word or a block at a time.
const word, blockSize = 8, 64

// specials has the high bit of each byte of a word that does not stand for itself in a string:
// quotes, backslashes and control characters.
func specials(w uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Flipping bit 1 turns a quote into a space and leaves control characters below it.
	low := w &^ highs
	return ^(((low^2*ones)+(0x7f-' ')*ones)&((low^'\\'*ones)+0x7f*ones) | w) & highs
}

// plainRun returns the end of the bytes from i on that stand for themselves.
func plainRun(data []byte, i int) int {
	for ; i+word <= len(data); i += word {
		if found := specials(binary.LittleEndian.Uint64(data[i:])); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i] >= ' ' && data[i] != '"' && data[i] != '\\' {
		i++
	}
	return i
}

// string parses the string that opens at start and returns its end.
func (p *parser) string(start int) (int, error) {
	n := node{start: uint32(start)}
	i := plainRun(p.data, start+1)
	if p.peek(i) == '\\' {
		n.from = uint32(len(p.decoded))
		// No escape is shorter than what it stands for, so this is room for all later strings too.
		p.decoded = append(slices.Grow(p.decoded, len(p.data)-start), p.data[start+1:i]...)
		p.decoded, i = decode(p.decoded, p.data, i)
		n.to = uint32(len(p.decoded))
	}
	if p.peek(i) != '"' {
		return 0, p.unexpected(i)
	}
	n.end = uint32(i + 1)
	p.nodes = append(p.nodes, n)
	return i + 1, nil
}

// shortEscapes gives the byte that each two-byte escape stands for.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// decode appends string content from data[i:] to dst, which has room for all of that.
// It stops at the closing quote, or at the first byte that is not allowed.
func decode(dst, data []byte, i int) ([]byte, int) {
	out, n := dst[:cap(dst)], len(dst)
	for i+1 < len(data) {
		n, i = decodeBlocks(out, n, data, i)
		switch c := data[i]; {
		case c == '\\' && shortEscapes[data[i+1]] != 0:
			out[n] = shortEscapes[data[i+1]]
			i, n = i+2, n+1
		case c == '\\':
			r, size := unicodeEscape(data[i:])
			if size == 0 {
				return out[:n], i
			}
			i, n = i+size, n+utf8.EncodeRune(out[n:], r)
		case c == '"' || c < ' ':
			return out[:n], i
		default:
			out[n] = c
			i, n = i+1, n+1
		}
	}
	return out[:n], i
}

// decodePortable is decode for plain bytes and two-byte escapes, up to the last blocks of data. In source
// code every tenth byte is an escape, and finding all those of a block at once spares a wrong guess at each.
func decodePortable(out []byte, n int, data []byte, i int) (int, int) {
	for start := i; start+2*blockSize+2 <= len(data); start = i {
		var found uint64 // a bit for each byte of the block
		for at, text := 0, (*[blockSize]byte)(data[start:]); at < blockSize; at += word {
			found = found>>8 | specials(binary.LittleEndian.Uint64(text[at:at+word]))*0x0002040810204081&(0xff<<56)
		}
		for {
			offset := bits.TrailingZeros64(found)
			at := max(start+offset, i)
			copyBlock((*[blockSize]byte)(out[n:n+blockSize]), (*[blockSize]byte)(data[i:i+blockSize]))
			if n, i = n+at-i, at; found == 0 {
				break
			}
			escaped := shortEscapes[data[at+1]]
			if data[at] != '\\' || escaped == 0 {
				return n, i
			}
			out[n] = escaped
			n, i, found = n+1, i+2, found&^(3<<offset)
		}
	}
	return n, i
}

// copyBlock moves quarters, which the compiler does in place. For the whole it would call memmove.
func copyBlock(to, from *[blockSize]byte) {
	type quarter = [blockSize / 4]byte
	*(*quarter)(to[:]) = quarter(from[:])
	*(*quarter)(to[16:]) = quarter(from[16:])
	*(*quarter)(to[32:]) = quarter(from[32:])
	*(*quarter)(to[48:]) = quarter(from[48:])
}

// unicodeEscape reads \uXXXX, or two of them that form a surrogate pair. The size is 0 if text
// starts with neither.
func unicodeEscape(text []byte) (r rune, size int) {
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	second, _ := codeUnit(text[6:])
	if r = utf16.DecodeRune(r, second); r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

func codeUnit(text []byte) (rune, bool) {
	var unit [2]byte
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	if _, err := hex.Decode(unit[:], text[2:6]); err != nil {
		return 0, false
	}
	return rune(binary.BigEndian.Uint16(unit[:])), true
}
