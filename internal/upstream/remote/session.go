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

	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	methodInitialized = "notifications/initialized"
	methodSetLevel    = "logging/setLevel"
	methodSubscribe   = "resources/subscribe"

	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"
)

var errSessionEnded = errors.New("the session has ended")

// A session is what initialize sets up, in the revisions that have it. Its fields do not change once it is open.
type session struct {
	ctx     context.Context // It is done once the server has forgotten the session.
	end     context.CancelCauseFunc
	opening bool
	id      string
	version string
	postURL *url.URL // It is set in HTTP+SSE, where messages go here and replies come on the one stream.
}

func (c *Conn) newSession() *session {
	s := &session{}
	s.ctx, s.end = context.WithCancelCause(c.ctx)
	return s
}

// noSession stands in for the session of a stateless message.
func (c *Conn) noSession() *session { return &session{ctx: c.ctx} }

func (s *session) addHeaders(header http.Header) {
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

// A setup is what the client has told the server about the session. It is told again in the next one.
type setup struct {
	initialize, logLevel []byte // These are the params of those requests.
	subscriptions        map[string]bool
}

func (c *Conn) currentSession() *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session
}

// discover sends server/discover. A client answers any failure of it by trying initialize, and shows
// only that error, so a refusal of the credentials is kept until then.
func (c *Conn) discover(d *delivery) error {
	err := c.exchange(d, c.noSession())
	refused, ok := errors.AsType[*statusError](err)
	if !ok || !refused.credentials {
		refused = nil
	}
	c.discoverRefusal.Store(refused)
	return err
}

// initialize opens a session for the client's handshake.
func (c *Conn) initialize(d *delivery) error {
	earlier := c.discoverRefusal.Swap(nil)
	s, err := c.openSession(d)
	switch _, refused := errors.AsType[*statusError](err); {
	case refused && earlier != nil:
		return earlier
	case errors.Is(err, errDeclined):
		c.emit(d.reply.Raw())
		return nil
	case err != nil:
		return err
	}
	c.mu.Lock()
	old := c.session
	c.session, c.setup = s, setup{initialize: d.Params.Raw(), subscriptions: map[string]bool{}}
	c.mu.Unlock()
	old.end(errSessionEnded)
	go c.closeSession(c.ctx, old)
	c.emit(d.reply.Raw())
	go c.listen(s)
	return nil
}

// openSession makes a handshake's first exchange. It fails with errDeclined if the reply is an error.
func (c *Conn) openSession(hello *delivery) (*session, error) {
	s := c.newSession()
	s.opening = true
	err := c.exchange(hello, s)
	if refused, ok := errors.AsType[*statusError](err); ok && refused.suggestsOldTransport() {
		err = c.openOldTransport(hello.ctx, s, err)
		if err == nil {
			err = c.exchange(hello, s)
		}
	}
	if err == nil && !hello.reply.Get("result").Exists() {
		err = c.declined(hello.reply)
	}
	if err != nil {
		s.end(errSessionEnded)
		return nil, err
	}
	s.opening, s.version = false, headerText(hello.reply.Get("result", "protocolVersion").Text())
	return s, nil
}

// sendInSession sends a message that is not stateless. If the server has forgotten the session, it
// cannot have acted on the message, so a request is sent once more in a new one.
func (c *Conn) sendInSession(d *delivery) error {
	if d.Kind != wire.Request { // It would mean nothing, or something else, in another session.
		return c.exchange(d, c.currentSession())
	}
	for mayRepeat := true; ; mayRepeat = false {
		s, err := c.liveSession(d.ctx)
		if err != nil {
			return fmt.Errorf("starting a new session: %w", err)
		}
		err = c.exchange(d, s)
		refused, _ := errors.AsType[*statusError](err)
		if refused == nil || s.id == "" && s.postURL == nil || !refused.lostSession() {
			return err
		}
		s.end(errSessionEnded)
		// A server that names the request has read it, and an unread answer may have named it.
		if !mayRepeat || refused.id == wire.IDKey(d.ID) || refused.unread {
			return err
		}
	}
}

// rememberSetup notes a request that succeeded, if it is part of the setup.
func (c *Conn) rememberSetup(d *delivery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch uri := d.Params.Get("uri").Text(); {
	case c.setup.initialize == nil:
	case d.Method == methodSetLevel:
		c.setup.logLevel = d.Params.Raw()
	case d.Method == methodSubscribe:
		c.setup.subscriptions[uri] = true
	case d.Method == "resources/unsubscribe":
		delete(c.setup.subscriptions, uri)
	}
}

// liveSession returns the session. It first replaces one that was lost, which the client does not notice.
func (c *Conn) liveSession(ctx context.Context) (*session, error) {
	if s := c.currentSession(); s.ctx.Err() == nil {
		return s, nil
	}
	if err := c.reopening.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.reopening.Release(1)
	c.mu.Lock()
	s, setup, uris := c.session, c.setup, slices.Collect(maps.Keys(c.setup.subscriptions))
	c.mu.Unlock()
	if s.ctx.Err() == nil { // Another request has replaced it meanwhile.
		return s, nil
	}

	hello := c.ownDelivery(ctx, wire.Initialize, setup.initialize)
	defer c.finish(hello)
	s, err := c.openSession(hello)
	if err != nil {
		return nil, err
	}
	if _, err := c.sendOwn(ctx, s, methodInitialized, nil); err != nil {
		s.end(errSessionEnded)
		return nil, err
	}
	c.restoreSetup(s, setup.logLevel, uris)
	c.mu.Lock()
	c.session = s
	c.mu.Unlock()
	go c.listen(s)
	return s, nil
}

// restoreSetup only warns if it fails: a resource may be gone by now, and the session is of use without it.
func (c *Conn) restoreSetup(s *session, logLevel []byte, uris []string) {
	ctx, cancel := context.WithTimeout(s.ctx, min(c.Timeout, quickTimeout))
	defer cancel()
	var first error
	if logLevel != nil {
		_, first = c.sendOwn(ctx, s, methodSetLevel, logLevel)
	}
	for _, uri := range uris {
		_, err := c.sendOwn(ctx, s, methodSubscribe, wire.ObjectOf(wire.StringField("uri", uri)))
		first = cmp.Or(first, err)
	}
	if first != nil {
		c.warnf("the new session lacks the log level or a subscription of the old one: %v", first)
	}
}

// closeSession tells the server that it can forget a session. If that fails, the session expires by itself.
func (c *Conn) closeSession(ctx context.Context, s *session) {
	if s.id == "" {
		return
	}
	if resp, err := c.do(ctx, http.MethodDelete, s, http.Header{}, nil); err == nil {
		resp.Body.Close()
	}
}
