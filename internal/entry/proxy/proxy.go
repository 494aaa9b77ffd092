// Package proxy carries one connection between a client and a server.
//
// It keeps track of open requests and held calls, and does with each message what the gate says.
// It knows no transport and decides nothing. Nothing is forwarded unread, and no request is left
// without a reply.
package proxy

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/upstream"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	// finishGrace is how long open requests may still take once the client's input has ended.
	finishGrace = 30 * time.Second
	// hangupPoll is how often we check whether the client has closed its input while reading is held up.
	hangupPoll = time.Second
	// flushGrace is how long the last replies wait for the client to read them after a signal.
	flushGrace = 200 * time.Millisecond
)

// Options are the parts of a connection.
type Options struct {
	Gate   *gate.Gate
	Server upstream.Conn
	Input  io.Reader    // It comes from the client.
	Output io.Writer    // It goes to the client.
	Warn   func(string) // It takes a line for standard error.
	// HungUp reports whether the client has closed Input. Reading never gets that far while a server takes no more.
	HungUp func() bool
}

type proxy struct {
	gate           *gate.Gate
	warn           func(string)
	client, server *peer
	heldDone       sync.WaitGroup // It counts held calls, and grows only until the server has ended.

	mu         sync.Mutex // It guards the fields below and the peers' maps.
	showsForms bool       // The client said in its handshake that it can show a form.
	held       heldCalls
	progress   chan struct{} // It is signaled when a request of the client's is closed.
}

// Run carries messages until one side ends or ctx is done. It then stops the server and returns its exit status.
func Run(ctx context.Context, o Options) int {
	broken := make(chan struct{}, 1)
	p := &proxy{gate: o.Gate, warn: o.Warn, progress: make(chan struct{}, 1)}
	p.server = newPeer(o.Server.Send, broken)
	p.client = newPeer(func(line []byte) error {
		_, err := o.Output.Write(line)
		return err
	}, broken)
	p.client.other, p.server.other = p.server, p.client
	go p.read(p.client, o.Input)
	go p.read(p.server, o.Server)

	p.awaitEnd(ctx, broken, o.HungUp)
	status := o.Server.Stop()
	flushed := make(chan struct{})
	go func() {
		<-p.server.ended
		p.heldDone.Wait()
		p.client.flush()
		close(flushed)
	}()
	select {
	case <-flushed:
	case <-ctx.Done():
		select {
		case <-flushed:
		case <-time.After(flushGrace):
		}
	}
	return status
}

// awaitEnd returns when the connection is over. After the client's input has ended, its open requests may finish.
func (p *proxy) awaitEnd(ctx context.Context, broken <-chan struct{}, hungUp func() bool) {
	clientEnded, polls := p.client.ended, time.Tick(hangupPoll)
	var progress <-chan struct{}
	var graceOver <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.server.ended:
			return
		case <-broken:
			return
		case <-graceOver:
			return
		case <-polls:
			if hungUp() {
				polls, graceOver = nil, time.After(finishGrace)
			}
			continue
		case <-clientEnded:
			clientEnded, polls, progress, graceOver = nil, nil, p.progress, time.After(finishGrace)
		case <-progress:
		}
		if !p.awaitsReplies() {
			return
		}
	}
}

// awaitsReplies reports whether the client has a request open that can be expected to end.
func (p *proxy) awaitsReplies() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.client.open {
		if r.Method != wire.Listen {
			return true
		}
	}
	return false
}

// read handles what a peer sends. When that ends, it fails the requests that the peer will never answer.
func (p *proxy) read(from *peer, source io.Reader) {
	frames := wire.NewReader(source, func() int { return p.gate.Policy().Settings().MaxMessageBytes })
	for {
		frame, err := frames.Next()
		if err != nil {
			break
		}
		p.handle(from, frame)
	}
	p.mu.Lock()
	from.inputEnded = true
	unanswered := slices.Collect(maps.Values(from.other.open))
	p.mu.Unlock()
	for _, r := range unanswered {
		p.replyTo(r, from, p.goneReply(from, r.ID))
	}
	close(from.ended)
}

// goneReply returns the error for a request that a peer can no longer answer.
func (p *proxy) goneReply(gone *peer, id []byte) []byte {
	if gone == p.server {
		return wire.ErrorReply(id, wire.CodeInternal, "[mcpwall] The server ended before it answered.", nil)
	}
	return wire.ErrorReply(id, wire.CodeInternal, "[mcpwall] The client has closed the connection.", nil)
}
