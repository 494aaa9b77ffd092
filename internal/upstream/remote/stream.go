package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/net/http/httpguts"
)

const (
	maxEventID = 4 << 10

	firstPause = 250 * time.Millisecond
	minPause   = 50 * time.Millisecond
	maxPause   = 30 * time.Second
)

// A position is where a stream can be picked up again, and how soon.
type position struct {
	id    string
	retry time.Duration
}

// pause waits before the next attempt, and reports whether to make it.
func (p *position) pause(ctx context.Context, failures int) bool {
	backoff := min(cmp.Or(p.retry, firstPause)<<min(failures, 10), maxPause)
	select {
	case <-ctx.Done():
		return false
	case <-time.After(max(backoff, p.retry)):
		return true
	}
}

// openStream asks for an event stream, from a position if there is one.
func (c *Conn) openStream(ctx context.Context, s *session, at position) (*http.Response, error) {
	header := http.Header{"Accept": {typeEvents}}
	if at.id != "" {
		header.Set("Last-Event-ID", at.id)
	}
	resp, err := c.do(ctx, http.MethodGet, s, header, nil)
	if err == nil && mediaType(resp) != typeEvents {
		resp.Body.Close()
		return nil, &refusal{status: http.StatusMethodNotAllowed, text: "it offers no stream"}
	}
	return resp, err
}

// pump passes on the messages of a response's event stream until it ends, and says why it did.
func (c *Conn) pump(ctx context.Context, resp *http.Response, at *position, heard func()) error {
	return c.relay(c.events(ctx, resp, at, heard))
}

func (c *Conn) relay(stream *eventStream) error {
	defer stream.Close()
	for {
		event, err := stream.next()
		if errors.Is(err, io.EOF) {
			return errors.New("the server closed it")
		} else if err != nil {
			return err
		}
		if event.kind == "" || event.kind == "message" {
			c.receive(event.data)
		}
	}
}

// An eventStream parses text/event-stream, as the HTML standard defines it.
type eventStream struct {
	*meter
	in      *bufio.Reader
	at      *position
	started bool
	afterCR bool // a line feed that comes next belongs to the last line
}

type event struct {
	kind string
	data []byte
}

func (c *Conn) events(ctx context.Context, resp *http.Response, at *position, heard func()) *eventStream {
	m := c.meter(ctx, resp.Body, heard)
	return &eventStream{meter: m, in: bufio.NewReaderSize(m, readAhead), at: at}
}

// next returns the next event that has data. One that the stream's end cuts off does not count,
// and does not move the position.
func (s *eventStream) next() (event, error) {
	var e event
	id := s.at.id
	for s.reset(); ; {
		// Each line is read to the end of the data, so that a long one is not held twice.
		buffer, err := s.appendLine(e.data)
		if err != nil {
			return event{}, err
		}
		line := buffer[len(e.data):]
		e.data = buffer[:len(e.data)]
		if !s.started {
			line, s.started = bytes.TrimPrefix(line, []byte("\uFEFF")), true
		}
		if len(line) == 0 {
			s.at.id = id
			if len(e.data) > 1 {
				e.data = e.data[:len(e.data)-1]
				return e, nil
			}
			e = event{}
			s.reset()
			continue
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(name) {
		case "data":
			e.data = append(append(e.data, value...), '\n')
		case "event":
			e.kind = string(value)
		case "id":
			if id = string(value); len(id) > maxEventID || !httpguts.ValidHeaderFieldValue(id) {
				id = "" // It could not be sent back.
			}
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				s.at.retry = max(time.Duration(ms)*time.Millisecond, minPause)
			}
		}
	}
}

// appendLine appends the next line, without its end: LF, CR or CRLF.
func (s *eventStream) appendLine(dst []byte) ([]byte, error) {
	for {
		if _, err := s.in.Peek(1); err != nil {
			return nil, err
		}
		chunk, _ := s.in.Peek(s.in.Buffered())
		skip := s.afterCR && chunk[0] == '\n'
		s.afterCR = false
		switch end := bytes.IndexAny(chunk, "\r\n"); {
		case skip:
			_, _ = s.in.Discard(1)
		case end < 0:
			dst = append(dst, chunk...)
			_, _ = s.in.Discard(len(chunk))
		default:
			dst, s.afterCR = append(dst, chunk[:end]...), chunk[end] == '\r'
			_, _ = s.in.Discard(end + 1)
			return dst, nil
		}
	}
}
