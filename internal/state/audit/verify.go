package audit

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"
)

// UnknownRetention tells Verify that the oldest days may be gone, whatever their age.
const UnknownRetention = -1

// maxFaults is how many faults of one log are listed.
const maxFaults = 10

// A Verification is what Verify found in one folder.
type Verification struct {
	Chained    int
	Unchained  int // whole entries without a link
	Unreadable int // lines that are torn, or no entry

	Faults     []Fault // the first few
	FaultCount int
	GoneBefore string // the name of the file that the oldest chained entry follows, if that has expired
}

// A Fault is a chained entry that does not fit what stands before it.
type Fault struct {
	Path   string
	Line   int
	Reason string
}

// Verify checks every link of the log in dir. The oldest days may be gone if retentionDays explains it.
func Verify(dir string, retentionDays int) (Verification, error) {
	all, err := days(dir)
	v := verifier{dir: dir, days: all, retentionDays: retentionDays}
	for i := 0; err == nil && i < len(all); i++ {
		err = v.verifyDay(all[i])
	}
	return v.Verification, err
}

// VerifyHead checks that one of the logs in dirs still holds the entry that Head once named. If none
// does, it returns a Fault whose Path is only the file's name.
func VerifyHead(dirs []string, text string) (*Fault, error) {
	h, err := parseHead(text)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if found, err := h.isIn(dir); found || err != nil {
			return nil, err
		}
	}
	const reason = "the entry that the head names is gone or changed: " +
		"the log was cut or rewritten, or that day has expired"
	return &Fault{fileName(h.day), h.seq, reason}, nil
}

type verifier struct {
	Verification
	dir           string
	days          []time.Time
	retentionDays int
}

func (v *verifier) verifyDay(day time.Time) error {
	file, info, err := openDay(v.dir, day)
	if file == nil {
		return err
	}
	defer file.Close()
	lines := newLineReader(io.LimitReader(file, info.Size()))
	expected, followsUnchained := link{seq: 1}, false
	for number := 1; ; number++ {
		line, size, err := lines.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if size == 0 {
			return nil
		}
		if isBlank(line) {
			continue
		}
		seq := expected.seq
		record, ok := parse(line)
		chained := ok && record.link.seq > 0
		switch {
		case chained:
			reason := mismatch(record.link, expected, followsUnchained)
			if reason == "" && record.link.prevDay != "" {
				reason, err = v.checkDayBefore(record.link.prevDay)
				if err != nil {
					return err
				}
			}
			v.addFault(Fault{filepath.Join(v.dir, fileName(day)), number, reason})
			v.Chained++
			seq = record.link.seq // so that one fault is not found again in every later line
		case ok:
			v.Unchained++
		default:
			v.Unreadable++
		}
		expected, followsUnchained = after(line, seq), ok && !chained
	}
}

// addFault counts a fault, unless it has no reason.
func (v *verifier) addFault(f Fault) {
	if f.Reason == "" {
		return
	}
	v.FaultCount++
	if len(v.Faults) < maxFaults {
		v.Faults = append(v.Faults, f)
	}
}

// mismatch says why a link is not the expected one, or returns "".
func mismatch(got, expected link, followsUnchained bool) string {
	numbers := fmt.Sprintf("entry %d stands where %d should", got.seq, expected.seq)
	switch {
	case got.seq > expected.seq:
		return numbers + ", so lines before it were removed or moved"
	case got.seq < expected.seq && followsUnchained:
		return numbers + ", so the unchained line before it was added, or written at the same instant without the lock"
	case got.seq < expected.seq:
		return numbers + ", so lines before it were added or moved"
	case got.prev != expected.prev:
		return "the line before this one is not what was written there"
	}
	return ""
}

// checkDayBefore says why the entry that a day's chain goes on from is not as it should be, or returns "".
func (v *verifier) checkDayBefore(text string) (reason string, err error) {
	h, err := parseHead(text)
	if err != nil {
		return "its link to the day before is damaged", nil
	}
	name := fileName(h.day)
	if slices.ContainsFunc(v.days, h.day.Equal) {
		if found, err := h.isIn(v.dir); found || err != nil {
			return "", err
		}
		return fmt.Sprintf("it follows entry %d of %s, which is gone or changed", h.seq, name), nil
	}
	switch {
	case v.Chained > 0:
		return fmt.Sprintf("it follows %s, which is gone although older days are not", name), nil
	case v.retentionDays != UnknownRetention && !expired(h.day, dayOf(time.Now()), v.retentionDays):
		return fmt.Sprintf("it follows %s, which is gone although log_retention_days would keep it", name), nil
	}
	v.GoneBefore = name
	return "", nil
}
