package load

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcpwall/mcpwall/internal/state"
)

// A ProjectFile says how far a project's policy file is trusted.
type ProjectFile struct {
	Path       string
	NeedsTrust bool // project_config is trusted, so the user has to accept the file
	Applies    bool // all of it is in force, and not only what is stricter
	Lapsed     bool // the user accepted other content

	key, digest string // in the trust file
}

const trustFormat = 1

// acceptedDigests is the content of the trust file: the digest that was accepted for each project file.
type acceptedDigests map[string]string

func trustFile(home string) string { return filepath.Join(state.Dir(home), "trust.json") }

// Trust accepts the project file and what it extends as they were when they were loaded, so that
// an edit made while the user reads the question is not accepted with them.
func (f *ProjectFile) Trust(home string) error {
	path := trustFile(home)
	return state.Locked(path, func() error {
		accepted, _, err := state.Load[acceptedDigests](path, trustFormat)
		if err != nil {
			return fmt.Errorf("%w; remove the file to start anew", err)
		}
		if accepted == nil {
			accepted = acceptedDigests{}
		}
		accepted[f.key] = f.digest
		return state.Save(path, trustFormat, accepted)
	})
}

// checkTrust settles whether the project file applies in full.
func (l *loader) checkTrust(needsTrust bool) *ProjectFile {
	files := l.result.ProjectFiles
	path := files[0].Name
	project := &ProjectFile{Path: path, NeedsTrust: needsTrust, key: path}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		project.key = filepath.Join(dir, ProjectFileName)
	}
	// Packs are left out, because a new release of mcpwall should not end the trust.
	project.digest = digestOfFiles(slices.DeleteFunc(slices.Clone(files), (*File).IsPack), "")
	if !needsTrust || l.result.Sources.AssumeTrust {
		project.Applies = true
		return project
	}
	// The snapshot lets a running proxy notice `mcpwall trust`. state.Load reports what is wrong with the file.
	s, _ := takeSnapshot(trustFile(l.env.Home))
	l.snapshots = append(l.snapshots, s)
	accepted, _, err := state.Load[acceptedDigests](s.path, trustFormat)
	if err != nil {
		l.warn("no project file is trusted: %v", err)
	}
	project.Applies = accepted[project.key] == project.digest
	project.Lapsed = !project.Applies && accepted[project.key] != ""
	return project
}
