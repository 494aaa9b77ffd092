package undo

// This file puts a point back.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/state/undo/git"
)

// restoreTimeout bounds the wait for the store's lock. The restore itself takes as long as it needs.
const restoreTimeout = 30 * time.Second

// partialName is the name under which a file is written beside its place. Restores take turns, so
// one name is enough, and the next restore into that folder removes what a killed one left.
const partialName = ".mcpwall-undo-partial"

// Restored is the result of [Store.Restore].
type Restored struct {
	Changes []Change // Those that failed have become [Skip].
	SavedAs string   // the point that holds what was replaced, or ""
}

// Restore puts the selected part of a point back. It first saves what it replaces as a new point,
// and changes nothing if it cannot. Each file is then either as it was or restored, never in between.
func (s *Store) Restore(id string, selection Selection) (Restored, error) {
	ctx, cancel := context.WithTimeout(context.Background(), restoreTimeout)
	defer cancel()
	var result Restored
	err := s.locked(ctx, func() error { // The lock keeps the point from being swept away meanwhile.
		point, err := s.Point(id)
		if err != nil {
			return err
		}
		result.Changes, err = s.Plan(point, selection)
		if err != nil {
			return err
		}
		result.SavedAs, err = s.saveReplaced(point, result.Changes)
		if err != nil {
			return fmt.Errorf("nothing was restored, because what it would replace cannot be saved: %w", err)
		}
		s.apply(result.Changes)
		return nil
	})
	return result, err
}

func (s *Store) saveReplaced(point *Point, changes []Change) (id string, err error) {
	used, err := s.readUsage()
	if err != nil {
		return "", err
	}
	ctx := context.Background()
	c := newCollector(ctx, s, nil, used.Limits.MaxTotalBytes)
	for _, change := range changes {
		if change.Action == Replace {
			if err := c.add(change.Name, false); err != nil {
				return "", err
			}
		}
	}
	if len(c.files) == 0 {
		return "", nil
	}
	if err := digestFiles(ctx, c.files); err != nil {
		return "", err
	}
	summary := func() string { return "mcpwall undo " + point.ID }
	replaced := c.point(Call{Project: string(point.Project), Tool: "mcpwall", Summary: summary})
	if err := s.add(ctx, replaced, used.Limits, point); err != nil {
		return "", err
	}
	return replaced.ID, s.flush(replaced)
}

func (s *Store) apply(changes []Change) {
	unpacked := map[git.Target]bool{}
	for i := range changes {
		change := &changes[i]
		var err error
		switch {
		case change.Action == Skip:
		case change.file != nil:
			err = s.restoreFile(*change.file, change.Action)
		default:
			err = s.restoreRef(change, unpacked)
		}
		if err != nil {
			change.skip(err)
		}
	}
	// A folder gets its own mode last, since that may forbid writing to it.
	for i, change := range slices.Backward(changes) {
		if change.Action == Create && change.Kind == string(Folder) {
			if err := setFolderMode(change.Name, change.file.Mode); err != nil {
				changes[i].skip(err)
			}
		}
	}
}

func (s *Store) restoreFile(saved File, action Action) error {
	dir, err := openFolder(filepath.Dir(string(saved.Path)))
	if err != nil {
		return err
	}
	defer dir.Close()
	name := filepath.Base(string(saved.Path))
	if saved.Kind == Folder {
		return dir.Mkdir(name, saved.Mode.Perm()|0o700)
	}

	if err := unlessGone(dir.Remove(partialName)); err != nil {
		return err
	}
	if saved.Kind == Link {
		err = dir.Symlink(string(saved.Target), partialName)
	} else {
		err = s.writePartial(dir, saved, action == Replace)
	}
	if _, statErr := dir.Lstat(name); err == nil && action == Create && statErr == nil {
		err = errors.New("a file has just appeared in its place") // That one has not been saved.
	}
	if err == nil {
		err = dir.Rename(partialName, name)
	}
	if err != nil {
		_ = dir.Remove(partialName)
	}
	return err
}

// writePartial writes a saved file under partialName. With flush it waits for the disk, so that a
// power cut cannot leave an empty file in the place of a good one.
func (s *Store) writePartial(dir *os.Root, saved File, flush bool) error {
	file, err := dir.OpenFile(partialName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = errors.Join(s.get(context.Background(), file, saved.Content), file.Chmod(saved.Mode.Perm()))
	if flush && err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func setFolderMode(path string, mode fs.FileMode) error {
	dir, err := openFolder(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Chmod(".", mode.Perm()), dir.Close())
}

// openFolder opens a folder one name at a time, making those that are missing. It fails at a link,
// also at one that is put there while it runs.
func openFolder(path string) (*os.Root, error) {
	if path == filepath.Dir(path) {
		return os.OpenRoot(path)
	}
	name, lstat, open := path, os.Lstat, os.OpenRoot
	parent, err := openFolder(filepath.Dir(path))
	switch {
	case err == nil:
		defer parent.Close()
		name, lstat, open = filepath.Base(path), parent.Lstat, parent.OpenRoot
		if _, err := lstat(name); errors.Is(err, fs.ErrNotExist) {
			if err := parent.Mkdir(name, 0o777); err != nil {
				return nil, err
			}
		}
	case !errors.Is(err, fs.ErrPermission): // A folder such as /home may be entered, yet not opened.
		return nil, err
	}

	expected, err := lstat(name)
	if err != nil {
		return nil, err
	}
	if !expected.IsDir() {
		return nil, noFolder(path)
	}
	dir, err := open(name)
	if err != nil {
		return nil, err
	}
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(expected, opened) {
		return nil, errors.Join(noFolder(path), dir.Close())
	}
	return dir, nil
}

// restoreRef restores a branch, a stash or a staged version. unpacked holds the repositories that
// have their objects back already.
func (s *Store) restoreRef(change *Change, unpacked map[git.Target]bool) error {
	if !unpacked[change.target] {
		var pack bytes.Buffer
		if err := s.get(context.Background(), &pack, change.pack); err != nil {
			return err
		}
		if err := change.target.Unpack(&pack); err != nil {
			return err
		}
		unpacked[change.target] = true
	}
	return change.target.Add(change.ref)
}
