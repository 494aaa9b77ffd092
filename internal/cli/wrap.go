package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/clients"
)

func newWrapCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "wrap NAME...",
		Short: "Put mcpwall in front of a server, in every client that has it",
		Args:  cobra.MinimumNArgs(1),
		RunE:  func(_ *cobra.Command, names []string) error { return runWrap(names, dryRun) },
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the changes and write nothing")
	return cmd
}

func runWrap(names []string, dryRun bool) error {
	in, err := newInstaller()
	if err != nil {
		return err
	}
	in.leaveFiles(in.Problems)
	servers, err := in.named(names)
	if err != nil {
		return err
	}
	in.wrap(slices.DeleteFunc(servers, func(s *clients.Server) bool {
		switch {
		case errors.Is(in.Diagnose(s), clients.ErrTypeScript):
			fmt.Printf("Already wrapped by the TypeScript mcpwall: %s. mcpwall init switches it.\n", in.describe(s))
		case in.needsWrapping(s):
			return false
		default:
			fmt.Println("Already wrapped:", in.describe(s))
		}
		return true
	}))
	in.prepare()
	return in.finish(dryRun, "mcpwall unwrap NAME")
}

// needsWrapping reports whether a server is bare, or behind an mcpwall that this one should replace.
func (m *machine) needsWrapping(s *clients.Server) bool {
	return !s.Wrapped() || s.Wrapper.TypeScript || s.Scope != clients.ProjectScope && m.Diagnose(s) != nil
}
