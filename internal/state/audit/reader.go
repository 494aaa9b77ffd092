package audit

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"time"
)

// A Reader streams the entries of a log in the order they were written, in memory that does not
// grow with their number. It remembers how far it got, so reading again gives what has been added since.
type Reader struct {
	Dir        string
	Subfolders bool              // also read the logs in the Folders below Dir, merged by time
	Since      time.Time         // older entries are left out
	Keep       func(*Entry) bool // nil keeps all

	firstDay map[string]time.Time // by folder: files of earlier days are not read
	files    map[fileKey]*dayFile
	skipped  int // lines that Tail passed and that are no entries
	surplus  int // entries that Read is to drop, since Tail found too many in all folders together
}

// Skipped returns the number of lines met that were torn, too long or no audit entry.
func (r *Reader) Skipped() int {
	n := r.skipped
	for _, file := range r.files {
		n += file.skipped
		if file.unfinished {
			n++
		}
	}
	return n
}

// Tail moves a new Reader to its last n entries (at least one), without reading what lies before them.
// It reports whether that leaves any out.
func (r *Reader) Tail(n int) (more bool, err error) {
	folders, err := r.folders()
	if err != nil {
		return false, err
	}
	r.firstDay = map[string]time.Time{}
	total := 0
	for _, folder := range folders {
		found, hasMore, err := r.tailFolder(folder, n)
		if err != nil {
			return false, err
		}
		total, more = total+found, more || hasMore
	}
	r.surplus = max(0, total-n)
	return more || r.surplus > 0, nil
}

// tailFolder makes Read start at the last n wanted entries of one folder, or else at its newest entry.
func (r *Reader) tailFolder(folder string, n int) (found int, more bool, err error) {
	var (
		startDay time.Time
		offset   int64
		skipped  int // before that start, where Read will not come
	)
	err = linesBackward(filepath.Join(r.Dir, folder), r.wantsDay, func(line []byte, day time.Time, start int64) bool {
		record, ok := parse(line)
		switch wanted := ok && r.wants(&record.Entry); {
		case wanted && found == n:
			more = true
		case wanted:
			found++
			startDay, offset, skipped = day, start, 0
		case ok && startDay.IsZero():
			startDay, offset = day, start
		case !ok && !startDay.IsZero() && !isBlank(line):
			skipped++
		}
		return !more
	})
	r.firstDay[folder] = startDay
	r.file(folder, startDay).offset = offset
	r.skipped += skipped
	return found, more, err
}

// Read calls each with every entry not read yet, and stops at its first error.
func (r *Reader) Read(each func(*Record) error) error {
	folders, err := r.folders()
	if err != nil {
		return err
	}
	byDay := map[time.Time][]*dayFile{}
	for _, folder := range folders {
		all, err := days(filepath.Join(r.Dir, folder))
		if err != nil {
			return err
		}
		for _, day := range all {
			if !day.Before(r.firstDay[folder]) && r.wantsDay(day) {
				byDay[day] = append(byDay[day], r.file(folder, day))
			}
		}
	}
	for _, day := range slices.SortedFunc(maps.Keys(byDay), time.Time.Compare) {
		if err := r.readDay(byDay[day], each); err != nil {
			return err
		}
	}
	return nil
}

// readDay merges one day's files by time. The entries of each keep their order.
func (r *Reader) readDay(files []*dayFile, each func(*Record) error) error {
	var queue []*cursor // those that hold an entry, the earliest first
	advance := func(c *cursor) error {
		found, err := c.next(r.wants)
		if found {
			at, _ := slices.BinarySearchFunc(queue, c, func(a, b *cursor) int {
				return cmp.Or(a.record.Time.Compare(b.record.Time), cmp.Compare(a.folder, b.folder))
			})
			queue = slices.Insert(queue, at, c)
		}
		return err
	}
	for _, file := range files {
		c, err := file.open(r.Dir)
		if c != nil {
			defer c.file.Close()
			err = advance(c)
		}
		if err != nil {
			return err
		}
	}
	for len(queue) > 0 {
		c := queue[0]
		queue = slices.Delete(queue, 0, 1)
		if r.surplus > 0 {
			r.surplus--
		} else if err := each(&c.record); err != nil {
			return err
		}
		if err := advance(c); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) folders() ([]string, error) {
	if r.Subfolders {
		return Folders(r.Dir)
	}
	return []string{""}, nil
}

func (r *Reader) file(folder string, day time.Time) *dayFile {
	if r.files == nil {
		r.files = map[fileKey]*dayFile{}
	}
	key := fileKey{folder, day}
	if r.files[key] == nil {
		r.files[key] = &dayFile{fileKey: key}
	}
	return r.files[key]
}

func (r *Reader) wantsDay(day time.Time) bool { return !day.Before(dayOf(r.Since)) }

func (r *Reader) wants(e *Entry) bool {
	return !e.Time.Before(r.Since) && (r.Keep == nil || r.Keep(e))
}
