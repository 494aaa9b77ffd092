package shell

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A variable, a file or a function may have several alternatives. A statement that uses one takes
// the first, and is then followed again from its start for each of the others. So the work only
// multiplies where one statement uses several of them.

// A choice is the alternative that a statement takes in its current attempt.
type choice struct {
	of           choiceKey
	index, count int
}

// An attempt is one pass through a statement.
type attempt struct {
	choices []choice // the alternatives that it is to take
	used    int      // how many of them it has come to
}

// A choiceKey names what is being chosen, so that all its uses in a statement agree. Uses with the
// zero key are independent of each other.
type choiceKey struct {
	variable *binding
	file     value.Value
	versions int // how many versions the file has
}

// withEachChoice calls follow once for each combination of the alternatives that it uses.
func (w *walker) withEachChoice(follow func()) {
	level := len(w.attempts)
	w.attempts = append(w.attempts, attempt{})
	start, stdin := w.state, w.stdin
	follow()
	if len(w.attempts[level].choices) > 0 {
		ends := w.branches()
		for w.attempts[level].advance() {
			w.SpendSteps(1)
			w.state, w.otherBranches, w.stdin = start, nil, stdin
			follow()
			ends = append(ends, w.branches()...)
		}
		w.join(ends)
	}
	w.attempts = w.attempts[:level]
}

// advance moves on to the next combination, and reports whether there is one.
func (a *attempt) advance() bool {
	for last, c := range slices.Backward(a.choices) {
		if c.index+1 < c.count {
			a.choices[last].index++
			a.choices, a.used = a.choices[:last+1], 0
			return true
		}
	}
	return false
}

// choose returns the alternative that the current attempt at the current statement takes.
func choose[T interface{ Equal(T) bool }](w *walker, key choiceKey, alternatives value.Set[T]) T {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return alternatives[min(w.chooseIndex(key, len(alternatives)), len(alternatives)-1)]
}

func (w *walker) chooseIndex(key choiceKey, count int) int {
	for _, a := range w.attempts {
		w.SpendBytes(len(a.choices))
		for _, earlier := range a.choices[:a.used] {
			if earlier.of == key && key != (choiceKey{}) {
				return earlier.index
			}
		}
	}
	a := &w.attempts[len(w.attempts)-1]
	if a.used == len(a.choices) {
		a.choices = append(a.choices, choice{count: count})
	}
	next := &a.choices[a.used]
	next.of = key
	a.used++
	return next.index
}
