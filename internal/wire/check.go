package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// check refuses a message that is not JSON-RPC 2.0, or that its receiver might read differently than we do.
func (m *Message) check() error {
	if err := checkCase(m.Root, "jsonrpc", "id", "method", "params", "result", "error"); err != nil {
		return err
	}
	switch {
	case string(m.Root.Get("jsonrpc").Bytes()) != "2.0":
		return errors.New(`"jsonrpc" is not "2.0"`)
	case m.Kind == Junk:
		return errors.New("neither a request nor a reply")
	case m.Kind == Reply && (m.Root.Get("method").Exists() || m.Result.Exists() && m.Error.Exists()):
		return errors.New("more than one of method, result and error")
	case m.Kind == Reply:
		return nil
	case m.Method == "":
		return errors.New("the method is not a name")
	case m.Kind == Request && IDKey(m.ID) == "":
		return errors.New("the id is not a string or an integer")
	}
	switch {
	case !slices.Contains(requests, m.Method):
		return checkMethodCase(m.Method)
	case m.Kind == Notification:
		return fmt.Errorf("%s is a request and needs an id", m.Method)
	}
	return m.checkParams()
}

// checkParams checks the parameters of a request that the protocol defines.
func (m *Message) checkParams() error {
	err := checkCase(m.Params,
		"name", "arguments", "uri", "_meta", "cursor", "task", "taskId", "requestState", "inputResponses")
	if err != nil || !Acts(m.Method) {
		return err
	}
	target := "name"
	if m.Method == ReadResource {
		target = "uri"
	}
	if m.Params.Get(target).Kind() != String {
		return fmt.Errorf("%s needs a string in params.%s", m.Method, target)
	}
	arguments := m.Params.Get("arguments")
	if arguments.Exists() && arguments.Kind() != Object {
		return errors.New("params.arguments is not an object")
	}
	// A server that ignores case would take two such names for one.
	seen := map[string]bool{}
	for name := range arguments.Members() {
		folded := strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, name)
		if seen[folded] {
			return errors.New("two argument names differ only in letter case")
		}
		seen[folded] = true
	}
	return nil
}

// CheckResult refuses a result, or the status of a task, that a client might read differently than we do.
func CheckResult(method string, result Value) error {
	if isUnknown(method) {
		return nil
	}
	err := checkCase(result, "content", "structuredContent", "isError", "resultType", "requestState",
		"inputRequests", "task", "taskId", "result", "tools", "nextCursor", "instructions")
	for _, request := range result.Get("inputRequests").pairs {
		err = cmp.Or(err, checkCase(request, "method", "params"), checkMethodCase(request.Get("method").Text()))
	}
	if err != nil || method != ListTools {
		return err
	}
	for tool := range result.Get("tools").Items() {
		if err := checkCase(tool, "name"); err != nil {
			return err
		}
	}
	return nil
}

func checkMethodCase(method string) error {
	for _, known := range requests {
		if method != known && strings.EqualFold(method, known) {
			return fmt.Errorf("the method %q is written in another letter case", known)
		}
	}
	return nil
}

// checkCase refuses an object that has one of the given keys in another letter case. Some parsers
// would take it for the key, and others would not.
func checkCase(object Value, keys ...string) error {
	for name := range object.pairs {
		text := name.Bytes()
		for _, key := range keys {
			if string(text) != key && bytes.EqualFold(text, []byte(key)) {
				return fmt.Errorf("the key %q is written in another letter case", key)
			}
		}
	}
	return nil
}
