// Package scripts reads the files on disk that a command would run: it finds the command lines behind a
// make target or a package.json script, and the parts of a Python or Node file that can be reached.
// It runs nothing. Package shell judges what it finds.
package scripts

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
)

// The bounds on one call, which docs/scripts.md states.
const (
	MaxFileBytes = 256 << 10
	MaxFiles     = 128
	maxNotes     = 8
)

// A Place is a line in a file.
type Place struct {
	File string // an absolute path
	Line int
}

// Files reads the scripts of one call, and keeps a record of what it has and has not read.
type Files struct {
	// Notes say which scripts were not read to their end, and why.
	Notes []string

	env      *paths.Env
	resolver *paths.Resolver
	isSecret func(path string) bool
	texts    map[string]string // by the path that was asked for
}

// NewFiles returns a reader for the machine that env describes. It never opens a file for which
// isSecret is true, since a refusal could quote it.
func NewFiles(env *paths.Env, isSecret func(path string) bool) *Files {
	return &Files{env: env, resolver: env.NewResolver(), isSecret: isSecret, texts: map[string]string{}}
}

// Read returns the text of the file at an absolute path, with \n for each line ending. It returns ""
// for anything but a regular text file.
func (f *Files) Read(name string) string {
	if text, ok := f.texts[name]; ok {
		return text
	}
	target := paths.KernelReading(f.resolver.Readings(name, ""))
	info := f.env.Stat(target)
	switch {
	case f.resolver.Unreadable != "":
		f.NoteUnread(name, f.resolver.Unreadable)
	case info == nil || info.IsDir() || f.isSecret(target):
	case !info.Mode().IsRegular():
		f.NoteUnread(name, "it is not a regular file")
	case info.Size() == 0: // The files in /proc have this size, and reading some of them waits for ever.
	case len(f.texts) >= MaxFiles:
		f.NoteUnread(name, fmt.Sprintf("the call runs more than %d files", MaxFiles))
	default:
		f.texts[name] = f.readText(name, target)
	}
	return f.texts[name]
}

func (f *Files) readText(name, target string) string {
	file, err := os.OpenFile(target, os.O_RDONLY|syscall.O_NONBLOCK, 0) // It may have become a pipe by now.
	if err != nil {
		f.NoteUnread(name, "it cannot be opened")
		return ""
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	const headBytes = 128
	var data bytes.Buffer
	_, err = data.ReadFrom(io.LimitReader(decoded, headBytes))
	firstLine, _, _ := bytes.Cut(data.Bytes(), []byte("\n"))
	if bytes.IndexByte(firstLine, 0) >= 0 { // This is how a shell, too, tells a compiled program.
		return ""
	}
	if err == nil {
		_, err = data.ReadFrom(io.LimitReader(decoded, MaxFileBytes+1-headBytes))
	}
	text := data.String()
	if err != nil {
		f.NoteUnread(name, "reading it failed")
	} else if len(text) > MaxFileBytes {
		f.NoteUnread(name, fmt.Sprintf("it is longer than %d KiB", MaxFileBytes>>10))
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\x00", "")
}

// Exists reports whether there is a file or folder at an absolute path.
func (f *Files) Exists(name string) bool { return f.env.Stat(name) != nil }

// Shown returns a file's path as a person is told it: from the project's folder, if it lies there.
func (f *Files) Shown(name string) string {
	if f.env.Project == "" {
		return name
	}
	return strings.TrimPrefix(name, paths.Slash(f.env.Project)+"/")
}

// NoteUnread records that a script was not followed to its end.
func (f *Files) NoteUnread(name, cause string) {
	note := fmt.Sprintf("the rest of %s went unread: %s", f.Shown(name), cause)
	if len(f.Notes) < maxNotes && !slices.Contains(f.Notes, note) {
		f.Notes = append(f.Notes, note)
	}
}

// Digest identifies all the text that has been read. It is "" if there is none.
func (f *Files) Digest() string {
	if len(f.texts) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f.texts)) {
		fmt.Fprintf(hash, "%s\x00%s\x00", name, f.texts[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
