// Package paths finds every file that a written path may name.
//
// Servers disagree about paths. One expands "~" and another does not; one removes ".." from
// the text and another lets the kernel follow a link first. A firewall that picks a single
// reading can be walked around, so Readings returns them all and the rules judge each.
//
// A reading is absolute and clean, with forward slashes on every system: "/home/sam/a",
// "C:/Users/sam/a", "//server/share/a". It is found in two steps: spelling.go makes the text
// absolute, and links.go follows the links in it. Files are looked up but never opened.
package paths

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// A Resolver finds the readings of the paths of one call. It remembers what the file system
// said, so it is for one goroutine and must not be kept.
type Resolver struct {
	// Unreadable, if not empty, says why some path could not be followed to its end. That
	// reading ends in item.Unknown.
	Unreadable string

	*machine
	links map[string]linkResult
}

// NewResolver returns a Resolver that has asked the file system nothing yet.
func (e *Env) NewResolver() *Resolver { return e.prepared().newResolver() }

func (m *machine) newResolver() *Resolver {
	return &Resolver{machine: m, links: map[string]linkResult{}}
}

// Readings is [Resolver.Readings] for a single path.
func (e *Env) Readings(written, cwd string) []string { return e.NewResolver().Readings(written, cwd) }

// Readings returns every path that a server may take written to mean, the most literal first.
// A relative path starts from cwd, and an empty or relative cwd from the project. There is
// always at least one reading.
//
// A NUL in written or cwd is taken for item.Unknown, so a caller must not pass on one from its input.
func (r *Resolver) Readings(written, cwd string) []string { return r.readings(written, cwd, true) }

// EntryReadings is Readings for an operation that acts on a link itself and not on its target,
// as rm does.
func (r *Resolver) EntryReadings(written, cwd string) []string {
	throughLink := strings.HasSuffix(written, "/") || strings.HasSuffix(written, "/.")
	return r.readings(written, cwd, throughLink)
}

func (r *Resolver) readings(written, cwd string, followLast bool) (all []string) {
	for _, dir := range r.startingFolders(cwd) {
		for _, abs := range r.spellings(written, dir) {
			if !item.IsKnown(abs) {
				all = AppendNew(all, r.partialReadings(abs, dir)...)
			} else {
				all = AppendNew(all, r.knownReadings(abs, dir, followLast)...)
			}
		}
	}
	return all
}

// startingFolders lists the folders that a relative path may start from.
func (m *machine) startingFolders(cwd string) []string {
	base := cmp.Or(m.project.given, m.home.given, item.Unknown)
	switch {
	case cwd != "":
		return m.spellings(cwd, base)
	case m.project.given == "" && !m.isWindows:
		// There is no project when the server was started in one of these two.
		return []string{base, "/"}
	}
	return []string{base}
}

// knownReadings returns an absolute path as written, and then with its links followed, taking
// ".." both before and after them.
func (r *Resolver) knownReadings(abs, cwd string, followLast bool) []string {
	literal := clean(abs)
	resolved := r.followLinks(literal, cwd, followLast)
	readings := []string{literal, resolved}
	if literal == resolved || r.isProjectAlias(literal, resolved) {
		readings = readings[1:]
	}
	if strings.Contains(abs, "/..") {
		readings = AppendNew(readings, r.followLinks(abs, cwd, followLast))
	}
	return readings
}

// isProjectAlias reports whether literal differs from resolved only in how it reaches the
// project's folder, as /tmp/app/a does from /private/tmp/app/a. That is no way out of the project.
func (r *Resolver) isProjectAlias(literal, resolved string) bool {
	project := r.project.real
	if !Within(resolved, project) || Within(literal, r.project.given) {
		return false
	}
	alias, ok := strings.CutSuffix(literal, resolved[len(project):])
	return ok && alias != "" && r.followLinks(alias, "/", true) == project
}

// partialReadings returns the readings of a path with unknown parts. The known folders before
// those parts are resolved, and the known names after them are kept.
func (r *Resolver) partialReadings(abs, cwd string) (readings []string) {
	known, _, _ := strings.Cut(abs, item.Unknown)
	start := strings.LastIndexByte(known, '/') + 1
	end := len(abs) - len(KnownTail(abs))
	head, middle := abs[:start], abs[start:end]
	tail := strings.TrimSuffix(path.Clean("/"+abs[end:]), "/")
	switch {
	case strings.Contains(abs[start:]+"/", "/../"):
		readings = []string{item.Unknown + tail}
	case head == "":
		readings = []string{middle + tail}
	default:
		for _, dir := range r.knownReadings(head, cwd, true) {
			readings = append(readings, join(dir, middle+tail))
		}
	}
	// An unset variable is empty, which makes ~/.s${X}sh a way to write ~/.ssh.
	emptied := strings.ReplaceAll(middle, item.Unknown, "")
	if head == "" || slices.Contains(strings.Split(emptied, "/"), "") {
		return readings
	}
	return append(readings, r.knownReadings(head+emptied+abs[end:], cwd, true)...)
}

// KnownTail returns the whole names that follow the last unknown part of p, with their leading
// slash, or p itself if all of it is known.
func KnownTail(p string) string {
	i := strings.LastIndex(p, item.Unknown)
	if i < 0 {
		return p
	}
	if slash := strings.IndexByte(p[i:], '/'); slash >= 0 {
		return p[i+slash:]
	}
	return ""
}

// KernelReading returns the reading that the kernel would open, which is the last.
func KernelReading(readings []string) string { return readings[len(readings)-1] }

// AppendNew appends those of more that are not yet in list.
func AppendNew[T comparable](list []T, more ...T) []T {
	for _, element := range more {
		if !slices.Contains(list, element) {
			list = append(list, element)
		}
	}
	return list
}

// Within reports whether the clean path p is dir or lies below it. Nothing is within "".
func Within(p, dir string) bool {
	rest, ok := strings.CutPrefix(p, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir[len(dir)-1] == '/')
}

func join(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// clean is path.Clean for a path that may start with a drive or a share, above which ".."
// does not climb.
func clean(p string) string {
	root := rootLength(p)
	if root <= 1 {
		return path.Clean(p)
	}
	return strings.TrimSuffix(p[:root], "/") + path.Clean("/"+p[root:])
}

// rootLength measures the "/", "C:/" or "//server/" at the start of p.
func rootLength(p string) int {
	switch {
	case HasDrive(p):
		return min(len(p), len("C:/"))
	case strings.HasPrefix(p, "//"):
		server, _, _ := strings.Cut(p[2:], "/")
		return min(len(p), len("//")+len(server)+len("/"))
	case strings.HasPrefix(p, "/"):
		return 1
	}
	return 0
}
