package gate

import (
	"bytes"
	"time"

	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A RequestInfo is what must be remembered of a request in order to judge and replace its reply.
type RequestInfo struct {
	ID        []byte
	Method    string
	Tool      string
	Stateless bool

	uri      string
	taskID   string
	digest   string // It is set if a later round of this call must be recognized.
	approved bool
	listed   bool // The server has listed its tools for this call.
	sent     time.Time
}

// InfoOf returns the RequestInfo of a request or notification. It shares no memory with the message.
func InfoOf(m *wire.Message) RequestInfo {
	info := RequestInfo{Method: m.Method, Stateless: m.Stateless(), sent: time.Now()}
	if m.Kind == wire.Request {
		info.ID = bytes.Clone(m.ID.Raw())
	}
	switch {
	case m.Method == wire.CallTool:
		info.Tool = m.Params.Get("name").Text()
	case m.Method == wire.ReadResource:
		info.uri = m.Params.Get("uri").Text()
	case isAboutTask(m.Method):
		info.taskID = m.Params.Get("taskId").Text()
	}
	return info
}

// entry starts the log entry of the request.
func (r *RequestInfo) entry() audit.Entry {
	return audit.Entry{Method: r.Method, Tool: r.Tool, ID: r.ID}
}

// replyEntry starts the log entry of a reply to the request.
func (r *RequestInfo) replyEntry(reply *wire.Message) audit.Entry {
	entry := r.entry()
	entry.Method, entry.Bytes = replyMethod, len(reply.Result.Raw())+len(reply.Error.Raw())
	if !r.sent.IsZero() {
		entry.Duration = time.Since(r.sent)
	}
	return entry
}
