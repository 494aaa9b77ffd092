package proxy

import (
	"errors"
	"fmt"
	"time"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	listTimeout  = 30 * time.Second
	maxListPages = 1000
)

// holdForListing keeps a call until the server has listed its tools.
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
		failure := p.listTools(calls[0].message)
		for _, call := range calls {
			var out []byte
			if !call.isClosed() { // Judging a canceled call would ask the user, or spend an approval, for nothing.
				out = p.apply(p.gate.AfterListing(call.message, &call.RequestInfo, failure), call.request, call.message)
			}
			p.releaseHeld(call, out)
		}
	}
}

// listTools shows the gate every page of the server's tools, asking in the revision of the client's call.
func (p *proxy) listTools(call *wire.Message) error {
	var cursor wire.Value
	deadline := time.Now().Add(listTimeout)
	for range maxListPages {
		reply := p.sendOwnRequest(p.server, wire.ListTools, call.PageParams(cursor), time.Until(deadline), nil)
		switch {
		case !reply.Root.Exists() && !time.Now().Before(deadline):
			return fmt.Errorf("it took longer than %v", listTimeout)
		case reply.Result.Get("tools").Kind() != wire.Array, wire.CheckResult(wire.ListTools, reply.Result) != nil:
			return errors.New("it gave no readable list")
		}
		d := p.gate.FromServer(reply, gate.RequestInfo{ID: reply.ID.Raw(), Method: wire.ListTools})
		if d.Forward == nil {
			return errors.New("the list could not be checked")
		}
		next, more := wire.NextPage(reply.Result, cursor)
		if !more {
			return nil
		}
		cursor = next
	}
	return fmt.Errorf("the list has more than %d pages", maxListPages)
}
