package remote

import (
	"bytes"
	"cmp"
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

	// promptTime bounds the whole exchange of a message that asks for no real work. It is under the
	// minute after which clients give up without saying why.
	promptTime = 50 * time.Second

	maxResumes = 5 // failures in a row
)

// exchange posts a message and, for a request, reads on until the reply has been dealt with.
func (c *Conn) exchange(call *call, s *session) error {
	ctx, cancel := context.WithCancelCause(call.ctx)
	defer cancel(nil)
	heard, stop := c.watch(call, cancel)
	defer stop()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})

	resp, err := c.do(ctx, http.MethodPost, s, call.header(), call.Root.Raw())
	if err == nil && call.Kind == wire.Request {
		err = c.readReply(ctx, call, s, resp, heard)
	} else if err == nil {
		resp.Body.Close()
	}
	if err == nil || call.isAnswered() {
		return nil
	}
	err = cmp.Or(context.Cause(ctx), err)
	refused, _ := errors.AsType[*refusal](err)
	switch {
	case refused != nil && refused.status < http.StatusInternalServerError:
	case refused == nil && !connected.Load():
		err = fmt.Errorf("the request was not sent: %w", err)
	case call.Method == wire.CallTool:
		err = fmt.Errorf("%w; the tool may have run, and the call was not sent again", err)
	}
	return err
}

// watch calls expire when the server has taken too long. Call heard whenever it sends something.
func (c *Conn) watch(call *call, expire context.CancelCauseFunc) (heard, stop func()) {
	slow := call.Kind == wire.Request && (wire.Governed(call.Method) || call.Method == wire.TaskResult)
	limit := c.Timeout
	if !slow {
		limit = min(limit, promptTime)
	}
	timer := time.AfterFunc(limit, func() { expire(fmt.Errorf("no answer within %v", limit)) })
	stop = func() { timer.Stop() }
	switch {
	case call.Method == wire.Listen: // It stays open, and may be silent for days.
		return stop, stop
	case slow:
		return func() { timer.Reset(limit) }, stop
	}
	return func() {}, stop
}

func (c *Conn) readReply(ctx context.Context, call *call, s *session, resp *http.Response, heard func()) error {
	if s.post != nil {
		resp.Body.Close()
		select {
		case <-call.answered:
			return nil
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if mediaType(resp) == typeEvents {
		return c.follow(ctx, call, s, resp, heard)
	}
	body := c.meter(ctx, resp.Body, heard)
	defer body.Close()
	if mediaType(resp) == "text/html" {
		return errors.New("it answered with a web page; check that the URL is that of an MCP server")
	}
	text, err := io.ReadAll(body)
	if err != nil {
		return fmt.Errorf("reading its reply: %w", err)
	}
	c.receive(text)
	if call.isAnswered() {
		return nil
	}
	stray, _ := wire.ParseValue(text)
	return fmt.Errorf("it answered HTTP %d with no reply to the request%s", resp.StatusCode, c.quote(c.Server.Scrub(stray.Get("error", "message").Text(), bearer(resp))))
}

// follow reads a request's event stream, and in the legacy revisions picks it up again where it broke off.
func (c *Conn) follow(ctx context.Context, call *call, s *session, resp *http.Response, heard func()) error {
	var at position
	err := c.pump(ctx, resp, &at, heard)
	for failures := 0; !call.isAnswered(); {
		refused, _ := errors.AsType[*refusal](err)
		if at.id == "" || call.version != "" || errors.Is(err, errTooLarge) || failures == maxResumes || refused != nil && !refused.temporary() {
			// The cause is not wrapped: that the resumption was refused does not mean that the call was.
			return errors.New("its stream broke off before the reply: " + err.Error())
		}
		if !at.pause(ctx, failures) {
			return ctx.Err()
		}
		if resp, err = c.openStream(ctx, s, at); err != nil { //nolint:bodyclose // pump closes it
			failures++
			continue
		}
		failures, err = 0, c.pump(ctx, resp, &at, heard)
	}
	return nil
}

// do makes one HTTP request. Any status but 2xx comes back as a *refusal. A 401 means that the
// server did not act, so after one the request is repeated with a fresh token.
func (c *Conn) do(ctx context.Context, method string, s *session, header http.Header, body []byte) (*http.Response, error) {
	address := c.Server.URL()
	if method == http.MethodPost && s.post != nil {
		address = s.post
	}
	s.label(header)
	var token string
	var err error
	signsIn := c.Server.Confidential() && !c.Server.HasAuthorization()
	if signsIn {
		token, err = c.Account.Token()
	}
	for renewed := false; err == nil; renewed = true {
		var req *http.Request
		if req, err = http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body)); err != nil {
			return nil, errors.New("its address is not valid")
		}
		req.Header = header.Clone()
		if token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
		}
		var resp *http.Response
		if resp, err = c.Server.Do(req); err != nil {
			break
		}
		if resp.StatusCode/100 == 2 {
			s.noteID(resp)
			return resp, nil
		}
		refused := c.readRefusal(resp)
		if refused.status == http.StatusUnauthorized && signsIn && !renewed {
			if token, err = c.Account.Renew(token); err != nil {
				refused.text = err.Error()
			} else if token != "" {
				continue
			}
		}
		return nil, c.advise(refused, resp, signsIn)
	}
	return nil, err
}

func mediaType(resp *http.Response) string {
	t, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return t
}
