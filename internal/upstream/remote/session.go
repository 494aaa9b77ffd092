package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	initialized   = "notifications/initialized"
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"

	healthyStream = 5 * time.Second // one that lasted this long did not fail, however it ended
)

var errSessionEnded = errors.New("the session has ended")

// A session is what a legacy handshake sets up. Its fields do not change once it is open.
type session struct {
	ctx     context.Context // done once the server has forgotten it
	end     context.CancelCauseFunc
	opening bool // its handshake is under way
	id      string
	version string
	post    *url.URL // in HTTP+SSE, where messages go; the replies come on the one stream
}

func (c *Conn) newSession() *session {
	s := &session{}
	s.ctx, s.end = context.WithCancelCause(c.ctx)
	return s
}

// stateless returns the session of a modern message, which has none.
func (c *Conn) stateless() *session { return &session{ctx: c.ctx} }

func (s *session) label(header http.Header) {
	if s.id != "" {
		header.Set(headerSession, s.id)
	}
	if s.version != "" {
		header.Set(headerVersion, s.version)
	}
}

func (s *session) noteID(resp *http.Response) {
	if s.opening && s.id == "" {
		s.id = resp.Header.Get(headerSession)
	}
}

// setup is what the client has told the server about the session, to be told again in the next.
type setup struct {
	hello         []byte // the params of initialize
	logLevel      []byte
	subscriptions map[string]bool
}

func (c *Conn) current() *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session
}

// probe sends server/discover. A client answers any failure of it by trying initialize, and shows
// only that error, so a refusal of the credentials is kept for then.
func (c *Conn) probe(call *call) error {
	err := c.exchange(call, c.stateless())
	refused, ok := errors.AsType[*refusal](err)
	if !ok || !refused.credentials {
		refused = nil
	}
	c.lockedOut.Store(refused)
	return err
}

// initialize opens a session for the client's handshake.
func (c *Conn) initialize(call *call) error {
	lockedOut := c.lockedOut.Swap(nil)
	s, err := c.open(call)
	if _, refused := errors.AsType[*refusal](err); refused && lockedOut != nil {
		return lockedOut
	} else if err != nil {
		return err
	}
	if s != nil {
		c.mu.Lock()
		old := c.session
		c.session, c.setup = s, setup{hello: call.Params.Raw(), subscriptions: map[string]bool{}}
		c.mu.Unlock()
		old.end(errSessionEnded)
		go c.closeSession(c.ctx, old)
	}
	c.emit(call.reply.Raw())
	if s != nil {
		go c.listen(s)
	}
	return nil
}

// open makes a handshake's first exchange. The session is nil if the server's reply is an error.
func (c *Conn) open(hello *call) (*session, error) {
	s := c.newSession()
	s.opening = true
	err := c.exchange(hello, s)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.suggestsOldTransport() {
		if oldErr := c.openOldTransport(hello.ctx, s); oldErr == nil {
			err = c.exchange(hello, s)
		} else if !errors.Is(oldErr, errNotOldTransport) {
			err = oldErr
		}
	}
	if err != nil || !hello.reply.Get("result").Exists() {
		s.end(errSessionEnded)
		return nil, err
	}
	s.opening, s.version = false, headerText(hello.reply.Get("result", "protocolVersion").Text())
	return s, nil
}

// sendInSession sends a legacy message. If the server has forgotten the session it cannot have
// acted on the message, so a request is sent once more, in a new one.
func (c *Conn) sendInSession(call *call) error {
	if call.Kind != wire.Request { // It would mean nothing, or something else, in another session.
		return c.exchange(call, c.current())
	}
	for again := true; ; again = false {
		s, err := c.liveSession(call.ctx)
		if err != nil {
			return fmt.Errorf("starting a new session: %w", err)
		}
		err = c.exchange(call, s)
		refused, _ := errors.AsType[*refusal](err)
		if refused == nil || s.id == "" && s.post == nil || !refused.lostSession() {
			return err
		}
		s.end(errSessionEnded)
		if !again || refused.id == wire.IDKey(call.ID) { // A server that names the request has read it.
			return err
		}
	}
}

