package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func newUnwrapCommand() *cobra.Command {
	var all, dryRun bool
	cmd := &cobra.Command{
		Use:   "unwrap NAME... | --all",
		Short: "Take mcpwall out of clients' files again",
		RunE: func(_ *cobra.Command, names []string) error {
			if all == (len(names) > 0) {
				return errors.New("give either the name of a server or --all")
			}
			return runUnwrap(names, all, dryRun)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "unwrap every server and remove the hooks")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the changes and write nothing")
	return cmd
}

func runUnwrap(names []string, all, dryRun bool) error {
	in, err := newInstaller()
	if err != nil {
		return err
	}
	if all {
		for _, h := range in.Hooks() {
			if h.Installed() {
				in.plan.RemoveHooks(h)
				in.steps = append(in.steps, step{h.File, fmt.Sprintf("Removed the hooks from %s (%s)", h.Client.Name, in.short(h.File)), h.Client})
			}
		}
	}
	in.leaveFiles(in.Problems)
	servers := in.Servers
	if !all {
		if servers, err = in.named(names); err != nil {
			return err
		}
	}
	for _, s := range servers {
		if !s.Wrapped() {
			if !all {
				fmt.Println("Not wrapped:", in.describe(s))
			}
		} else if err := in.plan.Unwrap(s); err != nil {
			in.leave(in.describe(s), err)
		} else {
			in.steps = append(in.steps, step{s.File, "Unwrapped " + in.describe(s), s.Client})
		}
	}
	if all && len(in.steps) == 0 && !in.failed {
		fmt.Println("Nothing is wrapped.")
	}
	in.prepare()
	return in.finish(dryRun, "")
}
