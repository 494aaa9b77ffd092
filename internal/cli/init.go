package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/setup"
	"github.com/mcpwall/mcpwall/internal/setup/clients"
)

type initOptions struct {
	profile                    string
	yes, dryRun, remote, hooks bool
	picking                    bool // A person chooses from lists.
}

func newInitCommand() *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Find the MCP servers in your clients and protect them",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return o.run() },
	}
	cmd.Flags().StringVar(&o.profile, "profile", "",
		"the policy to start from: local-dev (default), company-laptop, strict or any other pack")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "ask nothing")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, dryRunUsage)
	cmd.Flags().BoolVar(&o.remote, "remote", false, "also wrap remote servers")
	cmd.Flags().BoolVar(&o.hooks, "hooks", false, "also install hooks, which guard the clients' own tools")
	return cmd
}

func (o initOptions) run() error {
	var err error
	o.profile, err = setup.CheckProfile(o.profile)
	if err != nil {
		return err
	}
	if !o.yes && !o.dryRun && !onTerminal() {
		return errors.New("there is no terminal to ask on; pass --yes to go ahead, or --dry-run to see the changes")
	}
	o.picking = !o.yes && onTerminal() && os.Getenv("TERM") != "dumb"
	in, _, err := startInstaller(nil)
	if err != nil {
		return err
	}
	for _, choose := range []func(*setup.Installer) error{o.chooseServers, o.choosePolicy, o.chooseHooks} {
		if err := choose(in); err != nil {
			return err
		}
	}
	in.UpdateBinary = true
	return finishOptions{command: "init", dryRun: o.dryRun, ask: !o.yes, undo: "mcpwall unwrap --all"}.finish(in)
}

// choose returns the items that are selected, after letting a person change the selection.
func choose[T any](o initOptions, title string, offers []setup.Offer[T], columns func(T) []string) ([]T, error) {
	p := picker{title: title}
	var rows [][]string
	for _, offer := range offers {
		rows = append(rows, append(columns(offer.Item), display.Line(offer.Remark)))
		p.selected = append(p.selected, offer.Selected)
	}
	p.rows = align(rows, nil)
	selected := func() (items []T) {
		for i, offer := range offers {
			if p.selected[i] {
				items = append(items, offer.Item)
			}
		}
		return items
	}
	if o.picking && len(offers) > 0 {
		if err := p.run(func() string { return fmt.Sprintf("%d of %d", len(selected()), len(offers)) }); err != nil {
			return nil, err
		}
	}
	return selected(), nil
}

func (o initOptions) chooseServers(in *setup.Installer) error {
	if len(in.Servers) == 0 {
		fmt.Println("No client on this machine has an MCP server yet. Run mcpwall init again after adding one.")
	}
	offers := in.OfferServers(o.remote)
	servers, err := choose(o, "Servers to protect:", offers, serverColumns)
	for _, s := range servers {
		in.Wrap(s)
	}
	if left := len(offers) - len(servers); left > 0 && !o.picking {
		in.Note("This leaves %s unprotected; --remote wraps those too.", count(left, "remote server"))
	}
	return err
}

// choosePolicy plans a first policy. One that the user has edited is replaced only after a yes.
func (o initOptions) choosePolicy(in *setup.Installer) error {
	global, err := in.GlobalPolicy()
	if err != nil {
		return err
	}
	name := in.Env.Short(global.Path)
	replace := !global.Exists || o.profile != "" && !global.Edited()
	if !replace && o.profile != "" && o.picking {
		replace, err = confirm(fmt.Sprintf("Replace your %s with the %s profile?", name, o.profile))
	}
	switch {
	case err != nil:
		return err
	case replace:
		profile, err := o.chooseProfile()
		in.StartPolicy(global, profile)
		return err
	case o.profile != "":
		const advice = "%s is kept as it is; to use the profile, put this in it: extends: [%s]"
		warn(fmt.Sprintf(advice, name, o.profile))
	case !global.Extends():
		in.Note("Your policy in %s is kept. To add the built-in rules, put this in it: extends: [default]", name)
	default:
		fmt.Printf("Your policy in %s is kept.\n", name)
	}
	in.NoteBrokenPolicy()
	return nil
}

func (o initOptions) chooseProfile() (string, error) {
	if o.profile != "" || !o.picking {
		return cmp.Or(o.profile, setup.Profiles[0].Name), nil
	}
	var rows [][]string
	for _, p := range setup.Profiles {
		rows = append(rows, []string{p.Name, p.About})
	}
	p := picker{title: "Profile:", rows: align(rows, nil), single: true}
	chosen := func() string { return setup.Profiles[p.cursor].Name }
	err := p.run(chosen)
	return chosen(), err
}

func (o initOptions) chooseHooks(in *setup.Installer) error {
	if !o.hooks && !o.picking {
		in.NoteUnguardedTools(nil)
		return nil
	}
	if o.hooks && len(in.Hooks()) == 0 {
		fmt.Println("None of the clients that have hooks is on this machine: " +
			"Claude Code, Cursor, Codex, Gemini CLI, Copilot CLI.")
	}
	columns := func(h *clients.Hooks) []string { return []string{h.Client.Name} }
	hooks, err := choose(o, "Hooks, to guard a client's own shell and file tools too:", in.OfferHooks(), columns)
	for _, h := range hooks {
		in.AddHooks(h)
	}
	in.NoteUnguardedTools(hooks)
	return err
}
