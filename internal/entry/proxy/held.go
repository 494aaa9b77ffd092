package proxy

import (
	"bytes"
	"fmt"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	maxHeld      = 1024
	maxHeldBytes = 128 << 20
)

var errTooManyHeld = fmt.Errorf("%d calls, or %d MiB of them, are already waiting for an approval or a listing",
	maxHeld, maxHeldBytes>>20)

// heldCalls are the calls that wait, for the user or for the server's list of tools, while other messages go on.
type heldCalls struct {
	count, bytes int
	forListing   []heldCall
	listing      bool // A goroutine is serving forListing.
}

type heldCall struct {
	*request
	message *wire.Message
}

// hold keeps a call after its line has been handled, or refuses it if too much is held already.
func (p *proxy) hold(r *request, m *wire.Message) (heldCall, bool) {
	p.mu.Lock()
	if p.server.inputEnded { // Every open request is being answered with an error.
		p.mu.Unlock()
		return heldCall{}, false
	}
	room := p.held.count < maxHeld && p.held.bytes < maxHeldBytes
	if room {
		p.heldDone.Add(1)
		p.held.count++
		p.held.bytes += len(m.Root.Raw())
	}
	p.mu.Unlock()
	if !room {
		p.gate.Reject(wire.Message{ID: m.ID, Err: errTooManyHeld}, false)
		p.replyTo(r, nil, gate.RejectionReply(r.ID, errTooManyHeld, false))
		return heldCall{}, false
	}
	return heldCall{r, detach(m)}, true
}

// releaseHeld ends the hold on a call, and forwards out unless that is nil or the call has been given up.
func (p *proxy) releaseHeld(call heldCall, out []byte) {
	if out != nil {
		p.server.sendIf(func() bool { return p.markSent(call.request) }, lineOf(out))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.heldDone.Done()
	p.held.count--
	p.held.bytes -= len(call.message.Root.Raw())
}

// detach returns a copy of a message that stays valid after the reader has moved on.
func detach(m *wire.Message) *wire.Message {
	messages, _ := wire.Parse(bytes.Clone(m.Root.Raw()))
	return &messages[0]
}
