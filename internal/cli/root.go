// Package cli is the command line: flags and printing, a file per command. It decides nothing.
package cli

import (
	"github.com/spf13/cobra"
)

// commands holds the constructor of every subcommand.
var commands []func() *cobra.Command

// Main runs mcpwall with the given arguments and returns its exit status.
func Main(args []string) int {
	root := &cobra.Command{
		Use:           "mcpwall",
		Short:         "A firewall for the Model Context Protocol",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.SetArgs(args)
	return exitStatus(root.Execute())
}
