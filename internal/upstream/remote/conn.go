// Package remote moves messages to and from a server over HTTP: Streamable HTTP in every revision,
// and the older HTTP+SSE. It decides nothing.
//
// It makes three promises. Every request that the client does not cancel gets one reply, which is
// the server's or an error that says what went wrong. No failure outlasts the request that met it.
// A request is sent again only after the server has said that it did not act on it.
package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mcpwall/mcpwall/internal/upstream/remote/endpoint"
	"github.com/mcpwall/mcpwall/internal/upstream/remote/oauth"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// CodeUnavailable is the code of the errors that report a failed exchange. It lies outside the
// reserved range, so a client that probes for a stateless server goes on to try initialize.
const CodeUnavailable = -31002

const (
	maxInFlight = 128      // Each queue has this many HTTP exchanges at once,
	maxQueued   = 64 << 20 // and this many bytes in flight or waiting.
	messageCost = 32 << 10 // A message counts this much beside its text.

	flushTime = 400 * time.Millisecond // Stop waits this long for notifications that are on their way.
	stopTime  = 1200 * time.Millisecond
)

// Options describe a connection.
type Options struct {
	Server          *endpoint.Endpoint
	Account         *oauth.Account
	Name            string // The user gives this name to `mcpwall login`.
	MaxMessageBytes func() int
	Mask            func(text string) string // It takes secrets out of a server's text before that is shortened.
	Timeout         time.Duration            // The server may be silent about a request for this long.
	Warn            func(message string)     // It reports the failures that no reply can.
}

// A Conn is an upstream.Conn over HTTP.
type Conn struct {
	Options
	ctx    context.Context
	cancel context.CancelFunc
	stop   sync.Once
	output *io.PipeReader
	input  *io.PipeWriter

	// Requests and other messages queue apart, so that waiting calls never hold up the answer or
	// the cancellation that would end them.
	requests, others queue
	largeReads       *semaphore.Weighted // See limitedBody.
	reopening        *semaphore.Weighted // It is held while a lost session is replaced.
	tools            knownTools
	pending          sync.Map                    // It holds the *delivery of each open request, by wire.IDKey.
	discoverRefusal  atomic.Pointer[statusError] // See discover.
	lastToken        atomic.Value                // It holds the OAuth token last sent, to keep it out of errors.

	// These belong to the caller of Send.
	handshake chan struct{} // It is closed when the latest message of a handshake is through.
	version   string        // It is the version of the latest request, if that was stateless.

	mu      sync.Mutex
	session *session
	setup   setup
}

// A queue bounds the messages that are under way.
type queue struct{ bytes, slots *semaphore.Weighted }

// New returns a connection. Nothing is sent until the client speaks.
func New(o Options) *Conn {
	c := &Conn{
		Options:    o,
		requests:   queue{semaphore.NewWeighted(maxQueued), semaphore.NewWeighted(maxInFlight)},
		others:     queue{semaphore.NewWeighted(maxQueued), semaphore.NewWeighted(maxInFlight)},
		largeReads: semaphore.NewWeighted(maxLarge),
		reopening:  semaphore.NewWeighted(1),
		tools:      knownTools{listing: semaphore.NewWeighted(1), byName: map[string]paramHeaders{}},
		handshake:  make(chan struct{}),
	}
	close(c.handshake)
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.output, c.input = io.Pipe()
	c.session = c.newSession()
	return c
}

// Read yields the server's messages, one a line.
func (c *Conn) Read(p []byte) (int, error) { return c.output.Read(p) }

// Send starts each message of a line on its way. A batch travels as single messages, which every
// revision accepts.
func (c *Conn) Send(line []byte) error {
	messages, _ := wire.Parse(bytes.Clone(line))
	for _, m := range messages {
		if m.Err != nil {
			return m.Err
		}
		if err := c.start(m); err != nil {
			return io.ErrClosedPipe // It fails only after Stop.
		}
	}
	return nil
}

