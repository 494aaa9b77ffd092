package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/entry/dryrun"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

type checker struct {
	policyFlags
	input   string
	asJSON  bool
	session *dryrun.Session
	exit    error // the worst exit status so far, or nil
}

func newCheckCommand() *cobra.Command {
	var c checker
	cmd := &cobra.Command{
		Use:   "check [TOOL key=value…]",
		Short: "Say what the policy would do with a call or a reply",
		Long: `Check judges messages as the proxy would, and sends and logs nothing. Give a tool and its
arguments, or JSON-RPC requests, replies, batches or JSON Lines with --input or on standard input.

It exits with 0 if everything passes, 1 if anything is denied, asked about, redacted or truncated,
and 2 for bad input or a bad policy.`,
		Example: `  mcpwall check read_file path=~/.ssh/id_ed25519
  mcpwall check run_command 'command=git push -f'
  mcpwall check read_multiple_files 'paths=["a.txt", ".env"]'
  mcpwall check < traffic.jsonl`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; put an argument that has spaces in quotes, as in 'command=ls -l'", err)
	})
	cmd.Flags().StringVar(&c.input, "input", "", "the messages to check, as `JSON`")
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print one JSON object for each message")
	return cmd
}

func (c *checker) run(cmd *cobra.Command, args []string) error {
	p, err := c.load()
	if err != nil {
		return err
	}
	c.session = dryrun.New(app.DryRunGate(p.Policy, c.name), c.report)
	switch given := cmd.Flags().Changed("input"); {
	case given && len(args) > 0:
		return errors.New("give either a tool and its arguments or --input, not both")
	case given:
		err = c.session.Read(strings.NewReader(c.input))
	case len(args) > 0:
		err = c.call(args[0], args[1:])
	case term.IsTerminal(int(os.Stdin.Fd())):
		c.interview()
	default:
		err = c.session.Read(os.Stdin)
	}
	return cmp.Or(err, c.exit)
}

// call judges one call. A message, a file or an argument in the place of the tool's name would pass
// as a call that does nothing, so it is refused.
func (c *checker) call(tool string, pairs []string) error {
	info, err := os.Stat(tool)
	switch {
	case strings.HasPrefix(tool, "{") || strings.HasPrefix(tool, "["):
		return errors.New("JSON goes after --input, or on standard input")
	case len(pairs) == 0 && err == nil && !info.IsDir() && strings.ContainsAny(tool, `./\`):
		return fmt.Errorf("%q is a file, not a tool; to check the messages in it, run mcpwall check < FILE", tool)
	case tool == "" || strings.Contains(tool, "=") || len(pairs) == 0 && strings.Contains(tool, " "):
		return errors.New("the tool's name comes first, as in: mcpwall check run_command 'command=cat notes.txt'")
	}
	return c.session.Call(tool, pairs)
}

// interview asks for one call after another, until an empty tool name or the end of input.
func (c *checker) interview() {
	for {
		tool, err := prompt("Tool (Enter to stop):")
		var pairs []string
		for pair := tool; err == nil && pair != ""; {
			pair, err = prompt("  key=value (Enter when done):")
			if pair != "" {
				pairs = append(pairs, pair)
			}
		}
		if tool == "" || err != nil {
			return
		}
		if err := c.call(tool, pairs); err != nil {
			warn(err.Error())
		}
		fmt.Println()
	}
}

func (c *checker) report(r dryrun.Report) {
	if r.Err != nil {
		warn(r.Err.Error())
		c.exit = exitBadInput
		return
	}
	if r.Doubt != "" {
		warn(display.Line(r.Doubt))
	}
	if !r.Passes() && c.exit == nil {
		c.exit = exitRefused
	}
	if c.asJSON {
		printReportJSON(r)
	} else {
		printReport(r)
	}
}

func printReport(r dryrun.Report) {
	action := r.Action
	if action == policy.Hide {
		action = policy.Deny
	}
	word, color := audit.Label(action.String())
	subject := strings.TrimSpace(r.Method + " " + r.Tool)
	if r.Outbound {
		subject += " (from the server)"
	}
	fmt.Println(paint(color, word), display.Line(subject))
	detail := func(title, text string) {
		if text != "" {
			fmt.Printf("  %s%s\n", title, display.Line(text))
		}
	}
	detail("Rule: ", r.Rule)
	if r.Rule == "" {
		detail("", "No rule matched.")
	}
	detail("From: ", r.Origin)
	detail("Matched: ", r.Matched)
	detail("Does: ", strings.Join(r.Does, ", "))
	detail("Monitor mode; would: ", r.Would)
	if r.Action == policy.Hide {
		detail("", "The tool is hidden.")
	}
	detail("", r.Message)
	if r.Exception.Managed {
		detail("", "The rule is the administrator's, so no exception of yours can lift it.")
	}
	if exception := strings.TrimSpace(r.Exception.YAML); exception != "" {
		fmt.Printf("\nTo allow this, add to %s:\n\n%s\n\n", display.Line(r.Exception.File), display.Lines(exception))
	}
}

// A jsonReport is what `check --json` prints for one message.
type jsonReport struct {
	Action        string   `json:"action"`
	Rule          *string  `json:"rule"`
	Direction     string   `json:"direction"`
	Method        string   `json:"method"`
	Tool          string   `json:"tool,omitempty"`
	Origin        string   `json:"origin,omitempty"`
	Matched       string   `json:"matched,omitempty"`
	Message       string   `json:"message,omitempty"`
	Would         string   `json:"would,omitempty"`
	Does          []string `json:"does,omitempty"`
	Exception     string   `json:"exception,omitempty"`
	ExceptionFile string   `json:"exception_file,omitempty"`
	Managed       bool     `json:"managed,omitzero"`
}

func printReportJSON(r dryrun.Report) {
	out := jsonReport{
		Action: r.Action.String(), Direction: "inbound", Method: r.Method, Tool: r.Tool,
		Origin: r.Origin, Matched: r.Matched, Message: r.Message, Would: r.Would, Does: r.Does,
		Exception: r.Exception.YAML, ExceptionFile: r.Exception.File, Managed: r.Exception.Managed,
	}
	if r.Rule != "" {
		out.Rule = &r.Rule
	}
	if r.Outbound {
		out.Direction = "outbound"
	}
	text, _ := json.Marshal(out) // Nothing in a jsonReport can fail to encode.
	fmt.Printf("%s\n", display.JSON(text))
}
