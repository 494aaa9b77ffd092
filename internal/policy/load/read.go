package load

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/rules"
)

//go:generate go test -run TestParsedPacksAreCurrent -update

// DefaultPack stands in for a global file where there is none.
const DefaultPack = "default"

// Bounds on all the files of one policy together.
const (
	maxFiles = 100
	maxBytes = 2 * config.MaxBytes
)

// A reader finds and parses policy files.
type reader struct {
	env        *paths.Env
	withTests  bool
	files      []*File // those that have been read, each after what it extends
	unfinished []*File // those whose `extends` are being read
	bytesRead  int
	snapshots  []snapshot
}

// readNamed reads the pack of that name, or else the file at that path from dir.
func (r *reader) readNamed(name, dir string) (*File, error) {
	if data, ok := rules.Pack(name); ok {
		if name == "local-dev" { // This is another name for the default pack.
			name = DefaultPack
		}
		if !r.withTests {
			data = config.WithoutTests(data)
		}
		return r.parseOnce(&File{Name: "pack " + name, realPath: "pack " + name, Pack: name}, data)
	}
	if strings.Contains(name, "://") {
		return nil, fmt.Errorf("%q is not fetched; save it as a file and name that", name)
	}
	path, err := absolutePath(r.env, name, dir)
	if err != nil {
		return nil, err
	}
	f, err := r.readIfPresent(path)
	switch {
	case f != nil || err != nil:
		return f, err
	case !strings.ContainsAny(name, `./\`):
		return nil, fmt.Errorf("there is no pack or file %q; %s", name, config.Suggest(name, rules.Names()))
	default:
		return nil, fmt.Errorf("there is no policy file %s", path)
	}
}

var errNoProject = errors.New("there is no project; start mcpwall with --project-dir")

// absolutePath returns the file that a path in a policy names.
func absolutePath(env *paths.Env, written, dir string) (string, error) {
	path, err := env.Substitute(written, nil)
	switch {
	case err != nil:
		return "", err
	case strings.Contains(path, paths.Nowhere):
		return "", fmt.Errorf("%q leads nowhere: %w", written, errNoProject)
	case filepath.IsAbs(path):
		return filepath.Clean(path), nil
	default:
		return filepath.Abs(filepath.Join(dir, path))
	}
}

// readIfPresent reads the file at path, or returns nil if there is certainly none.
func (r *reader) readIfPresent(path string) (*File, error) {
	s, err := r.snapshot(path)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	if s.info == nil {
		return nil, nil
	}
	realPath, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	return r.parseOnce(&File{Name: path, realPath: realPath}, s.data)
}

// snapshot reads a file once, and remembers how it was, also if it is absent.
func (r *reader) snapshot(path string) (snapshot, error) {
	if i := slices.IndexFunc(r.snapshots, func(s snapshot) bool { return s.path == path }); i >= 0 {
		return r.snapshots[i], nil
	}
	s, err := takeSnapshot(path)
	r.snapshots = append(r.snapshots, s)
	r.bytesRead += len(s.data)
	if err == nil && (r.bytesRead > maxBytes || len(r.snapshots) > maxFiles) {
		err = fmt.Errorf("a policy may have %d files of %d MiB in all, and this one is past that", maxFiles, maxBytes>>20)
	}
	return s, err
}

// parseOnce parses f and what it extends, unless that has been done.
func (r *reader) parseOnce(f *File, data []byte) (*File, error) {
	isSame := func(other *File) bool { return other.realPath == f.realPath }
	if i := slices.IndexFunc(r.unfinished, isSame); i >= 0 {
		var cycle strings.Builder
		for _, member := range r.unfinished[i:] {
			cycle.WriteString(member.Name + " extends ")
		}
		return nil, fmt.Errorf("a cycle: %s%s; remove one of these", &cycle, f.Name)
	}
	if i := slices.IndexFunc(r.files, isSame); i >= 0 {
		return r.files[i], nil
	}
	f.digest = digestOf(data)
	f.Doc = parsedPack(f.digest)
	if f.Doc == nil {
		var err error
		f.Doc, err = config.Parse(f.Name, data)
		if err != nil {
			return nil, err
		}
	}
	if err := r.readExtended(f); err != nil {
		return nil, err
	}
	r.files = append(r.files, f)
	return f, nil
}

func (r *reader) readExtended(f *File) error {
	if len(f.Doc.Extends) > maxFiles {
		return f.errorAt(f.Doc.Extends[maxFiles].Line, fmt.Errorf("a file may extend at most %d others", maxFiles))
	}
	r.unfinished = append(r.unfinished, f)
	defer func() { r.unfinished = r.unfinished[:len(r.unfinished)-1] }()
	for _, name := range f.Doc.Extends {
		// Windows signs in to a share, with the user's password hash, merely to look at it.
		if isShare(name.Value) && filepath.Base(r.unfinished[0].Name) == ProjectFileName {
			const refusal = "a project file cannot extend a file on a network share; copy it into the project"
			return f.errorAt(name.Line, errors.New(refusal))
		}
		extended, err := r.readNamed(name.Value, filepath.Dir(f.Name))
		if err != nil {
			return f.errorAt(name.Line, err)
		}
		if !slices.Contains(f.extends, extended) {
			f.extends = append(f.extends, extended)
		}
	}
	return nil
}

func isShare(path string) bool {
	path = strings.ReplaceAll(path, `\`, "/")
	return strings.HasPrefix(path, "//") || strings.HasPrefix(path, "/??/")
}
