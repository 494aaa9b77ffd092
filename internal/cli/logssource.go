package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/report"
	"github.com/mcpwall/mcpwall/internal/state"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// A logSource is the flags that say which log a command reads, and from when on.
type logSource struct {
	policy     policyFlags
	dir, since string
}

func (s *logSource) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.dir, "dir", "",
		"read the logs in `DIR`, and in a folder for each machine below it (default: the policy's log_dir)")
	s.policy.registerFiles(cmd)
}

func (s *logSource) open() (*audit.Reader, error) {
	reader, _, err := s.find()
	if err == nil && s.since != "" {
		reader.Since, err = report.ParseSince(s.since, time.Now())
	}
	return reader, err
}

// find returns a reader of the log, and its log_retention_days or else audit.UnknownRetention. It finds
// the log even when the policy is broken, which is when people most want to read it.
func (s *logSource) find() (reader *audit.Reader, retentionDays int, err error) {
	if s.dir != "" {
		_, err := os.Stat(s.dir)
		return &audit.Reader{Dir: s.dir, Subfolders: true}, audit.UnknownRetention, err
	}
	p, err := s.policy.load()
	if err == nil {
		return &audit.Reader{Dir: p.Settings().LogDir}, p.Settings().LogRetentionDays, nil
	}
	home, homeErr := app.Home()
	if homeErr != nil {
		return nil, 0, errors.Join(err, homeErr)
	}
	dir := filepath.Join(state.Dir(home), "logs")
	warn(fmt.Sprintf("%v\nThe policy does not load, so this is the log in %s; --dir reads another.", err, dir))
	return &audit.Reader{Dir: dir}, audit.UnknownRetention, nil
}
