package audit

import (
	"bytes"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Project is the folder that a group of entries names. The zero Project stands for the entries
// that name none.
type Project struct {
	Dir       string   // as the log spells it
	spellings []string // the same folder, with and without its links resolved
}

// Has reports whether an entry belongs to the project. It can be a Reader's Keep.
func (p Project) Has(e *Entry) bool {
	if p.spellings == nil {
		return e.Project == ""
	}
	return slices.ContainsFunc(p.spellings, func(dir string) bool {
		ignoresCase := runtime.GOOS == "windows" || runtime.GOOS == "darwin"
		return dir == e.Project || ignoresCase && strings.EqualFold(dir, e.Project)
	})
}

// NearestProject returns the nearest folder at or above dir that has entries in the Reader's log,
// or else the zero Project. It ignores Since and Keep, and does not move the Reader.
func (r *Reader) NearestProject(dir string) (Project, error) {
	candidates, err := foldersAbove(dir)
	if err != nil {
		return Project{}, err
	}
	folders, err := r.folders()
	if err != nil {
		return Project{}, err
	}
	var nearest Project
	var last []byte // the project of the last entry that was parsed, as it stands in a line
	visit := func(line []byte, _ time.Time, _ int64) bool {
		// Entries come in runs from one project, and parsing them all takes about ten times as long.
		at := bytes.LastIndex(line, []byte(`"project"`))
		if at < 0 || last != nil && bytes.HasPrefix(line[at:], last) {
			return true
		}
		record, ok := parse(line)
		if !ok {
			return true
		}
		last = appendString([]byte(`"project":`), record.Project, maxText)
		if i := slices.IndexFunc(candidates, func(p Project) bool { return p.Has(&record.Entry) }); i >= 0 {
			nearest = Project{record.Project, candidates[i].spellings}
			candidates = candidates[:i] // only a nearer one can replace it
		}
		return len(candidates) > 0
	}
	for _, folder := range folders {
		if err := linesBackward(filepath.Join(r.Dir, folder), anyDay, visit); err != nil {
			return Project{}, err
		}
	}
	return nearest, nil
}

// foldersAbove returns dir and the folders above it, nearest first. If dir is reached through a link,
// those above its target come before those that are only above the link.
func foldersAbove(dir string) (folders []Project, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	index := map[string]int{} // by resolved path
	for _, path := range []string{resolveLinks(dir), dir} {
		for below := ""; path != below; below, path = path, filepath.Dir(path) {
			resolved := resolveLinks(path)
			if i, ok := index[resolved]; ok {
				folders[i].spellings = append(folders[i].spellings, path)
			} else {
				index[resolved] = len(folders)
				folders = append(folders, Project{spellings: []string{path, resolved}})
			}
		}
	}
	return folders, nil
}

// resolveLinks returns a path that does not exist as it is.
func resolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
