package shell

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A state is one condition that the shell may be in. A branch, or a cd that may fail, makes
// several, and every later statement is followed in each of them.
type state struct {
	variables *binding
	cwd       value.Value
	// missingDir is a folder that a cd failed to enter. If it turns out to exist, this state
	// never comes about.
	missingDir   value.Value
	status       status
	exitsOnError bool // set -e
}

// A status is what is known of the last command's exit status.
type status uint8

const (
	either status = iota
	succeeded
	failed
	exited
)

func (s status) negated() status {
	return [...]status{either: either, succeeded: failed, failed: succeeded, exited: exited}[s]
}

// branches returns the states that the last statement may have left.
func (w *walker) branches() []state { return append([]state{w.state}, w.otherBranches...) }

// join makes states the outcome of the current statement.
func (w *walker) join(states []state) {
	if len(states) > 1 {
		w.branchings++
	}
	states = w.compact(states)
	w.state, w.otherBranches = states[0], states[1:]
}

// inEachBranch calls follow in each of the current states.
func (w *walker) inEachBranch(follow func()) {
	if len(w.otherBranches) > 0 {
		w.join(w.from(w.branches(), follow))
		return
	}
	follow()
}

// hasEnded reports whether nothing more is followed in the current state.
func (w *walker) hasEnded() bool { return w.status == exited && !w.judgesDeadCode }

// from calls follow in each of the states that can come about, and returns the states that result.
func (w *walker) from(states []state, follow func()) (ends []state) {
	for _, start := range w.possible(states) {
		w.state, w.otherBranches = start, nil
		if !w.hasEnded() {
			w.status = either
			follow()
		}
		ends = append(append(ends, w.state), w.otherBranches...)
	}
	return ends
}

// possible drops the states that have exited, or that assume that a cd failed although its folder
// exists. If that would leave none it returns them all, because dead code is judged too.
func (w *walker) possible(states []state) []state {
	if len(states) <= 1 {
		return states
	}
	live := slices.DeleteFunc(slices.Clone(states), func(s state) bool {
		return s.status == exited || !s.missingDir.IsEmpty() && w.willExist(s.missingDir)
	})
	if len(live) == 0 {
		return states
	}
	return live
}

// split sorts the current states into those where the last command may have ended as wanted, and
// those where it may not have. If dead code is judged, the first are never empty.
func (w *walker) split(wanted status) (yes, no []state) {
	states := w.branches()
	no = states[:0]
	for _, s := range states {
		if s.status == wanted || s.status == either {
			yes = append(yes, s)
		}
		if s.status == either {
			s.status = wanted.negated()
		}
		if s.status != wanted {
			no = append(no, s)
		}
	}
	if len(yes) == 0 && w.judgesDeadCode {
		yes = append(yes, w.state)
	}
	return yes, no
}

// compact removes repeats from states, and merges them if they are still too many.
func (w *walker) compact(states []state) []state {
	if !w.judgesDeadCode {
		states = w.possible(states)
	}
	distinct := states[:0]
	for _, s := range states {
		w.SpendBytes(len(distinct))
		i := slices.IndexFunc(distinct, func(other state) bool {
			other.status = s.status
			return other == s
		})
		switch {
		case i < 0:
			distinct = append(distinct, s)
		case distinct[i].status != s.status:
			distinct[i].status = either
		}
	}
	if len(distinct) > w.maxStates {
		distinct = w.possible(distinct)
	}
	if len(distinct) > w.maxStates {
		return w.merge(distinct)
	}
	return distinct
}

// merge makes one state of those that differ only in their variables, and gives each variable the
// set of its values. No value is lost, only the knowledge of which values go together.
func (w *walker) merge(states []state) (merged []state) {
	var groups [][]state
	dirs := map[value.Value]bool{}
	for _, s := range states {
		dirs[s.cwd] = true
		if len(dirs) > budget.MaxWorkingDirs {
			panic(budget.TooManyWorkingDirs)
		}
		i := slices.IndexFunc(groups, func(group []state) bool {
			return group[0].cwd == s.cwd && group[0].status == s.status && group[0].exitsOnError == s.exitsOnError
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	for _, group := range groups {
		one := group[0]
		one.variables = w.mergeVariables(group)
		if slices.ContainsFunc(group, func(s state) bool { return s.missingDir != one.missingDir }) {
			one.missingDir = value.Value{}
		}
		merged = append(merged, one)
	}
	return merged
}

// subshell calls follow and forgets what it did to the shell's state.
func (w *walker) subshell(follow func()) {
	outer, others, outerPending := w.state, w.otherBranches, w.pending
	w.otherBranches, w.pending = nil, pending{}
	firstDefined := len(w.defined)
	follow()
	w.mode.endShell(firstDefined)
	w.state, w.otherBranches, w.pending = outer, others, outerPending
}