func (c *Conn) start(m wire.Message) error {
	q := c.others
	if m.Kind == wire.Request {
		q, c.version = c.requests, statelessVersion(m)
	}
	if m.Method == wire.Cancelled {
		stateless := c.version != ""
		if target := c.takePending(m.Params.Get("requestId")); target != nil {
			target.abort(context.Canceled)
			stateless = target.version != ""
		}
		if stateless { // In those revisions, closing the stream is the whole cancellation.
			return nil
		}
	}
	weight := min(int64(len(m.Root.Raw()))+messageCost, maxQueued)
	if err := q.bytes.Acquire(c.ctx, weight); err != nil {
		return err
	}
	d := c.newDelivery(c.ctx, m, c.version)
	// What follows a handshake waits for it, since it needs the session. Replies do not wait,
	// since the handshake may be waiting for them.
	handshake, done := c.handshake, make(chan struct{})
	if m.Method == wire.Initialize || m.Method == methodInitialized {
		c.handshake = done
	}
	go func() {
		defer q.bytes.Release(weight)
		defer close(done)
		if m.Kind != wire.Reply {
			<-handshake
		}
		err := q.slots.Acquire(d.ctx, 1)
		if err == nil {
			defer q.slots.Release(1)
			err = c.deliver(d)
		}
		unanswered := c.finish(d)
		if err != nil && c.ctx.Err() == nil {
			c.reportFailure(d, unanswered, err)
		}
	}()
	return nil
}

// deliver takes one of the client's messages through its revision's steps.
func (c *Conn) deliver(d *delivery) error {
	switch {
	case d.Method == wire.Initialize:
		return c.initialize(d)
	case d.version == "":
		return c.sendInSession(d)
	case d.Method == wire.CallTool:
		return c.callTool(d)
	case d.Method == wire.Discover:
		return c.discover(d)
	}
	return c.exchange(d, c.noSession())
}

// reportFailure tells whoever can still be told that a message failed.
func (c *Conn) reportFailure(d *delivery, unanswered bool, err error) {
	refused, _ := errors.AsType[*statusError](err)
	switch {
	case d.Kind != wire.Request:
		c.Warn(fmt.Sprintf("a notification or reply was not delivered: %s: %v", c.Server.Host(), err))
	case !unanswered && !d.keepReply: // The client has its reply, or has cancelled the request.
	case refused != nil && refused.rpc.Exists() &&
		(refused.status < http.StatusInternalServerError || refused.id == wire.IDKey(d.ID)):
		id, failure := wire.RawField("id", d.ID.Raw()), wire.RawField("error", refused.rpc.Raw())
		c.emit(wire.ObjectOf(wire.StringField("jsonrpc", "2.0"), id, failure))
	default:
		c.emit(c.errorReply(d, err))
	}
}

func (c *Conn) errorReply(d *delivery, err error) []byte {
	return wire.ErrorReply(d.ID.Raw(), CodeUnavailable, fmt.Sprintf("[mcpwall] %s: %v", c.Server.Host(), err), nil)
}

// warnf tells the user something about the server.
func (c *Conn) warnf(format string, args ...any) {
	c.Warn(c.Server.Host() + ": " + fmt.Sprintf(format, args...))
}

// Stop abandons the open requests and ends the session. A remote server has no exit status, so it returns 0.
func (c *Conn) Stop() int {
	c.stop.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), stopTime)
		defer cancel()
		c.input.Close()
		flush, cancelFlush := context.WithTimeout(ctx, flushTime)
		defer cancelFlush()
		if c.others.bytes.Acquire(flush, maxQueued) != nil {
			c.warnf("the connection ended before the last notifications or replies were delivered")
		}
		c.cancel()
		go func() { // A token refresh cannot be interrupted, so it is not waited for beyond stopTime.
			defer cancel()
			c.closeSession(ctx, c.currentSession())
			_ = c.requests.bytes.Acquire(ctx, maxQueued)
		}()
		<-ctx.Done()
	})
	return 0
}
