package policy

// This file matches one outbound rule against a reply.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// matchRule returns the result of one rule, with all that any of its conditions matches.
func (j *replyJudge) matchRule(layer *Layer, rule *Rule) result {
	for _, exception := range layer.Exceptions[rule] {
		if exception.OnlyScope() && j.within(&exception.Scope, true, false) {
			return result{}
		}
	}
	var found result
	for _, c := range rule.ReplyConditions {
		if !j.applies(c, rule.Action) {
			continue
		}
		var spans []Span
		if c.Contents != nil {
			var err error
			spans, err = j.scan(layer.Scanner)
			if err != nil {
				return layer.failureOf(rule, err)
			}
		}
		matched, ok := j.matchContents(rule, c, spans)
		if !ok {
			continue
		}
		if rule.Action == Truncate {
			j.edits.Add(Edits{MaxSize: max(1, int(c.SizeExceeds)), SizeRule: rule.Name})
		}
		found = layer.resultOf(rule, found.evidence)
		found.text = cmp.Or(found.text, matched.text)
		found.spans = append(found.spans, matched.spans...)
	}
	return found
}

// applies reports whether a condition's scope and size hold for the reply.
func (j *replyJudge) applies(c *ReplyCondition, action Action) bool {
	namesMethod := c.Method != nil
	// A client cannot work without these, so a rule about size or fields meets them only if it names their method.
	isSetup := wire.ListKey(j.Method) != "" || j.Method == wire.Initialize || j.Method == wire.Discover
	isAboutFields := slices.ContainsFunc(c.Contents, func(t ContentTest) bool { return t.Class == scan.Field })
	switch {
	case c.SizeExceeds > 0 && float64(j.Size) <= c.SizeExceeds,
		isSetup && !namesMethod && (c.SizeExceeds > 0 || isAboutFields),
		action == Truncate && (isSetup || j.Unprompted):
		return false
	}
	// An allow or log_only rule ends the search, so it does not get the benefit of the doubt.
	return j.within(&c.Scope, namesMethod, action.Stricter(LogOnly))
}

// within reports whether a scope covers the reply.
//
// A tool's name stands for its results, so a rule that blocks those does not take the tool out of
// listings. With orListed it also stands for the tool's definition. With orUnknown it stands for a
// result whose tool is not known.
func (j *replyJudge) within(s *Scope, orListed, orUnknown bool) bool {
	a := messageNames{server: j.Server, method: j.Method, tool: j.Tool, looseNames: j.LooseNames}
	if a.tool == "" && orListed {
		a.tool = j.Listed
	}
	if j.AnyTool && orUnknown {
		anyTool := Scope{Method: s.Method, Server: s.Server, OtherProject: s.OtherProject}
		return anyTool.covers(a)
	}
	return (s.Tool == nil || a.tool != "") && s.covers(a)
}

// mostNamed is how many different findings a verdict names.
const mostNamed = 5

// matchContents reports whether each of a condition's content tests holds for one of the reply's spans.
func (j *replyJudge) matchContents(rule *Rule, c *ReplyCondition, spans []Span) (evidence, bool) {
	var matched evidence
	var names []string
	for _, test := range c.Contents {
		before := len(matched.spans)
		for _, span := range spans {
			if !test.satisfiedBy(span) {
				continue
			}
			if name := test.nameOf(span); len(names) < mostNamed && !slices.Contains(names, name) {
				names = append(names, name)
			}
			if span.Class == scan.Phrase || span.Class == scan.Field {
				span.Kind = rule.Name // The log counts masks by kind.
			}
			matched.spans = append(matched.spans, span)
		}
		if len(matched.spans) == before {
			return evidence{}, false
		}
	}
	if c.SizeExceeds > 0 {
		names = append(names, strconv.Itoa(j.Size)+" bytes")
	}
	matched.text = strings.Join(names, ", ")
	return matched, true
}

// scan returns everything that a scanner finds in the reply's texts.
func (j *replyJudge) scan(scanner *scan.Scanner) ([]Span, error) {
	if j.scannedWith == scanner {
		return j.spans, j.failure
	}
	j.scannedWith, j.spans, j.failure = scanner, nil, nil
	for id, text := range j.Texts.All() {
		findings, err := scanner.Search(scan.InResult, text.Key(), text.Value.Bytes(), j.RegexTime)
		if err != nil {
			j.failure = err
			return nil, err
		}
		for _, finding := range findings {
			j.spans = append(j.spans, Span{id, finding})
		}
	}
	if scanner.FindsData() {
		for _, data := range j.Texts.Data() {
			j.spans = appendWholeValues(j.spans, data, scanner.SearchJSON(data.Raw()))
		}
	}
	return j.spans, nil
}

// appendWholeValues appends a span for each value in data that a finding in its JSON text points to.
// Personal data in a string is left out, since the search of that string has found it more exactly.
func appendWholeValues(spans []Span, data wire.Value, findings []scan.Finding) []Span {
	for _, finding := range findings {
		value := data.ScalarAt(finding.Start)
		finding.Start, finding.End = 0, len(value.Raw())
		if value.Kind() == wire.String {
			finding.End = len(value.Bytes())
		}
		if value.Exists() && (finding.Class == scan.Field || value.Kind() == wire.Number) {
			spans = append(spans, Span{value.ID(), finding})
		}
	}
	return spans
}
