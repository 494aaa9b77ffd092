package proxy

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A frameRouter takes the messages of one line to the gate, and collects what is to be forwarded.
type frameRouter struct {
	*proxy
	from    *peer
	batch   *batch   // If the line is a batch, this collects the replies to its requests.
	forward [][]byte // The other side gets these messages.
	asArray bool
}

// handle deals with one line from either peer. If every message passes as it is, so does the line.
func (p *proxy) handle(from *peer, frame wire.Frame) {
	isMessage := func(m wire.Message) bool { return m.Kind != wire.Junk }
	if from == p.server && !slices.ContainsFunc(frame.Messages, isMessage) {
		p.showJunk(frame)
		return
	}
	f := frameRouter{proxy: p, from: from, asArray: frame.Batch}
	if frame.Batch {
		f.batch = &batch{waiting: 1} // The extra member keeps it open until the whole line is routed.
	}
	for i := range frame.Messages {
		f.route(&frame.Messages[i])
	}
	unchanged := func(out []byte, m wire.Message) bool { return bytes.Equal(out, m.Root.Raw()) }
	if f.asArray == frame.Batch && slices.EqualFunc(f.forward, frame.Messages, unchanged) {
		from.other.send(frame.Line)
	} else {
		p.deliver(from.other, from, f.forward, f.asArray)
	}
	if frame.Batch {
		p.mu.Lock()
		replies := f.batch.finishMember(nil)
		p.mu.Unlock()
		p.deliver(from, from, replies, true)
	}
}

// showJunk moves a server's banners and debugging output to standard error, where they belong.
func (p *proxy) showJunk(frame wire.Frame) {
	if frame.Line == nil {
		p.warn("dropped a line of the server's: " + frame.Messages[0].Err.Error())
		return
	}
	p.warn("the server printed: " + p.gate.Quote(string(bytes.TrimSpace(frame.Line))))
}

func (f *frameRouter) route(m *wire.Message) {
	switch {
	case m.Kind == wire.Reply, m.Kind == wire.Stub && f.from == f.server:
		f.routeReply(m)
	case m.Err != nil:
		f.reject(*m, m.Err)
	case m.Kind == wire.Request:
		f.routeRequest(m)
	default:
		f.routeNotification(m)
	}
}

func (f *frameRouter) pass(message []byte) {
	if message != nil {
		f.forward = append(f.forward, message)
	}
}

// reject refuses a message that cannot be judged, and tells its sender unless that expects no reply.
func (f *frameRouter) reject(m wire.Message, cause error) {
	m.Err = cause
	f.gate.Reject(m, f.from == f.server)
	// What looks like a notification and is not JSON may be a request whose id could not be found.
	isNotification := m.Kind == wire.Notification && !errors.Is(cause, wire.ErrSyntax)
	if isNotification || m.Kind != wire.Request && f.from == f.server {
		return
	}
	var id []byte
	if kind := m.ID.Kind(); kind == wire.String || kind == wire.Number {
		id = m.ID.Raw()
	}
	f.replyToUnopened(gate.RejectionReply(id, cause, f.from == f.server))
}

// replyToUnopened replies to a request that was never opened.
func (f *frameRouter) replyToUnopened(reply []byte) {
	if f.batch == nil {
		f.deliver(f.from, f.from, [][]byte{reply}, false)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.batch.replies = append(f.batch.replies, reply)
}

func (f *frameRouter) routeRequest(m *wire.Message) {
	r, err := f.openRequest(f.from, m, f.batch)
	switch {
	case err != nil:
		f.reject(*m, err)
	case r == nil:
		f.replyToUnopened(f.goneReply(f.from.other, m.ID.Raw()))
	case f.from == f.server:
		d := f.gate.FromServer(m, r.RequestInfo)
		if d.Forward == nil {
			f.replyTo(r, f.from, d.DeclineReply(m))
		}
		f.passRequest(r, d.Forward)
	default:
		f.noteCapabilities(m)
		f.passRequest(r, f.apply(f.gate.FromClient(m, &r.RequestInfo), r, m))
	}
}

// apply does what the gate has decided about a request of the client's. It returns what to forward,
// or nil if the request has been answered or is held.
func (p *proxy) apply(d gate.Decision, r *request, m *wire.Message) []byte {
	switch {
	case d.Forward != nil:
		return d.Forward
	case d.NeedsListing:
		p.holdForListing(r, m)
	case d.Action != policy.Ask:
		p.replyTo(r, nil, d.RefusalReply(r.RequestInfo))
	case !p.canAsk(m):
		p.replyTo(r, nil, p.gate.CannotAsk(d).RefusalReply(r.RequestInfo))
	case r.Stateless:
		p.replyTo(r, nil, p.gate.AskInResult(m, d))
	default:
		call, held := p.hold(r, m)
		if held {
			go p.ask(call, d)
		}
	}
	return nil
}

func (f *frameRouter) passRequest(r *request, message []byte) {
	if message != nil && f.markSent(r) {
		f.pass(message)
	}
}

func (f *frameRouter) routeReply(m *wire.Message) {
	fromServer := f.from == f.server
	if m.Err != nil {
		f.gate.Reject(*m, fromServer)
	}
	key := wire.IDKey(m.ID)
	r := f.forwarded(f.from.other, key)
	if r == nil {
		// Passing it on would let a server slip a result past the rules for the request it belongs to.
		isOurs := f.takeOwnReply(f.from, key, m)
		if !isOurs && fromServer && m.Err == nil {
			text := string(m.ID.Raw()) + " " + m.Error.Get("message").Text()
			f.warn("dropped a reply to no open request: " + f.gate.Quote(text))
		}
		return
	}
	var d gate.Decision
	switch {
	case m.Err != nil:
		d.Forward = gate.RejectionReply(r.ID, m.Err, fromServer)
	case fromServer:
		d = f.gate.FromServer(m, r.RequestInfo)
	default:
		d = f.gate.ReplyFromClient(m, r.RequestInfo)
	}
	if d.Forward == nil {
		d.Forward = d.RefusalReply(r.RequestInfo)
	}
	due := f.closeRequest(r, d.Forward)
	f.forward = append(f.forward, due...)
	f.asArray = f.asArray || r.batch != nil && len(due) > 0
}

func (f *frameRouter) routeNotification(m *wire.Message) {
	if m.Method == wire.Cancelled {
		tellOtherSide := f.cancel(m.Params.Get("requestId"))
		if !tellOtherSide {
			return
		}
	}
	info := gate.InfoOf(m)
	if f.from == f.client {
		f.pass(f.gate.FromClient(m, &info).Forward)
	} else {
		f.pass(f.gate.FromServer(m, info).Forward)
	}
}

// cancel closes the request that its sender has given up, and reports whether the other side is to hear of it.
func (f *frameRouter) cancel(id wire.Value) bool {
	key := wire.IDKey(id)
	f.mu.Lock()
	r := f.from.open[key]
	if theirs := f.client.open[key]; r == nil && theirs != nil && theirs.sent && theirs.Method == wire.Listen {
		r = theirs // A subscription is the one request that its receiver may cancel.
	}
	sent := r != nil && r.sent
	if r != nil && !sent {
		r.canceled = true
	}
	f.mu.Unlock()
	if r == nil {
		return !f.gate.IsOwnID(id)
	}
	f.replyTo(r, f.from, nil)
	return sent
}
