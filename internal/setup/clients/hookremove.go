package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/setup/edit"
)

// RemoveHooks plans to take mcpwall's hooks out, with the lists, tables and files that were made for them.
func (p *Plan) RemoveHooks(h *Hooks) {
	p.removeHandlers(h)
	if h.extension == nil {
		return
	}
	p.removeHandlers(h.extension)
	if h.manifest.doc.Root != nil {
		planned := p.add(h.manifest, h.Client, Summary{h.Client.ID, "Removed " + extensionName}, nil)
		planned.deleteIfOnly = extensionManifest()
	}
}

func (p *Plan) removeHandlers(h *Hooks) {
	if len(h.handlers) == 0 {
		return
	}
	backup := p.inv.findBackup(h.file, func(doc *edit.Doc) bool { return len(h.layout.handlersIn(doc)) == 0 })
	var before *edit.Node // This is the file's content before the hooks were installed.
	if backup != nil {
		before = backup.Root
	}
	info, err := os.Lstat(h.File)
	madeByMcpwall := backup == nil && err == nil && info.Mode().IsRegular() && h.Scope == UserScope

	changes, emptied := h.removals(before)
	// A version that came with mcpwall's hooks stays if the user's later hooks need it.
	root, beforeIsKnown := h.file.doc.Root, backup != nil || madeByMcpwall
	addedVersion := h.layout.flat && beforeIsKnown && root.Get("version") != nil && before.Get("version") == nil
	if addedVersion && countHooks(root)-len(h.handlers) == countHooks(before) {
		changes = append(changes, edit.Remove([]string{"version"}))
	}
	if backup != nil && before.Len() == 0 {
		emptied = append(emptied, nil)
	}
	planned := p.add(h.file, h.Client, Summary{h.Client.ID, "Removed " + h.String()}, changes)
	if madeByMcpwall {
		planned.deleteIfOnly = edit.NewTable()
	}
	if emptied != nil {
		planned.restoreText[backup] = append(planned.restoreText[backup], emptied...)
	}
}

// removals returns the changes that remove each handler, and each list or table that holds nothing
// else. One that was empty before the hooks came stays; its path is returned, so that it can be
// written as it was.
func (h *Hooks) removals(before *edit.Node) (changes []edit.Change, emptied [][]string) {
	lost := make(map[string]int) // It counts the parts that each list or table has lost.
	for _, found := range slices.Backward(h.handlers) {
		changes = append(changes, edit.Remove(found.path))
		for path := parentPath(found.path); len(path) > 0; path = parentPath(path) {
			key := strings.Join(path, "\n")
			lost[key]++
			if lost[key] < h.file.doc.Root.Get(path...).Len() {
				break
			}
			if !h.layout.flat && len(path) == len(found.path)-1 {
				path = parentPath(path) // A group's matcher goes with its last handler.
			} else if old := before.Get(path...); old != nil && old.Len() == 0 {
				emptied = append(emptied, path)
				break
			}
			changes = append(changes, edit.Remove(path))
		}
	}
	return changes, emptied
}

func parentPath(path []string) []string { return path[:len(path)-1] }

func countHooks(root *edit.Node) (n int) {
	for _, list := range root.Get("hooks").Members() {
		n += list.Len()
	}
	return n
}

// removeMadeFile removes a file that mcpwall made. The folders of its extension go too once they are
// empty, since Gemini CLI warns of an extension that has no manifest.
func removeMadeFile(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	dir := filepath.Dir(path)
	if filepath.Base(dir) == "hooks" {
		dir = filepath.Dir(dir)
	}
	if strings.HasSuffix(filepath.ToSlash(dir), "/extensions/"+programName) {
		// A folder that still holds something is not removed, which is as it should be.
		_ = os.Remove(filepath.Join(dir, "hooks"))
		_ = os.Remove(dir)
	}
	return nil
}
