package remote

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// drainTime is how long a stream may stay open after its reply. Reading it to its end lets the
// next request use the same connection.
const drainTime = 200 * time.Millisecond

// receive routes the messages of one body or event. A reply may come on any stream.
func (c *Conn) receive(text []byte) {
	messages, batch := wire.Parse(text)
	for _, m := range messages {
		isReply := m.Kind == wire.Reply || m.Kind == wire.Stub
		switch {
		case isReply && m.ID.Exists():
			c.receiveReply(m)
		case isReply && m.Err == nil:
			c.warnf("it sent a reply that names no request%s", c.quote(m.Error.Get("message").Text()))
		case m.Err == nil:
			c.noteNotification(m)
			c.emit(m.Root.Raw())
		case m.Kind == wire.Request && !batch && !errors.Is(m.Err, wire.ErrSyntax):
			c.emit(text) // The proxy answers it with the reason.
		default:
			c.warnf("it sent something that is not a message: %v", m.Err)
		}
	}
}

// noteNotification acts on what a server's notification means for the transport.
func (c *Conn) noteNotification(m wire.Message) {
	switch m.Method {
	case wire.ToolsChanged:
		c.tools.forget()
	case wire.Cancelled: // If that ends a subscription, the end of its stream is no failure.
		found, _ := c.pending.Load(wire.IDKey(m.Params.Get("requestId")))
		if d, ok := found.(*delivery); ok && d.Method == wire.Listen {
			c.finish(d)
		}
	}
}

// receiveReply gives a reply to its request. One that matches no open request is dropped, as is
// usual after a cancellation.
func (c *Conn) receiveReply(m wire.Message) {
	d := c.takePending(m.ID)
	if d == nil {
		return
	}
	text := m.Root.Raw()
	switch {
	case m.Err != nil:
		text = c.errorReply(d, fmt.Errorf("its reply is malformed: %w", m.Err))
	case d.Method == wire.ListTools && d.version != "":
		text = c.learnTools(m)
	case m.Result.Exists() && !d.keepReply:
		c.rememberSetup(d)
	}
	if d.keepReply {
		d.reply, _ = wire.ParseValue(bytes.Clone(text)) // The text has parsed before.
	} else {
		c.emit(text)
	}
	close(d.answered)
	time.AfterFunc(drainTime, func() { d.abort(nil) })
}

// emit hands JSON text to the reader as one line, and blocks while the reader is behind. The text
// has parsed, so a line break in it lies between tokens. Writing fails only after Stop.
func (c *Conn) emit(text []byte) {
	_, _ = c.input.Write(append(bytes.ReplaceAll(text, []byte("\n"), nil), '\n'))
}
