package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	typeJSON   = "application/json"
	typeEvents = "text/event-stream"

	// quickTimeout bounds the whole exchange of a message that asks for no real work. It is under
	// the minute after which clients give up without saying why.
	quickTimeout = 50 * time.Second

	maxResumeFailures = 5
)

// exchange posts a message and, for a request, reads on until the reply has been dealt with.
func (c *Conn) exchange(d *delivery, s *session) error {
	ctx, cancel := context.WithCancelCause(d.ctx)
	defer cancel(nil)
	onData, stopTimer := c.startTimer(d, cancel)
	defer stopTimer()
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	ctx = httptrace.WithClientTrace(ctx, trace)

	resp, err := c.do(ctx, http.MethodPost, s, d.header(), d.Root.Raw())
	if err == nil && d.Kind == wire.Request {
		err = c.readReply(ctx, d, s, resp, onData)
	} else if err == nil {
		resp.Body.Close()
	}
	if err == nil || d.isAnswered() {
		return nil
	}
	if cause := context.Cause(ctx); cause != nil && !errors.Is(err, cause) {
		err = cause
	}
	refused, _ := errors.AsType[*statusError](err)
	switch {
	case refused != nil && refused.status < http.StatusInternalServerError:
	case refused == nil && !connected.Load():
		err = fmt.Errorf("the request was not sent: %w", err)
	case d.Method == wire.CallTool:
		err = fmt.Errorf("%w; the tool may have run, and the call was not sent again", err)
	}
	return err
}

// startTimer calls expire when the server has taken too long. Call onData whenever it sends something.
func (c *Conn) startTimer(d *delivery, expire context.CancelCauseFunc) (onData, stop func()) {
	slow := d.Kind == wire.Request && (wire.HasDefaultAction(d.Method) || d.Method == wire.TaskResult)
	limit := c.Timeout
	if !slow {
		limit = min(limit, quickTimeout)
	}
	timer := time.AfterFunc(limit, func() { expire(fmt.Errorf("no answer within %v", limit)) })
	stop = func() { timer.Stop() }
	switch {
	case d.Method == wire.Listen: // It stays open, and may be silent for days.
		return stop, stop
	case slow:
		return func() { timer.Reset(limit) }, stop
	}
	return func() {}, stop
}

func (c *Conn) readReply(ctx context.Context, d *delivery, s *session, resp *http.Response, onData func()) error {
	if s.postURL != nil { // In HTTP+SSE the reply comes on the session's stream.
		resp.Body.Close()
		select {
		case <-d.answered:
			return nil
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if mediaType(resp) == typeEvents {
		return c.readReplyStream(ctx, d, s, resp, onData)
	}
	body := &limitedBody{conn: c, ctx: ctx, body: resp.Body, onData: onData}
	defer body.Close()
	if mediaType(resp) == "text/html" {
		return errors.New("it answered with a web page; check that the URL is that of an MCP server")
	}
	text, err := io.ReadAll(body)
	if err != nil {
		return fmt.Errorf("reading its reply: %w", err)
	}
	c.receive(text)
	if d.isAnswered() {
		return nil
	}
	stray, _ := wire.ParseValue(text) // If it is no JSON, receive has warned of that.
	reason := c.quote(stray.Get("error", "message").Text())
	return fmt.Errorf("it answered HTTP %d with no reply to the request%s", resp.StatusCode, reason)
}

// readReplyStream reads a request's event stream. In a session, it resumes a stream that breaks off.
func (c *Conn) readReplyStream(ctx context.Context, d *delivery, s *session, resp *http.Response, onData func()) error {
	var at resumePoint
	err := c.relay(c.newEventStream(ctx, resp, &at, onData))
	for failures := 0; !d.isAnswered(); {
		refused, _ := errors.AsType[*statusError](err)
		resumable := at.id != "" && d.version == "" && !errors.Is(err, errTooLarge)
		if !resumable || failures == maxResumeFailures || refused != nil && !refused.temporary() {
			if refused != nil { // That the resumption was refused does not mean that the call was.
				err = errors.New(refused.text)
			}
			return fmt.Errorf("its stream broke off before the reply: %w", err)
		}
		if !at.pause(ctx, failures) {
			return ctx.Err()
		}
		var stream *eventStream
		stream, err = c.openStream(ctx, s, &at, onData)
		if err != nil {
			failures++
			continue
		}
		failures, err = 0, c.relay(stream)
	}
	return nil
}

// do makes one HTTP request. Any status but 2xx comes back as a *statusError. A 401 means that the
// server did not act, so after one the request is repeated with a fresh token.
func (c *Conn) do(
	ctx context.Context, method string, s *session, header http.Header, body []byte,
) (*http.Response, error) {
	address := c.Server.URL()
	if method == http.MethodPost && s.postURL != nil {
		address = s.postURL
	}
	s.addHeaders(header)
	var token string
	var err error
	if c.usesSignIn() {
		token, err = c.Account.Token()
		if err != nil {
			return nil, err
		}
	}
	for mayRenew := c.usesSignIn(); ; mayRenew = false {
		req, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
		if err != nil {
			return nil, errors.New("its address is not valid") // The error would quote the address.
		}
		req.Header = header.Clone()
		if token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
			c.lastToken.Store(token)
		}
		resp, err := c.Server.Do(req)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode/100 == 2 {
			s.noteID(resp)
			return resp, nil
		}
		refused := c.readStatusError(resp, token)
		if refused.status == http.StatusUnauthorized && mayRenew {
			token, err = c.Account.Renew(token)
			if err != nil {
				refused.text += "; " + err.Error()
			} else if token != "" {
				continue
			}
		}
		return nil, c.withAdvice(refused, resp)
	}
}

// usesSignIn reports whether the stored sign-in is sent to the server.
func (c *Conn) usesSignIn() bool { return c.Server.Confidential() && !c.Server.HasAuthorization() }

func mediaType(resp *http.Response) string {
	t, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return t
}
