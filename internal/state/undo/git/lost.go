package git

// This file asks a repository what a discard would lose.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Lost is what a discard would lose.
type Lost struct {
	Changed   []string // files that git would overwrite or delete; some may not exist
	Untracked []string // files and whole folders that git would delete
	Refs      []Refs
}

// emptyTrees stand in for HEAD before the first commit.
var emptyTrees = map[string]string{
	"sha1":   "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
	"sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}

const submoduleMode = "160000"

// Lost finds what the discard would lose now. It keeps a blank git config below the folder blank,
// which the agent must not be able to write. A pack may have up to maxPack bytes.
func (d *Discard) Lost(ctx context.Context, blank string, maxPack int64) (Lost, error) {
	s := search{ctx: ctx, blank: blank, maxPack: maxPack, visited: map[string]bool{}}
	if d.ambiguous && !mayBePath(d.at.dir, d.pathspecs[0]) {
		return Lost{}, nil
	}
	discard := *d
	if len(d.stashes) > 0 && d.sequence.stashCommands > 1 {
		discard.stashes = []string{allStashes}
	}
	err := s.repository(discard)
	return s.lost, err
}

// mayBePath spares "git checkout main" the cost of asking git.
func mayBePath(dir, word string) bool {
	_, err := os.Lstat(absolute(dir, word))
	return err == nil || strings.ContainsAny(word, "*?[:")
}

// A search goes through a repository and its submodules.
type search struct {
	ctx     context.Context
	blank   string
	maxPack int64
	visited map[string]bool
	lost    Lost
}

func (s *search) repository(d Discard) error {
	r, err := open(s.ctx, d.at)
	if err != nil || s.visited[r.gitDir] {
		return err
	}
	s.visited[r.gitDir] = true
	refs, err := r.namedRefs(d.branches, d.stashes)
	if err != nil {
		return err
	}
	if d.losesFiles() && r.top != "" {
		staged, err := s.files(r, d)
		if err != nil {
			return err
		}
		refs = append(refs, staged...)
	}
	if len(refs) == 0 {
		return nil
	}
	pack, err := r.pack(refs, d.sequence.branches, s.maxPack)
	s.lost.Refs = append(s.lost.Refs, Refs{GitDir: r.commonDir, List: refs, Pack: pack})
	return err
}

// files adds the working files that are lost. It returns the staged versions that are lost too
// and that no working file holds.
func (s *search) files(r *repository, d Discard) (staged []Ref, err error) {
	pathspecs := append([]string{"--"}, d.pathspecs...)
	if len(d.pathspecs) == 0 {
		pathspecs = append(pathspecs, ":/")
	}
	var index indexState
	if d.unstaged || d.submodules == alsoSubmodules || d.submodules == onlySubmodules {
		index, err = r.readIndex(s.blank, pathspecs)
		if err != nil {
			return nil, err
		}
	}
	if d.submodules == onlySubmodules {
		return nil, s.submodules(r, d, index.submodules)
	}

	if d.clean != nil {
		untracked, err := r.cleaned(d)
		if err != nil {
			return nil, err
		}
		s.lost.Untracked = append(s.lost.Untracked, untracked...)
	}
	if d.unstaged {
		for _, name := range index.changed {
			s.overwritten(r, name)
		}
	}
	if err := s.overwrittenBy(r, d.source, pathspecs); err != nil {
		return nil, err
	}
	if d.staged {
		staged, err = s.stagedFiles(r, index, pathspecs)
		if err != nil {
			return nil, err
		}
	}
	return staged, s.submodules(r, d, index.submodules)
}

// overwrittenBy adds the untracked files that stand in the place of a commit's.
func (s *search) overwrittenBy(r *repository, commit string, pathspecs []string) error {
	if commit == "" || commit == "HEAD" {
		return nil
	}
	tree := r.resolve(commit + "^{tree}")
	if tree == "" {
		return nil
	}
	differences, err := r.compareIndex(tree, pathspecs)
	for _, diff := range differences {
		if diff.status == "D" { // The index lacks it.
			s.overwritten(r, diff.name)
		}
	}
	return err
}

// stagedFiles adds the files that have staged changes, and returns the versions that only the index holds.
func (s *search) stagedFiles(r *repository, index indexState, pathspecs []string) (refs []Ref, err error) {
	head := cmp.Or(r.resolve("HEAD^{tree}"), emptyTrees[r.objectFormat()])
	differences, err := r.compareIndex(head, pathspecs)
	for _, diff := range differences {
		s.overwritten(r, diff.name)
		_, changedAgain := slices.BinarySearch(index.changed, diff.name)
		if changedAgain && diff.mode != submoduleMode && slices.Contains([]string{"A", "M", "T"}, diff.status) {
			refs = append(refs, Ref{Kind: Staged, Name: filepath.Join(r.top, diff.name), Object: diff.object})
		}
	}
	return refs, err
}

// overwritten adds what git removes to write the file called name: that file, a folder in its
// place, or a file in the place of one of its folders.
func (s *search) overwritten(r *repository, name string) {
	path := filepath.Join(r.top, name)
	info, err := os.Lstat(path)
	for err != nil && len(path) > len(r.top) {
		path = filepath.Dir(path)
		info, err = os.Lstat(path)
		if err == nil && info.IsDir() {
			return
		}
	}
	switch {
	case err != nil:
	case !info.IsDir():
		s.lost.Changed = append(s.lost.Changed, path)
	case !isCheckedOut(path):
		s.lost.Untracked = append(s.lost.Untracked, path)
	}
}

func isCheckedOut(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

func (s *search) submodules(r *repository, d Discard, names []string) error {
	configured := slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(r.config["submodule.recurse"]))
	if d.submodules == notSubmodules || d.submodules == asConfigured && !configured {
		return nil
	}
	for _, name := range names {
		dir := filepath.Join(r.top, name)
		if !isCheckedOut(dir) {
			continue
		}
		inner := Discard{
			at: location{dir: dir}, submodules: alsoSubmodules, sequence: d.sequence,
			unstaged: d.unstaged, staged: d.unstaged, clean: d.clean,
		}
		if err := s.repository(inner); err != nil && !errors.Is(err, ErrNoRepository) {
			return err
		}
	}
	return nil
}

// indexState holds names from the top of the working tree, in the index's order, which is by bytes.
type indexState struct{ changed, submodules []string }

// readIndex compares the working files with the index.
func (r *repository) readIndex(blank string, pathspecs []string) (indexState, error) {
	var index indexState
	unconfigured, err := r.withoutConfig(blank)
	if err != nil {
		return index, err
	}
	list := []string{"ls-files", "-z", "--full-name", "-v", "--stage", "--modified"}
	out, err := unconfigured.output(slices.Concat(r.plainOptions(), list, pathspecs)...)
	for record := range records(out) { // TAG MODE OBJECT STAGE\tNAME
		details, name, _ := strings.Cut(record, "\t")
		tag, details, _ := strings.Cut(details, " ")
		switch {
		case strings.HasPrefix(details, submoduleMode):
			index.submodules = append(index.submodules, name)
		case tag == "C" || tag == "h": // Git does not look at an "h" file (--assume-unchanged), yet overwrites it.
			index.changed = append(index.changed, name)
		}
	}
	index.submodules = slices.Compact(index.submodules)
	return index, err
}

// A difference is a file that is not the same in a tree and in the index. The mode and object are the index's.
type difference struct{ name, mode, object, status string }

func (r *repository) compareIndex(tree string, pathspecs []string) ([]difference, error) {
	compare := []string{"diff-index", "--cached", "--raw", "-z", "--no-renames", "--ignore-submodules=all", tree}
	out, err := r.output(slices.Concat(compare, pathspecs)...)
	if err != nil {
		return nil, err
	}
	var differences []difference
	for pair := range slices.Chunk(slices.Collect(records(out)), 2) { // :MODE MODE OBJECT OBJECT STATUS, then NAME
		fields := strings.Fields(pair[0])
		if len(pair) != 2 || len(fields) != 5 {
			return nil, fmt.Errorf("git diff-index printed %q", pair[0])
		}
		diff := difference{name: pair[1], mode: fields[1], object: fields[3], status: fields[4]}
		differences = append(differences, diff)
	}
	return differences, nil
}

// cleaned lists what git clean would delete. Only a dry run gets every rule of that right.
func (r *repository) cleaned(d Discard) ([]string, error) {
	pathspecs := d.pathspecs
	if len(pathspecs) == 0 && d.unstaged { // Unlike git clean itself, other commands reach the whole tree.
		pathspecs = []string{":/"}
	}
	out, err := r.output(slices.Concat([]string{"clean", "--dry-run"}, d.clean, []string{"--"}, pathspecs)...)
	if err != nil {
		return nil, err
	}
	var paths []string
	for line := range strings.Lines(out) {
		name, removed := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "Would remove ")
		if !removed {
			continue
		}
		if strings.HasPrefix(name, `"`) {
			name, err = strconv.Unquote(name)
			if err != nil {
				return nil, fmt.Errorf("git clean printed %q", line)
			}
		}
		paths = append(paths, r.path(name))
	}
	return paths, nil
}
