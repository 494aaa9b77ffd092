package audit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/state"
)

const (
	fileLayout = "2006-01-02.jsonl"
	oneDay     = 24 * time.Hour
	// folderDepth is how far below a folder Folders looks: enough for MACHINE/USER/logs.
	folderDepth = 3
)

func dayOf(t time.Time) time.Time { return t.UTC().Truncate(oneDay) }

func fileName(day time.Time) string { return day.Format(fileLayout) }

// days returns the days that have a file in dir, oldest first.
func days(dir string) ([]time.Time, error) {
	if found, err := state.Exists(dir); !found {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	var found []time.Time
	for _, file := range files {
		if day, err := time.Parse(fileLayout, file.Name()); err == nil && !file.IsDir() {
			found = append(found, day)
		}
	}
	return found, err
}

// Folders returns the folders at or below root that hold a log, relative to root, which itself is "".
// A folder that cannot be read is an error, since it may hold a machine's log.
func Folders(root string) ([]string, error) { return foldersBelow(root, "", folderDepth) }

func foldersBelow(root, name string, depth int) (names []string, err error) {
	dir := filepath.Join(root, name)
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	hasLog := false
	for _, file := range files {
		isFolder := file.IsDir()
		if file.Type() == fs.ModeSymlink {
			target, err := os.Stat(filepath.Join(dir, file.Name()))
			isFolder = err == nil && target.IsDir()
		}
		if !isFolder {
			_, err := time.Parse(fileLayout, file.Name())
			hasLog = hasLog || err == nil
		} else if depth > 0 && file.Name() != "lost+found" {
			below, err := foldersBelow(root, filepath.Join(name, file.Name()), depth-1)
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		}
	}
	if hasLog {
		names = slices.Insert(names, 0, name)
	}
	return names, nil
}

// openDay opens a day's file for reading. The file is nil if it has been deleted since it was
// listed, or is no regular file: reading a pipe or a device might never end.
func openDay(dir string, day time.Time) (*os.File, fs.FileInfo, error) {
	path := filepath.Join(dir, fileName(day))
	info, err := os.Stat(path)
	var file *os.File
	if err == nil && info.Mode().IsRegular() {
		file, err = os.Open(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return file, info, err
}

// A lineVisitor is given a line, the day of its file and where it starts there. It returns whether to go on.
type lineVisitor func(line []byte, day time.Time, start int64) bool

// linesBackward visits the lines of the days that are wanted, newest first.
func linesBackward(dir string, wanted func(day time.Time) bool, visit lineVisitor) error {
	all, err := days(dir)
	if err != nil {
		return err
	}
	for _, day := range slices.Backward(all) {
		if !wanted(day) {
			continue
		}
		if more, err := dayBackward(dir, day, visit); err != nil || !more {
			return err
		}
	}
	return nil
}

func anyDay(time.Time) bool { return true }

// dayBackward visits the lines of one day, last first. It returns false if the visitor did.
func dayBackward(dir string, day time.Time, visit lineVisitor) (more bool, err error) {
	file, info, err := openDay(dir, day)
	if file == nil {
		return true, err
	}
	defer file.Close()
	more = true
	err = backward(file, info.Size(), maxLine, func(line []byte, start int64) bool {
		more = visit(line, day, start)
		return more
	})
	return more, err
}
