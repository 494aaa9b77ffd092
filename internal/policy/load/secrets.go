package load

import (
	"fmt"
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
)

// A SecretSpec says what counts as a secret in one layer.
type SecretSpec struct {
	Builtin       bool
	Patterns      []scan.Pattern
	ignoredKinds  []string
	ignoredValues []*regex.Regexp
}

func (s SecretSpec) equal(other SecretSpec) bool {
	return s.Builtin == other.Builtin && slices.Equal(s.Patterns, other.Patterns) &&
		slices.Equal(s.ignoredKinds, other.ignoredKinds) && slices.Equal(s.ignoredValues, other.ignoredValues)
}

type sharedScanner struct {
	spec    SecretSpec
	scanner *scan.Scanner
}

// scanner returns a scanner for some secrets and for all of the policy's phrases. Equal specs get the same one.
func (c *compiler) scanner(spec SecretSpec) *scan.Scanner {
	for _, shared := range c.scanners {
		if shared.spec.equal(spec) {
			return shared.scanner
		}
	}
	scanner := scan.New(scan.Spec{
		Builtin: spec.Builtin, Patterns: spec.Patterns, IgnoreKinds: spec.ignoredKinds, IgnoreValues: spec.ignoredValues,
		Injection: c.findsInjection, Needles: c.phrases, Personal: c.personalKinds, Fields: c.fields,
	})
	c.scanners = append(c.scanners, sharedScanner{spec, scanner})
	return scanner
}

func (spec LayerSpec) secrets() (SecretSpec, error) {
	projectFiles := Without(spec.ProjectFiles, spec.OwnerFiles)
	files := slices.Concat(projectFiles, spec.OwnerFiles)
	secrets := SecretSpec{Builtin: UsesBuiltinSecrets(spec.OwnerFiles), Patterns: patternsOf(files)}

	// A project's own patterns add to the built-in kinds. Only a trusted `builtin: false` switches those off.
	if asked := builtinSetting(projectFiles); asked != nil {
		secrets.Builtin = *asked || secrets.Builtin && spec.Untrusted
	} else if builtinSetting(spec.OwnerFiles) == nil && slices.ContainsFunc(projectFiles, (*File).IsPack) {
		secrets.Builtin = true
	}

	if spec.Untrusted {
		files = spec.OwnerFiles
	}
	for _, f := range files {
		secrets.ignoredValues = append(secrets.ignoredValues, f.ignoredValues...)
		for _, kind := range f.Doc.Secrets.Ignore {
			if err := secrets.checkKind(kind.Value); err != nil {
				return secrets, f.errorAt(kind.Line, err)
			}
			secrets.ignoredKinds = append(secrets.ignoredKinds, kind.Value)
		}
	}
	return secrets, nil
}

func (s SecretSpec) checkKind(kind string) error {
	known := slices.Clone(scan.Kinds())
	for _, pattern := range s.Patterns {
		known = append(known, pattern.Name)
	}
	if !slices.Contains(known, kind) {
		return fmt.Errorf("there is no kind of secret %q; %s", kind, config.Suggest(kind, known))
	}
	return nil
}

// UsesBuiltinSecrets reports whether the built-in kinds count. A policy that lists its own patterns and
// extends no pack, as those for the TypeScript mcpwall do, gets just its patterns.
func UsesBuiltinSecrets(files []*File) bool {
	if asked := builtinSetting(files); asked != nil {
		return *asked
	}
	return len(patternsOf(files)) == 0 || slices.ContainsFunc(files, (*File).IsPack)
}

// builtinSetting returns the first `secrets.builtin` of some files, or nil.
func builtinSetting(files []*File) *bool {
	for _, f := range files {
		if asked := f.Doc.Secrets.Builtin; asked != nil {
			return asked
		}
	}
	return nil
}

func patternsOf(files []*File) []scan.Pattern {
	var patterns []scan.Pattern
	for _, f := range files {
		patterns = append(patterns, f.Patterns...)
	}
	return patterns
}
