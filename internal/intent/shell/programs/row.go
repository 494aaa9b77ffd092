package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A Row describes a program, one of its subcommands, or a variant of either that applies when one
// of some flags or operands is given.
type Row struct {
	Behavior
	names       []string
	flags       []*flag
	flagsByName map[string]*flag
	subcommands []*Row
	variants    []*Row
	parent      *Row // More flags are looked up there.
}

// A Behavior is what a row says that a program does.
type Behavior struct {
	Traits
	Effects item.Effects
	Handler string // It names a function of package shell, for what roles cannot say.
	Prints  string // It is the output, in which $1 is the first operand and $NAME a variable.

	operands []Role
	repeated int // the index of the role that takes the operands left over, or -1
}

type flag struct {
	names []string
	role  Role
	named bool // A name comes before the value, as in jq's --arg NAME VALUE.
}

// Role returns the role of operand i of n.
func (b *Behavior) Role(i, n int) Role {
	trailing := len(b.operands) - 1 - b.repeated
	switch {
	case b.repeated < 0 && i >= len(b.operands):
		return Auto
	case b.repeated < 0 || i <= b.repeated:
		return b.operands[i]
	case n-i <= trailing:
		return b.operands[len(b.operands)-(n-i)]
	}
	return b.operands[b.repeated]
}

// HasRoles reports whether the row names a role for any operand.
func (b *Behavior) HasRoles() bool { return len(b.operands) > 0 }

// Output fills in b.Prints.
func (b *Behavior) Output(operands []value.Value, variable func(name string) value.Value) value.Value {
	var out value.Builder
	for text := value.NewCursor(value.Of(b.Prints)); !text.AtEnd(); {
		out.Add(text.Until("$"))
		switch name := text.Name(); {
		case name == "":
		case name != "1":
			out.Add(variable(name))
		case len(operands) == 0:
			out.Add(value.Unknown)
		default:
			out.Add(operands[0])
		}
	}
	return out.Value()
}

// apply adds what a variant changes.
func (b *Behavior) apply(variant *Row) {
	if variant.HasRoles() {
		b.operands, b.repeated = variant.operands, variant.repeated
	}
	b.Traits |= variant.Traits
	b.Effects = b.Effects.With(variant.Effects...)
	b.Handler = cmp.Or(variant.Handler, b.Handler)
	b.Prints = cmp.Or(variant.Prints, b.Prints)
}

// ForArguments returns what a library function does, given the source text of its arguments. A
// variant applies when one of its words occurs there. A word that starts with = must be all of it.
func (r *Row) ForArguments(source string) Behavior {
	behavior := r.Behavior
	for _, variant := range r.variants {
		lower := strings.ToLower(source)
		occurs := func(word string) bool {
			if whole, ok := strings.CutPrefix(word, "="); ok {
				return strings.Join(strings.Fields(lower), "") == whole
			}
			return strings.Contains(lower, word)
		}
		if slices.ContainsFunc(variant.names, occurs) {
			behavior.apply(variant)
		}
	}
	return behavior
}

// Spelling returns the first of a flag's names, under which a command lists it.
func (r *Row) Spelling(name string) (string, bool) {
	known := r.flag(name)
	if known == nil {
		return "", false
	}
	return known.names[0], true
}

// flag returns the flag that name spells or abbreviates, or nil.
func (r *Row) flag(name string) *flag {
	for row := r; row != nil; row = row.parent {
		if f := row.flagsByName[name]; f != nil {
			return f
		}
	}
	onWindows := r.Has(Windows | IsPowerShell | IsCmd)
	if len(name) < 2 || len(name) == 2 && !onWindows && name[0] != '/' {
		return nil
	}
	// Letter case is ignored from here on. The last row of the chain is the fallback, whose flags
	// cannot be abbreviated.
	var abbreviated *flag
	for row := r; row.parent != nil; row = row.parent {
		for _, f := range row.flags {
			for _, full := range f.names {
				switch {
				case len(full) < len(name) || !strings.EqualFold(full[:len(name)], name):
				case len(full) == len(name):
					return f
				case abbreviated == nil && (onWindows || strings.HasPrefix(name, "--") && full[len(name)] != '-'):
					abbreviated = f
				}
			}
		}
	}
	return abbreviated
}

// RoleByEnding returns the role of the fallback row's flag -*END, where END is an end of name.
func RoleByEnding(name string) (Role, bool) {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	for _, f := range fallback().flags {
		if end, ok := strings.CutPrefix(f.names[0], "-*"); ok && strings.HasSuffix(name, end) {
			return f.role, true
		}
	}
	return NoValue, false
}

func (r *Row) subcommand(name string) *Row {
	if r.Has(Windows | WordFlags) {
		name = strings.ToLower(name)
	}
	for _, sub := range r.subcommands {
		for _, known := range sub.names {
			start, isOpen := strings.CutSuffix(known, "*")
			if known == name || isOpen && strings.HasPrefix(name, start) {
				return sub
			}
		}
	}
	return nil
}
