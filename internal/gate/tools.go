package gate

import (
	"fmt"

	"github.com/mcpwall/mcpwall/internal/audit"
	"github.com/mcpwall/mcpwall/internal/pin"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	pinRule = "tool_pinning"
	// catalogBytes bounds what is kept of a server's tools. Those that do not fit are withheld.
	catalogBytes = 64 << 20
	toolOverhead = 256
)

// A catalog holds the tools listed on this connection, so that one which was withheld is also
// refused when it is called. Gate.toolsMu guards it.
type catalog struct {
	tools  map[string]*tool
	bytes  int
	full   bool
	pins   *pin.Server
	damage error // why the pins could not be read, at the last try
}

type tool struct {
	definitions []string       // canonical JSON; a listing may give one name several
	stale       bool           // the server has announced a change since
	clearedBy   *policy.Policy // the last policy that found nothing against it
}

func definitionOf(item wire.Item) string { return string(wire.AppendCanonical(nil, item.Value)) }

func (c *catalog) add(name string, definitions []string) bool {
	size := func(definitions []string) (n int) {
		for _, definition := range definitions {
			n += len(definition) + toolOverhead
		}
		return n
	}
	if old := c.tools[name]; old != nil {
		c.bytes -= size(old.definitions)
		delete(c.tools, name)
	}
	if c.bytes+size(definitions) > catalogBytes {
		c.full = true
		return false
	}
	if c.tools == nil {
		c.tools = map[string]*tool{}
	}
	c.tools[name], c.bytes = &tool{definitions: definitions}, c.bytes+size(definitions)
	return true
}

func (g *Gate) pinning() bool {
	return g.tools.pins != nil && g.Policy().Settings().Pinning != policy.PinOff
}

// observeTools takes a page of tools into the catalog and the pins.
func (g *Gate) observeTools(items []wire.Item, lastPage bool) {
	page := map[string][]string{}
	for _, item := range items {
		name := toolName(item, wire.ListTools)
		page[name] = append(page[name], definitionOf(item))
	}
	seen := pin.Definitions{Tools: map[string]string{}}
	for name, definitions := range page {
		if g.tools.add(name, definitions) {
			seen.Tools[name] = definitions[len(definitions)-1]
		}
	}
	if !g.pinning() || !g.observe(seen, lastPage) {
		return
	}
	for _, item := range items {
		g.warnOfChange(toolName(item, wire.ListTools), g.comparePin(item))
	}
}

// observe reports whether the pins could be read. Damage is recorded, and never mended by trusting the server again.
func (g *Gate) observe(seen pin.Definitions, lastPage bool) bool {
	g.tools.damage = g.tools.pins.Observe(seen, lastPage)
	if g.tools.damage != nil {
		g.warnOfChange("", g.damaged())
	}
	return g.tools.damage == nil
}

// warnOfChange records what `tool_pinning: warn` lets pass. Under block, the refusal is the record.
func (g *Gate) warnOfChange(tool string, d Decision) {
	if !d.Passes() && g.Policy().Settings().Pinning == policy.PinWarn {
		d.Action = policy.LogOnly
		g.write(audit.Entry{Method: replyMethod, Tool: tool, Outbound: true}, d)
	}
}

func (g *Gate) damaged() Decision {
	return decision(policy.Deny, pinRule, fmt.Sprintf("The pins cannot be read: %v. The user can restore the file, or start anew with `mcpwall pins forget %s`.",
		g.tools.damage, g.server))
}

func (g *Gate) changed(what string) Decision {
	return decision(policy.Deny, pinRule, fmt.Sprintf("%s since this server was pinned. The user can review that with `mcpwall pins diff %s` and trust it with `mcpwall pins accept %[2]s`.",
		what, g.server))
}

func (g *Gate) comparePin(item wire.Item) Decision {
	if g.tools.damage != nil {
		return g.damaged()
	}
	switch trusted, known := g.tools.pins.Tool(toolName(item, wire.ListTools), definitionOf(item)); {
	case trusted:
		return decision(policy.Allow, "", "")
	case known:
		return g.changed("This tool has changed")
	}
	return g.changed("This tool is new")
}

