package remote

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const maxErrorBody = 64 << 10

// A refusal is an HTTP status other than 2xx. It holds no credentials.
type refusal struct {
	status int
	text   string
	rpc    wire.Value // the JSON-RPC error in the body, if any
	id     string     // the wire.IDKey of the request that it names

	credentials bool // it is about them, and the text says what to do
}

func (r *refusal) Error() string { return r.text }

func (r *refusal) code() string { return string(r.rpc.Get("code").Raw()) }

func (r *refusal) temporary() bool {
	switch r.status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return r.status >= http.StatusInternalServerError && r.status != http.StatusNotImplemented
}

func (c *Conn) readRefusal(resp *http.Response) *refusal {
	defer resp.Body.Close()
	raw, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	text := c.scrubbed(raw, bearer(resp))
	r := &refusal{status: resp.StatusCode, text: strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))}
	body, _ := wire.ParseValue([]byte(text))
	if e := body.Get("error"); e.Get("code").Kind() == wire.Number && e.Get("message").Kind() == wire.String && body.Get("jsonrpc").Exists() {
		r.rpc, r.id, text = e, wire.IDKey(body.Get("id")), e.Get("message").Text()
	}
	if mediaType(resp) != "text/html" {
		r.text += c.quote(text)
	}
	return r
}

// scrubbed returns a body without credentials. In JSON they are looked for after decoding, since
// servers escape characters that tokens have, such as "/".
func (c *Conn) scrubbed(body []byte, token string) string {
	v, err := wire.ParseValue(body)
	if err != nil {
		return c.Server.Scrub(string(body), token)
	}
	var edits []wire.Edit
	scrub := c.Server.Scrubber(token)
	for _, t := range wire.AllTexts(v) {
		if text := scrub.Replace(t.Value.Text()); text != t.Value.Text() {
			edits = append(edits, wire.Replace(t.Value, wire.Quote(text)))
		}
	}
	return string(wire.Splice(v, edits))
}

// advise adds what the user can do about a refusal of their credentials.
func (c *Conn) advise(r *refusal, resp *http.Response, signsIn bool) *refusal {
	challenge := resp.Header.Values("WWW-Authenticate")
	stepUp := r.status == http.StatusForbidden && strings.Contains(strings.Join(challenge, ","), "insufficient_scope")
	if r.status != http.StatusUnauthorized && !stepUp {
		return r
	}
	advice := "check the credentials given with --header or in the URL"
	if !c.Server.Confidential() {
		advice = "credentials need an https:// URL"
	} else if signsIn {
		if err := c.Account.Want(c.Name, challenge); err != nil {
			c.Warn(err.Error())
		}
		advice = fmt.Sprintf("sign in by running `mcpwall login %s` in a terminal, then try again", display.Word(c.Name))
		if c.Server.HasHeaders() {
			advice += " (or check the values given with --header)"
		}
	}
	return &refusal{status: r.status, text: r.text + "; " + advice, credentials: true}
}

// quote returns the start of a server's text, to end an error message with.
func (c *Conn) quote(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return " (" + display.Line(display.Clip(c.Mask(text), 200)) + ")"
}

func bearer(resp *http.Response) string {
	return strings.TrimPrefix(resp.Request.Header.Get("Authorization"), "Bearer ")
}
