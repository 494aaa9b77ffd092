package intent

// This file says which effects a tool has by itself. No table can list every tool, so they are read
// from the grammar of its name (phrase.go) and from some of its arguments (details.go).

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell"
)

// addEffects adds the effects that are not a command's. It must be called after the arguments are read.
func (f *finder) addEffects() {
	does := f.toolEffects()
	if len(does) > 0 {
		f.Tools = []item.Tool{{Name: f.call.Tool, Does: does}}
	}
	if does.Has(item.Upload) && f.tool.has(onFolders) {
		f.readSentFolders()
	}
	f.addFoundInScripts()
	for i := range f.Paths {
		if p := &f.Paths[i]; f.writesStartupFile(p) {
			p.Does = p.Does.With(item.Persist)
		}
	}
}

// readSentFolders adds the files that may hold secrets in the folders which the tool reads.
func (f *finder) readSentFolders() {
	listed := map[string]bool{}
	for _, p := range f.Paths {
		folder := paths.KernelReading(p.Readings)
		if p.Access&item.Read != 0 && !listed[folder] && !f.refused() && f.isFolder(folder) {
			listed[folder] = true
			f.addShellResult(shell.SentFolder(folder, f.shellEnv(&siblings{})))
		}
	}
}

// toolEffects returns the effects of the tool itself.
func (f *finder) toolEffects() item.Effects {
	d, name := &f.details, f.tool.words
	d.changesFiles = f.hasPathWith(item.Write | item.Delete | item.DeleteTree)
	does, isRequest := d.httpEffects(name)
	if !isRequest || !name.isOnlyHTTP() {
		does = does.With(f.effectsOf(name, "")...)
	}
	if !name.hasAny(settledVerbs) {
		subject := name.lastNoun()
		for _, action := range d.actions {
			if !isRequest || !action.isOnlyHTTP() {
				does = does.With(f.effectsOf(action, subject)...)
			}
		}
	}
	if does.Has(item.Send) && name.hasAny(uploadingVerbs) && f.hasPathWith(item.Read) {
		does = does.With(item.Upload)
	}
	// An item that names the table has the effect instead, so that an exception for the table is enough.
	namesTable := slices.ContainsFunc(f.SQL, func(s item.SQL) bool { return s.Destroys && s.Command == item.NoCommand })
	return slices.DeleteFunc(does, func(effect item.Effect) bool {
		// A dry run still counts as sending. Planted text could have the agent make the argument up.
		return effect == item.Destroy && (d.dryRun || namesTable) || effect == item.Publish && d.dryRun
	})
}

func (f *finder) hasPathWith(access item.Access) bool {
	return slices.ContainsFunc(f.Paths, func(p item.Path) bool { return p.Access&access != 0 })
}

// effectsOf returns the effects of one phrase. subject is what that is about if it names nothing.
func (f *finder) effectsOf(p phrase, subject string) (does item.Effects) {
	if len(p) > maxPhraseWords {
		f.refuse(fmt.Sprintf("the name of a tool or an action has more than %d words", maxPhraseWords))
		return nil
	}
	for _, c := range p.clauses(subject) {
		if f.destroys(c) {
			does = does.With(item.Destroy)
		}
		if published[c.verb][c.object] || makingVerbs[c.verb] && mayBePublic[c.object] && f.details.public {
			does = does.With(item.Publish, item.Send)
		}
		commits := makingVerbs[c.verb] && c.object == "file" && f.details.hosted
		isDraft := makingVerbs[c.verb] && slices.Contains(p, "draft")
		if commits || c.sends() && !f.tool.has(terminal) && !isDraft {
			does = does.With(item.Send)
		}
	}
	return does
}

func (f *finder) destroys(c clause) bool {
	if !isDestroying(c.verb) {
		return false
	}
	isLost := func(noun string) bool { return f.isLoss(c.verb, noun) }
	if !c.objectIsGuess {
		return isLost(c.object)
	}
	return slices.ContainsFunc(f.details.kinds, isLost) || isLost(cmp.Or(c.object, "branch"))
}

// isLoss reports whether a destroying verb, used of a noun, takes away what is no local file and does
// not come back.
func (f *finder) isLoss(verb, noun string) bool {
	store := storeNouns[noun]
	switch {
	case noun == "branch" && !f.details.branchByID,
		mayBeLocal[noun] && (f.details.inDocument || f.details.changesFiles && !f.details.folderByID):
		return false
	case mildVerbs[verb] != notAStore:
		return mildVerbs[verb]&store != 0
	}
	return store != notAStore
}
