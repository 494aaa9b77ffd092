package item

import "strings"

// A Path is a file or folder that a call touches.
type Path struct {
	// Readings are the places that the path may name, as package paths finds them. There is at
	// least one.
	Readings []string
	Access   Access
	// Below says that the item stands for some paths strictly below the readings, as with a
	// filtered find.
	Below bool
	// Tree says that the access takes in everything below the path too, as with tar or rm -r.
	Tree bool
	// Replaces says that the file is overwritten whole, and not appended to or edited.
	Replaces bool
	// Moved says that the path is the source of a move, so that its content is not lost.
	Moved bool
	// Does holds the effects of touching this path, such as Persist for a shell's start-up file.
	Does Effects
	// Command is the index of the command that has the path as an operand, or NoCommand.
	Command int
	Where
}

// Kind returns PathKind.
func (p Path) Kind() Kind { return PathKind }

// Effects returns p.Does.
func (p Path) Effects() Effects { return p.Does }

// OperandOf returns p.Command.
func (p Path) OperandOf() int { return p.Command }

// Known reports whether every reading is complete.
func (p Path) Known() bool {
	for _, reading := range p.Readings {
		if !IsKnown(reading) {
			return false
		}
	}
	return true
}

// String returns the path as written, made absolute, and where else it leads.
func (p Path) String() string {
	text := strings.Join(p.Readings, " → ")
	if p.Below {
		text += "/…"
	}
	return Visible(text)
}
