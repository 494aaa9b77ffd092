package display

import (
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"
)

// patience is how long a reader may leave a full pipe alone before it is taken to be absent.
const patience = 250 * time.Millisecond

// A Stream takes lines that are not worth stopping for. A client may give its server a pipe for
// standard error and never read it, so while that is full, lines are counted and left out.
// It is safe for concurrent use.
type Stream struct {
	Painter
	file    *os.File
	canFill bool

	mu      sync.Mutex
	dropped int
}

// NewStream returns a Stream that writes to f.
func NewStream(f *os.File) *Stream {
	info, err := f.Stat()
	return &Stream{Painter: PainterFor(f), file: f, canFill: err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0}
}

// Write writes a line, or leaves it out.
func (s *Stream) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wait := patience
	if s.dropped > 0 {
		wait = 0
	}
	if s.canFill && !hasRoom(s.file, wait) {
		s.dropped++
		return len(line), nil
	}
	if s.dropped > 0 {
		fmt.Fprintf(s.file, "mcpwall: lines left out here while nobody was reading: %d\n", s.dropped)
		s.dropped = 0
	}
	return s.file.Write(line)
}
