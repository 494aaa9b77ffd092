package intent

// This file notes the arguments that say what a tool does and to what, for effects.go.

import (
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// details is what a call's arguments, at any depth, add to the tool's name.
type details struct {
	actions []phrase // from arguments such as "action", and from GraphQL mutations
	kinds   []string // the stores that arguments such as "resourceType" name
	urls    []string
	methods []string // of HTTP, as written

	dryRun       bool
	public       bool // Something is to be made public.
	hasRoute     bool // There is a path that may belong to a URL.
	hasBody      bool
	branchByID   bool // Databases' branches have ids. Git's have only names.
	folderByID   bool // A folder that has an id is in some service.
	inDocument   bool
	changesFiles bool // on this machine
	hosted       bool // The paths are in a hosted repository or store.
}

// These are whole names of arguments, as plainName gives them.
var (
	actionDetails = wordSet(`action actionname actiontype operation operationname operationid op method verb command
		subcommand mode tool toolname toolslug`)
	kindDetails = wordSet(`kind type resource resourcetype resourcekind objecttype entity entitytype targettype target
		scope`)
	bodyDetails     = wordSet(`body data json payload form formdata jsondata jsonbody requestbody postdata`)
	documentDetails = wordSet(`documentid docid presentationid slideid slideindex tableindex pageid`)
	// yesValues are the values that switch something on. Kubernetes' dry runs are "client" or "server".
	yesValues = wordSet(`true client server all`)
)

// maxActionBytes is more than any word for an action has. A longer value is prose or a command line.
const maxActionBytes = 100

// note takes in one member, whose name is as plainName gives it.
func (d *details) note(name string, m member) {
	switch {
	case actionDetails[name] || kindDetails[name]:
		d.noteWords(name, m.value)
	case m.kind == urlKind && m.value.Kind() == wire.String:
		d.urls = append(d.urls, m.value.Text())
	case name == "query" || name == "mutation":
		for _, mutation := range programs.Mutations(m.value.Text()) {
			d.actions = append(d.actions, mutation)
		}
	case name == "dryrun" || name == "validateonly" || name == "whatif":
		d.dryRun = d.dryRun || isYes(m.value)
	case name == "public" || name == "ispublic":
		d.public = d.public || isYes(m.value)
	case name == "private" || name == "isprivate":
		d.public = d.public || scalarText(m.value) == "false"
	case name == "visibility":
		d.public = d.public || scalarText(m.value) == "public"
	default:
		d.hasRoute = d.hasRoute || m.noun == "path" || name == "route"
		d.hasBody = d.hasBody || bodyDetails[name] && m.value.Exists()
		d.branchByID = d.branchByID || strings.HasPrefix(name, "branchid")
		d.folderByID = d.folderByID || strings.HasPrefix(name, "folderid")
		d.inDocument = d.inDocument || documentDetails[name]
	}
}

// noteWords takes in a value such as "delete-bucket" or "PersistentVolume".
func (d *details) noteWords(name string, v wire.Value) {
	text := strings.TrimSpace(string(beforeNUL(v.Bytes())))
	if text == "" || len(text) > maxActionBytes {
		return
	}
	if (name == "method" || name == "verb") && httpMethods[strings.ToLower(text)] {
		d.methods = append(d.methods, text)
	}
	if actionDetails[name] && !strings.Contains(text, " ") {
		d.actions = append(d.actions, programs.SplitName(text))
	}
	if kindDetails[name] || name == "subcommand" {
		kind, _, _ := strings.Cut(text, "/") // namespace/shop
		if noun := phrase(programs.SplitName(kind)).lastNoun(); storeNouns[noun] != notAStore {
			d.kinds = paths.AppendNew(d.kinds, noun)
		}
	}
}

// scalarText returns the start of a string, number or boolean as text in lower case.
func scalarText(v wire.Value) string {
	text := v.Raw()
	if v.Kind() == wire.String {
		text = beforeNUL(v.Bytes())
	}
	return strings.ToLower(string(text[:min(len(text), maxActionBytes)]))
}

func isYes(v wire.Value) bool { return yesValues[scalarText(v)] }
