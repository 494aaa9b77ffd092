package hook

import (
	"cmp"
	"strings"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// This file works out which MCP server a tool belongs to.

// maxNameBytes bounds the ways to split a tool's name. The models' APIs allow 128 characters at most.
const maxNameBytes = 256

// A Server is what an event says about the MCP server that a tool belongs to.
type Server struct {
	Name        string // The client may have replaced its punctuation.
	CommandLine string // Cursor gives this, or the name again.
	Program     string // Gemini CLI gives the first word of the command line.
	Doubtful    bool   // The other fields are not enough to show that the server is wrapped.
}

// An mcpTool is a tool of an MCP server, under the name that the server gives it.
type mcpTool struct {
	server Server
	name   string
}

// splitName returns every way to read a name as the prefix, a server, the separator and a tool.
// For example, mcp__a__b__c is the tool b__c of the server a, or the tool c of the server a__b.
func splitName(name, prefix, separator string) (tools []mcpTool) {
	rest, found := strings.CutPrefix(name, prefix)
	if !found {
		return nil
	}
	for i := 1; i < len(rest); i++ {
		if tool, found := strings.CutPrefix(rest[i:], separator); found && tool != "" {
			if len(tools) > 0 {
				// The earlier reading may be a wrapped server, and this one a server that is in no file.
				tools[len(tools)-1].server.Doubtful = true
			}
			tools = append(tools, mcpTool{Server{Name: rest[:i]}, tool})
		}
	}
	return tools
}

// readings returns the calls that the event may be about, and whether the proxy judges it as well.
//
// A name that can be read in several ways belongs to the server that the client's files list. It
// could still be that of a server in no file, so the later readings are kept.
func (e *Event) readings(o Options) (readings []policy.Call, wrapped bool) {
	call := policy.Call{Server: e.client.ID, Method: wire.CallTool, Tool: e.tool, Arguments: e.input, Cwd: e.Cwd}
	call.ClientTool = e.mcpTools == nil
	if call.ClientTool {
		return []policy.Call{call}, false
	}
	anyListed := false
	for _, tool := range e.mcpTools {
		listedName, isWrapped := o.FindServer(tool.server)
		if listedName != "" && !anyListed {
			anyListed, wrapped, readings = true, isWrapped, nil
		}
		reading := call
		reading.Server, reading.Tool = cmp.Or(listedName, tool.server.Name, e.client.ID), tool.name
		reading.LooseNames = e.client.renames
		readings = append(readings, reading)
	}
	return readings, wrapped
}

// strictest returns the first reading, unless a rule is stricter on another. If there are several, it
// also returns the labels that any of them sets.
func (e *Event) strictest(o gate.Options, readings []policy.Call) (policy.Call, []*policy.Label) {
	if len(readings) == 1 {
		return readings[0], nil
	}
	first := e.dryRun(o, readings[0])
	chosen, action, labels := readings[0], first.Action, first.Labels
	for _, reading := range readings[1:] {
		d := e.dryRun(o, reading)
		labels = append(labels, d.Labels...)
		if d.Rule != "" && d.Action.Stricter(action) {
			chosen, action = reading, d.Action
		}
	}
	return chosen, labels
}

// dryRun judges the event on a gate that reads the labels, but logs and stores nothing.
func (e *Event) dryRun(o gate.Options, call policy.Call) gate.Decision {
	g := gate.New(gate.Options{Policy: o.Policy, Server: call.Server, Labels: o.Labels, DryRun: true, ClientAsks: true})
	if e.judgesCall {
		return g.JudgeCall(call, e.id)
	}
	return g.JudgeResult(call, e.id, e.result)
}

// refuseUnlisted returns the answer to a call for a server that the policy does not list, or nil.
// Every entry of the client's files that the event could mean has to be listed. A server that is in
// none of them can be listed only by its name.
func (e *Event) refuseUnlisted(g *gate.Gate, call policy.Call, o Options) answer {
	if !e.judgesCall || e.mcpTools == nil || !g.Policy().RefusesUnlisted() {
		return nil
	}
	var servers []policy.Server
	for _, tool := range e.mcpTools {
		servers = append(servers, o.IdentifyServer(tool.server)...)
	}
	if servers == nil {
		servers = []policy.Server{{Name: call.Server}}
	}
	for _, server := range servers {
		if d := g.JudgeServerOfCall(server, call, e.id); !d.Passes() {
			return e.client.decide(e, "deny", display.Line(d.Refusal()))
		}
	}
	return nil
}
