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
	in, err := newInstaller(dryRun)
	if err != nil {
		return err
	}
	servers := in.Servers
	if all {
		for _, h := range in.Hooks() {
			if h.Installed() {
				in.plan.RemoveHooks(h)
			}
		}
		projects, err := in.WrappedElsewhere()
		if err != nil {
			warn(err.Error())
		}
		for _, dir := range projects {
			in.plan.Note("The project %s still has wrapped servers. Run mcpwall unwrap --all there too.", in.Env.Short(dir))
		}
	} else if servers, err = in.named(names); err != nil {
		return err
	}
	for _, s := range servers {
		if s.Wrapped() {
			in.plan.Unwrap(s)
		} else if !all {
			fmt.Println("Not wrapped:", s)
		}
	}
	return in.finish()
}
