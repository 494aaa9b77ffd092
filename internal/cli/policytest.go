package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/policy/advise"
	"github.com/mcpwall/mcpwall/internal/policy/advise/policytest"
)

func newPolicyTestCommand() *cobra.Command {
	var flags policyFlags
	var strict bool
	cmd := &cobra.Command{
		Use:   "test [FILE|PACK…]",
		Short: "Run a policy's tests, and warn of rules that will not do what they seem to",
		Long: `Run the tests: of each file or pack, and warn of rules that will not do what they seem to.
Without arguments, test the policy in force. The exit status is 1 if a test fails,
and 2 if a policy does not load.`,
		RunE: func(_ *cobra.Command, args []string) error {
			suites, err := loadSuites(&flags, args)
			if err != nil {
				return err
			}
			if failed, warned := runSuites(suites); failed || warned && strict {
				return exitRefused
			}
			return nil
		},
	}
	flags.registerFiles(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "let warnings fail the run too")
	return cmd
}

// loadSuites loads each argument as a policy by itself, and the -c files as one.
func loadSuites(flags *policyFlags, args []string) ([]policytest.Suite, error) {
	src, err := flags.sources()
	if err != nil {
		return nil, err
	}
	var policies [][]string
	if len(args) == 0 || len(flags.files) > 0 {
		policies = append(policies, flags.files)
	}
	for _, arg := range args {
		policies = append(policies, []string{arg})
	}
	var suites []policytest.Suite
	for _, files := range policies {
		src.Files = files
		more, err := policytest.Load(src)
		if err != nil {
			return nil, err
		}
		for _, suite := range more {
			if !slices.ContainsFunc(suites, func(s policytest.Suite) bool { return s.Name == suite.Name }) {
				suites = append(suites, suite)
			}
		}
	}
	return suites, nil
}

func runSuites(suites []policytest.Suite) (failed, warned bool) {
	said := map[string]bool{} // a file may be part of several suites
	for _, suite := range suites {
		for _, warning := range slices.Concat(advise.Warnings(suite.Policy), advise.Lint(suite.Policy)) {
			if !said[warning] {
				said[warning] = true
				fmt.Println(paint(display.Yellow, "warning:"), display.Line(warning))
			}
		}
		failures := 0
		for _, c := range suite.Cases {
			if err := suite.Check(c); err != nil {
				failures++
				fmt.Printf("%s %s: %s\n     %s\n", paint(display.Red, "FAIL"), display.Line(c.Origin),
					display.Line(display.Clip(c.String(), 200)), display.Line(err.Error()))
			}
		}
		failed = failed || failures > 0
		if len(suite.Cases) == 0 {
			fmt.Printf("%s: no tests\n", display.Line(suite.Name))
		} else {
			fmt.Printf("%s: %d passed, %d failed\n", display.Line(suite.Name), len(suite.Cases)-failures, failures)
		}
	}
	return failed, len(said) > 0
}
