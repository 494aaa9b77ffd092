package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/config"
)

func newPolicyShowCommand() *cobra.Command {
	var flags policyFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show",
		Short: "Print the merged policy, and where each setting and rule comes from",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, err := flags.load()
			if err != nil {
				return err
			}
			explanation := advise.Explain(p)
			if asJSON {
				return printPolicyJSON(explanation)
			}
			return printPolicy(explanation)
		},
	}
	flags.registerFiles(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printPolicyJSON(v advise.Explanation) error {
	text, err := config.ToJSON(v)
	if err != nil {
		return err
	}
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(json.RawMessage(display.JSON(text)))
}

func printPolicy(v advise.Explanation) error {
	heading := func(text string) { fmt.Printf("\n%s\n", paint(display.Bold, text)) }
	fmt.Println("Project:", display.Line(cmp.Or(v.Project, "none; set one with --project-dir")))
	fmt.Println("Digest: ", v.Digest)

	var errs []error
	heading("Files")
	for _, f := range v.Files {
		note := ""
		if f.OnlyTightens {
			note = " (not trusted: only what is stricter counts)"
		}
		fmt.Printf("  %-8s %s%s\n", f.Layer, display.Line(f.Name), note)
		errs = append(errs, printIndented(config.Document{
			Settings: config.Settings{UnlistedServers: f.UnlistedServers},
			Servers:  f.Servers, Labels: f.Labels, Tools: f.Tools, Secrets: f.Secrets,
		}))
	}

	heading("Settings")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, s := range v.Settings {
		origin := cmp.Or(s.Origin, "default")
		fmt.Fprintf(table, "  %s\t%s\t%s\n", display.Line(s.Key), display.Line(s.Value), display.Line(origin))
	}
	fmt.Fprintf(table, "  secrets.builtin\t%t\n", v.BuiltinSecrets)
	errs = append(errs, table.Flush())

	printRules := func(title string, rules []advise.ExplainedRule) {
		if len(rules) > 0 {
			heading(title + " (the first match in each file counts)")
		}
		for _, r := range rules {
			name, origin := display.Line(r.Name), display.Line(r.Origin)
			fmt.Printf("  %-8s %s  %s\n", r.Action, paint(display.Bold, name), paint(display.Dim, origin))
			errs = append(errs, printIndented(r.Body))
		}
	}
	printRules("Rules", v.Rules)
	printRules("Outbound rules", v.Outbound)
	return errors.Join(errs...)
}

// printIndented prints a part of a policy below the line that it belongs to.
func printIndented[T any](part T) error {
	text, err := config.YAML(part)
	if text != "{}\n" {
		for line := range strings.Lines(display.Lines(text)) {
			fmt.Print("           ", line)
		}
	}
	return err
}
