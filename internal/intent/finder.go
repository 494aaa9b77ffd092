package intent

// Every item is added through this file, which holds the bounds on one call.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell"
)

// Past one of these bounds, the call is Unreadable.
const (
	maxItems         = 100_000  // paths, commands and hosts together
	maxParentDirs    = 1000     // ".." in one path, since each can cost a look-up
	maxRepeatedBytes = 16 << 20 // of `args`, `env` and folders, counted once for each item that they go with
	maxJSONLayers    = 8        // of JSON inside a string inside JSON
	maxHostBytes     = 4096     // of a host that is not ASCII, since converting one takes quadratic time
)

// A finder collects the Intent of one call.
type finder struct {
	Intent
	call     Call
	tool     tool
	details  details
	env      *paths.Env
	resolver *paths.Resolver
	disk     *shell.Disk // It is nil if scripts are not followed, or until there is a command.
	found    []shell.Found

	jsonLayers    int // around the value that is being read
	repeatedBytes int

	queryDepth, sqlFiles, sqlFileBytes int
}

// refuse makes the call Unreadable. The first cause is the one that is reported.
func (f *finder) refuse(cause string) { f.Unreadable = cmp.Or(f.Unreadable, cause) }

func (f *finder) refused() bool { return f.Unreadable != "" }

// refuseNUL must see all text from the call that becomes part of an item. One server ends such
// text at a NUL and another drops the NUL, and to the rules it would pose as item.Unknown.
func (f *finder) refuseNUL(text string) {
	if strings.Contains(text, "\x00") {
		f.refuse("an argument that is not plain text holds a NUL character")
	}
}

// beforeNUL returns the part of a value that decides its shape, so that a NUL cannot hide the
// shape. Where it has one, the caller goes on to refuseNUL.
func beforeNUL(value []byte) []byte {
	start, _, _ := bytes.Cut(bytes.TrimLeft(value, "\x00"), []byte{0})
	return start
}

// countRepeated counts text that is read once more. Without a bound, time would grow with the
// square of the call's size.
func (f *finder) countRepeated(bytes int) {
	f.repeatedBytes += bytes
	if f.repeatedBytes > maxRepeatedBytes {
		f.refuse(fmt.Sprintf("its commands and paths come with more than %d MiB of arguments", maxRepeatedBytes>>20))
	}
}

func (f *finder) checkItemCount() {
	if len(f.Paths)+len(f.Commands)+len(f.Hosts)+len(f.SQL) > maxItems {
		f.refuse(fmt.Sprintf("it names more than %d paths, commands and hosts", maxItems))
	}
}

// readings returns the places that a path may name. There is always at least one.
func (f *finder) readings(text, cwd string) []string {
	return f.resolve(f.resolver.Readings, text, cwd)
}

// resolve calls one of the resolver's methods, unless the path is past a bound.
func (f *finder) resolve(read func(text, cwd string) []string, text, cwd string) []string {
	f.countRepeated(len(cwd))
	if strings.Count(text, "..")+strings.Count(cwd, "..") > maxParentDirs {
		f.refuse(fmt.Sprintf(`a path has more than %d ".."`, maxParentDirs))
	}
	if f.refused() {
		return []string{item.Unknown}
	}
	readings := read(text, cwd)
	f.refuse(f.resolver.Unreadable)
	return readings
}

// addPath adds a path whose text may hold item.Unknown. It returns the new item, which may be
// changed until the next one is added.
func (f *finder) addPath(p shell.Path) *item.Path {
	read := f.resolver.Readings
	onlyDeletes := p.Access != 0 && p.Access&^(item.Delete|item.DeleteTree) == 0
	if onlyDeletes && p.Command != item.NoCommand && !p.Below {
		read = f.resolver.EntryReadings // rm removes a link, not what it leads to.
	}
	added := item.Path{
		Readings: f.resolve(read, p.Text, p.Cwd),
		Access:   p.Access,
		Below:    p.Below,
		Tree:     p.Tree || p.Access&item.DeleteTree != 0,
		Replaces: p.Replaces,
		Moved:    p.Moved,
		Command:  p.Command,
		Where:    p.Where,
	}
	if f.refused() {
		return &added
	}
	f.Paths = append(f.Paths, added)
	f.checkItemCount()
	return &f.Paths[len(f.Paths)-1]
}

