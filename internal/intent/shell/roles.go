package shell

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// use follows one operand or flag value.
func (w *walker) use(c *command, role programs.Role, text value.Value) {
	switch role {
	case programs.Auto:
		w.guess(c, text)
	case programs.Read:
		w.readOperand(c, text, Path{Access: item.Read})
	case programs.Edit:
		w.readOperand(c, text, Path{Access: item.Read | item.Write})
	case programs.Pack:
		w.pack(c, text)
	case programs.Replace:
		w.touchAs(text, writing(false))
	case programs.Load:
		w.touch(text, item.Inspect|item.Load)
		w.hasLoaded = true
	case programs.Whole:
		w.touchAs(text, Path{Access: item.Inspect, Tree: true})
	case programs.Served:
		w.touch(text, item.Read)
		c.served = text
	case programs.Bind:
		c.bind = text
	case programs.Excluded:
		c.excluded = append(c.excluded, text)
	case programs.Variable:
		if name, assigned, ok := text.Cut("="); ok {
			w.export(name.String(), assigned)
		}
	case programs.Write:
		w.touch(text, item.Write)
	case programs.Inspect:
		w.touch(text, item.Inspect)
	case programs.Delete:
		w.touch(text, item.Delete)
	case programs.Tree:
		w.deleteTree(c, text)
	case programs.Prune:
		w.touchAs(text, Path{Access: item.DeleteTree, Below: true})
	case programs.Into:
		w.touchAs(text, Path{Access: item.Write, Below: true})
	case programs.Save:
		w.touchAs(text, writing(c.Has(programs.Appends)))
		c.saves = append(c.saves, text)
	case programs.Disk:
		w.touchAs(text, writing(false))
		if text.StartsUnknown() && w.suspectsUnknown || paths.HasDrive(text.String()) && text.Len() <= len(`C:\`) {
			w.addEffects(item.WipeDisk)
		}
	case programs.Pathspec:
		name := text.Skip(strings.IndexByte(text.String(), ':') + 1)
		if !name.HasPrefix("!") && !name.HasPrefix("^") && !name.HasPrefix("(exclude") {
			w.use(c, programs.Read, name)
		}
	case programs.Program:
		w.use(c, programs.Read, text)
		if paths.IsURL(text.String()) {
			w.addEffects(item.RunDownload)
		}
		w.addEffects(value.TaintOf(w.contents(text)).WhenRun()...)
	case programs.Exposed:
		if text.Is("22") || text.HasSuffix(":22") {
			w.addEffects(item.RemoteShell)
		}
	case programs.Source, programs.Move:
		w.copyFrom(c, text, role == programs.Move)
	case programs.Dest, programs.Mirror:
		c.dests, c.mirrors = append(c.dests, text), role == programs.Mirror
	case programs.URL:
		w.host(c, text)
	case programs.Send:
		w.touchAs(text, Path{Access: item.Read, Tree: true})
		w.sendFile(c, text)
	case programs.Data:
		w.sendField(c, text)
	case programs.Chdir:
		w.touch(text, item.Inspect)
		w.cwd = w.absolute(text)
	case programs.Mount:
		w.mount(c, text)
	case programs.Workdir:
		c.workdir = text
	case programs.Setting:
		if at := strings.IndexAny(text.String(), "= "); at > 0 {
			w.setting(text.String()[:at], text.Skip(at+1))
		}
	case programs.Shell:
		w.start(c, programs.Inline, text)
	case programs.Code:
		c.ranScript = true
		w.showsVariables = w.showsVariables || !c.Has(programs.Rewrites) || text.Contains("ENVIRON")
		if c.Has(programs.Rewrites) { // Its row says what it prints.
			w.capture(func() { w.code(text, false) })
		} else {
			w.code(text, c.Has(programs.HasBackticks))
		}
	case programs.SQL, programs.SQLFile:
		w.query(c, role, text)
	case programs.Encoded:
		w.addEffects(item.RunDecoded)
		w.start(c, programs.Inline, decodePowerShell(text.String()))
	default:
	}
}

func (w *walker) readOperand(c *command, file value.Value, how Path) {
	if paths.IsURL(file.String()) {
		w.host(c, file)
		return
	}
	w.touchAs(file, how)
	mayComeOutAgain := w.stdout != nil || c.Has(programs.Decodes|programs.Network) || c.saves != nil
	if mayComeOutAgain {
		c.inputs = append(c.inputs, w.contents(file))
	}
}

// guess follows an operand of a program that the table does not describe.
func (w *walker) guess(c *command, text value.Value) {
	before, given, _ := text.Cut("=")
	if !before.Contains("/") && (paths.MayBePath(given.String()) || paths.IsURL(given.String())) {
		name := before.String()
		if role, ok := programs.RoleByEnding(name); ok && name == strings.ToUpper(name) { // This is like ENV_FILE=….
			w.use(c, role, given)
			return
		}
		text = given
	}
	text = text.TrimPrefix("@")
	isProse := text.ContainsAny(" \n") && !paths.IsURL(text.String()) && !paths.StartsAsPath(text.String())
	if !isProse || w.isOnDisk(text) {
		w.use(c, programs.Read, text)
	}
}

// decodePowerShell returns the script of -EncodedCommand, which is UTF-16 in base64.
func decodePowerShell(encoded string) value.Value {
	data, _ := base64.StdEncoding.DecodeString(encoded) // What decodes before an error is judged.
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return value.Of(string(utf16.Decode(units)))
}
