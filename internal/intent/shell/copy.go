package shell

import (
	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A secondName is another name for a path: in a container, through a link, or after a move.
type secondName struct {
	name, original value.Value
	moved          bool
}

// resolve returns the original of a path that is the second name or lies below it.
func (s secondName) resolve(path value.Value) (value.Value, bool) {
	rest, ok := path.CutPrefix(s.name.String())
	if !ok || !rest.IsEmpty() && !rest.HasPrefix("/") {
		return value.Value{}, false
	}
	return value.Concat(s.original, rest), true
}

// copyFrom follows the source of a copy or a move.
func (w *walker) copyFrom(c *command, source value.Value, moves bool) {
	c.sources = append(c.sources, source)
	if host, isRemote := c.hostOf(source); isRemote {
		if c.Has(programs.Network) {
			w.host(c, host)
		}
		return
	}
	c.moves = moves
	access := item.Read
	if moves {
		access |= item.Delete
	}
	w.touchAs(source, Path{Access: access, Tree: true, Moved: moves})
}

// hostOf returns the machine in a copy's operand, which may be a URL, host:path or container:path.
func (c *command) hostOf(operand value.Value) (host value.Value, isRemote bool) {
	if !c.Has(programs.Network | programs.Elsewhere) {
		return host, false
	}
	if paths.IsURL(operand.String()) {
		return operand, true
	}
	host, _, hasColon := operand.Cut(":")
	isName := host.Len() > 1 || !host.IsExact() // One letter is a drive.
	isPath := paths.StartsAsPath(host.String()) || host.Contains("/") && !c.Has(programs.Elsewhere)
	return host, hasColon && isName && !isPath
}

// copyToDestinations follows the destinations of a copy, a move or a link.
func (w *walker) copyToDestinations(c *command) {
	for _, dest := range c.dests {
		host, destIsRemote := c.hostOf(dest)
		if destIsRemote && c.Has(programs.Network) {
			w.host(c, host)
		}
		for _, source := range c.sources {
			_, sourceIsRemote := c.hostOf(source)
			switch {
			case !destIsRemote:
				w.copyTo(c, source, dest, sourceIsRemote)
			case !sourceIsRemote && c.Has(programs.Network):
				w.sendFile(c, source)
			}
		}
		if destIsRemote && c.mirrors {
			w.deleteTree(c, dest)
		}
	}
}

// copyTo follows one source arriving at a local destination.
func (w *walker) copyTo(c *command, source, dest value.Value, sourceIsRemote bool) {
	name := source.AfterLast(`/\:`)
	intoFolder := len(c.sources) > 1 || dest.HasSuffix("/") || dest.HasSuffix(`\`) ||
		dest.Base().Is(".") || dest.Base().Is("..") || w.absolute(dest).Is(w.env.Home) || w.isDir(dest)
	contentsOnly := name.IsEmpty() || name.Is(".")
	if intoFolder && !contentsOnly && !c.Has(programs.OntoDest) {
		dest = value.Concat(dest.TrimRight(`/\`), value.Slash, name.WithoutGlob())
	}
	w.touchAs(dest, Path{Access: item.Write, Tree: true, Replaces: !c.Has(programs.KeepsOld)})
	if c.mirrors {
		w.touch(dest, item.DeleteTree)
	}
	switch {
	case c.moves && w.isDir(source):
		w.links = append(w.links, secondName{name: w.absolute(dest), original: w.absolute(source), moved: true})
	case c.Has(programs.MakesLink):
		target := source
		if !paths.StartsAsPath(target.String()) || target.HasPrefix(".") {
			target = value.Concat(dest.Dir(), value.Slash, target)
		}
		w.links = append(w.links, secondName{name: w.absolute(dest), original: w.absolute(target)})
	case sourceIsRemote && c.Has(programs.Fetches):
		w.store(dest, value.UnknownFrom(value.Downloaded))
	case len(w.files) > 0 || w.tracesFiles:
		w.store(dest, w.contents(source))
	}
}
