package wire

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

const (
	// MaxDepth is the deepest nesting of arrays and objects that is read.
	MaxDepth = 512
	// MaxSize is the most bytes that one text can have, whatever the policy allows.
	MaxSize = 1 << 30
	// maxValues bounds memory: judging a value takes up to a hundred times the two bytes that it can be written in.
	maxValues = 4_000_000
)

// ErrSyntax is the cause of every error about text that is not JSON.
var ErrSyntax = errors.New("not JSON")

// A SyntaxError gives a position and none of the text, which may be secret or hostile.
type SyntaxError struct {
	Line, Column int // from 1; a column counts bytes
	What         string
}

func (e *SyntaxError) Unwrap() error { return ErrSyntax }

func (e *SyntaxError) Error() string {
	if e.Line > 1 {
		return fmt.Sprintf("%v: %s at line %d, column %d", ErrSyntax, e.What, e.Line, e.Column)
	}
	return fmt.Sprintf("%v: %s at column %d", ErrSyntax, e.What, e.Column)
}

var (
	errTooDeep   = fmt.Errorf("nested more than %d deep", MaxDepth)
	errTooMany   = fmt.Errorf("more than %d keys and values", maxValues)
	errDuplicate = errors.New("an object has the same key twice")
)

// ParseValue parses one JSON text. It refuses duplicate keys and nesting over MaxDepth.
// Invalid UTF-8 becomes U+FFFD.
func ParseValue(data []byte) (Value, error) {
	p := new(parser)
	v, err := p.parse(data)
	if err == nil && len(p.ambiguous) > 0 {
		return Value{}, errDuplicate
	}
	return v, err
}

// A parser fills a document. Using it again reuses the document's memory.
type parser struct {
	document
	ambiguous []uint32 // the objects that have a key twice
}

func (p *parser) parse(data []byte) (Value, error) {
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	if len(data) > MaxSize {
		return Value{}, TooLarge(MaxSize)
	}
	p.data, p.nodes, p.decoded, p.ambiguous = data, p.nodes[:0], p.decoded[:0], p.ambiguous[:0]
	end, err := p.value(p.skipSpace(0), 1)
	if err != nil {
		return Value{}, err
	}
	if end = p.skipSpace(end); end < len(data) {
		return Value{}, p.unexpected(end)
	}
	return Value{&p.document, 0}, nil
}

// value parses the value at offset i and returns its end.
func (p *parser) value(i, depth int) (end int, err error) {
	switch p.peek(i) {
	case '"':
		return p.string(i)
	case '{':
		return p.container(i, depth, '}')
	case '[':
		return p.container(i, depth, ']')
	case 't':
		end, err = p.literal(i, "true")
	case 'f':
		end, err = p.literal(i, "false")
	case 'n':
		end, err = p.literal(i, "null")
	default:
		end, err = p.number(i)
	}
	p.nodes = append(p.nodes, node{start: uint32(i), end: uint32(end)})
	return end, err
}

func (p *parser) container(i, depth int, closer byte) (_ int, err error) {
	if depth > MaxDepth {
		return 0, errTooDeep
	}
	self := Value{&p.document, uint32(len(p.nodes))}
	p.nodes = append(p.nodes, node{start: uint32(i)})
	count := 0
	for i = p.skipSpace(i + 1); p.peek(i) != closer; count++ {
		if len(p.nodes) >= maxValues {
			return 0, errTooMany
		}
		if count > 0 {
			if i, err = p.punctuation(i, ','); err != nil {
				return 0, err
			}
		}
		if closer == '}' {
			if i, err = p.name(i); err != nil {
				return 0, err
			}
		}
		if i, err = p.value(i, depth+1); err != nil {
			return 0, err
		}
		i = p.skipSpace(i)
	}
	self.node().end, self.node().to = uint32(i+1), uint32(len(p.nodes))
	if closer == '}' && count > 1 && repeatsKey(self, count) {
		p.ambiguous = append(p.ambiguous, self.index)
	}
	return i + 1, nil
}

// name parses a member's name and colon.
func (p *parser) name(i int) (_ int, err error) {
	if p.peek(i) != '"' {
		return 0, p.unexpected(i)
	}
	if i, err = p.string(i); err != nil {
		return 0, err
	}
	return p.punctuation(p.skipSpace(i), ':')
}

func repeatsKey(object Value, count int) bool {
	const few = 16
	if count > few {
		seen := make(map[string]struct{}, count)
		for name := range object.Members() {
			seen[name] = struct{}{}
		}
		return len(seen) < count
	}
	seen := make([][]byte, 0, few)
	for name := range object.pairs {
		text := name.Bytes()
		for _, other := range seen {
			if bytes.Equal(text, other) {
				return true
			}
		}
		seen = append(seen, text)
	}
	return false
}

func (p *parser) literal(i int, word string) (int, error) {
	if !bytes.HasPrefix(p.data[i:], []byte(word)) {
		return 0, p.unexpected(i)
	}
	return i + len(word), nil
}

func (p *parser) number(i int) (_ int, err error) {
	if p.peek(i) == '-' {
		i++
	}
	if p.peek(i) == '0' {
		i++
	} else {
		i, err = p.digits(i)
	}
	if err == nil && p.peek(i) == '.' {
		i, err = p.digits(i + 1)
	}
	if err == nil && p.peek(i)|0x20 == 'e' {
		if i++; p.peek(i) == '+' || p.peek(i) == '-' {
			i++
		}
		i, err = p.digits(i)
	}
	return i, err
}

func (p *parser) digits(i int) (int, error) {
	start := i
	for p.peek(i)-'0' <= 9 {
		i++
	}
	if i == start {
		return i, p.unexpected(i)
	}
	return i, nil
}

func (p *parser) punctuation(i int, want byte) (int, error) {
	if p.peek(i) != want {
		return 0, p.unexpected(i)
	}
	return p.skipSpace(i + 1), nil
}

func (p *parser) skipSpace(i int) int {
	for isSpace(p.peek(i)) {
		i++
	}
	return i
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\n' || c == '\r') }

// peek returns the byte at i. Past the end it returns 0, which no token has.
func (p *parser) peek(i int) byte {
	if i < len(p.data) {
		return p.data[i]
	}
	return 0
}

func (p *parser) unexpected(i int) error {
	what, c := "an unexpected character", p.peek(i)
	switch before := bytes.TrimRight(p.data[:i], " \t\r\n"); {
	case len(bytes.TrimSpace(p.data[i:])) == 0:
		what, i = "it ends too soon", len(before)
	case (c == '}' || c == ']') && bytes.HasSuffix(before, []byte(",")):
		what, i = "a comma with nothing after it", len(before)-1
	case c == '/' || c == '#':
		what = "a comment"
	case c == '\'' || c == '`':
		what = "a quote of the wrong kind"
	case c == '{' && bytes.HasSuffix(before, []byte("}")):
		what = "two objects with no comma or line feed between them"
	case c < ' ':
		what = "an unescaped control character"
	}
	return &SyntaxError{1 + bytes.Count(p.data[:i], []byte("\n")), i - bytes.LastIndexByte(p.data[:i], '\n'), what}
}

// TooLarge returns the error for a message over the size limit.
func TooLarge(limit int) error {
	return fmt.Errorf("larger than %d bytes, the limit set by max_message_bytes", limit)
}
