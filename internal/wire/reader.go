package wire

import (
	"bytes"
	"io"
	"slices"
)

const (
	firstBuffer = 32 << 10
	// keptBuffer is the most memory that a Reader holds on to for the next line.
	keptBuffer = 16 << 20
)

// A Reader splits a stream into frames. It reuses its memory, and never holds much more of a
// line than the limit.
type Reader struct {
	source io.Reader
	limit  func() int
	err    error
	buffer []byte // from start on, what is read and not yet returned
	start  int

	parser   parser
	messages []Message
}

// NewReader returns a Reader that refuses lines of more than limit() bytes.
func NewReader(source io.Reader, limit func() int) *Reader {
	return &Reader{source: source, limit: limit}
}

// Next returns the next line that is not blank. The frame is valid until the next call.
// A last line needs no line feed.
func (r *Reader) Next() (Frame, error) {
	if cap(r.buffer) > keptBuffer {
		*r = Reader{source: r.source, limit: r.limit, err: r.err, buffer: bytes.Clone(r.buffer[r.start:])}
	}
	for r.err == nil || r.start < len(r.buffer) {
		if frame := r.line(); len(frame.Messages) > 0 {
			return frame, nil
		}
	}
	return Frame{}, r.err
}

func (r *Reader) line() Frame {
	var oversized *skimmer
	for searched := 0; ; r.fill() {
		line := r.buffer[r.start:]
		end := bytes.IndexByte(line[searched:], '\n')
		if end >= 0 {
			line = line[:searched+end+1]
		}
		searched = len(line)
		limit, complete := r.limit(), end >= 0 || r.err != nil
		if oversized == nil && len(bytes.TrimRight(line, "\n")) > limit {
			oversized = new(skimmer)
		}
		if oversized != nil {
			oversized.write(line)
			r.start, searched = r.start+len(line), 0
			if complete {
				return oversized.frame(TooLarge(limit))
			}
		} else if complete {
			r.start += len(line)
			frame := r.parser.frame(line, r.messages[:0])
			r.messages = frame.Messages
			return frame
		}
	}
}

// fill reads once, after making room.
func (r *Reader) fill() {
	if r.start > 0 {
		r.buffer, r.start = r.buffer[:copy(r.buffer, r.buffer[r.start:])], 0
	}
	if len(r.buffer) == cap(r.buffer) {
		r.buffer = slices.Grow(r.buffer, max(firstBuffer, min(len(r.buffer), r.limit()+firstBuffer-len(r.buffer))))
	}
	var n int
	n, r.err = r.source.Read(r.buffer[len(r.buffer):cap(r.buffer)])
	r.buffer = r.buffer[:len(r.buffer)+n]
}
