package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// A delivery is one message on its way to the server.
type delivery struct {
	wire.Message
	ctx     context.Context
	abort   context.CancelCauseFunc
	version string      // The stateless revisions name their version in each message. Otherwise this is empty.
	params  http.Header // These are the Mcp-Param headers.

	answered  chan struct{} // It is closed once a request's reply has been dealt with.
	keepReply bool          // The reply is stored in reply, and not passed on to the client.
	reply     wire.Value
}

func (c *Conn) newDelivery(ctx context.Context, m wire.Message, version string) *delivery {
	d := &delivery{Message: m, version: version, answered: make(chan struct{}), keepReply: m.Method == wire.Initialize}
	d.ctx, d.abort = context.WithCancelCause(ctx)
	if m.Kind == wire.Request {
		c.pending.Store(wire.IDKey(m.ID), d)
	}
	return d
}

// takePending removes and returns the open request with an id, if there is one. Whoever takes a
// request answers it, so it gets one reply even if the server's, a failure and a cancellation race.
func (c *Conn) takePending(id wire.Value) *delivery {
	found, _ := c.pending.LoadAndDelete(wire.IDKey(id))
	d, _ := found.(*delivery)
	return d
}

// finish ends a delivery, and reports whether it is a request that nobody has taken.
func (c *Conn) finish(d *delivery) (unanswered bool) {
	d.abort(nil)
	return c.pending.CompareAndDelete(wire.IDKey(d.ID), d)
}

func (d *delivery) isAnswered() bool {
	select {
	case <-d.answered:
		return true
	default:
		return false
	}
}

// ownDelivery makes a message of our own, which the caller must finish. A request gets an id that the
// client's cannot collide with.
func (c *Conn) ownDelivery(ctx context.Context, method string, params []byte) *delivery {
	var id []byte
	if method != methodInitialized {
		id = wire.Quote("mcpwall-" + rand.Text())
	}
	messages, _ := wire.Parse(wire.RequestOf(id, method, params))
	d := c.newDelivery(ctx, messages[0], statelessVersion(messages[0]))
	d.keepReply = true
	return d
}

// sendOwn sends a message of our own and returns its result, if it is a request.
func (c *Conn) sendOwn(ctx context.Context, s *session, method string, params []byte) (wire.Value, error) {
	d := c.ownDelivery(ctx, method, params)
	defer c.finish(d)
	if err := c.exchange(d, s); err != nil {
		return wire.Value{}, err
	}
	if d.reply.Get("error").Exists() {
		return wire.Value{}, c.declined(d.reply)
	}
	return d.reply.Get("result"), nil
}

var errDeclined = errors.New("it refused")

// declined turns an error reply into an error.
func (c *Conn) declined(reply wire.Value) error {
	return fmt.Errorf("%w%s", errDeclined, c.quote(reply.Get("error", "message").Text()))
}

func statelessVersion(m wire.Message) string {
	return m.Params.Get("_meta", wire.MetaPrefix+"protocolVersion").Text()
}
