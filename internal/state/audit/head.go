package audit

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// headDepth is how many unchained lines are looked through for the last chained one.
const headDepth = 100_000

// A head names one chained entry. Through the links, its digest covers the chained entries before it.
type head struct {
	day    time.Time
	seq    int
	digest string
}

func parseHead(text string) (head, error) {
	if parts := strings.Split(strings.ToLower(strings.TrimSpace(text)), ":"); len(parts) == 3 {
		day, dayErr := time.Parse(time.DateOnly, parts[0])
		seq, seqErr := strconv.Atoi(parts[1])
		if dayErr == nil && seqErr == nil && seq > 0 && len(parts[2]) == len(digest(nil)) {
			return head{day, seq, parts[2]}, nil
		}
	}
	return head{}, fmt.Errorf("%q is not the head of a log, which is DAY:NUMBER:DIGEST as in log_head of "+
		"mcpwall status --json", text)
}

// isIn reports whether the log in dir still holds the entry.
func (h head) isIn(dir string) (bool, error) {
	missing, err := dayBackward(dir, h.day, func(line []byte, _ time.Time, _ int64) bool {
		return digest(line) != h.digest
	})
	return !missing, err
}

// Head returns a name for the newest chained entry in dir, as DAY:NUMBER:DIGEST, or "" if there is none.
func Head(dir string) (string, error) {
	// A file from a clock that once ran ahead would otherwise stay the newest.
	return headBefore(dir, dayOf(time.Now()).Add(oneDay))
}

// headBefore is Head for the days before end.
func headBefore(dir string, end time.Time) (text string, err error) {
	lines := 0
	err = linesBackward(dir, end.After, func(line []byte, day time.Time, _ int64) bool {
		if seq := seqOf(line); seq > 0 {
			text = fmt.Sprintf("%s:%d:%s", day.Format(time.DateOnly), seq, digest(line))
		}
		lines++
		return text == "" && lines < headDepth
	})
	return text, err
}
