package audit

import (
	"strconv"
	"time"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Peers choose most of an entry's text. These bounds keep a line well under maxLine, so that no
// call can make its own entry unreadable.
const (
	maxName      = 256       // characters of a name, bytes of an id
	maxText      = 2048      // characters
	maxException = 16 << 10  // bytes; a longer one is left out, since half of it is no use
	maxArgs      = 256 << 10 // bytes
	maxCall      = 64 << 10  // bytes
	maxItem      = 512       // characters of an item in a list
	maxList      = 8 << 10   // bytes, after which a list takes no more items
	maxKinds     = 100
	// MaxHashes is the most digests that an entry has for one kind of secret.
	MaxHashes = 20
)

// entryStart is how every line begins, also in the logs of the TypeScript mcpwall.
const entryStart = `{"ts":"`

// appendJSON appends the entry as one line. It runs for every call, so it avoids reflection.
func (e *Entry) appendJSON(b []byte) []byte {
	b = append(b, entryStart...)
	ms := e.Time.Nanosecond() / 1e6
	b = append(appendSeconds(b, e.Time), '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z', '"')
	b = appendText(b, `,"server":`, e.Server, maxName)
	b = appendText(b, `,"method":`, e.Method, maxName)
	b = appendText(b, `,"tool":`, e.Tool, maxName)
	b = appendString(append(b, `,"action":`...), e.Action, maxName)
	b = appendIf(b, `,"rule":null`, e.Rule == "")
	b = appendText(b, `,"rule":`, e.Rule, maxName)
	b = appendText(b, `,"would":`, e.Would, maxName)
	b = appendText(b, `,"message":`, e.Message, maxText)
	b = appendText(b, `,"matched":`, e.Matched, maxText)
	switch {
	case e.Action == "deny" && !e.Outbound:
		b = append(b, `,"args":"[REDACTED]"`...)
	case len(e.Args) > maxArgs:
		b = append(b, `,"args":"[TOO LARGE]"`...)
	default:
		b = appendRaw(b, `,"args":`, e.Args)
	}
	if len(e.Call) <= maxCall {
		b = appendRaw(b, `,"call":`, e.Call)
	}
	b = appendIf(b, `,"call_cut":true`, e.CallCut || len(e.Call) > maxCall)
	b = appendText(b, `,"cwd":`, e.Cwd, maxText)
	b = appendText(b, `,"home":`, e.Home, maxText)
	b = appendIf(b, `,"client_tool":true`, e.ClientTool)
	b = appendList(b, `,"does":`, e.Does)
	b = appendList(b, `,"files":`, e.Files)
	b = appendList(b, `,"programs":`, e.Programs)
	b = appendList(b, `,"hosts":`, e.Hosts)
	b = appendText(b, `,"undo":`, e.Undo, maxName)
	b = appendList(b, `,"notes":`, e.Notes)
	b = appendList(b, `,"labels":`, e.Labels)
	b = appendList(b, `,"after":`, e.After)
	b = appendIf(b, `,"direction":"outbound"`, e.Outbound)
	b = appendIf(b, `,"by_user":true`, e.ByUser)
	b = appendRedactions(b, e.RedactedPatterns[:min(len(e.RedactedPatterns), maxKinds)])
	if len(e.Exception) <= maxException {
		b = appendText(b, `,"exception":`, e.Exception, maxException)
	}
	b = appendText(b, `,"exception_file":`, e.ExceptionFile, maxText)
	b = appendIf(b, `,"managed":true`, e.Managed)
	b = appendText(b, `,"ref":`, e.Ref, maxName)
	if len(e.ID) <= maxName {
		b = appendRaw(b, `,"id":`, e.ID)
	}
	if e.Bytes > 0 {
		b = strconv.AppendInt(append(b, `,"bytes":`...), int64(e.Bytes), 10)
	}
	if e.Duration > 0 {
		milliseconds := float64(e.Duration.Microseconds()) / 1000
		b = strconv.AppendFloat(append(b, `,"duration_ms":`...), milliseconds, 'f', -1, 64)
	}
	b = appendText(b, `,"project":`, e.Project, maxText)
	b = appendText(b, `,"policy":`, e.Policy, maxName)
	b = appendText(b, `,"connection":`, e.Connection, maxName)
	b = appendText(b, `,"hostname":`, e.Hostname, maxName)
	b = appendText(b, `,"user":`, e.User, maxName)
	b = appendText(b, `,"mcpwall_version":`, e.Version, maxName)
	if e.link.seq > 0 {
		b = strconv.AppendInt(append(b, `,"seq":`...), int64(e.link.seq), 10)
		b = appendText(b, `,"prev":`, e.link.prev, maxName)
		b = appendText(b, `,"prev_day":`, e.link.prevDay, maxName)
	}
	return append(b, "}\n"...)
}

// appendSeconds appends a time in UTC up to its seconds, through the one layout that package time has a fast path for.
func appendSeconds(b []byte, t time.Time) []byte {
	b = t.UTC().AppendFormat(b, time.RFC3339)
	return b[:len(b)-len("Z")]
}

// appendRedactions writes the names as the TypeScript mcpwall does, and the rest beside them.
func appendRedactions(b []byte, kinds []Redaction) []byte {
	if len(kinds) == 0 {
		return b
	}
	b = append(b, `,"redacted_patterns":[`...)
	for _, kind := range kinds {
		b = append(appendString(b, kind.Name, maxName), ',')
	}
	b = append(b[:len(b)-1], `],"redactions":[`...)
	for _, kind := range kinds {
		b = appendString(append(b, `{"name":`...), kind.Name, maxName)
		b = strconv.AppendInt(append(b, `,"count":`...), int64(kind.Count), 10)
		if len(kind.Hashes) > 0 {
			b = append(b, `,"hashes":[`...)
			for _, hash := range kind.Hashes[:min(len(kind.Hashes), MaxHashes)] {
				b = append(appendString(b, hash, maxName), ',')
			}
			b[len(b)-1] = ']'
		}
		b = append(b, "},"...)
	}
	b[len(b)-1] = ']'
	return b
}

func appendIf(b []byte, member string, present bool) []byte {
	if !present {
		return b
	}
	return append(b, member...)
}

func appendList(b []byte, key string, items []string) []byte {
	if len(items) == 0 {
		return b
	}
	b = append(append(b, key...), '[')
	limit := len(b) + maxList
	for _, item := range items {
		if len(b) > limit {
			break
		}
		b = append(appendString(b, item, maxItem), ',')
	}
	b[len(b)-1] = ']'
	return b
}

func appendText(b []byte, key, text string, limit int) []byte {
	if text == "" {
		return b
	}
	return appendString(append(b, key...), text, limit)
}

func appendString(b []byte, text string, limit int) []byte {
	return wire.AppendQuote(b, clip(text, limit))
}

// appendRaw appends a JSON text on one line. In valid JSON a line break can only be spacing.
func appendRaw(b []byte, key string, value []byte) []byte {
	if len(value) == 0 {
		return b
	}
	b = append(append(b, key...), value...)
	for i := len(b) - len(value); i < len(b); i++ {
		if b[i] == '\n' || b[i] == '\r' {
			b[i] = ' '
		}
	}
	return b
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return display.Clip(text, limit)
}
