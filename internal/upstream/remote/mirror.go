package remote

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/sync/semaphore"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// The modern revisions repeat parts of a message in its headers, for gateways to route by. A client
// on stdio sends no headers, so they are derived here.

const (
	annotation         = "x-mcp-header"
	codeHeaderMismatch = "-32020"
	maxMirrors         = 100 // for one tool
	maxPages           = 100 // of a listing that we make ourselves
)

// header returns the headers that a message needs in any session.
func (call *call) header() http.Header {
	header := http.Header{"Content-Type": {typeJSON}, "Accept": {typeJSON + ", " + typeEvents}}
	if call.version == "" {
		return header
	}
	maps.Copy(header, call.params)
	header.Set(headerVersion, headerText(call.version))
	if call.Method != "" {
		header.Set("Mcp-Method", headerText(call.Method))
	}
	var name wire.Value
	switch method := call.Method; {
	case method == wire.CallTool || method == wire.GetPrompt:
		name = call.Params.Get("name")
	case method == wire.ReadResource:
		name = call.Params.Get("uri")
	case strings.HasPrefix(method, "tasks/"):
		name = call.Params.Get("taskId")
	}
	if name.Kind() == wire.String {
		header.Set("Mcp-Name", headerText(name.Text()))
	}
	return header
}

// headerText wraps text that a header could not carry unchanged, or that looks wrapped.
func headerText(text string) string {
	const prefix, suffix = "=?base64?", "?="
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) || strings.TrimSpace(text) != text ||
		strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}

// mirrors says which arguments of a tool are repeated in headers.
type mirrors struct {
	paths   map[string][]string // by header name
	invalid error
}

func mirrorsOf(schema wire.Value) mirrors {
	m := mirrors{paths: map[string][]string{}}
	m.invalid = m.collect(schema, nil, true)
	return m
}

// collect walks a schema. An annotation is valid only on a property that is reached through
// "properties" alone, where it names exactly one argument.
func (m *mirrors) collect(schema wire.Value, path []string, direct bool) error {
	var err error
	for key, value := range schema.Members() {
		switch key {
		case annotation:
			err = m.add(value.Text(), schema.Get("type"), path, direct)
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			for name, inner := range value.Members() {
				if err == nil {
					err = m.collect(inner, append(path, name), direct && key == "properties")
				}
			}
		case "const", "default", "enum", "examples": // These hold data, not schemas.
		default:
			err = m.collect(value, path, false)
		}
		if err != nil {
			return err
		}
	}
	for inner := range schema.Items() {
		if err := m.collect(inner, path, false); err != nil {
			return err
		}
	}
	return nil
}

func (m *mirrors) add(name string, kind wire.Value, path []string, direct bool) error {
	header := http.CanonicalHeaderKey("Mcp-Param-" + name)
	switch {
	case !direct || len(path) == 0:
		return errors.New("is not on a plain property")
	case !httpguts.ValidHeaderFieldName(name):
		return errors.New("is not a header name")
	case !primitive(kind):
		return errors.New("is not on a string, integer or boolean")
	case m.paths[header] != nil:
		return errors.New("names one header twice")
	case len(m.paths) == maxMirrors:
		return fmt.Errorf("is used more than %d times", maxMirrors)
	}
	m.paths[header] = slices.Clone(path)
	return nil
}

func primitive(kind wire.Value) bool {
	return kind.Text() == "string" || kind.Text() == "integer" || kind.Text() == "boolean"
}

func (m mirrors) headers(arguments wire.Value) http.Header {
	header := http.Header{}
	for name, path := range m.paths {
		switch value := arguments.Get(path...); value.Kind() {
		case wire.String:
			header.Set(name, headerText(value.Text()))
		case wire.Bool:
			header.Set(name, string(value.Raw()))
		case wire.Number:
			if integer := wire.IDKey(value); integer != "" { // 7.0 is 7
				header.Set(name, integer)
			}
		default:
		}
	}
	return header
}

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
