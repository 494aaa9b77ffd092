package proxy

import (
	"sync"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// backlogBytes bounds what waits for a server that is not reading. More is dropped.
const backlogBytes = 16 << 20

// A peer is the client or the server.
type peer struct {
	other *peer
	ended chan struct{} // It is closed when the peer has sent its last message and that has been handled.

	// proxy.mu guards these three. Each direction has its own ids.
	open        map[string]*request           // These are the peer's requests that await a reply.
	ownRequests map[string]chan *wire.Message // These are mcpwall's own requests to the peer.
	inputEnded  bool                          // The peer will send no more.

	writing sync.Mutex
	output  func(line []byte) error
	broken  chan<- struct{} // It is signaled when a write fails.

	queueing sync.Mutex
	backlog  [][]byte
	queued   int // This counts the bytes in backlog and of the line being sent from it.
}

func newPeer(output func([]byte) error, broken chan<- struct{}) *peer {
	return &peer{
		ended:       make(chan struct{}),
		open:        map[string]*request{},
		ownRequests: map[string]chan *wire.Message{},
		output:      output,
		broken:      broken,
	}
}

// send writes a line, and so takes as long as the peer takes to read it.
func (p *peer) send(line []byte) { p.sendIf(func() bool { return true }, line) }

// sendIf sends a line if a condition holds. No other line can come between the test and the write.
func (p *peer) sendIf(condition func() bool, line []byte) {
	p.writing.Lock()
	defer p.writing.Unlock()
	if condition() && p.output(line) != nil {
		signal(p.broken)
	}
}

// flush waits for a line that is being written.
func (p *peer) flush() { p.sendIf(func() bool { return false }, nil) }

// sendLater queues a line and does not wait. The goroutine that reads the server uses it to answer
// the server, because the server may itself be waiting for that goroutine to read.
func (p *peer) sendLater(line []byte) {
	p.queueing.Lock()
	defer p.queueing.Unlock()
	if p.queued > backlogBytes {
		return
	}
	if p.queued == 0 {
		go p.sendBacklog()
	}
	p.backlog, p.queued = append(p.backlog, line), p.queued+len(line)
}

func (p *peer) sendBacklog() {
	p.queueing.Lock()
	defer p.queueing.Unlock()
	for len(p.backlog) > 0 {
		line := p.backlog[0]
		p.backlog = p.backlog[1:]
		p.queueing.Unlock()
		p.send(line)
		p.queueing.Lock()
		p.queued -= len(line)
	}
	p.backlog = nil
}

// signal wakes the receiver of a channel, and never waits.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// lineOf returns a message as a line. The message may be part of a larger buffer, which stays as it is.
func lineOf(message []byte) []byte {
	return append(message[:len(message):len(message)], '\n')
}
