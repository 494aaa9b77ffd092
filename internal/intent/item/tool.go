package item

// A Tool is the called tool itself. It is an item only if its name or its arguments say that it has an effect.
type Tool struct {
	Name string
	Does Effects
	Where
}

// Kind returns ToolKind.
func (t Tool) Kind() Kind { return ToolKind }

// Effects returns t.Does.
func (t Tool) Effects() Effects { return t.Does }

// OperandOf returns NoCommand.
func (t Tool) OperandOf() int { return NoCommand }

// Known returns true.
func (t Tool) Known() bool { return true }

func (t Tool) String() string { return t.Name }
