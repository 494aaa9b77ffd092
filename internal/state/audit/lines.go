package audit

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	// maxLine is the longest line that is read, line feed included. It bounds a reader's memory.
	maxLine = 1 << 20
	// blockSize is how much of a file is read at first.
	blockSize = 16 << 10
)

// A lineReader reads a file forward. It stays small until it meets a long line, because the logs of
// many machines are read side by side.
type lineReader struct {
	in   *bufio.Reader
	line []byte
}

func newLineReader(file io.Reader) *lineReader {
	return &lineReader{in: bufio.NewReaderSize(file, blockSize)}
}

// next returns the next line, and how many bytes it takes in the file. A line over maxLine is
// returned as nil. The error is io.EOF if the line has no end yet.
func (r *lineReader) next() (line []byte, size int64, err error) {
	r.line = r.line[:0]
	for more := true; more; more = errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = r.in.ReadSlice('\n')
		size += int64(len(part))
		if size <= maxLine {
			r.line = append(r.line, part...)
		}
	}
	if size > maxLine {
		return nil, size, err
	}
	return r.line, size, err
}

// backward calls each with the lines before end, last first, and where they start, until it returns
// false. A line over limit is given as nil. Most callers want only the last line, so the blocks
// that it reads start small and grow.
func backward(file io.ReaderAt, end int64, limit int, each func(line []byte, start int64) bool) error {
	var buffer []byte
	tooLong := false // the line that reaches up to end
	for size := min(blockSize, limit); end > 0; size = min(2*size, limit) {
		start := max(0, end-int64(size))
		buffer = slices.Grow(buffer[:0], int(end-start))
		text := buffer[:end-start]
		if _, err := file.ReadAt(text, start); err != nil {
			return err
		}
		if start > 0 && bytes.IndexByte(text, '\n') < 0 {
			if size == limit {
				end, tooLong = start, true
			}
			continue
		}
		for end > start {
			at := bytes.LastIndexByte(text, '\n')
			if at < 0 && start > 0 {
				break // this line begins in the next block
			}
			line := text[at+1:]
			if tooLong {
				line = nil
			}
			if (tooLong || len(line) > 0) && !each(line, start+int64(at+1)) {
				return nil
			}
			text = text[:max(at, 0)]
			end, tooLong = start+int64(len(text)), false
		}
	}
	return nil
}

// trimLine drops what an editor may put around a line: a byte order mark, spaces and the line's end.
func trimLine(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

// isBlank reports whether a line holds nothing. One that was too long to read is not blank.
func isBlank(line []byte) bool { return line != nil && len(trimLine(line)) == 0 }
