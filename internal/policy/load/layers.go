package load

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy"
)

// A LayerSpec says what goes into a layer.
type LayerSpec struct {
	// The owner is the administrator in the managed layer, and else the user. A file may be in both lists.
	OwnerFiles, ProjectFiles []*File
	Values                   Values
	Managed                  bool
	Untrusted                bool // the project's `tools:` and its exemptions from secrets do not count
}

// A Layer is a policy.Layer, and what it was made from. Package policy says which layers there are.
type Layer struct {
	Spec     LayerSpec
	Compiled *policy.Layer
	// Files is in the order of Compiled.Files.
	Files      []*File
	Exceptions map[*policy.Rule][]*Exception
	Secrets    SecretSpec
}

func (l *loader) buildLayer(spec LayerSpec) (*Layer, error) {
	layer := &Layer{
		Spec: spec,
		Compiled: &policy.Layer{
			Managed:      spec.Managed,
			Exceptions:   map[*policy.Rule][]*policy.Condition{},
			CallDefault:  spec.Values.defaultRule(DefaultAction),
			ReplyDefault: spec.Values.defaultRule(OutboundDefault),
		},
		Files:      slices.Concat(Without(spec.ProjectFiles, spec.OwnerFiles), spec.OwnerFiles),
		Exceptions: map[*policy.Rule][]*Exception{},
	}
	if spec.Values.isTrue(UndoEnabled) {
		layer.Compiled.UnsavedLoss = unsavedLossRule(spec.Values[UndoEnabled].Origin)
	}
	if err := l.attachLabels(layer); err != nil {
		return nil, err
	}
	for _, f := range layer.Files {
		usedBy := spec.usedBy(f)
		file := policy.File{UsedBy: usedBy, Rules: f.Rules, ReplyRules: f.Outbound}
		layer.Compiled.Files = append(layer.Compiled.Files, file)
		if usedBy != policy.UsedByProject || !spec.Untrusted {
			layer.Compiled.Tools = append(layer.Compiled.Tools, f.tools...)
		}
		if err := l.attachExceptions(layer, f); err != nil {
			return nil, err
		}
	}
	var err error
	layer.Secrets, err = spec.secrets()
	layer.Compiled.Scanner = l.scanner(layer.Secrets)
	return layer, err
}

// defaultRule returns the rule that stands for one of the two default actions.
func (v Values) defaultRule(key Key) *policy.Rule {
	return &policy.Rule{
		Action: policy.ActionNamed(v.Get(key)), Origin: v[key].Origin,
		Message: "No rule allows this, and " + key.String() + " is " + v.Get(key) + ". The user can add an allow rule.",
	}
}

// unsavedLossRule returns the rule that comes with undo. It stands in no file, and yet takes exceptions.
func unsavedLossRule(origin string) *policy.Rule {
	return &policy.Rule{
		Name: policy.UnsavedLossRule, ID: policy.UnsavedLossRule, Origin: origin, Action: policy.Ask,
		Message: "What this call destroys cannot be saved for `mcpwall undo`",
	}
}

func (spec LayerSpec) usedBy(f *File) policy.UsedBy {
	switch {
	case !slices.Contains(spec.OwnerFiles, f):
		return policy.UsedByProject
	case slices.Contains(spec.ProjectFiles, f):
		return policy.UsedByBoth
	}
	return policy.UsedByOwner
}
