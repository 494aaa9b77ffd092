package load

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
)

// A File is one policy file or pack. However often it is named, it is read and compiled once.
type File struct {
	Name string // its path, or "pack NAME"
	Pack string // "" for a file on disk
	Doc  *config.Document

	// These are compiled from the lists of the same names in Doc, and are in the same order.
	Rules, Outbound []*policy.Rule
	Exceptions      []*Exception
	Patterns        []scan.Pattern
	Servers         []*policy.ServerEntry
	Labels          []*policy.Label

	realPath      string // Name with its links followed
	digest        string
	extends       []*File
	values        Values
	limits        []policy.Limit
	tools         []policy.ToolRoles
	labelsUsed    config.Texts // all that stand under `after`
	ignoredValues []*regex.Regexp
}

// An Exception narrows the rules of one name. One that switches them off has one empty condition.
type Exception struct {
	Written    *config.Exception
	Origin     string // FILE:LINE
	Conditions []*policy.Condition
	Rules      []*policy.Rule // the rules that it narrows
}

// IsPack reports whether the file is built into mcpwall.
func (f *File) IsPack() bool { return f.Pack != "" }

func (f *File) hasMonitoredRule() bool {
	isMonitored := func(r *policy.Rule) bool { return r.Monitor }
	return slices.ContainsFunc(f.Rules, isMonitored) || slices.ContainsFunc(f.Outbound, isMonitored)
}

// At returns FILE:LINE.
func (f *File) At(line int) string { return config.Position(f.Name, line) }

// errorAt gives err a place in f, unless it has one.
func (f *File) errorAt(line int, err error) error {
	if _, placed := errors.AsType[*config.Error](err); placed {
		return err
	}
	return &config.Error{File: f.Name, Line: line, Err: err}
}

// withExtended returns the given files and all that they extend, each once, the most specific first.
// A file comes before what it extends, and a later name before an earlier one.
func withExtended(roots ...*File) []*File {
	var files []*File
	var add func([]*File)
	add = func(named []*File) {
		for _, f := range named {
			if !slices.Contains(files, f) {
				add(f.extends)
				files = append(files, f)
			}
		}
	}
	add(roots)
	slices.Reverse(files)
	return files
}

// Without returns the files that are not among others.
func Without(files, others []*File) []*File {
	return slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return slices.Contains(others, f) })
}

// RulesByName returns the rules and outbound rules of some files.
func RulesByName(files []*File) map[string][]*policy.Rule {
	named := map[string][]*policy.Rule{}
	for _, f := range files {
		for _, rule := range slices.Concat(f.Rules, f.Outbound) {
			named[rule.Name] = append(named[rule.Name], rule)
		}
	}
	return named
}

// digestOfFiles identifies the content of some files, and a further text.
func digestOfFiles(files []*File, text string) string {
	all := []byte(text)
	for _, f := range files {
		all = append(all, f.digest...)
	}
	return digestOf(all)
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
