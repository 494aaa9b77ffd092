package setup

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// A Status says what is protected, by which policy, and what is broken. It is what status --json prints.
type Status struct {
	// Protected is set if the check passes and mcpwall stands in front of at least one server or client.
	Protected bool           `json:"protected"`
	Servers   []ServerStatus `json:"servers"`
	Hooks     []HookStatus   `json:"hooks"`
	Policy    []string       `json:"policy"`
	Problems  []string       `json:"problems"`
	Notes     []string       `json:"notes"`
	audit.Source
	LogHead string `json:"log_head"`
}

// A State says whether a server or a client's hooks are in order.
type State string

// These are the states.
const (
	Protected    State = "protected"
	TypeScript   State = "TypeScript mcpwall"
	Unprotected  State = "unprotected"
	Off          State = "switched off"
	Broken       State = "broken"
	Installed    State = "installed"
	Partial      State = "partly installed"
	NotInstalled State = "not installed"
)

// A Call is a call in the log.
type Call struct {
	Time   time.Time `json:"ts"`
	Tool   string    `json:"tool"`
	Action string    `json:"action"`
}

// Status examines the machine. What is required and does not hold is a problem.
func (m *Machine) Status(required Required) *Status {
	r := &Status{ // In JSON these are empty lists, and never null.
		Servers: []ServerStatus{}, Hooks: []HookStatus{}, Policy: []string{}, Problems: []string{}, Notes: []string{},
		Source: audit.ThisSource(),
	}
	p, policyErr := load.Load(m.sources)
	for _, s := range m.Servers {
		m.addServer(r, s, policyErr)
	}
	m.addHooks(r, required.hooks)
	for _, problem := range m.Problems {
		r.problem("%s cannot be read: %v", problem.Subject, problem.Err)
	}
	if path := m.Binary.Outdated(); path != "" {
		r.note("%s, which clients run, is another version than this mcpwall; mcpwall init updates it",
			m.Env.Short(path))
	}
	if policyErr != nil {
		r.problem("the policy does not load: %v", policyErr)
		return r
	}
	r.Policy = append(r.Policy, p.Files()...)
	r.Notes = append(r.Notes, advise.Warnings(p)...)
	if p.Settings().Monitor {
		r.problem("the policy has mode: monitor, so it only logs what it would refuse")
	}
	r.checkServerList(p)
	r.checkManaged(p, required.managed)
	r.checkLog(p, required.log)
	r.readLog(p.Settings().LogDir)

	hooked := slices.ContainsFunc(r.Hooks, func(h HookStatus) bool { return h.Hooks.Installed() })
	r.Protected = r.Passes() && (hooked || r.In(Protected) != nil || r.In(TypeScript) != nil)
	return r
}

// Passes reports whether no server is unprotected and there is no problem. That also holds on a
// machine that has nothing to protect.
func (r *Status) Passes() bool { return len(r.Problems) == 0 && r.In(Unprotected) == nil }

func (r *Status) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Status) problem(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

// readLog fills in the log's head, and the last call of each server and client.
func (r *Status) readLog(dir string) {
	var names []string
	for _, row := range r.Servers {
		names = append(names, row.Server.LogName())
	}
	for _, row := range r.Hooks {
		if row.Hooks.Installed() {
			names = append(names, row.Client)
		}
	}
	calls, callsErr := audit.LastCalls(dir, slices.DeleteFunc(names, func(name string) bool { return name == "" }))
	lastCall := func(name string) *Call {
		if e, found := calls[name]; found {
			return &Call{e.Time, cmp.Or(e.Tool, e.Method), e.Action}
		}
		return nil
	}
	for i, row := range r.Servers {
		r.Servers[i].LastCall = lastCall(row.Server.LogName())
	}
	for i, row := range r.Hooks {
		if row.Hooks.Installed() {
			r.Hooks[i].LastCall = lastCall(row.Client)
		}
	}
	head, headErr := audit.Head(dir)
	if err := cmp.Or(callsErr, headErr); err != nil {
		r.note("the log cannot be read: %v", err)
	}
	r.LogHead = head
}
