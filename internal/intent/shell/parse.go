package shell

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
)

// parsers saves the buffers of a new parser, about a fifth of the time of BenchmarkScript.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// parse returns the statements up to the first syntax error, the text after them, and that error.
func (w *walker) parse(text string) (statements []*syntax.Stmt, rest string, failure error) {
	w.SpendSteps(1)
	w.SpendBytes(len(text))
	if hasTooManyTokens(text) {
		panic(budget.TooManySteps)
	}
	parser := parsers.Get().(*syntax.Parser)
	for statement, err := range parser.StmtsSeq(depthGuard{strings.NewReader(text)}) {
		if err != nil {
			failure = err
		} else if failure == nil {
			w.SpendSteps(1)
			statements = append(statements, statement)
		}
	}
	parsers.Put(parser)
	switch {
	case failure == nil:
		return statements, "", nil
	case len(statements) == 0:
		return nil, text, failure
	}
	last := statements[len(statements)-1]
	isHeredoc := func(r *syntax.Redirect) bool { return r.Hdoc != nil }
	w.sawHeredoc = w.sawHeredoc || slices.ContainsFunc(last.Redirs, isHeredoc)
	return statements, text[min(int(last.End().Offset()), len(text)):], failure
}

// A depthGuard feeds the parser, which recurses without a limit of its own, and a stack overflow
// cannot be recovered from. The parser reads a kilobyte at a time, so each read is a chance to see
// how deep it has gone.
type depthGuard struct{ text *strings.Reader }

const maxStackFrames = 2000

var errTooDeep = errors.New(string(budget.TooDeep))

func (g depthGuard) Read(p []byte) (int, error) {
	var frame [1]uintptr
	isMidway := g.text.Len() > 0 && int64(g.text.Len()) < g.text.Size()
	if isMidway && runtime.Callers(maxStackFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return g.text.Read(p)
}
