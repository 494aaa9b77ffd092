package clients

import (
	"errors"
	"fmt"

	"github.com/mcpwall/mcpwall/internal/setup/edit"
)

// AddHooks plans to install what is missing, behind the user's own hooks, and to repair the handlers
// that would not start.
func (p *Plan) AddHooks(h *Hooks) {
	command, err := h.layout.command(p.binary, h.inv.Env.OS, h.Client.ID)
	if err == nil {
		err = p.addHandlers(h, command)
	}
	if err != nil {
		p.leaveAlone(p.inv.Env.Short(h.File), err)
		return
	}
	p.NamesBinary = true
	if h.extension != nil {
		p.addExtension(h, command)
	}
	if h.layout.note != "" {
		p.Note("%s.", h.layout.note)
	}
	if setting := h.SwitchedOff(); setting != "" {
		p.Note("%s runs no hooks until you change %s.", h.Client.Name, setting)
	}
}

func (p *Plan) addHandlers(h *Hooks, command hookCommand) error {
	changes, err := h.additions(command)
	if err != nil {
		return err
	}
	changes = append(changes, h.repairs(command)...)
	p.add(h.file, h.Client, Summary{h.Client.ID, "Installed " + h.String()}, changes)
	return nil
}

// additions returns the changes that give every event a handler.
func (h *Hooks) additions(command hookCommand) ([]edit.Change, error) {
	root := h.file.doc.Root
	hooks := root.Get("hooks")
	if root != nil && root.Kind() != edit.Table || hooks != nil && hooks.Kind() != edit.Table {
		return nil, errors.New(`its "hooks" is not a table in a table`)
	}
	var changes []edit.Change
	if h.layout.flat && root.Get("version") == nil {
		changes = append(changes, edit.Set([]string{"version"}, edit.NewScalar("1"), ""))
	}
	newHooks := edit.NewTable()
	for _, event := range h.layout.events {
		item, path := h.layout.item(event, command), []string{"hooks", event.name}
		switch list := root.Get(path...); {
		case h.handlerFor(event) != nil:
		case hooks == nil:
			newHooks.Put(event.name, edit.NewList(item))
		case list == nil:
			changes = append(changes, edit.Set(path, edit.NewList(item), ""))
		case list.Kind() == edit.List:
			changes = append(changes, edit.Append(path, item))
		default:
			return nil, fmt.Errorf("its %s is not a list", event.name)
		}
	}
	if newHooks.Len() > 0 {
		changes = append(changes, edit.Set([]string{"hooks"}, newHooks, ""))
	}
	return changes, nil
}

// repairs returns the changes to the handlers that are there already.
func (h *Hooks) repairs(command hookCommand) (changes []edit.Change) {
	commandKeys := edit.NewTable()
	command.putIn(commandKeys)
	for _, found := range h.handlers {
		if h.diagnose(found) == nil {
			continue
		}
		changes = append(changes, setEach(found.path, commandKeys)...)
		if command.args == nil && found.node.Get("args") != nil {
			changes = append(changes, edit.Remove(childPath(found.path, "args")))
		}
	}
	for _, event := range h.layout.events {
		if found := h.handlerFor(event); found != nil && found.lacksOnFailure(event) {
			changes = append(changes, edit.Set(childPath(found.path, "onFailure"), edit.NewString("block"), ""))
		}
	}
	return changes
}

// setEach returns the changes that copy the keys of a table into the table at path.
func setEach(path []string, table *edit.Node) (changes []edit.Change) {
	for key, value := range table.Members() {
		changes = append(changes, edit.Set(childPath(path, key), value, ""))
	}
	return changes
}

// item returns what goes in an event's list: a handler, or a group that holds one.
func (l *hookLayout) item(event hookEvent, command hookCommand) *edit.Node {
	item := edit.NewTable()
	if event.matcher != "" {
		item.Put("matcher", edit.NewString(event.matcher))
	}
	handler := item
	if !l.flat {
		handler = edit.NewTable()
		item.Put("hooks", edit.NewList(handler))
	}
	if !l.untyped {
		handler.Put("type", edit.NewString("command"))
	}
	command.putIn(handler)
	if event.blockOnFailure {
		handler.Put("onFailure", edit.NewString("block"))
	}
	return item
}

// addExtension gives the extension the very command that the settings have. Gemini CLI then sees
// that the two hooks are one, and runs it once.
func (p *Plan) addExtension(h *Hooks, command hookCommand) {
	if found := h.handlerFor(h.layout.events[0]); found != nil && h.diagnose(*found) == nil {
		command.command = found.node.Get("command").Text()
	}
	if err := p.addHandlers(h.extension, command); err != nil {
		p.leaveAlone(p.inv.Env.Short(h.extension.File), err)
		return
	}
	if h.manifest.doc.Root == nil {
		summary := Summary{h.Client.ID, "Installed " + extensionName}
		p.add(h.manifest, h.Client, summary, setEach(nil, extensionManifest()))
	}
}

// extensionManifest must stay as it is, since a manifest is removed only if it still equals this.
func extensionManifest() *edit.Node {
	manifest := edit.NewTable()
	manifest.Put("name", edit.NewString(programName))
	manifest.Put("version", edit.NewString("1.0.0"))
	return manifest
}
