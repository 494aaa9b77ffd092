package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpwall/mcpwall/internal/clients"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/scan"
)

// An installer is one run of init, wrap or unwrap: it plans, shows, writes and reports.
type installer struct {
	*machine
	plan     *clients.Plan
	steps    []step
	rewrites []clients.Rewrite
	notes    []string // what to know before saying yes, kept until a long diff has gone by
	refresh  bool     // bring an older copy of mcpwall up to date, even if no file is to name it
	failed   bool     // something that was asked for cannot be done
}

// A step is one thing that the plan does, to be reported once its file is written.
type step struct {
	file, done string
	client     *clients.Client
}

func newInstaller() (*installer, error) {
	m, err := surveyMachine(new(policyFlags))
	if err != nil {
		return nil, err
	}
	return &installer{machine: m, plan: m.NewPlan(m.binary.Path)}, nil
}

// leave reports something that was asked for and stays as it is.
func (in *installer) leave(what string, why error) {
	in.failed = true
	warn(fmt.Sprintf("%s is left alone: %s", what, display.Line(why.Error())))
}

func (in *installer) note(format string, args ...any) {
	in.notes = append(in.notes, display.Line(fmt.Sprintf(format, args...)))
}

func (in *installer) showNotes() {
	for _, note := range in.notes {
		fmt.Println(display.PainterFor(os.Stdout).Paint(display.Yellow, note))
	}
	in.notes = nil
}

func (in *installer) leaveFiles(problems []clients.Problem) {
	for _, problem := range problems {
		in.leave(in.short(problem.File), problem.Err)
	}
}

// named returns every entry of each name, and says so where there are several.
func (in *installer) named(names []string) (servers []*clients.Server, err error) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		found := in.Named(name)
		if len(found) == 0 {
			return nil, fmt.Errorf("no client has a server named %q; mcpwall status lists them", name)
		} else if len(found) > 1 {
			fmt.Printf("%s occurs %d times, and each is handled.\n", display.Line(name), len(found))
		}
		servers = append(servers, found...)
	}
	return servers, nil
}

// wrap plans to wrap servers, and notes what the user has to know about that.
func (in *installer) wrap(servers []*clients.Server) {
	var shared, signIn bool
	for _, s := range servers {
		if err := in.plan.Wrap(s); err != nil {
			in.leave(in.describe(s), err)
			continue
		}
		verb := "Wrapped "
		if s.Wrapped() {
			verb = "Switched to this mcpwall: "
		}
		in.steps = append(in.steps, step{s.File, verb + in.describe(s), s.Client})
		for _, caution := range s.Cautions() {
			in.note("Note on %s: %s.", display.Line(s.Name), caution)
		}
		shared = shared || s.Scope == clients.ProjectScope
		signIn = signIn || s.Kind == clients.Remote && !s.Wrapped()
	}
	if signIn {
		in.note("A sign-in that a client holds for a remote server does not carry over. Where one is needed, run: mcpwall login NAME")
	}
	if shared {
		in.note("Project files get the bare name mcpwall, so whoever shares them needs it on the PATH.")
		if err := in.DiagnoseName(); err != nil {
			in.note("The project's servers will not start until this mcpwall is on yours: %v.", err)
		}
	}
}

// prepare works out the new text of each file.
func (in *installer) prepare() {
	rewrites, problems := in.plan.Rewrites()
	in.rewrites = append(in.rewrites, rewrites...)
	in.leaveFiles(problems)
}

// showDiff prints what would change. Configs hold tokens, and a diff gets pasted and recorded, so
// they are masked.
func (in *installer) showDiff() {
	const longest = 2000 // a minified file is one line
	secrets := scan.New(scan.Spec{Builtin: true})
	for _, r := range in.rewrites {
		fmt.Println()
		diff := udiff.Unified(in.short(r.File), in.short(r.File), r.Before, r.After)
		found, _ := secrets.Find("", []byte(diff)) // only a user's regex can fail
		for _, secret := range slices.Backward(found) {
			diff = diff[:secret.Start] + scan.Mask + diff[secret.End:]
		}
		for line := range strings.Lines(diff) {
			printDiff(display.Clip(strings.TrimRight(line, "\r\n"), longest))
		}
	}
	if len(in.rewrites) > 0 {
		fmt.Println()
	}
}

// installBinary makes sure, before any file names it, that the path to mcpwall leads to this one.
func (in *installer) installBinary() error {
	outdated := in.binary.Outdated()
	if !in.plan.NamesBinary() && (outdated == "" || !in.refresh) {
		return nil
	}
	if err := in.binary.Install(); err != nil {
		return fmt.Errorf("copying mcpwall to a lasting place: %w", err)
	}
	if outdated != "" {
		fmt.Printf("Updated the copy of mcpwall at %s\n", in.short(outdated))
	}
	return nil
}

// write changes the files, one by one so that a failure costs only that file, and reports.
// The undo is the command that takes it back, or "".
func (in *installer) write(undo string) {
	var restart []string
	for _, r := range in.rewrites {
		if err := r.Write(in.env.Home); err != nil {
			in.leave(in.short(r.File), err)
			continue
		}
		for _, s := range in.steps {
			if s.file != r.File {
				continue
			}
			if fmt.Println(s.done); s.client != nil && !slices.Contains(restart, s.client.Name) {
				restart = append(restart, s.client.Name)
			}
		}
	}
	if len(restart) == 0 {
		return
	}
	fmt.Printf("\nRestart %s for this to take effect.\n", strings.Join(restart, ", "))
	fmt.Printf("Backups are in %s.\n", in.short(clients.BackupDir(in.env.Home)))
	if undo != "" {
		fmt.Println("To undo:", undo)
	}
}

// finish shows the diff of a dry run, or else writes, and returns the command's exit status.
func (in *installer) finish(dryRun bool, undo string) error {
	if dryRun {
		in.showDiff()
		in.showNotes()
		fmt.Println("Dry run: nothing was written.")
	} else {
		in.showNotes()
		if err := in.installBinary(); err != nil {
			return err
		}
		in.write(undo)
	}
	if in.failed {
		return statusRefused
	}
	return nil
}
