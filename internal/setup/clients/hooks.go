package clients

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/setup/edit"
)

// Hooks are the hooks in one file that run mcpwall, so that it judges the client's own tools.
type Hooks struct {
	Client *Client
	File   string
	Scope  Scope

	inv      *Inventory
	layout   *hookLayout
	file     *file
	handlers []handler
	// extension and manifest are the two files of the extension that goes with the user's hooks, if any.
	extension *Hooks
	manifest  *file
}

const extensionName = "the extension that runs them in untrusted folders"

// A handler is one place where a file runs mcpwall.
type handler struct {
	event   string
	path    []string // It leads from the root of the file to node.
	node    *edit.Node
	matcher string
	words   []string // This is its command line.
}

// Hooks returns the user's hook file of each client on this machine that has hooks, and the project
// files that run mcpwall. Files that cannot be read are added to inv.Problems.
func (inv *Inventory) Hooks() (all []*Hooks) {
	for i := range known {
		client := &known[i]
		if !client.HasHooks() {
			continue
		}
		for n, pattern := range hookLayouts[client.ID].files {
			for _, path := range inv.Env.locate(pattern) {
				h := inv.hooksIn(path, client)
				if h == nil || slices.ContainsFunc(all, func(other *Hooks) bool { return other.file == h.file }) {
					continue
				}
				if n == 0 {
					h.Scope = UserScope
					h.readExtension()
				}
				if h.Installed() || h.Scope == UserScope && h.clientIsHere() {
					all = append(all, h)
				}
			}
		}
	}
	return all
}

// HasHooks reports whether mcpwall can judge the client's own tools.
func (c *Client) HasHooks() bool { return hookLayouts[c.ID] != nil }

// hooksIn reads one file. It returns nil if that cannot be done.
func (inv *Inventory) hooksIn(path string, client *Client) *Hooks {
	f := inv.open(path)
	if f.doc == nil {
		return nil
	}
	h := &Hooks{Client: client, File: f.path, Scope: ProjectScope, inv: inv, layout: hookLayouts[client.ID], file: f}
	h.handlers = h.layout.handlersIn(f.doc)
	return h
}

// readExtension leaves h.extension nil if the client needs none, or if one of its files cannot be read.
func (h *Hooks) readExtension() {
	if h.layout.extension == "" {
		return
	}
	locate := func(name string) string { return h.inv.Env.locate(inHome(h.layout.extension, name))[0] }
	manifest := h.inv.open(locate("gemini-extension.json"))
	extension := h.inv.hooksIn(locate("hooks/hooks.json"), h.Client)
	if extension != nil && manifest.doc != nil {
		extension.Scope = UserScope
		h.extension, h.manifest = extension, manifest
	}
}

// clientIsHere reports whether the client seems to be on this machine.
func (h *Hooks) clientIsHere() bool {
	for _, dir := range h.inv.Env.locate(h.layout.home) {
		if _, err := os.Stat(dir); err == nil {
			return true
		}
	}
	return slices.ContainsFunc(h.inv.Servers, func(s *Server) bool { return s.Client == h.Client })
}

// Installed reports whether any event runs mcpwall.
func (h *Hooks) Installed() bool {
	return len(h.handlers) > 0 || h.extension != nil && h.extension.Installed()
}

// Events lists the events for which this file runs mcpwall.
func (h *Hooks) Events() []string {
	events := []string{}
	for _, found := range h.handlers {
		events = append(events, found.event)
	}
	return slices.Compact(events)
}

// Missing names what the hooks lack: events that do not reach mcpwall for every tool, and whatever
// an earlier version of mcpwall did not install.
func (h *Hooks) Missing() (missing []string) {
	for _, event := range h.layout.events {
		found := h.handlerFor(event)
		switch {
		case found == nil:
			missing = append(missing, event.name)
		case found.lacksOnFailure(event):
			missing = append(missing, "onFailure for "+event.name)
		}
	}
	if h.extension != nil && (h.extension.Missing() != nil || h.manifest.doc.Root == nil) {
		missing = append(missing, extensionName)
	}
	return missing
}

// handlerFor returns the handler that gets an event for all the tools that mcpwall needs, or nil.
func (h *Hooks) handlerFor(event hookEvent) *handler {
	for i, found := range h.handlers {
		allTools := slices.Contains([]string{"", "*", everyTool, event.matcher}, found.matcher)
		// The client skips a handler whose condition is false, and does not wait for one that is async.
		binding := found.node.Get("if") == nil && !found.node.Get("async").Is(true)
		if found.event == event.name && allTools && binding {
			return &h.handlers[i]
		}
	}
	return nil
}

// lacksOnFailure is false for any value, since that is the user's own choice.
func (found *handler) lacksOnFailure(event hookEvent) bool {
	return event.blockOnFailure && found.node.Get("onFailure") == nil
}

// Diagnose returns why installed hooks would not start, or nil.
func (h *Hooks) Diagnose() error {
	for _, found := range h.handlers {
		if err := h.diagnose(found); err != nil {
			return err
		}
	}
	if h.extension != nil {
		return h.extension.Diagnose()
	}
	return nil
}

func (h *Hooks) diagnose(found handler) error {
	if h.inv.Env.OS == "windows" && h.layout.takesArgs && strings.HasPrefix(found.node.Get("command").Text(), `"`) {
		return errors.New("PowerShell cannot run a command that starts with a quoted path")
	}
	if !slices.Contains(found.words, h.Client.ID) {
		return fmt.Errorf("they do not run mcpwall hook %s, so its events may pass unjudged", h.Client.ID)
	}
	return h.inv.diagnose(found.words[0])
}

// SwitchedOff returns what keeps the client from running the hooks in this project, or "".
func (h *Hooks) SwitchedOff() string {
	if h.layout.switchedOff == nil {
		return ""
	}
	return h.layout.switchedOff(h)
}

// String names the hooks, safe to print.
func (h *Hooks) String() string {
	return fmt.Sprintf("the hooks of %s (%s)", h.Client.Name, h.inv.Env.Short(h.File))
}

// handlersIn returns the handlers that run mcpwall hook, in file order.
func (l *hookLayout) handlersIn(doc *edit.Doc) (found []handler) {
	for event, list := range doc.Root.Get("hooks").Members() {
		for i, item := range list.Items() {
			add := func(path []string, node *edit.Node) {
				if words := hookWords(node); words != nil {
					found = append(found, handler{event, path, node, item.Get("matcher").Text(), words})
				}
			}
			path := itemPath([]string{"hooks", event}, i)
			if l.flat {
				add(path, item)
				continue
			}
			for j, inner := range item.Get("hooks").Items() {
				add(itemPath(childPath(path, "hooks"), j), inner)
			}
		}
	}
	return found
}
