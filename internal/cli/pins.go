package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/state/pin"
)

func newPinsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pins",
		Short: "See which servers have changed their tools, and accept the changes",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return listPins() },
	}
	var yes bool
	diff := newPinCommand("diff", "Show what a server has changed since it was pinned", func(f pin.File) error {
		_, err := showChanges(f)
		return err
	})
	accept := newPinCommand("accept", "Trust what a server has changed",
		func(f pin.File) error { return acceptPins(f, yes) })
	forget := newPinCommand("forget", "Drop a server's pins, so that what it lists next is trusted",
		func(f pin.File) error { return forgetPins(f, yes) })
	accept.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	forget.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.AddCommand(diff, accept, forget)
	return cmd
}

func newPinCommand(verb, short string, visit func(pin.File) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Args: oneArgument,
		RunE: func(_ *cobra.Command, args []string) error { return eachPinFile(args[0], visit) },
	}
}

func acceptPins(f pin.File, yes bool) error {
	pins, err := showChanges(f)
	if err != nil || pins.Changes() == 0 {
		return err
	}
	if err := confirmOrCancel(yes, "Trust these changes?"); err != nil {
		return err
	}
	if err := f.Accept(pins.Waiting); err != nil {
		return err
	}
	fmt.Println("Accepted.")
	return nil
}

func forgetPins(f pin.File, yes bool) error {
	if err := confirmOrCancel(yes, "Remove "+display.Line(f.Path)+"?"); err != nil {
		return err
	}
	if err := f.Forget(); err != nil {
		return err
	}
	fmt.Printf("Removed %s.\n", display.Line(f.Path))
	return nil
}

func pinFiles() ([]pin.File, error) {
	home, err := app.Home()
	if err != nil {
		return nil, err
	}
	return pin.Files(home)
}

// eachPinFile visits the pins of every server of that name: each command or URL has its own.
func eachPinFile(name string, visit func(pin.File) error) error {
	files, err := pinFiles()
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f pin.File) bool { return f.Name != name })
	if len(files) == 0 {
		return fmt.Errorf("no server named %q is pinned; `mcpwall pins` lists those that are", name)
	}
	for _, f := range files {
		if err := visit(f); err != nil {
			return err
		}
	}
	return nil
}

func listPins() error {
	files, err := pinFiles()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		fmt.Println("No server is pinned yet. A server is pinned when it first lists its tools.")
		return nil
	}
	var exit error
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SERVER\tTOOLS\tCHANGES\tCOMMAND OR URL")
	for _, f := range files {
		pins, err := f.Read()
		if err != nil {
			warn(pinDamage(f, err).Error())
			exit = exitBadInput
			continue
		}
		address := display.Clip(display.Line(pins.Address), 80)
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\n", display.Line(f.Name), len(pins.Trusted.Tools), pins.Changes(), address)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return exit
}

func pinDamage(f pin.File, err error) error {
	return fmt.Errorf("%w\nRestore the file, or start anew with `mcpwall pins forget %s`", err, display.Word(f.Name))
}

func showChanges(f pin.File) (pin.Pins, error) {
	pins, err := f.Read()
	if err != nil {
		return pins, pinDamage(f, err)
	}
	fmt.Printf("%s (%s): %s\n", display.Line(f.Name), display.Line(pins.Address), count(pins.Changes(), "change"))
	if now := pins.Waiting.Instructions; now != nil {
		before := ""
		if pins.Trusted.Instructions != nil {
			before = *pins.Trusted.Instructions + "\n"
		}
		printDiff(display.Diff("instructions (pinned)", before, "instructions (now)", *now+"\n"))
	}
	for _, name := range slices.Sorted(maps.Keys(pins.Waiting.Tools)) {
		title := "tool " + display.Line(name)
		pinned, now := indented(pins.Trusted.Tools[name]), indented(pins.Waiting.Tools[name])
		printDiff(display.Diff(title+" (pinned)", pinned, title+" (now)", now))
	}
	return pins, nil
}

func indented(definition string) string {
	v := jsontext.Value(definition)
	if v.Indent(jsontext.WithIndent("  ")) != nil {
		return definition
	}
	return string(v) + "\n"
}
