package shell

// This file follows a loop or a recursion in the call itself for as long as its rounds bring something new.

import (
	"maps"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// repeat follows a loop that runs an unknown number of times, until a round brings nothing new.
func (w callMode) repeat(body func()) {
	progress := loopProgress{start: w.state}
	outcomes := []state{w.state}
	for starts, isNew := []state{w.state}, true; isNew; {
		hadLoaded := w.hasLoaded
		ends, _ := w.round(starts, body)
		outcomes = w.compact(append(outcomes, ends...))
		starts, isNew = w.nextRound(&progress, w.compact(ends))
		isNew = isNew || w.hasLoaded != hadLoaded
	}
	w.join(outcomes)
}

// A loopProgress records the words that the variables have held in the rounds of a loop or of a
// recursion so far.
type loopProgress struct {
	start   state
	seen    map[heldWord]bool
	known   map[value.Value]bool // what any variable has held, also before the loop
	longest map[string]int       // the length of the longest word that was made for each variable
	growths map[string]int       // in how many rounds that length has risen
}

// A heldWord is a word that a variable has held. Coming first counts apart, because shift brings
// no new word and still changes $1.
type heldWord struct {
	name    string
	word    value.Value
	isFirst bool
}

const (
	// cwdName stands for the working directory among the names of variables.
	cwdName = "cwd "
	// maxGrowths is in how many rounds a word may get longer, as with P=$P/x. Such a variable has
	// no last value, so in later rounds it is unknown, as if a program had printed it. A word
	// that only passes from one variable to another has not grown.
	maxGrowths = 2
)

// nextRound returns the states from which the next round starts, and whether they hold anything
// that earlier rounds have not seen.
func (w callMode) nextRound(p *loopProgress, ends []state) (starts []state, isNew bool) {
	starts = w.merge(w.possible(ends))
	if p.seen == nil {
		p.seen = map[heldWord]bool{{cwdName, p.start.cwd, true}: true}
		p.known, p.longest, p.growths = map[value.Value]bool{}, map[string]int{}, map[string]int{}
		for _, held := range w.heldWords(state{}, []state{p.start}) {
			p.known[held.word] = true
		}
	}
	longest := map[string]int{}
	for _, held := range w.heldWords(p.start, starts) {
		if !p.known[held.word] || p.growths[held.name] >= maxGrowths {
			longest[held.name] = max(longest[held.name], held.word.Len())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(longest)) {
		if before, measured := p.longest[name]; measured && longest[name] > before {
			p.growths[name]++
		}
		p.longest[name] = max(p.longest[name], longest[name])
		for i := range starts {
			if p.growths[name] >= maxGrowths {
				w.makeUnknown(&starts[i], name)
			}
		}
	}
	for _, held := range w.heldWords(p.start, starts) {
		isNew = isNew || !p.seen[held]
		p.seen[held], p.known[held.word] = true, true
	}
	return starts, isNew
}

// heldWords lists the working directories of states, and the words of the variables that they
// have set since start.
func (w callMode) heldWords(start state, states []state) (words []heldWord) {
	const bytesEach = 128
	for _, s := range states {
		words = append(words, heldWord{cwdName, s.cwd, true})
		_, names := w.changedNames(start, s)
		for _, name := range names {
			for _, alternative := range w.binding(s.variables, name).alternatives {
				text := value.Join(alternative.values, space).TrimSpace()
				w.SpendBytes(bytesEach + text.Len())
				words = append(words, heldWord{name, text.Before(" ").Before("\n"), true})
				for word := range text.Fields() {
					w.SpendBytes(bytesEach)
					words = append(words, heldWord{name, word, false})
				}
			}
		}
	}
	return words
}

func (w callMode) makeUnknown(s *state, name string) {
	if name == cwdName {
		s.cwd = value.Unknown
		return
	}
	b := w.binding(s.variables, name)
	var from value.Taint
	for _, alternative := range b.alternatives {
		from |= value.TaintOf(alternative.values...)
	}
	unknown := variable{values: []value.Value{value.UnknownFrom(from)}, isSet: true}
	s.variables = s.variables.with(name, value.Set[variable]{unknown}, b.exported)
}
