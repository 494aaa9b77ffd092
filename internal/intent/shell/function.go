package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A function is a shell function, an alias or a trap.
type function struct {
	body   *syntax.Stmt // It is nil for an alias or a trap.
	alias  value.Value
	at     position // In a script on disk, this is where it is defined.
	isTrap bool

	called    bool
	running   int          // how many calls have not returned
	jobs      int          // the walker's backgroundJobs at the latest of them
	recursion loopProgress // what those calls have seen
}

func (f *function) Equal(other *function) bool { return f.body == other.body && f.alias == other.alias }

// define adds a definition. Earlier ones stay, because this one may be in a branch that is not taken.
func (w *walker) define(name string, f *function) {
	if w.functions == nil {
		w.functions = map[string]value.Set[*function]{}
	}
	f.at = w.at
	definitions := w.functions[name]
	definitions.Add(&w.Budget, f)
	w.functions[name] = definitions
	w.defined = append(w.defined, definitions[slices.IndexFunc(definitions, f.Equal)])
	w.set(hasFunction)
}

// followBody follows a function whose arguments are set. The variables are those from before that.
func (w *walker) followBody(f *function, variables *binding) {
	outer := w.pending
	w.returns, w.locals = nil, nil
	f.called, f.jobs = true, w.backgroundJobs
	f.running++
	if f.body != nil {
		w.statement(f.body)
	} else {
		w.mode.shellText(f.alias.Append(` "$@"`))
	}
	f.running--
	w.join(w.possible(append(w.branches(), w.returns...)))
	w.restore(arguments, w.binding(variables, arguments))
	for _, hidden := range slices.Backward(w.locals) {
		w.restore(hidden.name, hidden)
	}
	w.returns, w.locals = outer.returns, outer.locals
}
