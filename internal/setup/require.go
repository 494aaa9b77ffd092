package setup

import (
	"fmt"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// Required is what a machine may lack, unless its administrator asks for it.
type Required struct{ hooks, managed, log bool }

// ParseRequired reads the values of status --require.
func ParseRequired(names []string) (required Required, err error) {
	for _, name := range names {
		switch name {
		case "hooks":
			required.hooks = true
		case "managed":
			required.managed = true
		case "log":
			required.log = true
		default:
			return Required{}, fmt.Errorf("cannot require %q; give hooks, managed or log", name)
		}
	}
	return required, nil
}

// reporter returns the function that reports a fault: as a problem in something that is required,
// and otherwise as a note.
func (r *Status) reporter(required bool) func(format string, args ...any) {
	if required {
		return r.problem
	}
	return r.note
}

// checkManaged reports a managed file that does not bind the user.
func (r *Status) checkManaged(p *load.Result, required bool) {
	report := r.reporter(required)
	if required && len(p.ManagedFiles) == 0 {
		report("the managed file is required, and there is none at %s", p.Sources.Managed)
	}
	if p.Settings().ManagedMonitor {
		report("the managed file has mode: monitor, so its rules only log what they would refuse")
	}
	for _, file := range p.ManagedFiles {
		if file.Pack != "" {
			continue
		}
		if path := writableByOthers(file.Name); path != "" {
			report("users other than root can write %s, and so change the managed policy", path)
		}
	}
}

// checkLog reports a log that gets no entries, also that of a server with a policy of its own.
func (r *Status) checkLog(p *load.Result, required bool) {
	report := r.reporter(required)
	if fault := logFault(p.Settings()); fault != "" {
		report("the log %s", fault)
	}
	for _, row := range r.Servers {
		if row.ownPolicy == nil {
			continue
		}
		if fault := logFault(row.ownPolicy.Settings()); fault != "" {
			report("the log of %s %s", row.Server, fault)
		}
	}
}

func logFault(s policy.Settings) string {
	if s.LogLevel == "error" {
		return "is switched off by the log level error"
	}
	if err := audit.CheckWritable(s.LogDir); err != nil {
		return "cannot be written: " + err.Error()
	}
	return ""
}
