package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/setup"
	"github.com/mcpwall/mcpwall/internal/setup/clients"
)

func newStatusCommand() *cobra.Command {
	var flags policyFlags
	var asJSON, check bool
	var require []string
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show which servers are protected, by which policy, and what is broken",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			required, err := setup.ParseRequired(require)
			if err != nil {
				return err
			}
			m, err := readMachine(&flags)
			if err != nil {
				return err
			}
			report := m.Status(required)
			if asJSON {
				err = printStatusJSON(report)
			} else {
				printStatus(report, m.Env)
			}
			if err == nil && (check || len(require) > 0) && !report.Passes() {
				return exitRefused
			}
			return err
		},
	}
	flags.registerProject(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if a server is unprotected or anything is broken")
	cmd.Flags().StringSliceVar(&require, "require", nil,
		"like --check, and also exit 1 if one of `hooks,managed,log` is missing or switched off")
	return cmd
}

func printStatusJSON(r *setup.Status) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		_, err = fmt.Printf("%s\n", display.JSON(text))
	}
	return err
}

func printStatus(r *setup.Status, env clients.Env) {
	var rows [][]string
	for _, s := range r.Servers {
		command := display.Clip(display.Line(s.Command), 100)
		row := append(serverColumns(s.Server), string(s.Kind), string(s.State), lastCall(s.LastCall), command)
		rows = append(rows, row)
	}
	if rows == nil {
		fmt.Print("No client on this machine has an MCP server.\n\n")
	}
	printStates([]string{"SERVER", "CLIENT", "SCOPE", "KIND", "STATE", "LAST CALL", "COMMAND"}, rows)
	printSandboxes(r, env)
	rows = nil
	for _, h := range r.Hooks {
		rows = append(rows, []string{h.Hooks.Client.Name, env.Short(h.File), string(h.State), lastCall(h.LastCall)})
	}
	printStates([]string{"HOOKS", "FILE", "STATE", "LAST CALL"}, rows)

	var files []string
	for _, file := range r.Policy {
		files = append(files, env.Short(file))
	}
	fmt.Println("Policy:", cmp.Or(strings.Join(files, ", "), "none that loads"))
	for _, note := range r.Notes {
		fmt.Println(paint(display.Yellow, "Note:"), display.Line(note))
	}
	for _, problem := range r.Problems {
		fmt.Println(paint(display.Red, "Problem:"), strings.ReplaceAll(display.Lines(problem), "\n", "\n  "))
	}
	if unprotected := r.In(setup.Unprotected); unprotected != nil {
		fmt.Print(count(len(unprotected), "server"), " unprotected.")
		if command := r.Remedy(); command != "" {
			fmt.Print(" To change that, run: ", command)
		}
		fmt.Println()
	} else if r.In(setup.TypeScript) != nil {
		fmt.Println("To switch from the TypeScript mcpwall, run: mcpwall init")
	} else if r.Passes() && !r.Protected {
		fmt.Println("Nothing is protected: no server and no hook runs mcpwall.")
	}
}

// printSandboxes prints the boxes of the servers that have any.
func printSandboxes(r *setup.Status, env clients.Env) {
	printed := false
	for _, row := range r.Servers {
		if row.Sandbox == nil {
			continue
		}
		fmt.Printf("Sandbox of %s:\n", row.Server)
		for _, box := range row.Sandbox.Boxes {
			fmt.Printf("  %s (%s)\n", display.Line(box.Text), env.Short(box.Origin))
		}
		if len(row.Sandbox.Boxes) > 1 {
			fmt.Println("  The server gets only what all of these allow.")
		}
		for _, sentence := range row.Sandbox.Missing {
			fmt.Println("  Not enforced:", sentence)
		}
		printed = true
	}
	if printed {
		fmt.Println()
	}
}

// printStates prints a table with its states in color, unless it has no rows.
func printStates(titles []string, rows [][]string) {
	if rows == nil {
		return
	}
	rows = slices.Insert(rows, 0, titles)
	lines := align(rows, func(row, column int, cell string) string {
		if row == 0 {
			return paint(display.Bold, cell)
		} else if titles[column] == "STATE" {
			return paint(stateColor(setup.State(cell)), cell)
		}
		return cell
	})
	fmt.Print(strings.Join(lines, "\n"), "\n\n")
}

func stateColor(state setup.State) display.Color {
	switch state {
	case setup.Protected, setup.Installed:
		return display.Green
	case setup.Unprotected, setup.Broken:
		return display.Red
	case setup.TypeScript, setup.Partial:
		return display.Yellow
	default:
		return display.Dim
	}
}

func lastCall(c *setup.Call) string {
	if c == nil {
		return "-"
	}
	tool := display.Clip(display.Line(c.Tool), 30)
	return fmt.Sprintf("%s %s (%s)", c.Time.Local().Format("2006-01-02 15:04"), tool, display.Line(c.Action))
}
