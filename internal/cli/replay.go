package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/entry/replay"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/report"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

type replayFlags struct {
	log    logSource
	files  []string
	asJSON bool
}

func newReplayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay [-c POLICY]",
		Short: "Judge logged calls again, and show those whose verdict changes",
		Long: `Replay tries a policy on the calls in the log. It runs nothing and writes nothing. Without -c it
uses your policy as it is now. Calls of which the log holds too little are counted apart.

It exits with 0 if no verdict changes, 1 if any does, and 2 for a bad policy or log.`,
		Example: `  mcpwall replay -c strict --since 7d     what would a stricter pack have stopped?
  mcpwall replay -c new.yml --dir /srv/logs --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return f.run() },
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files, "config", "c", nil, "the policy `FILE` or pack to try (repeatable)")
	flags.StringVar(&f.log.since, "since", "",
		"only calls since `WHEN`: 30m, 2h, 7d, today, yesterday, 14:30 or 2026-03-14")
	flags.StringVar(&f.log.dir, "dir", "", "read the logs in `DIR`, and in a folder for each machine below it")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON object for each change")
	return cmd
}

func (f *replayFlags) run() error {
	a, err := app.New(app.Options{Files: f.files})
	if len(f.files) > 0 { // A policy that does not load is an error, also if the log is empty.
		a, _, err = loadApp(app.Options{Files: f.files})
	}
	if err != nil {
		return err
	}
	reader, err := f.log.open()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	session := replay.New(func(logged replay.Folders) (*load.Result, error) {
		sources := a.InProject(logged.Project).Sources // The policy is this user's, and "~" in it the caller's.
		sources.Machine = &paths.Env{
			Home: cmp.Or(logged.Home, a.Home), Project: logged.Project, Temp: sources.Env.Temp, FS: sources.Env.FS,
		}
		return load.Load(sources)
	})
	err = reader.Read(func(r *audit.Record) error {
		change, err := session.Judge(&r.Entry)
		if change != nil {
			_, err = out.WriteString(f.format(change))
		}
		return err
	})
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	warn(describeCounts(session.Counts, reader))
	if session.Changed > 0 {
		return exitRefused
	}
	return nil
}

// A jsonChange is what `replay --json` prints for one call.
type jsonChange struct {
	Time     time.Time      `json:"ts"`
	Hostname string         `json:"hostname,omitempty"`
	Project  string         `json:"project,omitempty"`
	Server   string         `json:"server"`
	Method   string         `json:"method"`
	Tool     string         `json:"tool"`
	Call     jsontext.Value `json:"call,omitzero"`
	Was      string         `json:"was"`
	WasRule  string         `json:"was_rule,omitempty"`
	Action   string         `json:"action"`
	Rule     *string        `json:"rule"`
	Matched  string         `json:"matched,omitempty"`
}

func (f *replayFlags) format(c *replay.Change) string {
	e, now := c.Entry, c.Now
	if f.asJSON {
		change := jsonChange{
			Time: e.Time, Hostname: e.Hostname, Project: e.Project, Server: e.Server, Method: e.Method, Tool: e.Tool,
			Call: e.Call, Was: c.Was.String(), WasRule: e.Rule, Action: now.Action.String(), Matched: now.Matched,
		}
		if now.Rule != "" {
			change.Rule = &now.Rule
		}
		text, _ := json.Marshal(change, jsontext.AllowInvalidUTF8(true)) // Its parts have been read as JSON.
		return string(display.JSON(text)) + "\n"
	}
	was, _ := audit.Label(c.Was.String())
	action, color := audit.Label(now.Action.String())
	why := "nothing stops it now; then it was " + report.Rule(e.Rule, e.Matched)
	if !now.Passes() {
		why = report.Rule(now.Rule, now.Matched)
	}
	return fmt.Sprintf("%s  %s → %s  %s\n    %s\n", e.Time.Local().Format(time.DateTime),
		was, paint(color, action), report.Call(e), why)
}

func describeCounts(c replay.Counts, reader *audit.Reader) string {
	total := c.Same + c.Changed + c.Undecided
	if total == 0 {
		return "the log in " + display.Line(reader.Dir) + " holds no calls of that time"
	}
	text := fmt.Sprintf("of %s, %d would change and %d would not", count(total, "call"), c.Changed, c.Same)
	if c.Undecided > 0 {
		text += fmt.Sprintf("; %d cannot be decided from what the log holds (see log_args)", c.Undecided)
	}
	if skipped := reader.Skipped(); skipped > 0 {
		text += "; " + count(skipped, "line") + " of the log could not be read"
	}
	return text
}
