package remote

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// drainTime is how long a stream may stay open after its reply. Reading it to its end lets the
// next request use the same connection.
const drainTime = 200 * time.Millisecond

// A call is one message on its way to the server.
type call struct {
	wire.Message
	ctx     context.Context
	abort   context.CancelCauseFunc
	version string      // of a modern message; "" in the legacy revisions
	params  http.Header // Mcp-Param-*

	answered chan struct{} // closed once a request's reply has been dealt with
	private  bool          // the reply is kept in reply, and the client does not see it
	reply    wire.Value
}

func (c *Conn) newCall(ctx context.Context, m wire.Message, version string) *call {
	call := &call{Message: m, version: version, answered: make(chan struct{}), private: m.Method == wire.Initialize}
	call.ctx, call.abort = context.WithCancelCause(ctx)
	if m.Kind == wire.Request {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pending[wire.IDKey(m.ID)] = call
	}
	return call
}

// settle takes the open request with that key, if any. Whoever takes a request answers for it, so
// it gets one reply however the server's, a failure and a cancellation race.
func (c *Conn) settle(key string) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := c.pending[key]
	delete(c.pending, key)
	return call
}

// finish ends a call, and reports whether it is a request that nobody has settled.
func (c *Conn) finish(call *call) (unanswered bool) {
	call.abort(nil)
	c.mu.Lock()
	defer c.mu.Unlock()
	key := wire.IDKey(call.ID)
	if unanswered = c.pending[key] == call; unanswered {
		delete(c.pending, key)
	}
	return unanswered
}

func (call *call) isAnswered() bool {
	select {
	case <-call.answered:
		return true
	default:
		return false
	}
}

// ownCall makes a message of our own. A request gets an id that the client's cannot collide with.
func (c *Conn) ownCall(ctx context.Context, kind wire.MessageKind, method string, params []byte) (*call, func()) {
	var id []byte
	if kind == wire.Request {
		id = wire.Quote("mcpwall-" + rand.Text())
	}
	messages, _ := wire.Parse(wire.Call(id, method, params))
	call := c.newCall(ctx, messages[0], modernVersion(messages[0]))
	call.private = true
	return call, func() { c.finish(call) }
}

func modernVersion(m wire.Message) string {
	return m.Params.Get("_meta", wire.MetaPrefix+"protocolVersion").Text()
}
