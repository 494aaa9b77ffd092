package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/clients"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy"
)

// A profile is a pack that is a whole policy by itself.
type profile struct{ name, about string }

var profiles = []profile{
	{"local-dev", "stops what is plainly harmful, and masks secrets"},
	{"company-laptop", "also asks before sudo, uploads, writes outside the project"},
	{"strict", "refuses all but file tools inside the project"},
}

const starterPolicy = `# Your mcpwall policy. Running servers pick up a change within a second.
# "mcpwall policy show" lists the rules in force, and "mcpwall check" tries a call on them.
version: 1

# The built-in protections: local-dev, company-laptop or strict.
extends: [%s]

settings:
  # A project's .mcpwall.yml loosens nothing until you accept it with "mcpwall trust".
  project_config: trusted
  # To log what would be refused, and refuse nothing:
  # mode: monitor

# Your own rules can add protections:
# rules:
#   - name: ask-before-push
#     match: {command: {program: git, args: [push]}}
#     action: ask

# Only an exception loosens a built-in rule. "mcpwall logs" prints the one for a refused call.
# exceptions:
#   - rule: block-env-files
#     match: {path: {in: ["${PROJECT_DIR}/.env.test"]}}
`

type initOptions struct {
	profile                    string
	yes, dryRun, remote, hooks bool
	picking                    bool // a person chooses from lists
}

func newInitCommand() *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Find the MCP servers in your clients and protect them",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			err := o.run()
			if errors.Is(err, errCanceled) {
				fmt.Println("Nothing was changed.")
				return statusRefused
			}
			return err
		},
	}
	cmd.Flags().StringVar(&o.profile, "profile", "", "the policy to start from: local-dev (default), company-laptop or strict")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "ask nothing")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show the changes and write nothing")
	cmd.Flags().BoolVar(&o.remote, "remote", false, "also wrap remote servers")
	cmd.Flags().BoolVar(&o.hooks, "hooks", false, "also install hooks, which guard the clients' own tools")
	return cmd
}

func (o initOptions) run() error {
	if o.profile == "default" {
		o.profile = profiles[0].name
	}
	if o.profile != "" && !slices.ContainsFunc(profiles, func(p profile) bool { return p.name == o.profile }) {
		return fmt.Errorf("there is no profile %q; choose local-dev, company-laptop or strict", o.profile)
	}
	if !o.yes && !o.dryRun && !onTerminal() {
		return errors.New("there is no terminal to ask on; pass --yes to go ahead, or --dry-run to see the changes")
	}
	o.picking = !o.yes && onTerminal() && os.Getenv("TERM") != "dumb"
	in, err := newInstaller()
	if err != nil {
		return err
	}
	var hooks []*clients.Hooks
	if o.hooks || o.picking {
		hooks = in.Hooks()
	}
	in.leaveFiles(in.Problems)

	servers, err := o.chooseServers(in)
	if err != nil {
		return err
	}
	if err := o.planPolicy(in); err != nil {
		return err
	}
	if err := o.planHooks(in, hooks); err != nil {
		return err
	}
	in.wrap(servers)
	in.prepare()
	if len(in.rewrites) == 0 {
		fmt.Println("No file needs a change.")
	} else if !o.yes && !o.dryRun {
		in.showDiff()
		in.showNotes()
		if yes, err := confirm("Write these changes?"); !yes {
			return cmp.Or(err, errCanceled)
		}
	}
	in.refresh = true
	return in.finish(o.dryRun, "mcpwall unwrap --all")
}

// choose returns the items that are ticked, after letting a person change the ticks.
func choose[T any](o initOptions, title string, items []T, rows [][]string, ticked []bool) ([]T, error) {
	p := picker{title: title, rows: align(rows, nil), chosen: ticked}
	chosen := func() (chosen []T) {
		for i, item := range items {
			if p.chosen[i] {
				chosen = append(chosen, item)
			}
		}
		return chosen
	}
	if o.picking && len(items) > 0 {
		if err := p.run(func() string { return fmt.Sprintf("%d of %d", len(chosen()), len(items)) }); err != nil {
			return nil, err
		}
	}
	return chosen(), nil
}

