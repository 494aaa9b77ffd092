package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

func newLogsVerifyCommand() *cobra.Command {
	var source logSource
	var heads []string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that no chained entry was changed, removed or moved",
		Long: `Verify checks the links that log_chain puts between entries. It names each FILE:LINE that does
not fit, and then exits 1.

Whoever can write the log can cut its end or rebuild the chain. To see that, keep log_head from
"mcpwall status --json" somewhere else, and give it to --head.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return verifyLogs(&source, heads) },
	}
	cmd.Flags().StringArrayVar(&heads, "head", nil, "also check that the entry `HEAD` is still there (repeatable)")
	source.register(cmd)
	return cmd
}

func verifyLogs(source *logSource, heads []string) error {
	reader, retentionDays, err := source.find()
	if err != nil {
		return err
	}
	dirs, err := logFolders(reader)
	if err != nil {
		return err
	}
	var lostHeads []audit.Fault
	for _, head := range heads {
		fault, err := audit.VerifyHead(dirs, head)
		if err != nil {
			return err
		}
		if fault != nil {
			lostHeads = append(lostHeads, *fault)
		}
	}
	faults := len(lostHeads)
	for _, dir := range dirs {
		result, err := audit.Verify(dir, retentionDays)
		if err != nil {
			return err
		}
		printVerification(dir, result)
		faults += result.FaultCount
	}
	printFaults(lostHeads)
	if found := len(heads) - len(lostHeads); found > 0 {
		fmt.Printf("Found %s.\n", count(found, "head"))
	}
	if faults > 0 {
		return exitRefused
	}
	return nil
}

// logFolders returns the path of each log that a reader covers.
func logFolders(reader *audit.Reader) ([]string, error) {
	if !reader.Subfolders {
		return []string{reader.Dir}, nil
	}
	dirs, err := audit.Folders(reader.Dir)
	if err == nil && len(dirs) == 0 {
		err = fmt.Errorf("there is no log in or below %s", reader.Dir)
	}
	for i := range dirs {
		dirs[i] = filepath.Join(reader.Dir, dirs[i])
	}
	return dirs, err
}

func printFaults(faults []audit.Fault) {
	for _, fault := range faults {
		fmt.Printf("%s:%d: %s\n", display.Line(fault.Path), fault.Line, fault.Reason)
	}
}

func printVerification(dir string, v audit.Verification) {
	printFaults(v.Faults)
	finding := "the chain is whole"
	switch {
	case v.FaultCount > 0:
		finding = "the chain is broken in " + count(v.FaultCount, "place")
	case v.Chained == 0:
		finding = "nothing is chained, so nothing was verified (log_chain: true starts a chain)"
	}
	fmt.Printf("%s: %s. Entries: %d chained, %d unchained.", display.Line(dir), finding, v.Chained, v.Unchained)
	if v.Unreadable > 0 {
		fmt.Printf(" Unreadable lines: %d.", v.Unreadable)
	}
	if v.GoneBefore != "" {
		fmt.Printf(" It goes on from %s, which is no longer there.", v.GoneBefore)
	}
	fmt.Println()
}