// observeInstructions takes a handshake into the pins. If its instructions are not the trusted
// ones, it returns the decision that `tool_pinning: block` makes.
func (g *Gate) observeInstructions(result wire.Value, to Origin) (_ Decision, changed bool) {
	if to.Method != wire.Initialize && to.Method != wire.Discover || !result.Exists() || !g.pinning() {
		return Decision{}, false
	}
	g.toolsMu.Lock()
	defer g.toolsMu.Unlock()
	text := result.Get("instructions").Text()
	if !g.observe(pin.Definitions{Instructions: &text}, false) {
		return g.damaged(), text != ""
	}
	if g.tools.pins.TrustsInstructions(text) {
		return Decision{}, false
	}
	d := g.changed("The instructions have changed")
	g.warnOfChange("", d)
	return d, true
}

// judgeTool decides whether the client gets to see a tool.
func (g *Gate) judgeTool(p *policy.Policy, item wire.Item) Decision {
	name := toolName(item, wire.ListTools)
	if verdict, hidden := p.Hidden(g.server, name); hidden {
		return Decision{Verdict: verdict}
	}
	if g.tools.tools[name] == nil {
		return tooManyTools()
	}
	d := judgeReply(p, g.itemReply(item, wire.ListTools))
	if g.tools.pins != nil && p.Settings().Pinning == policy.PinBlock {
		return stricter(d, g.comparePin(item))
	}
	return d
}

func tooManyTools() Decision {
	return decision(policy.Deny, "protocol", fmt.Sprintf("The server has listed more than %d MiB of tools, and this one was not among the first.", catalogBytes>>20))
}

// withheld refuses a call to a tool that would be left out of a listing now. So a new policy or
// `pins accept` takes effect without the client listing again.
func (g *Gate) withheld(p *policy.Policy, name string) (Decision, bool) {
	g.toolsMu.Lock()
	defer g.toolsMu.Unlock()
	t := g.tools.tools[name]
	if t == nil && g.tools.full {
		return tooManyTools(), true
	}
	if t == nil || t.clearedBy == p {
		return Decision{}, false
	}
	if g.tools.pins != nil && p.Settings().Pinning == policy.PinBlock {
		g.observe(pin.Definitions{Tools: map[string]string{name: t.definitions[len(t.definitions)-1]}}, false)
	}
	for _, definition := range t.definitions {
		v, _ := wire.ParseValue([]byte(definition)) // it has been parsed before
		if d := g.judgeTool(p, wire.ItemOf(v, wire.ListTools)); d.Action == policy.Deny {
			d.Matched = "" // it may be the very text that was withheld
			return d, true
		}
	}
	t.clearedBy = p
	return Decision{}, false
}

// NeedsListing reports whether a call must wait until the server has listed its tools: under
// `tool_pinning: block`, a tool is not called before its definition has been compared with its pin.
func (g *Gate) NeedsListing(m *wire.Message, o *Origin) bool {
	p := enforced(g.Policy())
	if m.Method != wire.CallTool || g.tools.pins == nil || p == nil || p.Settings().Pinning != policy.PinBlock {
		return false
	}
	g.toolsMu.Lock()
	t := g.tools.tools[o.Tool]
	known := t != nil && !t.stale
	g.toolsMu.Unlock()
	// A call that is refused anyway needs no listing.
	return !known && !p.Request(g.CallOf(m, o)).Action.Stricter(policy.Ask)
}

// Unlisted refuses a call that needed a listing which the server did not give.
func (g *Gate) Unlisted(o *Origin) Decision {
	d := decision(policy.Deny, pinRule, "The server did not list its tools, so this one could not be compared with its pin. Try again.")
	g.write(audit.Entry{Method: o.Method, Tool: o.Tool, ID: o.ID}, d)
	return d
}

// ToolsChanged notes that what the server has listed is out of date.
func (g *Gate) ToolsChanged() {
	g.toolsMu.Lock()
	defer g.toolsMu.Unlock()
	for _, t := range g.tools.tools {
		t.stale = true
	}
}
