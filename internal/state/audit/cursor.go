package audit

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A fileKey names a day's file. The folder is relative to the Reader's.
type fileKey struct {
	folder string
	day    time.Time
}

// A dayFile is how far a Reader has got in one file.
type dayFile struct {
	fileKey
	info       fs.FileInfo // as last read; nil before that
	offset     int64
	skipped    int  // lines before offset that are no entries
	unfinished bool // what follows offset is part of a line
}

// A cursor reads on in a dayFile, up to the size that the file had when it was opened.
type cursor struct {
	*dayFile
	file   *os.File
	lines  *lineReader
	record Record // the one that next found
}

// open returns a cursor, or nil if the file has nothing new.
func (f *dayFile) open(root string) (*cursor, error) {
	file, info, err := openDay(filepath.Join(root, f.folder), f.day)
	if file == nil {
		return nil, err
	}
	switch {
	case info.Size() < f.offset || f.info != nil && !os.SameFile(info, f.info):
		f.offset = 0 // emptied or replaced
	case f.info != nil && info.Size() == f.info.Size():
		return nil, file.Close()
	}
	f.info, f.unfinished = info, false
	unread := io.NewSectionReader(file, f.offset, info.Size()-f.offset)
	return &cursor{dayFile: f, file: file, lines: newLineReader(unread)}, nil
}

// next moves to the next entry that is wanted, and reports whether there is one.
func (c *cursor) next(wants func(*Entry) bool) (bool, error) {
	for c.offset < c.info.Size() {
		line, size, err := c.lines.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		record, ok := parse(line)
		if !ok && err != nil {
			c.unfinished = true // its writer may not be done
			break
		}
		c.offset += size
		c.record = record
		c.record.Machine = filepath.ToSlash(c.folder)
		if ok && wants(&c.record.Entry) {
			return true, nil
		}
		if !ok && !isBlank(line) {
			c.skipped++
		}
	}
	return false, nil
}
