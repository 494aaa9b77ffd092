package setup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/gate/mask"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/setup/clients"
	"github.com/mcpwall/mcpwall/internal/upstream/sandbox"
)

// A SandboxStatus says how a server is confined.
type SandboxStatus struct {
	Boxes   []BoxStatus `json:"boxes"`   // The server gets only what all of them allow.
	Missing []string    `json:"missing"` // Each sentence names something that this system cannot enforce.
}

// A BoxStatus is one file's sandbox for a server, with its defaults filled in.
type BoxStatus struct {
	Read       []string `json:"read"`
	Write      []string `json:"write"`
	Hosts      []string `json:"hosts"`
	Env        []string `json:"env"`
	BestEffort bool     `json:"best_effort"`
	Origin     string   `json:"origin"`

	Text string `json:"-"`
}

func identify(s *clients.Server) policy.Server {
	launch := s.Launch()
	return app.Identify(launch.Name, launch.Command, launch.URL)
}

// checkServerList adds each server's sandbox, and marks the servers that the policy will not start.
func (r *Status) checkServerList(machinePolicy *load.Result) {
	for i := range r.Servers {
		row := &r.Servers[i]
		hasUnknownPolicy := row.Wrapped && row.Server.Wrapper.Configs != nil && row.ownPolicy == nil
		if row.Disabled || hasUnknownPolicy {
			continue
		}
		p, server := cmp.Or(row.ownPolicy, machinePolicy).Policy, identify(row.Server)
		verdict, boxes := p.JudgeServer(server), p.Boxes(server)
		switch {
		case verdict.Action == policy.Deny && row.State == Protected:
			row.State = Broken
			r.problem("%s will not start. %s", row.Server, mask.Text(p, verdict.Message))
		case verdict.Action != policy.Allow:
			r.note("%s: %s", row.Server, mask.Text(p, verdict.Message))
		case len(boxes) > 0 && row.State != Protected:
			r.note("%s has a sandbox at %s, which applies only when this mcpwall starts it",
				row.Server, boxes[0].Origin)
		case len(boxes) > 0:
			r.addSandbox(row, boxes)
		}
	}
}

func (r *Status) addSandbox(row *ServerStatus, boxes []*policy.Box) {
	list := func(items []string) []string { return append([]string{}, items...) } // In JSON it is never null.
	row.Sandbox = &SandboxStatus{Missing: list(sandbox.Missing(app.SandboxBoxes(boxes)))}
	for _, box := range boxes {
		env := []string{"*"}
		if box.LimitsEnv {
			env = list(box.EnvPatterns)
		}
		row.Sandbox.Boxes = append(row.Sandbox.Boxes, BoxStatus{
			Read: list(box.Read), Write: list(box.Write), Hosts: list(box.HostPatterns), Env: env,
			BestEffort: box.BestEffort, Origin: box.Origin, Text: app.DescribeBox(box),
		})
	}
	strict := slices.ContainsFunc(boxes, func(box *policy.Box) bool { return !box.BestEffort })
	if missing := row.Sandbox.Missing; strict && len(missing) > 0 {
		row.State = Broken
		r.problem("%s will not start, since its sandbox cannot be enforced. %s", row.Server, strings.Join(missing, " "))
	}
}
