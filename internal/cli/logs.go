package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/report"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

const (
	defaultLogLimit = 50
	followInterval  = 200 * time.Millisecond
)

type logsFlags struct {
	source                            logSource
	filter                            report.Filter
	html                              string
	limit                             uint
	all, project, follow, json, stats bool
}

func newLogsCommand() *cobra.Command {
	var f logsFlags
	cmd := &cobra.Command{
		Use:   "logs",
		Short: "Show what the agent did, and what was refused and why",
		Example: `  mcpwall logs --project --since today    what did the agent do here today?
  mcpwall logs --action deny -n 1         why was that refused, and how do I allow it?
  mcpwall logs --follow
  mcpwall logs --since 7d --stats
  mcpwall logs --html report.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.all, "all", false, "also list handshakes, listings and plain replies")
	flags.BoolVar(&f.project, "project", false, "only the project that the working directory is in")
	flags.BoolVarP(&f.follow, "follow", "f", false, "keep printing entries as they come")
	flags.UintVarP(&f.limit, "limit", "n", 0,
		"only the last `N` entries, 0 for all (default: 50 in a listing without --since)")
	flags.StringVar(&f.source.since, "since", "",
		"only entries since `WHEN`: 30m, 2h, 7d, today, yesterday, 14:30 or 2026-03-14")
	flags.StringVar(&f.filter.Server, "server", "", "only servers that match `GLOB`")
	flags.StringVar(&f.filter.Tool, "tool", "", "only tools that match `GLOB`")
	flags.StringVar(&f.filter.Rule, "rule", "", "only rules that match `GLOB`")
	flags.StringSliceVar(&f.filter.Actions, "action", nil, "only these `ACTIONS`: "+strings.Join(report.Actions, ", "))
	flags.BoolVar(&f.json, "json", false, "print JSON, an entry a line")
	flags.BoolVar(&f.stats, "stats", false, "print totals by server, tool, rule, file, program and host")
	flags.StringVar(&f.html, "html", "", "write a self-contained web page to `FILE`")
	f.source.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("follow", "stats", "html")
	cmd.MarkFlagsMutuallyExclusive("json", "html")
	cmd.AddCommand(newLogsVerifyCommand())
	return cmd
}

func (f *logsFlags) run(cmd *cobra.Command) error {
	listing := !f.json && !f.stats && f.html == ""
	f.filter.HideRoutine = listing && !f.all
	impliedLimit := listing && f.source.since == "" && !cmd.Flags().Changed("limit")
	if impliedLimit {
		f.limit = defaultLogLimit
	}
	reader, err := f.reader()
	if err != nil {
		return err
	}
	if f.limit > 0 {
		more, err := reader.Tail(int(min(f.limit, math.MaxInt)))
		if err != nil {
			return err
		}
		if more && impliedLimit {
			warn(fmt.Sprintf("showing the last %d entries; --limit 0 shows all", f.limit))
		}
	}

	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	var entries int
	switch {
	case f.html != "":
		entries, err = f.writePage(reader, cmd.Flags())
	case f.stats:
		entries, err = f.printStats(reader, out)
	default:
		entries, err = f.printEntries(reader, out)
	}
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	if entries == 0 {
		f.warnNoEntries(reader)
	}
	warnSkipped(reader.Skipped())
	return nil
}

func (f *logsFlags) reader() (*audit.Reader, error) {
	reader, err := f.source.open()
	if err != nil {
		return nil, err
	}
	if f.project {
		project, err := reader.NearestProject(cmp.Or(f.source.policy.projectDir, "."))
		if err != nil {
			return nil, err
		}
		if project.Dir == "" {
			warn("no folder at or above this one has entries, so these are the entries without a project")
		} else {
			warn("project " + display.Line(project.Dir))
		}
		f.filter.Project = &project
	}
	reader.Keep, err = f.filter.Compile()
	return reader, err
}

func (f *logsFlags) printEntries(reader *audit.Reader, out *bufio.Writer) (entries int, err error) {
	listing := report.Listing{Out: out, Painter: display.PainterFor(os.Stdout), Zone: time.Local}
	printEntry := func(r *audit.Record) error {
		entries++
		if f.json {
			return printJSONLine(out, r.JSON)
		}
		return listing.Add(r)
	}
	if f.follow {
		warn("following " + reader.Dir + "; Ctrl-C ends that")
	}
	for told := 0; ; time.Sleep(followInterval) {
		if err := cmp.Or(reader.Read(printEntry), out.Flush()); err != nil || !f.follow {
			return entries, err
		}
		warnSkipped(reader.Skipped() - told)
		told = reader.Skipped()
	}
}

func (f *logsFlags) printStats(reader *audit.Reader, out *bufio.Writer) (entries int, err error) {
	var stats report.Stats
	if err := reader.Read(stats.Add); err != nil {
		return 0, err
	}
	summary := stats.Summary()
	if f.json {
		text, err := json.Marshal(summary)
		return summary.Total.Entries, cmp.Or(err, printJSONLine(out, text))
	}
	if summary.Total.Entries > 0 {
		summary.Print(out, display.PainterFor(os.Stdout), time.Local)
	}
	return summary.Total.Entries, nil
}

func printJSONLine(out *bufio.Writer, text []byte) error {
	_, err := out.Write(display.JSON(text))
	return cmp.Or(err, out.WriteByte('\n'))
}

func (f *logsFlags) warnNoEntries(reader *audit.Reader) {
	message := "no matching entries in " + reader.Dir
	switch empty := logIsEmpty(reader); {
	case empty && reader.Skipped() > 0: // The count of skipped lines follows, and is the cause.
	case empty:
		message += "; nothing has been logged there, and mcpwall status shows what is protected"
	case f.filter.HideRoutine:
		message += "; --all adds handshakes, listings and plain replies"
	}
	warn(message)
}

// logIsEmpty reports whether a reader's log has no entry, whatever its filters.
func logIsEmpty(reader *audit.Reader) bool {
	empty := true
	whole := audit.Reader{Dir: reader.Dir, Subfolders: reader.Subfolders}
	_, err := whole.Tail(1)
	err = cmp.Or(err, whole.Read(func(*audit.Record) error {
		empty = false
		return nil
	}))
	return empty && err == nil
}

func warnSkipped(lines int) {
	if lines == 1 {
		warn("skipped 1 line that is not a whole audit entry")
	} else if lines > 1 {
		warn(fmt.Sprintf("skipped %d lines that are not whole audit entries", lines))
	}
}