// addWrittenPath is addPath for text that comes straight from the call.
func (f *finder) addWrittenPath(text, cwd string, access item.Access) *item.Path {
	f.refuseNUL(text)
	return f.addPath(shell.Path{Text: text, Cwd: cwd, Access: access, Command: item.NoCommand})
}

// addHosts adds the hosts in a URL, "host:port" or "user@host:path", which may hold item.Unknown.
func (f *finder) addHosts(text string, command int) {
	for host := range hostsIn(text) {
		name, err := normalHost(host)
		if err != nil {
			f.refuse(err.Error())
		}
		if f.refused() {
			return
		}
		if name != "" {
			f.Hosts = append(f.Hosts, item.Host{Name: name, Command: command})
			f.checkItemCount()
		}
	}
}

// addScript adds what a shell script does.
func (f *finder) addScript(text string, s *siblings) {
	f.refuseNUL(text)
	f.RunsCode = true
	f.addShellResult(shell.Script(text, f.shellEnv(s)))
}

func (f *finder) shellEnv(s *siblings) shell.Env {
	cwd := cmp.Or(s.cwd, f.env.Project, f.env.Home)
	if f.call.FollowScripts && f.disk == nil {
		f.disk = shell.NewDisk(f.env)
	}
	return shell.Env{
		Home: f.env.Home, Cwd: cwd, Temp: f.env.Temp, Project: f.env.Project, ReadDir: f.env.ReadDir, Disk: f.disk,
	}
}

// addShellResult adds the items that package shell found, numbering its commands after the earlier ones.
func (f *finder) addShellResult(result shell.Result) {
	earlier := len(f.Commands)
	renumber := func(command int) int {
		if command == item.NoCommand {
			return command
		}
		return earlier + command
	}
	f.refuse(result.Unreadable)
	var dir string
	var readings []string
	for _, c := range result.Commands {
		if len(c.Dir) > 0 && c.Dir[0] != dir {
			dir, readings = c.Dir[0], f.readings(c.Dir[0], "")
		}
		c.Dir = readings
		f.Commands = append(f.Commands, c)
	}
	f.checkItemCount()
	for _, p := range result.Paths {
		p.Command = renumber(p.Command)
		f.addPath(p)
	}
	for _, h := range result.Hosts {
		first := len(f.Hosts)
		f.addHosts(h.Text, renumber(h.Command))
		if h.Script != nil {
			f.placeHosts(first, h.Where)
		}
	}
	for _, q := range result.Queries {
		q.Command = renumber(q.Command)
		f.addQuery(q)
	}
	for _, found := range result.Found {
		found.Renumber(earlier)
		f.found = append(f.found, found)
	}
}

// placeHosts gives the hosts from index first on their place in a script, where only known ones count.
func (f *finder) placeHosts(first int, where item.Where) {
	known := slices.DeleteFunc(f.Hosts[first:], func(h item.Host) bool { return !h.Known() })
	for i := range known {
		known[i].Where = where
	}
	f.Hosts = f.Hosts[:first+len(known)]
}

// addFoundInScripts adds what the scripts on disk would do. It must be called after all else is read.
// A bound that is passed here leaves the rest of the scripts unread, and does not make the call Unreadable.
func (f *finder) addFoundInScripts() {
	if f.disk == nil || f.refused() {
		return
	}
	for _, found := range f.found {
		f.addShellResult(found.Result)
		if f.refused() {
			f.disk.NoteUnread(found.File, f.Unreadable)
			f.Unreadable = ""
			break
		}
	}
	f.ScriptsDigest, f.Notes = f.disk.Digest(), f.disk.Notes
}
