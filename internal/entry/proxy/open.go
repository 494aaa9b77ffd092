package proxy

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// maxOpen bounds the requests of one side that await a reply.
const maxOpen = 1 << 16

var (
	errIDInUse    = errors.New("its id is in use")
	errTooManyIDs = fmt.Errorf("%d requests are open already", maxOpen)
)

// A request is one that has not been answered yet.
type request struct {
	gate.RequestInfo
	key    string
	from   *peer
	batch  *batch // It is nil if the request came alone.
	closed chan struct{}

	// proxy.mu guards these two.
	sent     bool // It has been forwarded, so the other side may answer it.
	canceled bool // Its sender gave it up before it was forwarded.
}

func (r *request) isClosed() bool {
	select {
	case <-r.closed:
		return true
	default:
		return false
	}
}

// A batch collects the replies to requests that came as one array, to send them as one.
type batch struct {
	waiting int
	replies [][]byte
}

// finishMember counts one member as done, with a reply or none. After the last, it returns all replies.
func (b *batch) finishMember(reply []byte) [][]byte {
	if reply != nil {
		b.replies = append(b.replies, bytes.Clone(reply))
	}
	b.waiting--
	if b.waiting > 0 {
		return nil
	}
	return b.replies
}

// openRequest opens a request. It returns nil and no error if there is nobody left to answer it.
func (p *proxy) openRequest(from *peer, m *wire.Message, in *batch) (*request, error) {
	r := &request{RequestInfo: gate.InfoOf(m), key: wire.IDKey(m.ID), from: from, batch: in}
	r.closed = make(chan struct{})
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case from.open[r.key] != nil, p.gate.IsOwnID(m.ID):
		return nil, errIDInUse
	case len(from.open) >= maxOpen:
		return nil, errTooManyIDs
	case from.other.inputEnded:
		return nil, nil
	}
	from.open[r.key] = r
	if in != nil {
		in.waiting++
	}
	return r, nil
}

// closeRequest ends a request with a reply or none, and returns what is now due to its sender:
// that reply, all of its batch's, or nothing.
func (p *proxy) closeRequest(r *request, reply []byte) [][]byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.from.open[r.key] != r {
		return nil
	}
	delete(r.from.open, r.key)
	close(r.closed)
	if r.from == p.client && p.client.inputEnded {
		signal(p.progress)
	}
	switch {
	case r.batch != nil:
		return r.batch.finishMember(reply)
	case reply != nil:
		return [][]byte{reply}
	}
	return nil
}

// replyTo ends a request with a reply of mcpwall's own, or none. beingRead is the peer whose
// line the caller is handling. It may be nil unless that is the server. See peer.sendLater.
func (p *proxy) replyTo(r *request, beingRead *peer, reply []byte) {
	p.deliver(r.from, beingRead, p.closeRequest(r, reply), r.batch != nil)
}

// deliver sends messages as one line. Without asArray there is at most one.
func (p *proxy) deliver(to, beingRead *peer, messages [][]byte, asArray bool) {
	if len(messages) == 0 {
		return
	}
	line := messages[0]
	if asArray {
		line = wire.ArrayOf(messages...)
	}
	if to == p.server && beingRead == p.server {
		to.sendLater(lineOf(line))
	} else {
		to.send(lineOf(line))
	}
}

// forwarded returns the request of a peer's that has this id and has reached the other side, or nil.
func (p *proxy) forwarded(from *peer, key string) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r := from.open[key]; r != nil && r.sent {
		return r
	}
	return nil
}

// markSent marks a request as forwarded, unless it has been closed meanwhile.
func (p *proxy) markSent(r *request) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	r.sent = r.from.open[r.key] == r && !r.canceled
	return r.sent
}
