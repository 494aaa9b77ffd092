package audit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// recheckAfter is how long an open file is trusted to be in place and to end in a whole line.
// Looking costs more than writing, so a burst of unchained entries shares one look.
const recheckAfter = 100 * time.Millisecond

// A writer appends entries to the day's file, beside the writers of other processes.
type writer struct {
	settings Settings
	lock     *folderLock
	useLock  bool
	pruning  sync.WaitGroup

	file    *os.File
	opened  fs.FileInfo // identifies file
	checked time.Time   // when file was last looked at; zero after a failure
	line    []byte

	// next is the link for the next entry, as long as the file still has the size nextAt.
	next   link
	nextAt int64
}

func newWriter(s Settings) *writer { return &writer{settings: s, lock: newFolderLock(s.Dir)} }

// append writes an entry. One that cannot be chained is still written, with a note that says why.
func (w *writer) append(e *Entry) error {
	recheck := !dayOf(e.Time).Equal(dayOf(w.checked)) || e.Time.Sub(w.checked).Abs() >= recheckAfter
	if recheck {
		w.useLock = w.settings.Chain || w.lock.exists() // an unchained entry must not break another's link
	}
	chain := w.settings.Chain
	if w.useLock {
		if err := w.lock.take(); err == nil {
			defer w.lock.release()
		} else if chain {
			chain = false
			e.addNote("This entry is not chained: " + err.Error())
		}
	}
	err := w.write(e, recheck || w.useLock, chain)
	if err != nil {
		w.checked, w.next = time.Time{}, link{}
	} else if recheck {
		w.checked = e.Time
	}
	return err
}

func (w *writer) write(e *Entry, recheck, chain bool) (err error) {
	w.line = w.line[:0]
	var size int64
	if recheck {
		size, err = w.openFile(dayOf(e.Time))
		if err != nil {
			return err
		}
		if w.isTorn(size) {
			w.line = append(w.line, '\n')
		}
	}
	if chain {
		w.setLink(e, size)
	}
	w.line = e.appendJSON(w.line)
	if e.link.seq > 0 {
		w.next, w.nextAt = after(w.line, e.link.seq), size+int64(len(w.line))
	}
	_, err = w.file.Write(w.line)
	return err
}

// setLink links an entry to the end of the file, which has the given size. The lock must be held.
func (w *writer) setLink(e *Entry, size int64) {
	if w.next.seq > 0 && size == w.nextAt {
		e.link = w.next
		return
	}
	next, hasChain, err := nextLink(w.file, size)
	if err != nil {
		e.addNote("This entry is not chained: " + err.Error())
		return
	}
	e.link = next
	if !hasChain {
		e.link.prevDay, err = headBefore(w.settings.Dir, dayOf(e.Time))
		if err != nil {
			e.addNote("This entry is not chained to the day before: " + err.Error())
		}
	}
}

// addNote leaves the caller's slice as it is.
func (e *Entry) addNote(note string) { e.Notes = slices.Concat([]string{note}, e.Notes) }

// openFile makes w.file the file that now has the day's name, and returns its size.
func (w *writer) openFile(day time.Time) (int64, error) {
	path := filepath.Join(w.settings.Dir, fileName(day))
	if w.file != nil {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, w.opened) {
			return info.Size(), nil
		}
		_ = w.closeFile()
	}
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(w.settings.Dir, 0o700)
		if err == nil {
			file, err = os.OpenFile(path, flags, 0o600)
		}
	}
	if err != nil {
		return 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return 0, errors.Join(err, file.Close())
	}
	if info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		_ = file.Chmod(0o600) // the TypeScript mcpwall leaves its files readable by all
	}
	w.file, w.opened, w.next = file, info, link{}
	if s := w.settings; s.RetentionDays > 0 {
		w.pruning.Go(func() { prune(s.Dir, day, s.RetentionDays) })
	}
	return info.Size(), nil
}

// isTorn reports whether the file ends in part of a line, left by a full disk or a power cut.
func (w *writer) isTorn(size int64) bool {
	var last [1]byte
	if _, err := w.file.ReadAt(last[:], size-1); err != nil || last[0] == '\n' {
		return false
	}
	// Another process may be half way through its append. An empty one waits for that, and
	// then the file has grown.
	_, _ = w.file.Write(nil)
	info, err := w.file.Stat()
	return err == nil && info.Size() == size
}

func (w *writer) closeFile() error {
	if w.file == nil {
		return nil
	}
	err := w.file.Close()
	w.file, w.checked = nil, time.Time{}
	return err
}

func (w *writer) close() error {
	w.pruning.Wait()
	return w.closeFile()
}
