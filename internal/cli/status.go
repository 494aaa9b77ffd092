package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/audit"
	"github.com/mcpwall/mcpwall/internal/clients"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/upstream"
)

func newStatusCommand() *cobra.Command {
	var flags policyFlags
	var asJSON, check bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show which servers are protected, by which policy, and what is broken",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			m, err := surveyMachine(&flags)
			if err != nil {
				return err
			}
			report := m.report()
			if asJSON {
				out := json.NewEncoder(os.Stdout)
				out.SetIndent("", "  ")
				err = out.Encode(report)
			} else {
				m.print(report)
			}
			if err == nil && check && !report.Protected {
				return statusRefused
			}
			return err
		},
	}
	flags.registerProject(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if a server is unprotected or anything is broken")
	return cmd
}

// A statusReport is the output of status --json.
type statusReport struct {
	Protected bool           `json:"protected"`
	Servers   []serverStatus `json:"servers"`
	Hooks     []hookStatus   `json:"hooks"`
	Policy    []string       `json:"policy"`
	Problems  []string       `json:"problems"`
	Notes     []string       `json:"notes"`
}

// A protection is the state of a server or of a client's hooks.
type protection string

const (
	stateProtected    protection = "protected"
	stateTypeScript   protection = "TypeScript mcpwall"
	stateUnprotected  protection = "unprotected"
	stateOff          protection = "switched off"
	stateBroken       protection = "broken"
	stateInstalled    protection = "installed"
	statePartial      protection = "partly installed"
	stateNotInstalled protection = "not installed"
)

type serverStatus struct {
	Name     string        `json:"name"`
	Client   string        `json:"client"`
	File     string        `json:"file"`
	Scope    clients.Scope `json:"scope"`
	Project  string        `json:"project,omitempty"`
	Kind     clients.Kind  `json:"kind"`
	Wrapped  bool          `json:"wrapped"`
	Disabled bool          `json:"disabled"`
	State    protection    `json:"state"`
	LastCall *lastCall     `json:"last_call"`

	server *clients.Server
}

type hookStatus struct {
	Client   string     `json:"client"`
	File     string     `json:"file"`
	Events   []string   `json:"events"`
	State    protection `json:"state"`
	LastCall *lastCall  `json:"last_call"`

	hooks *clients.Hooks
}

type lastCall struct {
	Time   time.Time `json:"ts"`
	Tool   string    `json:"tool"`
	Action string    `json:"action"`
}

func (m *machine) report() *statusReport {
	r := &statusReport{Servers: []serverStatus{}, Hooks: []hookStatus{}, Policy: []string{}, Problems: []string{}, Notes: []string{}}
	hooks := m.Hooks()
	for _, problem := range m.Problems {
		r.Problems = append(r.Problems, fmt.Sprintf("%s cannot be read: %v", m.short(problem.File), problem.Err))
	}
	p, policyErr := policy.Load(m.sources)
	if policyErr != nil {
		r.Problems = append(r.Problems, "the policy does not load: "+policyErr.Error())
	} else {
		r.Policy, r.Notes = p.Files(), append(r.Notes, p.Warnings()...)
		if p.Settings().Monitor {
			r.Problems = append(r.Problems, "the policy has mode: monitor, so it only logs what it would refuse")
		}
	}
	for _, s := range m.Servers {
		r.Servers = append(r.Servers, serverStatus{
			Name: s.Name, Client: s.Client.ID, File: s.File, Scope: s.Scope, Project: s.Project, Kind: s.Kind,
			Wrapped: s.Wrapped(), Disabled: s.Disabled, State: m.serverState(s, policyErr, r), server: s,
		})
	}
	for _, h := range hooks {
		r.Hooks = append(r.Hooks, hookStatus{Client: h.Client.ID, File: h.File, Events: append([]string{}, h.Events...), State: m.hookState(h, r), hooks: h})
	}
	if path := m.binary.Outdated(); path != "" {
		r.Notes = append(r.Notes, m.short(path)+", which clients run, is another version than this mcpwall; mcpwall init updates it")
	}
	if p != nil {
		r.addLastCalls(p.Settings().LogDir)
	}
	r.Protected = len(r.Problems) == 0 && r.count(stateUnprotected) == 0
	return r
}

// serverState adds the reason for a bad state to the report.
func (m *machine) serverState(s *clients.Server, policyErr error, r *statusReport) protection {
	if s.Disabled {
		return stateOff
	} else if !s.Wrapped() {
		if err := m.Obstacle(s); err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("%s cannot be wrapped: %v", m.describe(s), err))
		}
		return stateUnprotected
	}
	err := m.Diagnose(s)
	switch {
	case errors.Is(err, clients.ErrTypeScript):
		return stateTypeScript
	case err != nil && s.Scope != clients.ProjectScope:
		err = fmt.Errorf("%w; mcpwall init repairs that", err)
	case err == nil && s.Wrapper.Configs != nil:
		err = m.loadOwnPolicy(s, r)
	case err == nil && policyErr != nil:
		return stateBroken
	}
	if err != nil {
		r.Problems = append(r.Problems, fmt.Sprintf("%s: %v", m.describe(s), err))
		return stateBroken
	}
	return stateProtected
}

