package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/setup/clients"
)

// A HookStatus is one file of hooks.
type HookStatus struct {
	Client   string   `json:"client"`
	File     string   `json:"file"`
	Events   []string `json:"events"`
	State    State    `json:"state"`
	LastCall *Call    `json:"last_call"`

	Hooks *clients.Hooks `json:"-"`
}

// addHooks adds a row for each file of hooks. Required hooks have to be in the user's own files,
// since those of a project guard no other folder.
func (m *Machine) addHooks(r *Status, required bool) {
	all := m.Hooks()
	for _, h := range all {
		row := HookStatus{Client: h.Client.ID, File: h.File, Events: h.Events(), State: hookState(h, r), Hooks: h}
		r.Hooks = append(r.Hooks, row)
		if required && row.State == NotInstalled {
			r.problem("%s are required, and not installed", h)
		}
	}
	if required && !slices.ContainsFunc(all, func(h *clients.Hooks) bool { return h.Scope == clients.UserScope }) {
		r.problem("hooks are required, and no client that has them is set up in %s", m.Env.Home)
	}
	r.Notes = append(r.Notes, m.unguardedTools(all)...)
}

func hookState(h *clients.Hooks, r *Status) State {
	switch err, missing := h.Diagnose(), h.Missing(); {
	case !h.Installed():
		return NotInstalled
	case err != nil:
		r.problem("%s: %v; mcpwall init --hooks repairs those in your own files", h, err)
		return Broken
	case h.SwitchedOff() != "":
		r.problem("%s are switched off by %s", h, h.SwitchedOff())
		return Off
	case missing != nil && h.Scope == clients.UserScope:
		r.problem("%s lack %s; mcpwall init --hooks adds that", h, strings.Join(missing, ", "))
		return Partial
	case missing != nil:
		r.note("%s lack %s", h, strings.Join(missing, ", "))
		return Partial
	}
	return Installed
}

// unguardedTools returns sentences about the clients whose own tools mcpwall does not judge: those
// among hooks that are not installed, and those that have no hooks at all.
func (m *Machine) unguardedTools(hooks []*clients.Hooks) (notes []string) {
	var notInstalled, withoutHooks []string
	for _, h := range hooks {
		if !h.Installed() {
			notInstalled = append(notInstalled, h.Client.Name)
		}
	}
	for _, s := range m.Servers {
		if !s.Client.HasHooks() && !slices.Contains(withoutHooks, s.Client.Name) {
			withoutHooks = append(withoutHooks, s.Client.Name)
		}
	}
	if withoutHooks != nil {
		const note = "mcpwall has no hooks for %s, so only MCP servers are guarded there."
		notes = append(notes, fmt.Sprintf(note, strings.Join(withoutHooks, ", ")))
	}
	if notInstalled != nil {
		const note = "The shell and file tools of %s are unguarded. To change that, run: mcpwall init --hooks"
		notes = append(notes, fmt.Sprintf(note, strings.Join(notInstalled, ", ")))
	}
	return notes
}
