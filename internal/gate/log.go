package gate

import (
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// replyMethod is the method that the log gives to a reply.
const replyMethod = "response"

// log completes an entry, masks the names that a peer has chosen, and records it.
func (c *decider) log(e audit.Entry, d Decision) {
	if c.options.Record == nil {
		return
	}
	e.Time, e.Server, e.Connection = time.Now(), c.options.Server, c.connection
	e.Project, e.Policy = c.policy.Project(), c.policy.Digest()
	e.Action, e.Would, e.Rule, e.Message = d.Action.String(), d.Would, d.Rule, d.Message
	e.Matched, e.RedactedPatterns = d.Matched, d.redactions
	e.Exception, e.ExceptionFile, e.Managed = d.Exception.YAML, d.Exception.File, d.Exception.Managed
	e.Ref, e.Does, e.Undo, e.After = d.Ref, d.Does, d.undoID, d.After
	for _, label := range d.Labels {
		e.Labels = append(e.Labels, label.Name)
	}
	if c.call != nil && wire.HasDefaultAction(c.call.Method) && !c.call.IsReplyToServer {
		c.describeCall(&e, d)
	}
	e.Tool = quote(c.policy, e.Tool)
	if e.Method != wire.CallTool && e.Method != replyMethod {
		e.Method = quote(c.policy, e.Method)
	}
	if len(e.ID) > 0 && !isShortNumber(e.ID) {
		id, _ := wire.ParseValue(e.ID)
		e.ID = wire.Quote(quote(c.policy, id.Text()))
	}
	c.options.Record(e)
}

func isShortNumber(json []byte) bool {
	return len(json) <= maxQuote && (json[0] == '-' || '0' <= json[0] && json[0] <= '9')
}

// describeCall adds as much about a call to its entry as log_args asks for.
func (c *decider) describeCall(e *audit.Entry, d Decision) {
	notes := d.notes
	if c.intent != nil {
		notes = slices.Concat(notes, c.intent.Notes)
	}
	for _, note := range notes {
		e.Notes = append(e.Notes, c.quoteCall(note))
	}
	settings := c.policy.Settings()
	if d.Passes() && settings.LogArgs {
		e.Args = c.callMasker().JSON()
	}
	if !settings.LogRefusedCalls && (!settings.LogAllowedCalls || !d.Passes()) {
		return
	}
	e.Call, e.CallCut = c.callSummary()
	if e.Call == nil {
		e.Call = wire.ObjectOf()
	}
	e.ClientTool, e.Home = c.call.ClientTool, c.policy.Env().Home
	if c.call.Cwd != c.policy.Project() {
		e.Cwd = c.call.Cwd
	}
	in, secrets := c.whatCallDoes(), c.callMasker()
	e.Does = in.Effects().Names()
	for _, path := range in.Paths {
		if path.Access&(item.Write|item.Delete|item.DeleteTree) != 0 && path.Known() {
			e.Files = appendNew(e.Files, secrets.Known(path.Readings[0]))
		}
	}
	for _, command := range in.Commands {
		if command.Known() && command.Script == nil {
			e.Programs = appendNew(e.Programs, secrets.Known(command.Program))
		}
	}
	for _, host := range in.Hosts {
		e.Hosts = appendNew(e.Hosts, secrets.Known(host.String()))
	}
}

// callSummary returns the arguments that say what the call does, masked, and whether that leaves anything out.
// The whole call is searched for secrets, since only what is left out may show that a value is one.
func (c *decider) callSummary() (json []byte, cut bool) {
	call := *c.call
	masked := c.callMasker().JSON()
	hasSecret := !slices.Equal(masked, call.Arguments.Raw())
	if hasSecret {
		call.Arguments, _ = wire.ParseValue(masked) // Masking leaves valid JSON.
	}
	json, cut = c.policy.Summary(call, c.whatCallDoes())
	return json, cut || hasSecret
}

// maxInList bounds each list of files, programs or hosts in an entry.
const maxInList = 100

func appendNew(list []string, text string) []string {
	if len(list) == maxInList || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}