// lostSession reports whether the server does not know the session. The specification says 404;
// servers built from the TypeScript SDK's examples say 400.
func (r *refusal) lostSession() bool {
	if r.status != http.StatusNotFound && r.status != http.StatusBadRequest {
		return false
	}
	text := strings.ToLower(r.text)
	phrases := []string{"session id", "session-id", "session not found", "unknown session", "invalid session", "server not initialized"}
	return r.status == http.StatusNotFound && r.id == "" || slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
}

// remember notes a request that succeeded, if it is part of the setup.
func (c *Conn) remember(call *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch uri := call.Params.Get("uri").Text(); {
	case c.setup.hello == nil:
	case call.Method == "logging/setLevel":
		c.setup.logLevel = call.Params.Raw()
	case call.Method == "resources/subscribe":
		c.setup.subscriptions[uri] = true
	case call.Method == "resources/unsubscribe":
		delete(c.setup.subscriptions, uri)
	}
}

// liveSession returns the session, after replacing a lost one behind the client's back.
func (c *Conn) liveSession(ctx context.Context) (*session, error) {
	if s := c.current(); s.ctx.Err() == nil {
		return s, nil
	}
	if err := c.opening.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.opening.Release(1)
	c.mu.Lock()
	s, setup, uris := c.session, c.setup, slices.Collect(maps.Keys(c.setup.subscriptions))
	c.mu.Unlock()
	if s.ctx.Err() == nil {
		return s, nil
	}

	hello, done := c.ownCall(ctx, wire.Request, wire.Initialize, setup.hello)
	defer done()
	s, err := c.open(hello)
	if s == nil {
		return nil, cmp.Or(err, errors.New("it refused"+c.quote(c.Server.Scrub(hello.reply.Get("error", "message").Text()))))
	}
	tell := func(ctx context.Context, kind wire.MessageKind, method string, params []byte) error {
		call, done := c.ownCall(ctx, kind, method, params)
		defer done()
		return c.exchange(call, s)
	}
	if err := tell(ctx, wire.Notification, initialized, nil); err != nil {
		s.end(errSessionEnded)
		return nil, err
	}
	// A resource may be gone by now, and the session is of use without it.
	restoring, cancel := context.WithTimeout(s.ctx, min(c.Timeout, promptTime))
	defer cancel()
	if setup.logLevel != nil {
		_ = tell(restoring, wire.Request, "logging/setLevel", setup.logLevel)
	}
	for _, uri := range uris {
		_ = tell(restoring, wire.Request, "resources/subscribe", wire.ObjectOf(wire.S("uri", uri)))
	}
	c.mu.Lock()
	c.session = s
	c.mu.Unlock()
	go c.listen(s)
	return s, nil
}

// closeSession tells the server that it can forget a session.
func (c *Conn) closeSession(ctx context.Context, s *session) {
	if s.id == "" {
		return
	}
	if resp, err := c.do(ctx, http.MethodDelete, s, http.Header{}, nil); err == nil {
		resp.Body.Close()
	}
}

// listen keeps the stream for the server's unprompted messages open, if it offers one.
// That the session is lost is left for the next request to find.
func (c *Conn) listen(s *session) {
	var at position
	for failures := 0; s.post == nil; failures++ {
		before, start := at.id, time.Now()
		resp, err := c.openStream(s.ctx, s, at) //nolint:bodyclose // pump closes it
		if err == nil {
			err = c.pump(s.ctx, resp, &at, func() {})
		}
		refused, _ := errors.AsType[*refusal](err)
		switch {
		case errors.Is(err, errTooLarge):
			c.Warn(fmt.Sprintf("%s: %v", c.Server.Host(), err))
			at.id = "" // Resuming would bring the same event again.
		case at.id != before || refused == nil && time.Since(start) > healthyStream:
			failures = 0
		case refused == nil || refused.temporary() || refused.credentials:
		case at.id == "":
			return
		default:
			at.id = ""
		}
		if !at.pause(s.ctx, failures) {
			return
		}
	}
}
