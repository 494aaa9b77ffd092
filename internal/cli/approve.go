package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
)

func newApproveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "approve",
		Short: "Let a call that is waiting for approval through, once",
		Long: `Approve shows the calls that were refused because their client cannot ask you. The one you
choose passes once, with the same arguments, if the agent makes it again within ten minutes.
It needs a terminal and has no --yes, since the answer has to be yours.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return approve() },
	}
}

func approve() error {
	if !onTerminal() {
		return errors.New("approve needs a terminal: the user has to run it, not a script or an agent")
	}
	home, err := app.Home()
	if err != nil {
		return err
	}
	approvals := app.Approvals(home)
	calls, err := approvals.Waiting()
	if err != nil {
		return err
	}
	if len(calls) == 0 {
		fmt.Println("No call is waiting for approval.")
		return nil
	}
	for i, call := range calls {
		heading := fmt.Sprintf("%d) %s ago", i+1, time.Since(call.Since).Round(time.Second))
		if call.Project != "" {
			heading += ", in " + display.Line(call.Project)
		}
		summary := strings.ReplaceAll(display.Lines(call.Summary), "\n", "\n   ")
		fmt.Printf("%s\n   %s\n\n", paint(display.Bold, heading), summary)
	}
	choice, err := chooseCall(len(calls))
	if err != nil {
		return err
	}
	if choice == 0 {
		fmt.Println("Nothing was approved.")
		return nil
	}
	if err := approvals.Approve(calls[choice-1].Digest); err != nil {
		return err
	}
	fmt.Println("Approved. Tell the agent to make the same call again, within ten minutes.")
	return nil
}
