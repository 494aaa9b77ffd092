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
	maxPages           = 100 // of a listing that we make ourselves
)

// toolHeaders is what the listings that passed by have said about each tool.
type toolHeaders struct {
	listing *semaphore.Weighted // held during a listing of our own

	mu     sync.Mutex
	byName map[string]mirrors
	listed bool // by us, so listing again would not find an unknown tool
}

func (t *toolHeaders) get(name string) (m mirrors, known bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m, known = t.byName[name]
	return m, known || t.listed
}

func (t *toolHeaders) forget() {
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
		name, m := tool.Get("name").Text(), mirrorsOf(tool.Get("inputSchema"))
		if m.invalid != nil && c.tools.byName[name].invalid == nil {
			c.Warn(fmt.Sprintf("%s: the tool %q is left out: its %s %v", c.Server.Host(), name, annotation, m.invalid))
		}
		c.tools.byName[name] = m
		return m.invalid != nil
	}))
}

// callTool sends a modern tool call. A server refuses wrong headers before it runs anything, so if
// the tool turns out to have changed, the call is sent once more with the right ones.
func (c *Conn) callTool(call *call) error {
	err := c.mirror(call)
	if err != nil {
		return err
	}
	err = c.exchange(call, c.stateless())
	if refused, ok := errors.AsType[*refusal](err); ok && refused.status == http.StatusBadRequest && refused.code() == codeHeaderMismatch {
		stale := call.params
		c.tools.forget()
		if c.mirror(call) == nil && !maps.EqualFunc(stale, call.params, slices.Equal) {
			return c.exchange(call, c.stateless())
		}
	}
	return err
}

// mirror sets a call's Mcp-Param headers. A client may call a tool that it listed on an earlier
// connection; then we list the tools ourselves, and if that fails the call goes without.
func (c *Conn) mirror(call *call) error {
	name := call.Params.Get("name").Text()
	m, known := c.tools.get(name)
	if !known && c.tools.listing.Acquire(call.ctx, 1) == nil {
		if _, known = c.tools.get(name); !known {
			c.listTools(call)
		}
		c.tools.listing.Release(1)
		m, _ = c.tools.get(name)
	}
	if m.invalid != nil {
		return fmt.Errorf("the tool %q cannot be called: its %s %w", name, annotation, m.invalid)
	}
	call.params = m.headers(call.Params.Get("arguments"))
	return nil
}

// listTools lists the tools in the name of the client that made a call.
func (c *Conn) listTools(call *call) {
	var cursor wire.Value
	for pages, more := 0, true; more && pages < maxPages; pages++ {
		list, done := c.ownCall(call.ctx, wire.Request, wire.ListTools, call.PageParams(cursor))
		err := c.exchange(list, c.stateless())
		done()
		if err != nil {
			return
		}
		cursor, more = wire.NextPage(list.reply.Get("result"), cursor)
	}
	c.tools.mu.Lock()
	defer c.tools.mu.Unlock()
	c.tools.listed = true
}
