package proxy

import (
	"bytes"
	"errors"
	"time"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	maxHeld      = 1024
	maxHeldBytes = 128 << 20
	listPatience = 30 * time.Second
	maxListPages = 1000
)

var errTooManyHeld = errors.New("too many calls are waiting for an approval or a listing already")

// holdings are the calls that wait, for the user or for the server's list of tools, while other messages go on.
type holdings struct {
	count, bytes int
	forListing   []heldCall
	listing      bool // a goroutine is serving forListing
}

type heldCall struct {
	*request
	message *wire.Message
}

// judge has the gate rule on a request of the client's. It returns what to forward, or nil if
// the request has been answered or is held.
func (p *proxy) judge(r *request, m *wire.Message) []byte {
	if m.Method == wire.Initialize {
		p.mu.Lock()
		p.showsForm = wire.ShowsForms(m.Params.Get("capabilities"))
		p.mu.Unlock()
	}
	ruling := p.gate.Inbound(m, &r.Origin)
	switch {
	case ruling.Passes():
		return ruling.Forward
	case ruling.Action != policy.Ask:
		p.answer(r, nil, ruling.RefusalReply(r.Origin))
	case !p.canAsk(m):
		p.answer(r, nil, p.gate.Defer(ruling.Call, r.ID, ruling.Decision).RefusalReply(r.Origin))
	case r.Modern:
		p.answer(r, nil, p.gate.AskInResult(m, ruling))
	default:
		if call, ok := p.hold(r, m); ok {
			go p.ask(call, ruling.Decision)
		}
	}
	return nil
}

func (p *proxy) canAsk(m *wire.Message) bool {
	if m.Modern() {
		return wire.Acts(m.Method) && wire.ShowsForms(m.Params.Get("_meta", wire.MetaPrefix+"clientCapabilities"))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.showsForm && m.Method != wire.Initialize
}

// hold keeps a call beyond its frame, or refuses it if too much is held already.
func (p *proxy) hold(r *request, m *wire.Message) (heldCall, bool) {
	p.mu.Lock()
	if p.server.silent { // and so every open request is being answered
		p.mu.Unlock()
		return heldCall{}, false
	}
	room := p.held.count < maxHeld && p.held.bytes < maxHeldBytes
	if room {
		p.holders.Add(1)
		p.held.count++
		p.held.bytes += len(m.Root.Raw())
	}
	p.mu.Unlock()
	if !room {
		p.gate.Unreadable(wire.Message{ID: m.ID, Err: errTooManyHeld}, false)
		p.answer(r, nil, gate.UnreadableReply(r.ID, errTooManyHeld, false))
		return heldCall{}, false
	}
	return heldCall{r, detach(m)}, true
}

// letGo ends the hold on a call, and forwards out unless that is nil or the call has been given up.
func (p *proxy) letGo(call heldCall, out []byte) {
	if out != nil {
		p.server.sendIf(func() bool { return p.release(call.request) }, lineOf(out))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holders.Done()
	p.held.count--
	p.held.bytes -= len(call.message.Root.Raw())
}

// detach returns a message in memory of its own.
func detach(m *wire.Message) *wire.Message {
	messages, _ := wire.Parse(bytes.Clone(m.Root.Raw()))
	return &messages[0]
}

// ask puts a call before the user of a client that takes requests from the server.
func (p *proxy) ask(call heldCall, asked gate.Decision) {
	ruling := gate.Ruling{Decision: asked, Call: p.gate.CallOf(call.message, &call.Origin)}
	reply := p.askPeer(p.client, wire.Elicit, p.gate.Form(ruling, false), gate.Patience, call.closed)
	if call.isClosed() {
		reply = &wire.Message{} // a yes that crossed with the cancellation counts for nothing
	}
	if reply.Error.Exists() { // the client cannot ask after all
		ruling.Decision = p.gate.Defer(ruling.Call, call.ID, asked)
	} else if ruling = p.gate.Answered(ruling, call.ID, reply.Result); ruling.Passes() {
		p.letGo(call, call.message.Root.Raw())
		return
	}
	p.answer(call.request, nil, ruling.RefusalReply(call.Origin))
	p.letGo(call, nil)
}

func (p *proxy) holdForListing(r *request, m *wire.Message) {
	call, ok := p.hold(r, m)
	if !ok {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held.forListing = append(p.held.forListing, call)
	if !p.held.listing {
		p.held.listing = true
		go p.serveListings()
	}
}

// serveListings lists the server's tools for the calls that wait, and then judges them in the order they came.
func (p *proxy) serveListings() {
	for {
		p.mu.Lock()
		calls := p.held.forListing
		p.held.forListing, p.held.listing = nil, len(calls) > 0
		p.mu.Unlock()
		if len(calls) == 0 {
			return
		}
		listed := p.listTools(calls[0].message)
		for _, call := range calls {
			var out []byte
			switch {
			case call.isClosed(): // judging it would ask the user, or spend an approval, for nothing
			case listed:
				out = p.judge(call.request, call.message)
			default:
				p.answer(call.request, nil, p.gate.Unlisted(&call.Origin).RefusalReply(call.Origin))
			}
			p.letGo(call, out)
		}
	}
}

// listTools shows the gate every page of the server's tools, asking in the revision of the client's call.
func (p *proxy) listTools(call *wire.Message) bool {
	var cursor wire.Value
	deadline := time.Now().Add(listPatience)
	for range maxListPages {
		reply := p.askPeer(p.server, wire.ListTools, call.PageParams(cursor), time.Until(deadline), nil)
		if reply.Result.Get("tools").Kind() != wire.Array || wire.CheckResult(wire.ListTools, reply.Result) != nil {
			return false
		}
		p.gate.Response(*reply, gate.Origin{ID: reply.ID.Raw(), Method: wire.ListTools})
		next, more := wire.NextPage(reply.Result, cursor)
		if !more {
			return true
		}
		cursor = next
	}
	return false
}

// askPeer sends a request of mcpwall's own and waits for the reply, which is an empty message if none comes.
func (p *proxy) askPeer(to *peer, method string, params []byte, patience time.Duration, giveUp <-chan struct{}) *wire.Message {
	id := wire.Quote(p.gate.NewID())
	request, _ := wire.Parse(wire.Call(id, method, params))
	key, replies := wire.IDKey(request[0].ID), make(chan *wire.Message, 1)
	p.mu.Lock()
	to.asked[key] = replies
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(to.asked, key)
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
	case <-time.After(patience):
	}
	to.send(lineOf(wire.Call(nil, wire.Cancelled, wire.ObjectOf(wire.F("requestId", id)))))
	return &wire.Message{}
}

// takeOwnReply hands a reply to askPeer, if that is waiting for it from this very peer.
func (p *proxy) takeOwnReply(from *peer, key string, m *wire.Message) bool {
	p.mu.Lock()
	replies := from.asked[key]
	delete(from.asked, key)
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
