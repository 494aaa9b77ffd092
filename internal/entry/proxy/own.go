package proxy

import (
	"time"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// sendOwnRequest sends a request of mcpwall's own and waits for the reply.
// That is an empty message if none comes.
func (p *proxy) sendOwnRequest(
	to *peer, method string, params []byte, timeout time.Duration, giveUp <-chan struct{},
) *wire.Message {
	id := wire.Quote(p.gate.NewID())
	request, _ := wire.Parse(wire.RequestOf(id, method, params))
	key, replies := wire.IDKey(request[0].ID), make(chan *wire.Message, 1)
	p.mu.Lock()
	to.ownRequests[key] = replies
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(to.ownRequests, key)
	}()
	to.send(lineOf(request[0].Root.Raw()))
	select {
	case reply := <-replies:
		return reply
	case <-to.ended:
		if len(replies) > 0 {
			return <-replies
		}
		return &wire.Message{}
	case <-giveUp:
	case <-time.After(timeout):
	}
	to.send(lineOf(wire.RequestOf(nil, wire.Cancelled, wire.ObjectOf(wire.RawField("requestId", id)))))
	return &wire.Message{}
}

// takeOwnReply hands a reply to sendOwnRequest, if that is waiting for it from this very peer.
func (p *proxy) takeOwnReply(from *peer, key string, m *wire.Message) bool {
	p.mu.Lock()
	replies := from.ownRequests[key]
	delete(from.ownRequests, key)
	p.mu.Unlock()
	switch {
	case replies == nil:
		return false
	case m.Err != nil:
		replies <- &wire.Message{}
	default:
		replies <- detach(m)
	}
	return true
}
