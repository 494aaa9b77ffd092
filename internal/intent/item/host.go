package item

// A Host is a machine that a call names.
type Host struct {
	// Name is a host name in lower case or an IP address, without scheme, user or port.
	Name string
	// Command is the index of the command that has the host as an operand, or NoCommand.
	Command int
	Where
}

// Kind returns HostKind.
func (h Host) Kind() Kind { return HostKind }

// Effects returns nothing. What is done with a host is the effect of a command or a tool.
func (h Host) Effects() Effects { return nil }

// OperandOf returns h.Command.
func (h Host) OperandOf() int { return h.Command }

// Known reports whether the whole name is certain.
func (h Host) Known() bool { return IsKnown(h.Name) }

func (h Host) String() string { return Visible(h.Name) }
