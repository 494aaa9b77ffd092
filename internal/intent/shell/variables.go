package shell

import (
	"path"
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A binding gives a variable its value. Bindings form a chain from the newest to the oldest, of
// which states share the older part.
type binding struct {
	older        *binding
	depth        int // the length of the chain from here
	name         string
	alternatives value.Set[variable]
	exported     bool
}

// A variable is one thing that a name may stand for.
type variable struct {
	values []value.Value // There is one, unless it is an array.
	isSet  bool          // The script has set it.
}

func (v variable) Equal(other variable) bool {
	return v.isSet == other.isSet && slices.Equal(v.values, other.values)
}

// These bindings are not variables. No variable can have their names.
const (
	arguments   = "@"     // the positional parameters
	dirStack    = "dirs " // the stack of pushd
	hasFunction = "def "  // A function, alias or trap has been defined.
	hasTrap     = "trap " // A trap has been set.
	noUnset     = "-u "   // set -u is in force.
	newShell    = "sh "   // Only exported variables are seen beyond this point.
)

// with returns the chain with one more binding.
func (b *binding) with(name string, alternatives value.Set[variable], exported bool) *binding {
	return &binding{older: b, depth: b.length() + 1, name: name, alternatives: alternatives, exported: exported}
}

func (b *binding) length() int {
	if b == nil {
		return 0
	}
	return b.depth
}

// neverSet is the binding of every name that the script has not set.
var neverSet = &binding{alternatives: value.Set[variable]{{}}}

// binding returns what a chain says about name.
func (w *walker) binding(chain *binding, name string) *binding {
	inParentShell := false
	for b := chain; b != nil; b = b.older {
		w.SpendBytes(1)
		if b.name == name && (b.exported || !inParentShell) {
			return b
		}
		inParentShell = inParentShell || b.name == newShell
	}
	return neverSet
}

func (w *walker) set(name string, values ...value.Value) {
	exported := w.binding(w.variables, name).exported || name == "HOME" || name == "OLDPWD"
	w.variables = w.variables.with(name, value.Set[variable]{{values, true}}, exported)
}

func (w *walker) export(name string, v value.Value) {
	w.set(name, v)
	w.variables.exported = true
}

// restore gives name its earlier binding again, in each of the current states.
func (w *walker) restore(name string, earlier *binding) {
	states := w.branches()
	for i := range states {
		states[i].variables = states[i].variables.with(name, earlier.alternatives, earlier.exported)
	}
	w.state, w.otherBranches = states[0], states[1:]
}

// assigned returns what the script has set name to.
func (w *walker) assigned(name string) variable {
	b := w.binding(w.variables, name)
	return choose(w, choiceKey{variable: b}, b.alternatives)
}

// lookup returns a variable's values, and whether anything is known of it.
func (w *walker) lookup(name string) (values []value.Value, known bool) {
	if v := w.assigned(name); v.isSet {
		return v.values, true
	}
	if usual, ok := w.usualValue(name); ok {
		return []value.Value{usual}, true
	}
	return []value.Value{value.Unknown}, false
}

// exported returns what the script has put into the environment under a name, or an empty value.
func (w *walker) exported(name string) value.Value {
	if !w.binding(w.variables, name).exported {
		return value.Value{}
	}
	return value.Join(w.assigned(name).values, space)
}

// valueOf returns a variable as one text.
func (w *walker) valueOf(name string) value.Value {
	values, _ := w.lookup(name)
	return value.Join(values, space)
}

var space = value.Of(" ")

// usualValue returns the value that a variable has if the script does not set it.
func (w *walker) usualValue(name string) (value.Value, bool) {
	home := w.env.Home
	if w.remote != nil {
		home = "~"
	}
	switch name {
	case "PWD", "CD":
		return w.cwd, true
	case "CLAUDE_PROJECT_DIR":
		return value.Of(w.env.Project), w.env.Project != ""
	case "USER", "LOGNAME", "USERNAME":
		return value.Of(path.Base(home)), home != ""
	case "BASH_SOURCE":
		return w.valueOf("0"), true
	case "$", "!", "?", "#", "RANDOM", "PPID", "BASHPID", "UID", "EUID", "SECONDS", "HOSTNAME", "PID":
		return value.AnyName, true
	case "IFS":
		return value.Of(" \t\n"), true
	case "0":
		return value.Of("sh"), true
	case "SHELL", "BASH":
		return value.Of("/bin/sh"), true
	case "HISTFILE":
		return value.Of(home + "/.bash_history"), true
	case "COMSPEC":
		return value.Of("cmd"), true
	case "HOMEDRIVE":
		return value.Value{}, true
	}
	text, ok := paths.Variable(name, home, w.env.Temp)
	return value.Of(text), ok
}

// changedNames returns the part of their chains that states share, and the names bound after it.
func (w *walker) changedNames(states ...state) (shared *binding, names []string) {
	shared = states[0].variables
	seen := map[string]bool{newShell: true}
	for _, s := range states[1:] {
		for own := s.variables; own != shared; {
			w.SpendBytes(8)
			newer := &own
			if shared.length() > own.length() {
				newer = &shared
			}
			if name := (*newer).name; !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
			*newer = (*newer).older
		}
	}
	return shared, names
}

// mergeVariables returns a chain in which each name has all the values that it has in states.
func (w *walker) mergeVariables(states []state) *binding {
	merged, names := w.changedNames(states...)
	for _, name := range names {
		var alternatives value.Set[variable]
		var exported, unexported bool
		seen := map[*binding]bool{}
		for _, s := range states {
			b := w.binding(s.variables, name)
			if seen[b] {
				continue
			}
			seen[b] = true
			for _, alternative := range b.alternatives {
				alternatives.Add(&w.Budget, alternative)
			}
			exported, unexported = exported || b.exported, unexported || !b.exported
		}
		if exported && unexported { // A child shell may not see it.
			alternatives.Add(&w.Budget, variable{})
		}
		if len(alternatives) > w.maxValues {
			alternatives = value.Set[variable]{{[]value.Value{markNotEmpty(value.Unknown)}, true}}
		}
		merged = merged.with(name, alternatives, exported)
	}
	return merged
}
