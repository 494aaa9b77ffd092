package undo

// This file works out what a restore would change. It writes nothing.

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/state/undo/git"
)

// An Action is what a restore does about one thing.
type Action string

// The actions. A thing that is as it was has none.
const (
	Create  Action = "create"
	Replace Action = "replace"
	Skip    Action = "skip" // It cannot be restored.
)

// A Change is one step of a restore.
type Change struct {
	Action Action
	Kind   string // a [Kind] or a [git.RefKind]
	Name   string // an absolute path, a branch's name or a stash's message
	Detail string // why it is skipped, or what else the user should know

	file *File // If it is nil, ref goes into target, with the objects of pack.

	ref    git.Ref
	target git.Target
	pack   Content
}

func (c *Change) skip(reason error) { c.Action, c.Detail = Skip, reason.Error() }

// A Selection is the part of a point that the user wants back. Without names it is all of it.
type Selection struct {
	Dir   string   // the folder that relative names start from
	Names []string // paths, names of branches, or "stash"
}

// A selector tests the things of a point against a Selection, and notes which names were of use.
type selector struct {
	names  []string
	places [][2]string // for each name, the path as written and with its folders' links followed
	used   map[string]bool
}

func newSelector(selection Selection) *selector {
	s := &selector{names: selection.Names, used: map[string]bool{}}
	for _, name := range selection.Names {
		path := filepath.Clean(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(RealPath(selection.Dir), name)
		}
		resolved := filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
		s.places = append(s.places, [2]string{filepath.ToSlash(path), filepath.ToSlash(resolved)})
	}
	return s
}

// wantsPath also wants the folders above a name, so that they come back with their own modes.
func (s *selector) wantsPath(path string, isFolder bool) bool {
	wanted := len(s.names) == 0
	path = filepath.ToSlash(path)
	for i, places := range s.places {
		for _, place := range places {
			if paths.Within(path, place) {
				wanted, s.used[s.names[i]] = true, true
			}
			wanted = wanted || isFolder && paths.Within(place, path)
		}
	}
	return wanted
}

func (s *selector) wantsRef(ref git.Ref) bool {
	name := ref.Name
	switch ref.Kind {
	case git.Staged:
		return s.wantsPath(ref.Name, false)
	case git.Stash:
		name = "stash"
	default:
	}
	s.used[name] = true
	return len(s.names) == 0 || slices.Contains(s.names, name)
}

// Plan returns what restoring the selected part of a point would change now.
func (s *Store) Plan(point *Point, selection Selection) ([]Change, error) {
	var changes []Change
	selector := newSelector(selection)
	folders := folderChecks{}
	for i := range point.Files {
		file := &point.Files[i]
		if !selector.wantsPath(string(file.Path), file.Kind == Folder) {
			continue
		}
		change := Change{Kind: string(file.Kind), Name: string(file.Path), file: file}
		err := folders.check(filepath.Dir(change.Name))
		if err == nil {
			change.Action, err = actionFor(*file)
		}
		if err != nil {
			change.skip(err)
		}
		if change.Action != "" {
			changes = append(changes, change)
		}
	}
	for _, repository := range point.Repositories {
		changes = append(changes, planRefs(repository, point.ID, selector, folders)...)
	}
	for _, name := range selection.Names {
		if !selector.used[name] {
			return nil, fmt.Errorf("point %s holds nothing at %q", point.ID, name)
		}
	}
	return changes, nil
}

// folderChecks remembers, for each folder, why nothing can be restored into it.
type folderChecks map[string]error

// check returns an error unless dir and each folder above it is a real folder or missing.
func (known folderChecks) check(dir string) error {
	err, checked := known[dir]
	if checked || dir == filepath.Dir(dir) {
		return err
	}
	err = known.check(filepath.Dir(dir))
	if info, statErr := os.Lstat(dir); err == nil && statErr == nil && !info.IsDir() {
		err = noFolder(dir)
	}
	known[dir] = err
	return err
}

func noFolder(path string) error {
	return fmt.Errorf("%s is now a link or a file; move it away first", path)
}

// actionFor compares a saved file with what is in its place.
func actionFor(saved File) (Action, error) {
	path := string(saved.Path)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return Create, unlessGone(err)
	case saved.Kind == Folder && info.IsDir():
		return "", nil
	case saved.Kind == Folder:
		return Skip, noFolder(path)
	case info.Mode()&fs.ModeSymlink != 0:
		if target, err := os.Readlink(path); err == nil && saved.Kind == Link && target == string(saved.Target) {
			return "", nil
		}
	case !info.Mode().IsRegular():
		return Skip, fmt.Errorf("%s is now a folder or a special file; move it away first", path)
	case saved.Kind == Regular && info.Size() == saved.Size && info.Mode().Perm() == saved.Mode:
		digest, err := copyOut(context.Background(), io.Discard, path, saved.Size)
		if err != nil || digest == saved.SHA256 {
			return "", err
		}
	}
	return Replace, nil
}

func planRefs(repository Repository, id string, selector *selector, folders folderChecks) []Change {
	var changes []Change
	gitDir := string(repository.GitDir)
	target, openErr := git.OpenTarget(context.Background(), gitDir)
	for _, saved := range repository.Refs {
		ref := git.Ref{Kind: saved.Kind, Name: string(saved.Name), Object: saved.Object}
		if !selector.wantsRef(ref) {
			continue
		}
		change := Change{Action: Create, Kind: string(ref.Kind), Name: ref.Name}
		change.ref, change.target, change.pack = ref, target, repository.Pack
		present, err := false, openErr
		if err == nil {
			present, err = change.planRef(id)
		}
		if err == nil {
			err = checkRefFiles(gitDir, change.ref, folders)
		}
		if err != nil {
			change.skip(err)
		}
		if !present {
			changes = append(changes, change)
		}
	}
	return changes
}

// planRef reports whether the change's reference is there already. A branch whose name has been
// used again gets another, since moving the new branch would lose that one.
func (c *Change) planRef(id string) (present bool, err error) {
	present, err = c.target.Has(c.ref)
	switch {
	case present || err != nil:
	case c.ref.Kind == git.Staged:
		c.Detail = "the index stays as it is; see this version with: git show " + c.ref.Object
	case c.ref.Kind == git.Branch && c.target.HasBranch(c.ref.Name):
		c.ref.Name += "-" + id
		c.Detail = "as " + c.ref.Name + ", since the name is in use"
		return c.target.Has(c.ref)
	}
	return present, err
}

// checkRefFiles returns an error if git would write a reference or its log through a link.
func checkRefFiles(gitDir string, ref git.Ref, folders folderChecks) error {
	if ref.FullName() == "" {
		return folders.check(gitDir)
	}
	for _, folder := range []string{"", "logs"} {
		path := filepath.Join(gitDir, folder, ref.FullName())
		if _, err := os.Readlink(path); err == nil {
			return noFolder(path)
		}
		// With the reftable format, refs/heads is a plain file, so only a link counts here.
		if dir := filepath.Dir(path); RealPath(dir) != dir {
			return fmt.Errorf("%s leads through a link", dir)
		}
	}
	return nil
}
