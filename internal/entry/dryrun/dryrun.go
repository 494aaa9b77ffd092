// Package dryrun puts messages before a gate with neither a client nor a server there.
package dryrun

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A Report is the decision on one message, or the reason why it could not be judged.
type Report struct {
	gate.Decision
	Method, Tool string
	Outbound     bool
	Doubt        string // It warns that the input may have been meant in another way.
	Err          error
}

// A Session judges messages in order, and pairs replies with the requests before them.
type Session struct {
	gate   *gate.Gate
	report func(Report)
	open   map[string]gate.RequestInfo
}

// New returns a Session that reports each message as it is judged.
func New(g *gate.Gate, report func(Report)) *Session {
	return &Session{g, report, map[string]gate.RequestInfo{}}
}

// Call judges a tool call given as key=value pairs. A value that is a JSON list or object is taken as one.
func (s *Session) Call(tool string, pairs []string) error {
	var arguments []wire.Field
	var doubt string
	for _, pair := range pairs {
		key, text, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return fmt.Errorf("%q is not an argument; write key=value, in quotes if it has spaces", s.gate.Quote(pair))
		}
		if v, _ := wire.ParseValue([]byte(text)); v.Kind() >= wire.Array {
			arguments = append(arguments, wire.RawField(key, v.Raw()))
			continue
		}
		arguments = append(arguments, wire.StringField(key, text))
		// A shell takes the quotes out of paths=["a","b"].
		if isEnclosed(text, "[", "]") || isEnclosed(text, "{", "}") {
			doubt = fmt.Sprintf("the value of %s is not JSON, so it is taken as text; "+
				`a list is written '%[1]s=["a", "b"]'`, s.gate.Quote(key))
		}
	}
	params := wire.ObjectOf(wire.StringField("name", tool), wire.RawField("arguments", wire.ObjectOf(arguments...)))
	messages, _ := wire.Parse(wire.RequestOf([]byte("1"), wire.CallTool, params))
	if messages[0].Err != nil {
		return fmt.Errorf("the arguments: %w", messages[0].Err)
	}
	r := s.judge(&messages[0])
	r.Doubt = doubt
	s.report(r)
	return nil
}

func isEnclosed(text, opening, closing string) bool {
	return strings.HasPrefix(text, opening) && strings.HasSuffix(text, closing)
}

// Read judges the messages in a text: one to a line as on the wire, or each spread over lines as people write them.
func (s *Session) Read(input io.Reader) error {
	lines := bufio.NewScanner(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	limit := s.gate.Policy().Settings().MaxMessageBytes
	lines.Buffer(nil, limit+len("\r\n"))
	var text []byte
	var nesting wire.Nesting
	judged, first := 0, 1
	flush := func() {
		messages, _ := wire.Parse(text)
		for i := range messages {
			if err := messages[i].Err; err != nil {
				s.report(Report{Err: located(err, first)})
			} else {
				s.report(s.judge(&messages[i]))
			}
		}
		judged, text, nesting = judged+len(messages), text[:0], wire.Nesting{}
	}
	for number := 1; len(text) <= limit && lines.Scan(); number++ {
		if len(text) == 0 {
			first = number
		}
		text = append(append(text, lines.Bytes()...), '\n')
		unfinished := nesting.Continues(lines.Bytes())
		if !unfinished {
			flush()
		}
	}
	if len(text) > limit || errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the input has a message %w", wire.TooLarge(limit))
	}
	flush()
	if judged == 0 && lines.Err() == nil {
		return errors.New("nothing to check; give a tool and its arguments, or JSON-RPC messages")
	}
	return lines.Err()
}

// located places an error in the input, given the line on which its message starts.
func located(err error, line int) error {
	if syntax, ok := errors.AsType[*wire.SyntaxError](err); ok {
		line, err = line+syntax.Line-1, &wire.SyntaxError{Column: syntax.Column, What: syntax.What}
	}
	return fmt.Errorf("line %d of the input: %w", line, err)
}

func (s *Session) judge(m *wire.Message) Report {
	info := gate.InfoOf(m)
	outbound := m.Kind == wire.Reply || isFromServer(m.Method)
	if m.Kind == wire.Reply {
		info = s.requestOf(m)
	}
	var d gate.Decision
	if outbound {
		d = s.gate.FromServer(m, info)
	} else {
		d = s.gate.FromClient(m, &info)
	}
	if !outbound && m.Kind == wire.Request {
		s.open[wire.IDKey(m.ID)] = info
	}
	tool := s.gate.Quote(cmp.Or(info.Tool, d.Listed))
	return Report{Decision: d, Method: s.gate.Quote(info.Method), Tool: tool, Outbound: outbound}
}

// requestOf returns the request that a reply answers. If the input had none, the reply's shape tells its method.
func (s *Session) requestOf(reply *wire.Message) gate.RequestInfo {
	key := wire.IDKey(reply.ID)
	info, found := s.open[key]
	if !found {
		return gate.RequestInfo{Method: likelyMethod(reply.Result)}
	}
	delete(s.open, key)
	return info
}
