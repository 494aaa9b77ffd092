package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

func newTrustCommand() *cobra.Command {
	var flags policyFlags
	var yes bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Accept the project's " + load.ProjectFileName + ", after seeing what it loosens",
		Long: `Show what the project's policy file loosens, and accept it.
Under "project_config: trusted" a project file can only tighten your policy until then.
The trust lapses when the file, or any file that it extends, changes.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return trust(&flags, yes) },
	}
	flags.registerProject(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "accept without asking")
	return cmd
}

func trust(flags *policyFlags, yes bool) error {
	a, err := app.New(flags.options())
	if err != nil {
		return err
	}
	src := a.Sources
	if src.Env.Project == "" {
		return errors.New("there is no project here; run this in a project's folder, or pass --project-dir")
	}
	src.AssumeTrust = true // so that a fault in a part that is ignored for now shows before it counts
	p, err := load.Load(src)
	if err != nil {
		return err
	}
	file := p.ProjectFile
	if file == nil {
		return fmt.Errorf("there is no %s to trust", filepath.Join(src.Env.Project, load.ProjectFileName))
	}
	describeProjectFile(p)
	if err := confirmOrCancel(yes, "Trust it?"); err != nil {
		return err
	}
	if err := file.Trust(src.Env.Home); err != nil {
		return err
	}
	fmt.Println("Trusted, until it or a file that it extends changes.")
	if !file.NeedsTrust {
		fmt.Printf("Project files apply without trust here. To need it, set \"project_config: trusted\" in %s.\n",
			display.Line(load.GlobalFile(src.Env.Home)))
	}
	return a.LogUserCommand(audit.Entry{Method: "trust", Message: "trusted " + file.Path})
}

func describeProjectFile(p *load.Result) {
	fmt.Println(display.Line(p.ProjectFile.Path))
	for _, extended := range p.ProjectFiles[1:] {
		fmt.Println("  extends", display.Line(extended.Name))
	}
	loosenings := advise.Loosenings(p)
	if len(loosenings) == 0 {
		fmt.Println("It loosens nothing.")
		return
	}
	fmt.Println("It loosens your policy:")
	for _, l := range loosenings {
		fmt.Printf("  %s: %s\n", display.Line(l.Origin), display.Line(l.What))
		if l.Match != nil {
			fmt.Println("      for", display.Line(config.Line(l.Match)))
		}
	}
}
