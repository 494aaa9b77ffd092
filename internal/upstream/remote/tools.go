package remote

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	codeHeaderMismatch = "-32020"
	maxPages           = 100 // We read this many pages of a listing of our own.
)

var errTooManyPages = fmt.Errorf("it has more than %d pages", maxPages)

// knownTools holds the headers that each tool needs, as far as listings have told.
type knownTools struct {
	listing *semaphore.Weighted // It is held during a listing of our own.

	mu     sync.Mutex
	byName map[string]paramHeaders
	listed bool // We have listed the tools ourselves, so listing again would not find an unknown one.
}

func (t *knownTools) get(name string) (headers paramHeaders, known bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	headers, known = t.byName[name]
	return headers, known || t.listed
}

func (t *knownTools) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.byName)
	t.listed = false
}

// learnTools notes the tools in a reply to tools/list, and returns it without those whose
// annotations are invalid, as the specification requires.
func (c *Conn) learnTools(reply wire.Message) []byte {
	c.tools.mu.Lock()
	defer c.tools.mu.Unlock()
	return wire.Splice(reply.Root, wire.Remove(reply.Result.Get("tools"), func(_ string, tool wire.Value) bool {
		name, headers := tool.Get("name").Text(), paramHeadersOf(tool.Get("inputSchema"))
		if headers.invalid != nil && c.tools.byName[name].invalid == nil {
			c.warnf("the tool %q is left out: its %s %v", name, annotation, headers.invalid)
		}
		c.tools.byName[name] = headers
		return headers.invalid != nil
	}))
}

// callTool sends a stateless tool call. A server refuses wrong headers before it runs anything, so
// if the tool turns out to have changed, the call is sent once more with the right ones.
func (c *Conn) callTool(d *delivery) error {
	if err := c.setParamHeaders(d); err != nil {
		return err
	}
	err := c.exchange(d, c.noSession())
	refused, _ := errors.AsType[*statusError](err)
	if refused == nil || refused.status != http.StatusBadRequest || refused.rpcCode() != codeHeaderMismatch {
		return err
	}
	stale := d.params
	c.tools.forget()
	if err := c.setParamHeaders(d); err != nil {
		return err
	}
	if maps.EqualFunc(stale, d.params, slices.Equal) {
		return err
	}
	return c.exchange(d, c.noSession())
}

// setParamHeaders sets a call's Mcp-Param headers. A client may call a tool that it listed on an
// earlier connection. We then list the tools ourselves, and if that fails the call goes without.
func (c *Conn) setParamHeaders(d *delivery) error {
	name := d.Params.Get("name").Text()
	if _, known := c.tools.get(name); !known {
		if err := c.listTools(d, name); err != nil && d.ctx.Err() == nil {
			c.warnf("listing its tools failed, so a call may lack its Mcp-Param headers: %v", err)
		}
	}
	headers, _ := c.tools.get(name)
	if headers.invalid != nil {
		return fmt.Errorf("the tool %q cannot be called: its %s %w", name, annotation, headers.invalid)
	}
	d.params = headers.headers(d.Params.Get("arguments"))
	return nil
}

// listTools lists the tools in the name of the client that made a call, unless another call's
// listing finds the tool first.
func (c *Conn) listTools(d *delivery, tool string) error {
	if err := c.tools.listing.Acquire(d.ctx, 1); err != nil {
		return err
	}
	defer c.tools.listing.Release(1)
	if _, known := c.tools.get(tool); known {
		return nil
	}
	err := c.readToolPages(d)
	c.tools.mu.Lock()
	defer c.tools.mu.Unlock()
	c.tools.listed = err == nil || errors.Is(err, errDeclined) || errors.Is(err, errTooManyPages)
	return err
}

func (c *Conn) readToolPages(d *delivery) error {
	var cursor wire.Value
	for range maxPages {
		page, err := c.sendOwn(d.ctx, c.noSession(), wire.ListTools, d.PageParams(cursor))
		next, more := wire.NextPage(page, cursor)
		if err != nil || !more {
			return err
		}
		cursor = next
	}
	return errTooManyPages
}
