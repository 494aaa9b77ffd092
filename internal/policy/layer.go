package policy

import (
	"slices"
	"sync"

	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/scan"
)

// A Layer is a set of files that reach a verdict together.
type Layer struct {
	Managed bool
	Files   []File
	// Exceptions holds, for each rule, the conditions of all the exceptions that name it.
	Exceptions map[*Rule][]*Condition
	Tools      []ToolRoles // the most specific first
	// Scanner finds this layer's secrets, and the phrases of every outbound rule. Layers that agree
	// on what a secret is share a scanner, and so a scan.
	Scanner *scan.Scanner

	// These rules have no name and no conditions. They decide where no other rule matches.
	CallDefault, ReplyDefault *Rule
	Labels                    []*Label
	UnsavedLoss               *Rule // nil unless the layer switches undo on

	mu         sync.Mutex
	applicable map[messageNames]*applicableRules
}

// Without returns a copy of the layer that lacks some rules.
func (l *Layer) Without(leaveOut func(*Rule) bool) *Layer {
	other := &Layer{
		Managed: l.Managed, Exceptions: l.Exceptions, Tools: l.Tools, Scanner: l.Scanner,
		CallDefault: l.CallDefault, ReplyDefault: l.ReplyDefault, Labels: l.Labels, UnsavedLoss: l.UnsavedLoss,
	}
	for _, file := range l.Files {
		file.Rules = slices.DeleteFunc(slices.Clone(file.Rules), leaveOut)
		file.ReplyRules = slices.DeleteFunc(slices.Clone(file.ReplyRules), leaveOut)
		other.Files = append(other.Files, file)
	}
	return other
}

// A File is the rules of one policy file or pack.
type File struct {
	UsedBy            UsedBy
	Rules, ReplyRules []*Rule
}

// UsedBy says who brought a file into a layer.
type UsedBy uint8

// The ways in which a file comes into a layer.
const (
	// UsedByOwner is for the files of the layer's owner, who is the user or the administrator.
	UsedByOwner UsedBy = iota
	// UsedByBoth is for a file that the project file extends too. The project cannot override it.
	UsedByBoth
	// UsedByProject is for the project file and what only it extends.
	UsedByProject
)

// ToolRoles says what the arguments of some tools are, as under a policy's `tools:`.
type ToolRoles struct {
	Scope
	Roles map[string]intent.Role
}
