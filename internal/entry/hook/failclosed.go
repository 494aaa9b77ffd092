package hook

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpwall/mcpwall/internal/gate"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// timeLimit is shorter than that of any client, since a client that gives up on a hook lets the call through.
const timeLimit = 20 * time.Second

// Answer reads one event and has judge decide on it. It returns what to print for the client, which
// may be nothing. A panic or a hang becomes an error, on which the caller must exit with status 2.
func (c *Client) Answer(in io.Reader, getenv func(string) string, judge func(*Event) ([]byte, error)) ([]byte, error) {
	deadline := time.After(timeLimit)
	e, err := before(deadline, func() (*Event, error) { return c.readEvent(in, getenv) })
	if err != nil {
		return nil, err
	}
	if !e.needsJudging() {
		return e.encode(nil), nil
	}
	output, err := before(deadline, func() ([]byte, error) {
		if e.unreadable != nil {
			return nil, e.unreadable
		}
		return judge(e)
	})
	if err != nil && e.canReplace {
		// Once the call is made, status 2 no longer keeps the result from the agent in most clients.
		var failure gate.Decision
		failure.Message = "The call went through, but its result is " + err.Error()
		return e.encode(c.block(e, failure.Notice())), nil
	}
	return output, err
}

// readableMembers returns an event that could not be parsed, with {} for each member that is at fault.
// Nothing in it is judged or passed on. It only tells whether there is a result to replace.
func readableMembers(event []byte) wire.Value {
	const mostMembers = 100
	decoder := jsontext.NewDecoder(bytes.NewBuffer(event),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if start, _ := decoder.ReadToken(); start.Kind() != '{' {
		return wire.Value{}
	}
	var fields []wire.Field
	for len(fields) < mostMembers && decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			break
		}
		field := wire.RawField(name.String(), wire.ObjectOf())
		value, _ := decoder.ReadValue()
		// The brackets give it the depth that it has in the event.
		if _, err := wire.ParseValue(wire.ArrayOf(value)); err == nil && len(value) > 0 {
			field.JSON = bytes.Clone(value)
		}
		fields = append(fields, field)
	}
	return objectOf(fields...)
}

// canReplaceUnread reports whether the client will take a notice for the result of an event that was
// made of readableMembers.
func (e *Event) canReplaceUnread() bool {
	shapeIsLost := e.client.needsShape && e.mcpTools == nil && string(e.result.Raw()) == "{}"
	return e.needsJudging() && e.canReplace && !shapeIsLost
}

// before returns what step does, or an error if it panics or is still running at the deadline.
func before[T any](deadline <-chan time.Time, step func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		var err error
		result, err = step()
		done <- err
	}()
	select {
	case <-deadline:
		return none, fmt.Errorf("blocked, since no verdict was reached in %v", timeLimit)
	case err := <-done:
		if err != nil {
			return none, fmt.Errorf("blocked, since it could not be judged: %w", err)
		}
		return result, nil
	}
}
