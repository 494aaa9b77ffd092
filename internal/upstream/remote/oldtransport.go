package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

var errNotOldTransport = errors.New("not an HTTP+SSE server")

// suggestsOldTransport reports whether this is how a server of revision 2024-11-05 refuses a POST
// to its stream. Codes from -32020 to -32099 belong to the modern revisions.
func (r *refusal) suggestsOldTransport() bool {
	code := r.code()
	modern := len(code) == 6 && "-32020" <= code && code <= "-32099"
	return !modern && (r.status == http.StatusBadRequest || r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed)
}

// openOldTransport opens the one stream of an HTTP+SSE session. Its first event says where to post,
// and the session ends with it.
func (c *Conn) openOldTransport(ctx context.Context, s *session) error {
	ctx, cancel := context.WithTimeout(ctx, min(c.Timeout, promptTime))
	defer cancel()
	defer context.AfterFunc(ctx, func() { s.end(errSessionEnded) })()

	resp, err := c.openStream(s.ctx, s, position{}) //nolint:bodyclose // the stream closes it
	if refused, ok := errors.AsType[*refusal](err); ok && refused.credentials {
		return err
	} else if err != nil {
		return errNotOldTransport
	}
	stream := c.events(s.ctx, resp, &position{}, func() {})
	first, err := stream.next()
	if err != nil || first.kind != "endpoint" {
		stream.Close()
		return errNotOldTransport
	}
	post, err := resp.Request.URL.Parse(strings.TrimSpace(string(first.data)))
	if err != nil || !c.Server.SameOrigin(post) {
		stream.Close()
		return errors.New("it wants messages posted to another origin, and they are not sent there")
	}
	s.post = post
	go func() {
		s.end(fmt.Errorf("its stream broke off before the reply: %w", c.relay(stream)))
	}()
	return nil
}
