package gate

import (
	"fmt"
	"sync"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

const (
	// maxToolBytes bounds the memory for a server's tools. Those that do not fit are withheld.
	maxToolBytes = 64 << 20
	// toolOverhead is about what a tool takes beyond its definition.
	toolOverhead = 256
)

// listedTools holds the tools that were listed on this connection, so that a tool which was
// withheld from the listing is also refused when it is called.
type listedTools struct {
	mu       sync.Mutex // It guards the fields below and the pins.
	byName   map[string]*listedTool
	bytes    int
	full     bool  // Some tool did not fit.
	changes  int   // This counts how often the server has announced that its tools changed.
	pinError error // This is why the pins could not be read at the last try.
}

type listedTool struct {
	definitions []string // These are canonical JSON. A page may give one name several definitions.
	bytes       int
	changes     int            // This is listedTools.changes when the tool was listed.
	passedUnder *policy.Policy // This is the last policy that found nothing against the tool.
}

func definitionOf(tool wire.Value) string { return string(wire.AppendCanonical(nil, tool)) }

// addPage takes in a page of tools, which replace those of the same names. It returns the ones that fit.
func (l *listedTools) addPage(list wire.Value) map[string]*listedTool {
	page, pageFull := map[string]*listedTool{}, false
	for entry := range list.Items() {
		name, definition := entry.Get("name").Text(), definitionOf(entry)
		tool := page[name]
		if tool == nil {
			l.remove(name)
			tool = &listedTool{changes: l.changes}
		}
		size := len(definition) + toolOverhead
		pageFull = pageFull || l.bytes+size > maxToolBytes
		if pageFull { // A tool is judged by all of its definitions, or else it is withheld.
			l.remove(name)
			delete(page, name)
			l.full = true
			continue
		}
		tool.definitions = append(tool.definitions, definition)
		tool.bytes, l.bytes = tool.bytes+size, l.bytes+size
		page[name], l.byName[name] = tool, tool
	}
	return page
}

func (l *listedTools) remove(name string) {
	if tool := l.byName[name]; tool != nil {
		l.bytes -= tool.bytes
		delete(l.byName, name)
	}
}

// markStale notes that what the server has listed so far is out of date.
func (l *listedTools) markStale() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.changes++
}

// isFresh reports whether a tool has been listed since the server last announced a change.
func (l *listedTools) isFresh(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byName[name] != nil && l.byName[name].changes == l.changes
}

// judgeDefinition decides whether the client gets to see a tool. The caller holds tools.mu.
func (c *decider) judgeDefinition(p *policy.Policy, tool wire.Value, reply policy.Reply) Decision {
	reply.Listed = tool.Get("name").Text()
	if verdict, hidden := p.Hidden(c.options.Server, reply.Listed); hidden {
		return Decision{Verdict: verdict}
	}
	if c.tools.byName[reply.Listed] == nil {
		return tooManyTools()
	}
	d := judgeReply(p, reply)
	if c.pinsBlock(p) {
		return stricter(d, c.comparePin(reply.Listed, definitionOf(tool)))
	}
	return d
}

func tooManyTools() Decision {
	return refusal(protocolRule, fmt.Sprintf("The server has listed more tools than fit into the %d MiB "+
		"that mcpwall keeps for them, and this one was not among the first.", maxToolBytes>>20))
}

// judgeListedTool refuses a call to a tool that would be left out of a listing now. So a new policy
// or `pins accept` takes effect without the client listing again.
func (c *decider) judgeListedTool(p *policy.Policy, name string) Decision {
	c.tools.mu.Lock()
	defer c.tools.mu.Unlock()
	tool := c.tools.byName[name]
	switch {
	case tool == nil && c.tools.full:
		return tooManyTools()
	case tool == nil, tool.passedUnder == p:
		return allowed()
	case c.pinsBlock(p):
		c.observeTool(name, tool)
	}
	for _, definition := range tool.definitions {
		entry, _ := wire.ParseValue([]byte(definition)) // It has been parsed before.
		texts := wire.TextsOfListEntry(entry, wire.ListTools)
		if d := c.judgeListEntry(p, wire.ListTools, entry, texts); !d.passesOrIsEdited() {
			d.Matched = "" // It may be the very text that was withheld.
			return d
		}
	}
	tool.passedUnder = p
	return allowed()
}
