package gate

import (
	"fmt"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/gate/mask"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/state/pin"
	"github.com/mcpwall/mcpwall/internal/wire"
)

func (c *decider) keepsPins() bool {
	return c.options.Pins != nil && c.policy.Settings().Pinning != policy.PinOff
}

func (c *decider) pinsBlock(p *policy.Policy) bool {
	return c.options.Pins != nil && p.Settings().Pinning == policy.PinBlock
}

// needsListing reports whether the call must wait until the server has listed its tools. Under
// `tool_pinning: block`, a tool is not called before its definition has been compared with its pin.
// A call that is refused anyway does not wait.
func (c *decider) needsListing() bool {
	p := c.policy.Enforced()
	if c.call.Method != wire.CallTool || !c.pinsBlock(p) || c.tools.isFresh(c.call.Tool) {
		return false
	}
	denied := p.JudgeCall(*c.call).Action.Stricter(policy.Ask)
	return !denied || c.options.Approvals != nil && c.options.Approvals.IsApproved(c.ref())
}

// observe shows the pins what the server has said, and reports whether they could be read. Unreadable
// pins are never mended by trusting the server again. The caller holds tools.mu.
func (c *decider) observe(seen pin.Observation) bool {
	seen.Mask = func(text string) string { return mask.Document(c.policy, text) }
	c.tools.pinError = c.options.Pins.Observe(seen)
	if c.tools.pinError != nil {
		c.warnOfChange("", c.unreadablePins())
	}
	return c.tools.pinError == nil
}

// observeTools takes a page of tools into the listed tools and the pins.
func (c *decider) observeTools(list wire.Value, lastPage bool) {
	page := c.tools.addPage(list)
	if !c.keepsPins() {
		return
	}
	seen := pin.Observation{MorePages: !lastPage, LastPage: lastPage}
	for name, tool := range page {
		seen.Set(mask.Text(c.policy, name), tool.definitions[len(tool.definitions)-1])
	}
	if !c.observe(seen) || c.policy.Settings().Pinning != policy.PinWarn {
		return
	}
	for entry := range list.Items() {
		name := entry.Get("name").Text()
		c.warnOfChange(name, c.comparePin(name, definitionOf(entry)))
	}
}

// observeTool reads the pins anew for one tool, since the user may have accepted its change.
func (c *decider) observeTool(name string, tool *listedTool) {
	var seen pin.Observation
	seen.Set(mask.Text(c.policy, name), tool.definitions[len(tool.definitions)-1])
	c.observe(seen)
}

// observeInstructions takes a handshake into the pins, and returns what `tool_pinning: block` makes of it.
func (c *decider) observeInstructions(r *serverMessage) Decision {
	isHandshake := r.to.Method == wire.Initialize || r.to.Method == wire.Discover
	if !isHandshake || !r.body.Exists() || !c.keepsPins() {
		return allowed()
	}
	c.tools.mu.Lock()
	defer c.tools.mu.Unlock()
	text := r.body.Get("instructions").Text()
	readable := c.observe(pin.Observation{Definitions: pin.Definitions{Instructions: &text}})
	switch {
	case !readable && text != "":
		return c.unreadablePins()
	case c.options.Pins.TrustsInstructions(text):
		return allowed()
	}
	d := c.changedSincePinned("The instructions have changed")
	c.warnOfChange("", d)
	return d
}

// comparePin returns what `tool_pinning: block` makes of a tool's definition.
func (c *decider) comparePin(name, definition string) Decision {
	if c.tools.pinError != nil {
		return c.unreadablePins()
	}
	switch c.options.Pins.Compare(mask.Text(c.policy, name), definition) {
	case pin.Trusted:
		return allowed()
	case pin.Changed:
		return c.changedSincePinned("This tool has changed")
	case pin.New:
		return c.changedSincePinned("This tool is new")
	default:
		return refusal(pinRule, fmt.Sprintf("This tool cannot be pinned: the server has more than %d.", pin.MaxTools))
	}
}

// warnOfChange logs what `tool_pinning: warn` lets pass. Under block, the refusal is logged instead.
func (c *decider) warnOfChange(tool string, d Decision) {
	if !d.Passes() && c.policy.Settings().Pinning == policy.PinWarn {
		d.Action = policy.LogOnly
		c.conclude(audit.Entry{Method: replyMethod, Tool: tool, Outbound: true}, d)
	}
}

func (c *decider) unreadablePins() Decision {
	return refusal(pinRule, fmt.Sprintf("The pins cannot be read: %v. The user can restore the file, or start "+
		"anew with `mcpwall pins forget %s`.", c.tools.pinError, display.Word(c.options.Server)))
}

func (c *decider) changedSincePinned(what string) Decision {
	return refusal(pinRule, fmt.Sprintf("%s since this server was pinned. The user can review that with "+
		"`mcpwall pins diff %s` and trust it with `mcpwall pins accept %[2]s`.", what, display.Word(c.options.Server)))
}
