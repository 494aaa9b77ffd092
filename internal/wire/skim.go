package wire

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A skimmer looks through text that cannot be parsed or kept, for just enough to tell the sender:
// each message's id, and whether it is a request or a reply. It takes the text in pieces, in
// bounded memory. Nothing that it reads is ever passed on.
type skimmer struct {
	depth             int
	level             int // the depth of a message's members: 1, or 2 in a batch; -1 if the text is no message
	inString, escaped bool
	token             []byte // the member's name or value so far
	name              string
	messages          []skimmed
}

type skimmed struct {
	id                    []byte
	hasVersion, hasMethod bool
	outcomes, nulls       int // its members named result or error, and how many of them are null
}

func (m skimmed) kind() MessageKind {
	switch hasID := m.id != nil; {
	case !m.hasVersion && !hasID: // a line of a JSON log may well have "method" or "error"
		return Junk
	case m.outcomes > m.nulls, m.outcomes > 0 && !m.hasMethod:
		return Reply
	case m.hasMethod && hasID:
		return Request
	case m.hasMethod:
		return Notification
	case m.hasVersion && hasID:
		return Stub
	}
	return Junk
}

const longestToken = 1024

func (s *skimmer) write(text []byte) {
	for i := 0; i < len(text) && s.level >= 0; i++ {
		if s.inString && !s.escaped && (s.depth != s.level || len(s.token) > longestToken) {
			if i = plainRun(text, i); i == len(text) {
				return
			}
		}
		s.step(text[i])
	}
}

func (s *skimmer) step(c byte) {
	switch {
	case s.inString:
		s.inString, s.escaped = s.escaped || c != '"', !s.escaped && c == '\\'
		s.keep(c)
	case isSpace(c), s.level == 0 && strings.IndexByte("\uFEFF", c) >= 0:
	case c == '{' || c == '[':
		if s.level == 0 {
			s.level = 1 + strings.IndexByte("{[", c)
		}
		if s.depth++; s.depth == s.level && len(s.messages) < maxBatch {
			s.messages = append(s.messages, skimmed{})
		}
	case s.level == 0:
		s.level = -1
	case c == '}' || c == ']':
		s.endMember()
		s.depth--
	case c == ',':
		s.endMember()
	case c == ':' && s.depth == s.level:
		s.startValue()
	default:
		s.inString = c == '"'
		s.keep(c)
	}
}

func (s *skimmer) keep(c byte) {
	if s.depth == s.level && len(s.token) <= longestToken {
		s.token = append(s.token, c)
	}
}

func (s *skimmer) startValue() {
	var name string
	_ = json.Unmarshal(s.token, &name) // what is no string is no name
	s.name, s.token = strings.ToLower(name), s.token[:0]
	m := &s.messages[len(s.messages)-1]
	m.hasVersion = m.hasVersion || s.name == "jsonrpc"
	m.hasMethod = m.hasMethod || s.name == "method"
	if s.name == "result" || s.name == "error" {
		m.outcomes++
	}
}

func (s *skimmer) endMember() {
	if s.depth != s.level {
		return
	}
	if s.name == "id" && len(s.token) <= longestToken {
		s.messages[len(s.messages)-1].id = bytes.Clone(s.token)
	} else if (s.name == "result" || s.name == "error") && string(s.token) == "null" {
		s.messages[len(s.messages)-1].nulls++
	}
	s.name, s.token = "", s.token[:0]
}

// frame returns at least one message, each refused for the given cause.
func (s *skimmer) frame(cause error) Frame {
	if len(s.messages) == 0 {
		return Frame{Messages: []Message{{Err: cause}}}
	}
	frame := Frame{Batch: s.level == 2}
	for _, m := range s.messages {
		id, _ := ParseValue(m.id)
		frame.Messages = append(frame.Messages, Message{Kind: m.kind(), ID: id, Err: cause})
	}
	return frame
}

// A Nesting follows a message that is written over several lines, as no peer may send one.
type Nesting struct{ s skimmer }

// Continues takes the next line and reports whether the message goes on after it.
func (n *Nesting) Continues(line []byte) bool {
	n.s.write(line)
	return n.s.depth > 0 && !n.s.inString
}
