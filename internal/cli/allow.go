package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/report"
	"github.com/mcpwall/mcpwall/internal/setup"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

type allowFlags struct {
	log               logSource
	once, always, yes bool
}

func newAllowCommand() *cobra.Command {
	var f allowFlags
	cmd := &cobra.Command{
		Use:   "allow [REF|last] [--once|--always]",
		Short: "End a false alarm: let a refused call through once, or always",
		Long: `Allow lets a call through that mcpwall has refused. REF is the short id in the refusal and in
"mcpwall logs", and last is this project's latest refusal. Without either, it offers the recent ones.

With --once the same call passes one time within ten minutes. With --always an exception for this
project goes into your own config.yml. For a path it opens that path and access to every tool. For
a host or a table it opens that to the same tool, and otherwise calls with the same arguments.

It needs a terminal even with --yes, since the choice has to be yours and not the agent's.`,
		Example: `  mcpwall allow                    choose among the recent refusals
  mcpwall allow last --once
  mcpwall allow 5f69f6c0 --always`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args) },
	}
	cmd.Flags().BoolVar(&f.once, "once", false, "let the same call through one time")
	cmd.Flags().BoolVar(&f.always, "always", false, "add an exception for this project to your config.yml")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask for confirmation")
	cmd.Flags().StringArrayVarP(&f.log.policy.files, "config", "c", nil,
		"the policy `FILE` that the server was started with, if any (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("once", "always")
	return cmd
}

func (f *allowFlags) run(args []string) error {
	if !onTerminal() {
		return errors.New("allow needs a terminal: the user has to run it, not a script or an agent")
	}
	if f.yes && (len(args) == 0 || !f.once && !f.always) {
		return errors.New("with --yes, name the refusal and give --once or --always")
	}
	reader, err := f.log.open()
	if err != nil {
		return err
	}
	refusal, err := chooseRefusal(reader, args)
	if err != nil || refusal == nil {
		return err
	}
	what := "Refused"
	if refusal.Action == policy.Ask.String() {
		what = "Asked about"
	}
	fmt.Printf("%s\n  %s %s ago by %s\n", report.Call(refusal), what,
		time.Since(refusal.Time).Round(time.Second), report.Rule(refusal.Rule, refusal.Matched))
	if refusal.Managed {
		return errors.New("that rule is the administrator's, so only they can make an exception; " +
			"if the call only waits for your yes, run `mcpwall approve`")
	}
	a, err := app.New(app.Options{Files: f.log.policy.files})
	if err != nil {
		return err
	}
	return f.allow(a.InProject(refusal.Project), refusal)
}

// chooseRefusal returns the refusal that args name, or else the one that the user picks. It is nil if they pick none.
func chooseRefusal(reader *audit.Reader, args []string) (*audit.Entry, error) {
	if len(args) == 1 && args[0] != "last" {
		ref := strings.ToLower(args[0])
		refusals, err := report.RecentRefusals(reader, func(e *audit.Entry) bool { return e.Ref == ref })
		if err != nil || len(refusals) == 0 {
			return nil, cmp.Or(err, fmt.Errorf("no refusal of the last week has the id %q; "+
				"`mcpwall allow` lists the recent ones", args[0]))
		}
		return &refusals[0], nil
	}
	project, err := reader.NearestProject(".")
	if err != nil {
		return nil, err
	}
	refusals, err := report.RecentRefusals(reader, project.Has)
	switch {
	case err != nil:
		return nil, err
	case len(refusals) == 0:
		return nil, errors.New("no call was refused in this project in the last week; run this in the project's " +
			"folder, or give the id from the refusal")
	case len(args) == 1 || len(refusals) == 1:
		return &refusals[0], nil
	}
	for i := range refusals {
		e := &refusals[i]
		when := e.Time.Local().Format("Mon 15:04")
		fmt.Printf("%d) %s\n   %s, %s\n", i+1, report.Call(e), when, report.Rule(e.Rule, e.Matched))
	}
	choice, err := chooseCall(len(refusals))
	fmt.Println()
	if choice == 0 {
		return nil, err
	}
	return &refusals[choice-1], nil
}

// allow shows what each choice opens, and carries out the one that the user makes.
func (f *allowFlags) allow(a *app.App, refusal *audit.Entry) error {
	var exception *setup.Exception
	if !f.always {
		fmt.Println("\nOnce: the same call, with the same arguments, passes one time within ten minutes.")
	}
	if !f.once {
		var err error
		exception, err = setup.ExceptionFor(a, refusal)
		switch {
		case err == nil:
			fmt.Printf("\nAlways: this is added to %s:\n\n%s\n\n",
				display.Line(exception.File), display.Lines(exception.Text))
			fmt.Printf("%s\n\n", strings.Join(exception.Reach(), "\n"))
		case f.always:
			return fmt.Errorf("%w; --once lets this call through one time", err)
		default:
			fmt.Printf("Always is not on offer: %s.\n", display.Line(err.Error()))
		}
	}
	always, confirmed, err := f.choose(exception != nil)
	if err != nil || !confirmed {
		fmt.Println("Nothing was allowed.")
		return err
	}
	entry := audit.Entry{Method: "allow", Server: refusal.Server, Tool: refusal.Tool, Rule: refusal.Rule}
	if always {
		err = exception.Add(a.Home)
		entry.Message, entry.Exception = "always allowed "+refusal.Ref+", in "+exception.File, exception.Text
	} else {
		err = app.Approvals(a.Home).AllowOnce(refusal.Ref)
		entry.Message = "allowed " + refusal.Ref + " once"
	}
	if err != nil {
		return err
	}
	fmt.Println("Allowed. Tell the agent to make the same call again.")
	return a.LogUserCommand(entry)
}

// choose asks whatever the flags leave open.
func (f *allowFlags) choose(offersAlways bool) (always, confirmed bool, err error) {
	switch {
	case f.yes:
		return f.always, true, nil
	case f.always:
		confirmed, err = confirm("Add it?")
		return true, confirmed, err
	case !offersAlways:
		confirmed, err = confirm("Allow it once?")
		return false, confirmed, err
	}
	for {
		answer, err := prompt("Allow it [o]nce, [a]lways, or [N]ot at all?")
		switch strings.ToLower(answer) {
		case "o", "once":
			return false, true, nil
		case "a", "always":
			return true, true, nil
		case "", "n", "no", "not":
			return false, false, err
		}
	}
}
