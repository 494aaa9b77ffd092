package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/setup/clients"
)

type wrapFlags struct{ dryRun, sandbox, readOnly bool }

func newWrapCommand() *cobra.Command {
	var flags wrapFlags
	cmd := &cobra.Command{
		Use:   "wrap NAME...",
		Short: "Put mcpwall in front of a server, in every client that has it",
		RunE:  func(_ *cobra.Command, names []string) error { return runWrap(names, flags) },
	}
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, dryRunUsage)
	cmd.Flags().BoolVar(&flags.sandbox, "sandbox", false, "also confine the server to the project, without network")
	cmd.Flags().BoolVar(&flags.readOnly, "read-only", false,
		"like --sandbox, and the server may not change the project")
	return cmd
}

func runWrap(names []string, flags wrapFlags) error {
	if len(names) == 0 {
		return errors.New("give the name of a server; mcpwall status lists them, and mcpwall init wraps them all")
	}
	in, servers, err := startInstaller(names)
	if err != nil {
		return err
	}
	if flags.sandbox || flags.readOnly {
		if err := in.AddSandboxes(servers, flags.readOnly); err != nil {
			return err
		}
	}
	for _, s := range servers {
		switch {
		case errors.Is(s.Diagnose(), clients.ErrTypeScript):
			fmt.Printf("Already wrapped by the TypeScript mcpwall: %s. mcpwall init switches it.\n", s)
		case s.NeedsWrapping():
			in.Wrap(s)
		default:
			fmt.Println("Already wrapped:", s)
		}
	}
	in.NoteBrokenPolicy()
	return finishOptions{command: "wrap", dryRun: flags.dryRun, undo: "mcpwall unwrap NAME"}.finish(in)
}
