package load

// This file finds the files of the user, the project and the administrator.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// readAll reads the most trusted files first. A file is read once, and the paths in it are relative to
// the name under which it was first found, so a link to it must not be what finds it.
func (l *loader) readAll(src Sources) error {
	var managed []*File
	if src.Managed != "" {
		var err error
		managed, err = l.readOptional(src.Managed)
		if err != nil {
			return err
		}
	}
	user, err := l.readUserFiles(src)
	if err != nil {
		return err
	}
	project, err := l.readProjectFile(src)
	if err != nil {
		return err
	}
	r := l.result
	r.Roots = slices.Concat(user, project, managed)
	r.UserFiles = withExtended(user...)
	r.ProjectFiles = withExtended(project...)
	r.ManagedFiles = withExtended(managed...)
	return nil
}

// readUserFiles reads the -c files, or else the global file, or else the pack that stands in for it.
func (l *loader) readUserFiles(src Sources) ([]*File, error) {
	names := src.Files
	if len(names) == 0 {
		if src.Env.Home != "" {
			global, err := l.readOptional(GlobalFile(src.Env.Home))
			if global != nil || err != nil {
				return global, err
			}
		}
		names = []string{DefaultPack}
	}
	var files []*File
	for _, name := range names {
		f, err := l.readNamed(name, src.Cwd)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

// readProjectFile returns one file or none.
func (l *loader) readProjectFile(src Sources) ([]*File, error) {
	switch {
	case len(src.Files) > 0:
		return nil, nil
	case src.ProjectFile != "":
		f, err := l.readNamed(src.ProjectFile, src.Cwd)
		return []*File{f}, err
	case src.Env.Project != "":
		return l.readOptional(filepath.Join(src.Env.Project, ProjectFileName))
	}
	if stray := filepath.Join(src.Cwd, ProjectFileName); src.Cwd != "" && exists(stray) {
		l.warn("%s is not read, because its folder is no project; pass --project-dir to make it one", stray)
	}
	return nil, nil
}

// readOptional returns one file or none. It warns of the file's other spelling, which would go unnoticed.
func (l *loader) readOptional(path string) ([]*File, error) {
	f, err := l.readIfPresent(path)
	if f != nil || err != nil {
		return []*File{f}, err
	}
	if other := strings.TrimSuffix(path, ".yml") + ".yaml"; exists(other) {
		l.warn("%s is not read; rename it to %s", other, filepath.Base(path))
	}
	return nil, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
