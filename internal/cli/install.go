package cli

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/setup"
	"github.com/mcpwall/mcpwall/internal/setup/clients"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// This file holds what init, wrap and unwrap have in common.

const dryRunUsage = "show the changes and write nothing"

func readMachine(flags *policyFlags) (*setup.Machine, error) {
	sources, err := flags.sources()
	if err != nil {
		return nil, err
	}
	return setup.ReadMachine(sources)
}

// startInstaller returns an installer, and every entry that has one of the names.
func startInstaller(names []string) (in *setup.Installer, servers []*clients.Server, err error) {
	// Each step of an edit makes a new text of the file, which may be tens of megabytes. Collecting the
	// old ones early costs little, since they hold no pointers.
	debug.SetGCPercent(20)
	m, err := readMachine(new(policyFlags))
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		found := m.Named(name)
		if len(found) == 0 {
			warnLeftAlone(m.Problems) // The server may be in one of these files.
			return nil, nil, fmt.Errorf("no client has a server named %q; mcpwall status lists them", name)
		} else if len(found) > 1 {
			fmt.Printf("%s occurs %d times, and each is handled.\n", display.Line(name), len(found))
		}
		servers = append(servers, found...)
	}
	return m.NewInstaller(), servers, nil
}

func warnLeftAlone(problems []clients.Problem) {
	for _, problem := range problems {
		warn(fmt.Sprintf("%s is left alone: %s", problem.Subject, display.Line(problem.Err.Error())))
	}
}

// finishOptions say how a command ends.
type finishOptions struct {
	command     string // This is its name in the log.
	dryRun, ask bool
	undo        string // This command, if any, takes the change back.
}

// finish shows the plan, writes it, and returns the command's exit status. What the user has to know
// comes after the diff, which may be long.
func (o finishOptions) finish(in *setup.Installer) error {
	rewrites, problems := in.Rewrites()
	if o.dryRun || o.ask {
		printRewrites(rewrites, in.Env)
	}
	warnLeftAlone(problems)
	for _, note := range in.Notes {
		fmt.Println(paint(display.Yellow, note))
	}
	switch {
	case len(rewrites) == 0:
		fmt.Println("No file was changed.")
	case o.dryRun:
		fmt.Println("Dry run: nothing was written.")
	default:
		if err := confirmOrCancel(!o.ask, "Write these changes?"); err != nil {
			return err
		}
	}
	if !o.dryRun {
		result, err := in.Write(rewrites)
		if err != nil {
			return err
		}
		if err := o.log(result.Summaries); err != nil {
			warn("cannot write the audit log: " + err.Error())
		}
		o.printResult(result, in.Env)
		problems = append(problems, result.Problems...)
	}
	if len(problems) > 0 {
		return exitRefused
	}
	return nil
}

// log records what was changed. It loads the policy anew, since init may just have written it.
func (o finishOptions) log(summaries []clients.Summary) error {
	a, err := app.New(app.Options{})
	if err != nil {
		return err
	}
	var entries []audit.Entry
	for _, summary := range summaries {
		entries = append(entries, audit.Entry{Method: o.command, Server: summary.Server, Message: summary.Text})
	}
	return a.LogUserCommand(entries...)
}

func printRewrites(rewrites []clients.Rewrite, env clients.Env) {
	const longestLine = 2000 // A minified file is one line.
	for _, r := range rewrites {
		for line := range strings.Lines(r.Diff(env.Short(r.File))) {
			printDiff(display.Clip(strings.TrimRight(line, "\r\n"), longestLine))
		}
		fmt.Println()
	}
}

func (o finishOptions) printResult(result setup.Result, env clients.Env) {
	if result.Warning != nil {
		warn(result.Warning.Error())
	}
	for _, summary := range result.Summaries {
		fmt.Println(summary.Text)
	}
	warnLeftAlone(result.Problems)
	if result.Restart == nil {
		return
	}
	fmt.Printf("\nRestart %s for this to take effect.\n", strings.Join(result.Restart, ", "))
	fmt.Printf("Backups are in %s.\n", env.Short(clients.BackupDir(env.Home)))
	if o.undo != "" {
		fmt.Println("To undo:", o.undo)
	}
}
