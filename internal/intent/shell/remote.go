package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A remote is another machine or a container. Its paths are not reported, except where a folder
// of this machine is mounted.
type remote struct {
	mounts []secondName
	isHost bool // It is a machine, whose files do not come back as a container's do.
}

// onThisMachine returns what a remote path is here, or an empty value. Wiping out another
// machine's root or home is reported as if it were this one's.
func (r *remote) onThisMachine(path value.Value, access item.Access) value.Value {
	for _, mount := range r.mounts {
		if original, ok := mount.resolve(path); ok {
			return original
		}
	}
	if access == item.DeleteTree && (path.Is("/") || path.Is("~")) {
		return path
	}
	return value.Value{}
}

// deleteTree follows the deletion of a folder, which may be given as host:path or as a URL.
func (w *walker) deleteTree(c *command, folder value.Value) {
	host, isRemote := c.hostOf(folder)
	if !isRemote {
		w.touch(folder, item.DeleteTree)
		return
	}
	w.host(c, host)
	if _, path, _ := folder.Cut(":"); paths.IsURL(folder.String()) || !comesBack(path) {
		w.addEffectsOf(c, item.Destroy)
	}
}

// comesBack reports whether a folder on another machine holds only what is made again.
func comesBack(folder value.Value) bool {
	name := folder.Clean().String()
	return strings.HasPrefix(name, "/tmp/") || strings.HasPrefix(name, "/var/tmp/") ||
		slices.ContainsFunc(strings.Split(name, "/"), isMadeAgain)
}

// isMadeAgain reports whether a folder with this name holds what tools fetch or compute.
func isMadeAgain(name string) bool {
	switch name {
	case "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".cache", "cache", ".next", ".terraform":
		return true
	}
	return false
}

// mount follows a container's -v OUTSIDE:INSIDE or --mount source=…,target=….
func (w *walker) mount(c *command, spec value.Value) {
	var outside, inside value.Value
	if spec.Contains("=") {
		for field := range spec.Split(value.Of(",")) {
			switch key, given, _ := field.Cut("="); key.String() {
			case "source", "src":
				outside = given
			case "target", "destination", "dst":
				inside = given
			}
		}
	} else if at := strings.Index(spec.String(), ":/"); at > 0 {
		if paths.HasDrive(spec.String()) {
			at = strings.LastIndex(spec.String(), ":/")
		}
		outside, inside = spec.Slice(0, at), spec.Skip(at+1).Before(":")
	}
	isNamedVolume := !paths.StartsAsPath(outside.String()+"/") && !outside.StartsUnknown()
	if isNamedVolume || outside.IsEmpty() || inside.IsEmpty() {
		return
	}
	w.touchAs(outside, Path{Access: item.Read, Tree: true})
	c.container = cmp.Or(c.container, new(remote))
	c.container.mounts = append(c.container.mounts, secondName{name: inside.Clean(), original: w.absolute(outside)})
}
