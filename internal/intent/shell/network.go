package shell

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// host reports a URL or a host name.
func (w *walker) host(c *command, address value.Value) {
	text := address.String()
	if len(text) > len("file:") && strings.EqualFold(text[:len("file:")], "file:") {
		w.touch(address, item.Read)
		return
	}
	w.SpendSteps(1)
	w.SpendBytes(len(text))
	w.result.Hosts = append(w.result.Hosts, Host{Text: text, Command: w.owner, Where: w.mode.where()})
	c.urls = append(c.urls, address)
	c.leavesMachine = c.leavesMachine || w.isElsewhere(address)
	_, query, _ := address.Cut("?")
	c.sent |= value.TaintOf(query) & sendable
}

// isElsewhere reports whether a URL or host is not this machine. On another host nothing is.
func (w *walker) isElsewhere(address value.Value) bool {
	return w.remote != nil && w.remote.isHost || !IsLoopback(address.String())
}

// IsLoopback reports whether a URL or host is plainly this machine.
func IsLoopback(text string) bool {
	if paths.IsURL(text) {
		_, text, _ = strings.Cut(text, "://")
	}
	if end := strings.IndexAny(text, `/?#\`); end >= 0 {
		text = text[:end]
	}
	text = text[strings.LastIndexByte(text, '@')+1:]
	if strings.HasPrefix(text, "[::1]") {
		return true
	}
	name, _, _ := strings.Cut(strings.ToLower(text), ":")
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	isBarePort := len(text) > 1 && text[0] == ':' && strings.Trim(text[1:], "0123456789") == ""
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || text == "::1" || isBarePort
}

// attachment returns the file in a request field: @FILE, name=@FILE, name=<FILE or name@FILE.
func attachment(field value.Value) (file value.Value, ok bool) {
	text := field.String()
	at := strings.IndexAny(text, "@<")
	if at < 0 || text[at] == '<' && !strings.HasSuffix(text[:at], "=") {
		return file, false
	}
	if name := strings.TrimRight(text[:at], ":="); strings.ContainsAny(name, `=:"'{ `) {
		return file, false
	}
	return field.Skip(at + 1).Before(";").Trim(`"`), true
}

// sendable are the taints of data that is this machine's own.
const sendable = value.LocalFile | value.Archive | value.Variables

// sendFile records that a command sends a file or a folder.
func (w *walker) sendFile(c *command, file value.Value) {
	c.Effects = c.Effects.With(item.Send)
	c.sent |= value.TaintOf(w.contents(file))
	if !isStream(file.String()) {
		c.sent |= value.LocalFile
		c.sentFolders = append(c.sentFolders, file)
	}
}

// sendField follows a header, a field or the body of a request.
func (w *walker) sendField(c *command, field value.Value) {
	if file, ok := attachment(field); ok {
		w.use(c, programs.Send, file)
	}
	c.sent |= value.TaintOf(field)
	isHTTPieField := c.Has(programs.SendsInput) && field.Contains("=") && !field.Contains("==")
	if isHTTPieField || field.Contains("mutation") {
		c.Effects = c.Effects.With(item.Send)
	}
	if programs.IsDestroyingMutation(field) {
		c.Effects = c.Effects.With(item.Destroy)
	}
}

// send records the effects of giving a command's data to someone else.
func (w *walker) send(c *command) {
	if c.sent&value.LocalFile != 0 {
		w.addEffects(item.Upload)
	}
	if c.Has(programs.NoEffect) {
		return
	}
	w.addEffects(item.Send)
	sent := c.sent | value.TaintOf(c.Words...)
	if sent&value.Variables != 0 {
		outer := w.remote
		w.remote = nil
		w.touchWithoutOwner(ownEnvironment, Path{Access: item.Read})
		w.remote = outer
	}
	for _, folder := range c.sentFolders {
		w.reportSecretFiles(sentFolder{w.absolute(folder), c.excluded})
	}
	if sent&value.Archive != 0 {
		for _, folder := range w.packed {
			w.reportSecretFiles(folder)
		}
	}
}

// sendOverNetwork records the effects of what a command sends to another machine.
func (w *walker) sendOverNetwork(c *command) {
	if c.Has(programs.SendsInput) {
		c.sent |= value.TaintOf(c.stdin)
	}
	hasInput := c.Has(programs.SendsInput) && !c.Has(programs.Elsewhere) && !c.stdin.TrimSpace().IsEmpty()
	sends := c.Effects.Has(item.Send) || c.sent&sendable != 0 || hasInput
	if sends && (c.leavesMachine || len(c.urls) == 0) {
		w.send(c)
	}
	if c.Has(programs.RawSocket) && c.stdin.From(value.LiveShell) {
		w.addEffects(item.RemoteShell)
	}
}

// socat joins two addresses. A shell at one end and the network at the other is a remote shell.
func (w *walker) socat(c *command) {
	runsShell, connects, readsFile := false, false, false
	for _, address := range c.Operands {
		head, rest, _ := address.Cut(":")
		target := rest.Before(",")
		kind, mode, _ := strings.Cut(strings.ToLower(head.Before(",").String()), "-")
		switch strings.TrimRight(kind, "46") {
		case "exec", "system", "shell":
			printed := w.capture(func() { w.mode.shellText(cmp.Or(target.Trim(`'"`), value.Of("sh"))) })
			runsShell = runsShell || printed.From(value.LiveShell)
		case "tcp", "udp", "ssl", "openssl", "sctp", "socks", "proxy":
			connects = true
			if !strings.HasPrefix(mode, "l") { // TCP-LISTEN has a port, not a host.
				w.host(c, target)
			}
		case "file", "open", "gopen":
			w.touch(target, item.Read)
			readsFile = !target.HasPrefix("/dev/") && !target.HasUnknown()
		}
	}
	if runsShell && connects {
		w.addEffects(item.RemoteShell)
	}
	if readsFile && connects {
		c.sent |= value.LocalFile
	}
}
