package wire

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// Nearly every byte of a large message is inside a string, so strings are read eight bytes at a time.
const word = 8

// plainBytes counts the leading bytes of a little-endian word that stand for themselves in a
// string: all but quotes, backslashes and control characters.
func plainBytes(w uint64) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Flipping bit 1 turns a quote into a space and leaves control characters below it.
	special := (w ^ 2*ones - 0x21*ones) | (w ^ '\\'*ones - ones)
	return bits.TrailingZeros64(special&^w&highs) / 8
}

// plainRun returns the end of the bytes from i on that stand for themselves.
func plainRun(data []byte, i int) int {
	for ; i+word <= len(data); i += word {
		if n := plainBytes(binary.LittleEndian.Uint64(data[i:])); n < word {
			return i + n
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
		p.decoded = append(slices.Grow(p.decoded, len(p.data)-start+word), p.data[start+1:i]...)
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

// decode appends string content from data[i:] to dst, which has room for it and a word more.
// It stops at the closing quote, or at the first byte that is not allowed.
func decode(dst, data []byte, i int) ([]byte, int) {
	out, n := dst[:cap(dst)], len(dst)
	for i+1 < len(data) {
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
		for i+word <= len(data) {
			w := binary.LittleEndian.Uint64(data[i:])
			binary.LittleEndian.PutUint64(out[n:], w)
			if plain := plainBytes(w); plain < word {
				i, n = i+plain, n+plain
				break
			}
			i, n = i+word, n+word
		}
	}
	return out[:n], i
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
