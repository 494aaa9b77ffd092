package load

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/match"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
)

// A compiler holds what the files of one policy share.
type compiler struct {
	machine *paths.Env // where calls are judged

	// What all the outbound rules look for, so that one scan of a reply serves them all.
	phrases        []scan.Needle
	findsInjection bool
	personalKinds  []string
	fields         []func(name string) bool

	scanners   []sharedScanner
	warnings   []string
	bytesSpent int
}

const maxWarnings = 50

func (c *compiler) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	if len(c.warnings) < maxWarnings && !slices.Contains(c.warnings, warning) { // A file may be in several layers.
		c.warnings = append(c.warnings, warning)
	}
}

// Anybody can write a project file. Its size is bounded, and so is what it may multiply into.
const (
	maxCompiledBytes = 64 << 20
	bytesPerEntry    = 64 // about what one alternative of a glob, or one rule's exception, takes up
)

// spend counts memory that compiling is about to use.
func (c *compiler) spend(bytes int) error {
	c.bytesSpent += bytes
	if c.bytesSpent > maxCompiledBytes {
		return fmt.Errorf("the policy would take more than %d MiB once its braces and exceptions are "+
			"multiplied out; use wildcards", maxCompiledBytes>>20)
	}
	return nil
}

// A fileCompiler compiles the parts of one file, and keeps the first error.
type fileCompiler struct {
	*compiler
	file *File
	err  error
}

// compile turns a file's document into rules that hold no pointer into it.
func (l *loader) compile(f *File) error {
	for _, warning := range f.Doc.Warnings {
		l.warn("%s: %s", f.At(warning.Line), warning.Value)
	}
	c := fileCompiler{compiler: &l.compiler, file: f, err: l.compileValues(f)}
	f.limits = c.limits(f.Doc.Settings.RateLimit)
	f.Rules = c.rules(f.Doc.Rules)
	f.Outbound = c.outboundRules(f.Doc.Outbound)
	f.Servers = c.servers(f.Doc.Servers)
	f.Labels = c.labels(f.Doc.Labels)
	if l.withTests {
		for _, test := range f.Doc.Tests {
			f.labelsUsed = append(f.labelsUsed, test.After...)
		}
	}
	for i := range f.Doc.Exceptions {
		f.Exceptions = append(f.Exceptions, c.exception(&f.Doc.Exceptions[i]))
	}
	for _, tool := range f.Doc.Tools {
		f.tools = append(f.tools, c.toolRoles(tool))
	}
	for _, p := range f.Doc.Secrets.Patterns {
		pattern := scan.Pattern{Name: p.Name.Value, Regex: c.regex(p.Regex, false), Entropy: p.Entropy}
		f.Patterns = append(f.Patterns, pattern)
	}
	for _, source := range f.Doc.Secrets.IgnoreValues {
		f.ignoredValues = append(f.ignoredValues, c.regex(source, false))
	}
	return c.err
}

// check keeps an error of the key on a line. If the fault is in one of the given patterns, the error
// gets that pattern's line.
func (c *fileCompiler) check(line int, err error, patterns ...config.Text) {
	if c.err != nil || err == nil {
		return
	}
	if bad, ok := errors.AsType[*match.PatternError](err); ok {
		for _, pattern := range patterns {
			if pattern.Value == bad.Pattern {
				line = pattern.Line
			}
		}
	}
	c.err = c.file.errorAt(line, err)
}

// spendOnGlobs counts the memory of some globs, and reports whether to go on and compile them.
func (c *fileCompiler) spendOnGlobs(globs ...config.Text) bool {
	for i := 0; i < len(globs) && c.err == nil; i++ {
		glob := globs[i].Value
		each := bytesPerEntry*(1+strings.Count(glob, "/")) + len(glob)
		c.check(globs[i].Line, c.spend(int(min(match.Alternatives(glob)*float64(each), maxCompiledBytes+1))))
	}
	return c.err == nil
}

func (c *fileCompiler) names(patterns config.Texts) *match.Names {
	if len(patterns) == 0 || !c.spendOnGlobs(patterns...) {
		return nil
	}
	names, err := match.NewNames(patterns.Strings())
	c.check(patterns[0].Line, err, patterns...)
	return names
}

func (c *fileCompiler) regex(source config.Text, ignoreCase bool) *regex.Regexp {
	re, err := regex.Compile(c.substitute(source.Value, regex.Quote), ignoreCase)
	c.check(source.Line, err)
	return re
}

// substitute replaces the variables in a text that is no path. There an unknown ${NAME} is ordinary text.
func (c *fileCompiler) substitute(text string, quote func(string) string) string {
	substituted, _ := c.machine.Substitute(text, quote)
	return substituted
}