// chooseServers also ticks those that are switched off, so that switching one on opens no gap.
func (o initOptions) chooseServers(in *installer) ([]*clients.Server, error) {
	if len(in.Servers) == 0 {
		fmt.Println("No client on this machine has an MCP server yet. Run mcpwall init again after adding one.")
	}
	var offered []*clients.Server
	var rows [][]string
	var ticked []bool
	for _, s := range in.Servers {
		if !in.needsWrapping(s) {
			continue
		}
		note, wanted := "", s.Kind == clients.Stdio || s.Wrapped() || o.remote
		switch obstacle := in.Obstacle(s); {
		case obstacle != nil:
			in.note("%s cannot be wrapped: %v", in.describe(s), obstacle)
			continue
		case errors.Is(in.Diagnose(s), clients.ErrTypeScript):
			note = "switch from the TypeScript mcpwall"
		case s.Wrapped():
			note = "repair: " + display.Line(in.Diagnose(s).Error())
		case s.Kind == clients.Remote:
			note = "remote"
		case s.Disabled:
			note = "switched off"
		}
		offered, ticked = append(offered, s), append(ticked, wanted)
		rows = append(rows, []string{shortName(s), s.Client.Name, in.scope(s), note})
	}
	chosen, err := choose(o, "Servers to protect:", offered, rows, ticked)
	if left := len(offered) - len(chosen); left > 0 && !o.picking {
		in.note("This leaves %s unprotected; --remote wraps those too.", count(left, "remote server"))
	}
	return chosen, err
}

// planPolicy writes a first policy. One that the user has edited is replaced only after a yes.
func (o initOptions) planPolicy(in *installer) error {
	path := policy.GlobalFile(in.env.Home)
	existing, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	starter := func(name string) string { return fmt.Sprintf(starterPolicy, name) }
	if err == nil {
		replace := o.profile != "" && slices.ContainsFunc(profiles, func(p profile) bool { return starter(p.name) == string(existing) })
		if o.profile != "" && !replace && o.picking {
			if replace, err = confirm(fmt.Sprintf("Replace your %s with the %s profile?", in.short(path), o.profile)); err != nil {
				return err
			}
		}
		switch {
		case replace:
		case o.profile != "":
			warn(fmt.Sprintf("%s is kept as it is; to use the profile, put this in it: extends: [%s]", in.short(path), o.profile))
		case !bytes.Contains(existing, []byte("extends")):
			fmt.Printf("Your policy in %s is kept. To add the built-in rules, put this in it: extends: [default]\n", in.short(path))
		default:
			fmt.Printf("Your policy in %s is kept.\n", in.short(path))
		}
		if !replace || starter(o.profile) == string(existing) {
			return nil
		}
	}
	if o.profile == "" && o.picking {
		var rows [][]string
		for _, p := range profiles {
			rows = append(rows, []string{p.name, p.about})
		}
		p := picker{title: "Profile:", rows: align(rows, nil), single: true}
		if err := p.run(func() string { return profiles[p.cursor].name }); err != nil {
			return err
		}
		o.profile = profiles[p.cursor].name
	}
	name := cmp.Or(o.profile, profiles[0].name)
	in.rewrites = append(in.rewrites, clients.Rewrite{File: path, Before: string(existing), After: starter(name)})
	in.steps = append(in.steps, step{file: path, done: fmt.Sprintf("Wrote %s with the %s profile", in.short(path), name)})
	return nil
}

func (o initOptions) planHooks(in *installer, hooks []*clients.Hooks) error {
	if len(hooks) == 0 && o.hooks {
		fmt.Println("None of the clients that have hooks is on this machine: Claude Code, Cursor, Codex, Gemini CLI.")
	}
	hooks = slices.DeleteFunc(hooks, func(h *clients.Hooks) bool {
		return h.Scope != clients.UserScope || h.Missing() == nil && in.DiagnoseHooks(h) == nil
	})
	var rows [][]string
	for _, h := range hooks {
		rows = append(rows, []string{h.Client.Name, in.short(h.File)})
	}
	hooks, err := choose(o, "Hooks, to guard a client's own shell and file tools too:", hooks, rows, slices.Repeat([]bool{o.hooks}, len(hooks)))
	for _, h := range hooks {
		if err := in.plan.AddHooks(h); err != nil {
			in.leave(in.short(h.File), err)
			continue
		}
		done := fmt.Sprintf("Installed hooks in %s (%s)", h.Client.Name, in.short(h.File))
		if h.Note() != "" {
			done += ". " + h.Note()
		}
		in.steps = append(in.steps, step{h.File, done, h.Client})
	}
	return err
}
