package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A MessageKind says what a JSON-RPC message is.
type MessageKind uint8

// The kinds of message.
const (
	Junk MessageKind = iota // text that does not look like a message
	Stub                    // a version and an id, but neither a method nor an outcome; always refused
	Request
	Notification
	Reply
)

// A Message is one JSON-RPC message. If Err is set it must not be passed on, and only Kind and ID
// are filled in, as far as they could be read.
type Message struct {
	Kind                  MessageKind
	Method                string
	Root, ID              Value
	Params, Result, Error Value
	Err                   error
}

// Parse reads one line: a message, or a batch of them. A blank line has no messages.
func Parse(line []byte) (messages []Message, batch bool) {
	frame := new(parser).frame(line, nil)
	return frame.Messages, frame.Batch
}

// A Frame is one line and the messages in it.
type Frame struct {
	// Line is what was judged and so what may be forwarded. It has no BOM, carriage return or
	// invalid UTF-8, and it ends in a line feed. A line over the size limit is not kept.
	Line     []byte
	Messages []Message
	Batch    bool
}

func (p *parser) frame(line []byte, messages []Message) Frame {
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	if len(bytes.TrimLeft(line, " \t\r\n")) == 0 {
		return Frame{}
	}
	if !bytes.HasSuffix(line, []byte("\n")) {
		line = append(slices.Clip(line), '\n')
	}
	root, err := p.parse(line)
	if err != nil {
		var s skimmer
		s.write(line)
		frame := s.frame(err)
		frame.Line = line
		return frame
	}
	if bytes.IndexByte(p.data, '\r') >= 0 {
		// Some servers end a line at a carriage return. The text has parsed, so each one is between tokens.
		return p.frame(bytes.ReplaceAll(p.data, []byte("\r"), nil), messages)
	}
	frame := Frame{Line: p.data, Messages: messages, Batch: root.Kind() == Array && len(p.nodes) > 1}
	if !frame.Batch {
		frame.Messages = append(frame.Messages, p.message(root))
		return frame
	}
	for item := range root.Items() {
		if len(frame.Messages) == maxBatch {
			return Frame{Line: p.data, Messages: []Message{{Err: fmt.Errorf("a batch of more than %d messages", maxBatch)}}}
		}
		frame.Messages = append(frame.Messages, p.message(item))
	}
	return frame
}

// maxBatch bounds the memory of one line: a message costs much more than the two bytes it can take there.
const maxBatch = 10_000

// message reads the envelope. It must be called for a batch's members in order.
func (p *parser) message(root Value) Message {
	m := Message{Root: root}
	var version, method Value
	for name, value := range root.pairs {
		switch string(name.Bytes()) {
		case "jsonrpc":
			version = value
		case "id":
			m.ID = value
		case "method":
			method = value
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Error = value
		}
	}
	m.Method = method.Text()
	// Some serializers write null for every member that a message does not have.
	switch hasID := m.ID.Exists() || m.ID.Kind() == Null && !strings.HasPrefix(m.Method, notifications); {
	case !method.Exists() && m.Result.Kind() != Absent, m.Result.Exists(), m.Error.Exists():
		m.Kind = Reply
	case method.Exists() && hasID:
		m.Kind = Request
	case method.Exists():
		m.Kind = Notification
	}
	var err error
	for len(p.ambiguous) > 0 && p.ambiguous[0] < root.next().index {
		p.ambiguous, err = p.ambiguous[1:], errDuplicate
	}
	if err == nil {
		err = m.check(version)
	}
	if err != nil {
		if root.Kind() != Object {
			return Message{Err: err}
		}
		var s skimmer
		s.write(root.Raw())
		return s.frame(err).Messages[0]
	}
	return m
}

func (m *Message) check(version Value) error {
	if err := CheckCase(m.Root, "jsonrpc", "id", "method", "params", "result", "error"); err != nil {
		return err
	}
	switch {
	case string(version.Bytes()) != "2.0":
		return errors.New(`"jsonrpc" is not "2.0"`)
	case m.Kind == Junk:
		return errors.New("neither a request nor a reply")
	case m.Kind == Reply && (m.Root.Get("method").Exists() || m.Result.Exists() && m.Error.Exists()):
		return errors.New("more than one of method, result and error")
	case m.Kind == Reply:
		return nil
	case m.Method == "":
		return errors.New("the method is not a name")
	case m.Kind == Request && IDKey(m.ID) == "":
		return errors.New("the id is not a string or an integer")
	}
	return m.checkCall()
}

// CheckCase refuses an object that has one of the given keys in another letter case: some parsers
// would take it for the key, and others would not.
func CheckCase(object Value, keys ...string) error {
	for name := range object.pairs {
		text := name.Bytes()
		for _, key := range keys {
			if string(text) == key {
				break
			}
			if len(text) >= len(key) && bytes.EqualFold(text, []byte(key)) {
				return fmt.Errorf("the key %q is written in another letter case", key)
			}
		}
	}
	return nil
}

// checkArgumentNames refuses two names that a server which ignores case would take for one.
func checkArgumentNames(arguments Value) error {
	seen := map[string]bool{}
	for name := range arguments.Members() {
		folded := strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, name)
		if seen[folded] {
			return errors.New("two argument names differ only in letter case")
		}
		seen[folded] = true
	}
	return nil
}

// IDKey returns a key that is equal for equal ids: 7 and 7.0 are one id, and "7" is another.
// It is "" for anything but a string or an integer.
func IDKey(id Value) string {
	switch id.Kind() {
	case String:
		return `"` + id.Text()
	case Number:
		if !bytes.ContainsAny(id.Raw(), ".eE-") {
			return string(id.Raw())
		}
		if n, err := strconv.ParseInt(string(id.Raw()), 10, 64); err == nil {
			return strconv.FormatInt(n, 10)
		}
		if f, err := strconv.ParseFloat(string(id.Raw()), 64); err == nil && f == math.Trunc(f) && math.Abs(f) <= 1<<53 {
			return strconv.FormatInt(int64(f), 10)
		}
	default:
	}
	return ""
}
