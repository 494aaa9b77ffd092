// Package cli is the command line: flags and printing, a file per command. It decides nothing.
package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/buildinfo"
)

// Main runs mcpwall with the given arguments and returns its exit status.
func Main(args []string) int {
	var flags runFlags
	root := &cobra.Command{
		Use:   "mcpwall [flags] -- COMMAND…",
		Short: "A firewall for the Model Context Protocol",
		Long: `mcpwall is a firewall for the Model Context Protocol. It stands between an AI client and
a server, refuses dangerous calls, masks secrets in what comes back, and logs it all.`,
		Example: `  mcpwall demo                                  see it work
  mcpwall init                                  protect the servers of all your clients
  mcpwall undo last                             bring back what a call destroyed
  mcpwall -- npx -y some-mcp-server             guard one local server
  mcpwall --url https://mcp.example.com/mcp     guard one remote server`,
		Args:          cobra.ArbitraryArgs,
		RunE:          flags.run,
		Version:       buildinfo.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags.register(root)
	root.AddCommand(
		newDemoCommand(), newUndoCommand(), newLabelsCommand(), newAllowCommand(), newReplayCommand(),
		newCheckCommand(), newPolicyCommand(), newExplainPolicyCommand(), newTrustCommand(),
		newInitCommand(), newWrapCommand(), newUnwrapCommand(), newStatusCommand(), newHookCommand(),
		newLogsCommand(), newApproveCommand(), newPinsCommand(), newLoginCommand(), newLogoutCommand(),
	)
	root.SetArgs(args)
	return exitStatus(root.Execute())
}
