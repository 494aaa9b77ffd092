package gate

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/wire"
)

const listTasks = "tasks/list"

func isAboutTask(method string) bool {
	return strings.HasPrefix(method, "tasks/") || strings.HasPrefix(method, "notifications/tasks")
}

// isAboutOneTask reports whether the message gives the status or the result of a task on the server.
// The server's own requests are about tasks on the client.
func (r *serverMessage) isAboutOneTask() bool {
	return isAboutTask(r.to.Method) && r.to.Method != listTasks && r.Kind != wire.Request
}

func (r *serverMessage) carriesToolResult() bool {
	return r.to.Method == wire.TaskResult || isAboutTask(r.to.Method) && hasOutcome(r.body)
}

// hasOutcome reports whether a task's status holds what its tool returned, or why that failed.
func hasOutcome(task wire.Value) bool {
	return task.Get("result").Exists() || task.Get("error").Exists() || task.Get("status").Text() == "failed"
}

// createdTask returns the id of the task that a tool call was answered with, or "".
func (r *serverMessage) createdTask() string {
	switch {
	case r.to.Method != wire.CallTool:
		return ""
	case string(r.body.Get("resultType").Bytes()) == "task":
		return r.body.Get("taskId").Text()
	}
	return r.body.Get("task", "taskId").Text()
}

// noteTask remembers which tool a new task belongs to. An id that the server gives to two tools belongs to neither.
func (c *decider) noteTask(r *serverMessage) {
	id := r.createdTask()
	if id == "" {
		return
	}
	key, tool := digestOf([]byte(id)), r.to.Tool
	if earlier, found := c.taskTools.get(key); found && earlier != tool {
		tool = ""
	}
	c.taskTools.put(key, tool)
}

// toolOfTask returns the tool that a task belongs to. If this connection did not see the task start,
// or has forgotten it, it could be any tool's, and so it must meet the rules of them all.
func (c *decider) toolOfTask(id string) (tool string, anyTool bool) {
	tool, _ = c.taskTools.get(digestOf([]byte(id)))
	return tool, tool == ""
}

// taskFields are the members that the protocol gives to a task's status, and to its error.
var taskFields = []string{
	"task", "taskId", "status", "statusMessage", "createdAt", "lastUpdatedAt", "ttl", "ttlMs", "pollInterval",
	"pollIntervalMs", "resultType", "cacheScope", "_meta", "error", "code", "message",
	wire.MetaPrefix + "related-task", wire.MetaPrefix + "subscriptionId", wire.MetaPrefix + "model-immediate-response",
}

// keepOnlyTaskStatus takes the outcome and the requests out of a denied task, and every member that is
// not the protocol's. Otherwise a server could get any result past a deny rule by adding a task to it.
func keepOnlyTaskStatus(task wire.Value, notice string) []wire.Edit {
	var edits []wire.Edit
	waitsForInput := task.Get("inputRequests").Exists()
	removals := wire.Remove(task, func(name string, value wire.Value) bool {
		switch {
		case name == "result" && value.Exists():
			failure := append(toolFailure(notice), wire.StringField("resultType", "complete"))
			edits = append(edits, wire.Replace(value, wire.ObjectOf(failure...)))
		case name == "inputRequests":
			edits = append(edits, wire.Replace(value, wire.ObjectOf()))
		case name == "status" && waitsForInput: // The task would wait for the answers forever.
			edits = append(edits, wire.Replace(value, wire.Quote("cancelled")))
		case slices.Contains(taskFields, name):
			edits = append(edits, keepOnlyTaskStatus(value, notice)...)
		default:
			return true
		}
		return false
	})
	return append(edits, removals...)
}