// loadOwnPolicy tries the files that an entry names with -c, unless only its client knows where they are.
func (m *machine) loadOwnPolicy(s *clients.Server, r *statusReport) error {
	r.Notes = append(r.Notes, fmt.Sprintf("%s has a policy of its own: %s", m.describe(s), strings.Join(s.Wrapper.Configs, ", ")))
	sources := m.sources
	sources.Cwd = cmp.Or(s.Project, sources.Cwd)
	for _, file := range s.Wrapper.Configs {
		if sources.Files = append(sources.Files, m.env.Expand(file)); strings.ContainsAny(m.env.Expand(file), "${") {
			return nil
		}
	}
	_, err := policy.Load(sources)
	return err
}

func (m *machine) hookState(h *clients.Hooks, r *statusReport) protection {
	if err := m.DiagnoseHooks(h); err != nil {
		r.Problems = append(r.Problems, fmt.Sprintf("the hooks in %s: %v; mcpwall init --hooks repairs those in your own files", m.short(h.File), err))
		return stateBroken
	}
	switch missing := h.Missing(); {
	case !h.Installed():
		return stateNotInstalled
	case missing != nil:
		r.Notes = append(r.Notes, fmt.Sprintf("%s has no mcpwall hook for %s", m.short(h.File), strings.Join(missing, ", ")))
		return statePartial
	}
	return stateInstalled
}

func (r *statusReport) addLastCalls(logDir string) {
	wanted := make(map[string][]**lastCall) // by the name in the log
	for i, row := range r.Servers {
		if s := row.server; s.Wrapped() && (s.Wrapper.Name != "" || s.Kind == clients.Stdio) {
			name := s.Wrapper.Name
			if name == "" {
				name = upstream.CommandName(s.Command)
			}
			wanted[name] = append(wanted[name], &r.Servers[i].LastCall)
		}
	}
	for i, row := range r.Hooks {
		if row.hooks.Installed() {
			wanted[row.Client] = append(wanted[row.Client], &r.Hooks[i].LastCall)
		}
	}
	calls, err := audit.LastCalls(logDir, slices.Collect(maps.Keys(wanted)))
	if err != nil {
		r.Notes = append(r.Notes, "the log cannot be read: "+err.Error())
	}
	for name, entry := range calls {
		for _, place := range wanted[name] {
			*place = &lastCall{entry.Time, cmp.Or(entry.Tool, entry.Method), entry.Action}
		}
	}
}

func (r *statusReport) count(state protection) (n int) {
	for _, s := range r.Servers {
		if s.State == state {
			n++
		}
	}
	return n
}

func (c *lastCall) String() string {
	if c == nil {
		return "-"
	}
	return fmt.Sprintf("%s %s (%s)", c.Time.Local().Format("2006-01-02 15:04"), display.Clip(display.Line(c.Tool), 30), display.Line(c.Action))
}

func (m *machine) print(r *statusReport) {
	paint := display.PainterFor(os.Stdout)
	// The last two columns of a table are the state and the last call.
	table := func(rows [][]string) {
		fmt.Print(strings.Join(align(rows, func(row, column int, cell string) string {
			if row == 0 {
				return paint.Paint(display.Bold, cell)
			} else if column == len(rows[0])-2 {
				return paint.Paint(protection(cell).color(), cell)
			}
			return cell
		}), "\n"), "\n\n")
	}
	rows := [][]string{{"SERVER", "CLIENT", "SCOPE", "KIND", "STATE", "LAST CALL"}}
	for _, s := range r.Servers {
		rows = append(rows, []string{shortName(s.server), s.server.Client.Name, m.scope(s.server), string(s.Kind), string(s.State), s.LastCall.String()})
	}
	if len(r.Servers) == 0 {
		fmt.Print("No client on this machine has an MCP server.\n\n")
	} else {
		table(rows)
	}
	rows = [][]string{{"HOOKS", "FILE", "STATE", "LAST CALL"}}
	for _, h := range r.Hooks {
		rows = append(rows, []string{h.hooks.Client.Name, m.short(h.File), string(h.State), h.LastCall.String()})
	}
	if len(r.Hooks) > 0 {
		table(rows)
	}
	var files []string
	for _, file := range r.Policy {
		files = append(files, m.short(file))
	}
	fmt.Println("Policy:", cmp.Or(strings.Join(files, ", "), "none that loads"))
	for _, note := range r.Notes {
		fmt.Println(paint.Paint(display.Yellow, "Note:"), display.Line(note))
	}
	for _, problem := range r.Problems {
		fmt.Println(paint.Paint(display.Red, "Problem:"), strings.ReplaceAll(display.Lines(problem), "\n", "\n  "))
	}
	if n := r.count(stateUnprotected); n > 0 {
		advice := "mcpwall init"
		if slices.ContainsFunc(r.Servers, func(s serverStatus) bool { return s.State == stateUnprotected && s.Kind == clients.Remote }) {
			advice += " --remote"
		}
		fmt.Printf("%s unprotected. To change that, run: %s\n", count(n, "server"), advice)
	} else if r.count(stateTypeScript) > 0 {
		fmt.Println("To switch from the TypeScript mcpwall, run: mcpwall init")
	}
}

func (p protection) color() display.Color {
	switch p {
	case stateProtected, stateInstalled:
		return display.Green
	case stateUnprotected, stateBroken:
		return display.Red
	case stateTypeScript, statePartial:
		return display.Yellow
	default:
		return display.Dim
	}
}
