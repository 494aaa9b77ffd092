package load

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/rules"
)

// attachExceptions hands a file's exceptions to the rules that they name.
func (l *loader) attachExceptions(layer *Layer, f *File) error {
	if len(f.Exceptions) == 0 {
		return nil
	}
	known, managed := RulesByName(layer.filesNarrowedBy(f)), RulesByName(l.result.ManagedFiles)
	if rule := layer.Compiled.UnsavedLoss; rule != nil {
		known[rule.Name] = append(known[rule.Name], rule)
	}
	for _, e := range f.Exceptions {
		name := e.Written.Rule
		named := known[name.Value]
		if err := l.spend(len(named) * len(e.Conditions) * bytesPerEntry); err != nil {
			return f.errorAt(name.Line, err)
		}
		e.Rules = named
		for _, rule := range named {
			layer.Exceptions[rule] = append(layer.Exceptions[rule], e)
			layer.Compiled.Exceptions[rule] = append(layer.Compiled.Exceptions[rule], e.Conditions...)
		}
		switch {
		case len(named) > 0:
			if err := checkException(e, named); err != nil {
				return f.errorAt(e.Written.Line, err)
			}
		case name.Value == policy.UnsavedLossRule: // Undo is off, so there is nothing to narrow.
		case layer.Spec.Untrusted:
			// An untrusted file's exceptions cannot loosen the user's layer anyway. Trusting the file reports it.
		case !layer.Spec.Managed && len(managed[name.Value]) > 0:
			l.warn("%s: the exception has no effect, because %q is a rule of the managed file", e.Origin, name.Value)
		default:
			hint := suggestRule(name.Value, slices.Sorted(maps.Keys(known)))
			return f.errorAt(name.Line, fmt.Errorf("no inherited rule is named %q; %s", name.Value, hint))
		}
	}
	return nil
}

// filesNarrowedBy returns the files whose rules the exceptions of f can name. A pack reaches only
// itself and what it extends, and the owner's files do not reach the project's. A shared file cannot
// switch off the rules of a file that extends it.
func (layer *Layer) filesNarrowedBy(f *File) []*File {
	files := layer.Spec.OwnerFiles
	if f.IsPack() {
		files = withExtended(f)
	} else if layer.Spec.usedBy(f) == policy.UsedByProject {
		files = layer.Files
	}
	return slices.DeleteFunc(slices.Clone(files), func(other *File) bool {
		return other != f && slices.Contains(withExtended(other), f)
	})
}

// checkException refuses conditions on a call's content where none of the rules ever sees that.
func checkException(e *Exception, named []*policy.Rule) error {
	needsContent := slices.ContainsFunc(e.Conditions, func(c *policy.Condition) bool { return !c.OnlyScope() })
	seesContent := func(r *policy.Rule) bool { return r.ReplyConditions == nil && r.Action != policy.Hide }
	if needsContent && !slices.ContainsFunc(named, seesContent) {
		return fmt.Errorf("%q is an outbound or hide rule, so its exceptions match by server, tool and method only",
			named[0].Name)
	}
	return nil
}

// suggestRule says what to do about an exception to a rule that is not among the known ones.
func suggestRule(name string, known []string) string {
	for _, pack := range append([]string{DefaultPack}, rules.Names()...) {
		data, _ := rules.Pack(pack)
		doc, err := config.Parse(pack, config.WithoutTests(data))
		if err != nil {
			continue
		}
		if slices.ContainsFunc(doc.Rules, func(r config.Rule) bool { return r.Name.Value == name }) ||
			slices.ContainsFunc(doc.Outbound, func(r config.Outbound) bool { return r.Name.Value == name }) {
			return fmt.Sprintf("it is in the pack %s, so add \"extends: %s\"", pack, pack)
		}
	}
	return config.Suggest(name, known)
}
