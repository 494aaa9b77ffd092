package audit

import (
	"bytes"
	"strconv"
	"time"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// A Record is an entry as read back, without a reply's size and duration and the digests of secrets.
// Its byte slices are valid until the next one is read.
type Record struct {
	Entry
	JSON    []byte // the entry whole, as it stands in the file
	Machine string // the folder that it was read from, relative to the Reader's; "" for that one itself
}

// Clone returns the entry in a form that stays valid after the next one is read.
func (r *Record) Clone() Entry {
	e := r.Entry
	e.Args, e.Call, e.ID = bytes.Clone(e.Args), bytes.Clone(e.Call), bytes.Clone(e.ID)
	return e
}

// parse reads one line, ours or the TypeScript mcpwall's.
func parse(line []byte) (Record, bool) {
	line = trimLine(line)
	record, ok := parseObject(line)
	if !ok {
		// A process that has not yet seen another's torn line appends right behind it.
		if at := bytes.LastIndex(line, []byte(entryStart)); at > 0 {
			return parseObject(line[at:])
		}
	}
	return record, ok
}

func parseObject(text []byte) (Record, bool) {
	object, err := wire.ParseValue(text)
	if err != nil {
		return Record{}, false
	}
	r := Record{JSON: text}
	for key, value := range object.Members() {
		r.set(key, value)
	}
	return r, !r.Time.IsZero() && r.Action != "" && object.Get("rule").Kind() != wire.Absent
}

// set takes one member of a line. Looking up each field by its name would make reading 60% slower.
func (e *Entry) set(key string, value wire.Value) {
	switch key {
	case "ts":
		e.Time, _ = time.Parse(time.RFC3339, value.Text())
	case "server":
		e.Server = value.Text()
	case "method":
		e.Method = value.Text()
	case "tool":
		e.Tool = value.Text()
	case "action":
		e.Action = value.Text()
	case "rule":
		e.Rule = value.Text()
	case "would":
		e.Would = value.Text()
	case "message":
		e.Message = value.Text()
	case "matched":
		e.Matched = value.Text()
	case "args":
		e.Args = value.Raw()
	case "direction":
		e.Outbound = value.Text() == "outbound"
	case "redacted_patterns":
		if e.RedactedPatterns == nil {
			for name := range value.Items() {
				e.RedactedPatterns = append(e.RedactedPatterns, Redaction{Name: name.Text(), Count: 1})
			}
		}
	case "redactions":
		e.RedactedPatterns = parseRedactions(value)
	case "exception":
		e.Exception = value.Text()
	case "project":
		e.Project = value.Text()
	case "connection":
		e.Connection = value.Text()
	case "id":
		e.ID = value.Raw()
	case "policy":
		e.Policy = value.Text()
	case "call":
		e.Call = value.Raw()
	case "call_cut":
		e.CallCut = value.IsTrue()
	case "cwd":
		e.Cwd = value.Text()
	case "home":
		e.Home = value.Text()
	case "client_tool":
		e.ClientTool = value.IsTrue()
	case "ref":
		e.Ref = value.Text()
	case "exception_file":
		e.ExceptionFile = value.Text()
	case "managed":
		e.Managed = value.IsTrue()
	case "does":
		e.Does = parseList(value)
	case "files":
		e.Files = parseList(value)
	case "programs":
		e.Programs = parseList(value)
	case "hosts":
		e.Hosts = parseList(value)
	case "notes":
		e.Notes = parseList(value)
	case "labels":
		e.Labels = parseList(value)
	case "after":
		e.After = parseList(value)
	case "undo":
		e.Undo = value.Text()
	case "by_user":
		e.ByUser = value.IsTrue()
	case "hostname":
		e.Hostname = value.Text()
	case "user":
		e.User = value.Text()
	case "mcpwall_version":
		e.Version = value.Text()
	case "seq":
		e.link.seq = parseInt(value)
	case "prev":
		e.link.prev = value.Text()
	case "prev_day":
		e.link.prevDay = value.Text()
	}
}

// parseInt returns 0 for what is no whole number.
func parseInt(value wire.Value) int {
	n, _ := strconv.Atoi(string(value.Raw()))
	return n
}

func parseList(list wire.Value) (items []string) {
	for item := range list.Items() {
		items = append(items, item.Text())
	}
	return items
}

func parseRedactions(list wire.Value) (kinds []Redaction) {
	for item := range list.Items() {
		kinds = append(kinds, Redaction{Name: item.Get("name").Text(), Count: parseInt(item.Get("count"))})
	}
	return kinds
}
