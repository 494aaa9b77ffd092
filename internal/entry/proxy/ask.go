package proxy

import (
	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// noteCapabilities remembers from the handshake whether the client can show a form.
func (p *proxy) noteCapabilities(m *wire.Message) {
	if m.Method == wire.Initialize {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.showsForms = wire.ShowsForms(m.Params.Get("capabilities"))
	}
}

func (p *proxy) canAsk(m *wire.Message) bool {
	if m.Stateless() {
		return wire.Acts(m.Method) && wire.ShowsForms(m.Params.Get("_meta", wire.MetaPrefix+"clientCapabilities"))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.showsForms && m.Method != wire.Initialize
}

// ask puts a held call before the user, and forwards or refuses it when the answer comes.
func (p *proxy) ask(call heldCall, asked gate.Decision) {
	reply := p.sendOwnRequest(p.client, wire.Elicit, asked.Form(false), gate.AskTimeout, call.closed)
	if call.isClosed() {
		reply = &wire.Message{} // A yes that crossed with the cancellation counts for nothing.
	}
	d := p.gate.AfterQuestion(call.message, &call.RequestInfo, asked, reply)
	if d.Forward == nil {
		p.replyTo(call.request, nil, d.RefusalReply(call.RequestInfo))
	}
	p.releaseHeld(call, d.Forward)
}
