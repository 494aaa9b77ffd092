package load

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/scan"
)

var errNoSize = errors.New("a truncate rule needs response_size_exceeds, which is the size that it shortens to")

func (c *fileCompiler) outboundRules(written []config.Outbound) []*policy.Rule {
	var rules []*policy.Rule
	lines := map[string]int{}
	for _, source := range written {
		rule := c.rule(source.Name, source.Action, source.Message, source.Mode, lines)
		for _, m := range source.Match {
			condition := c.replyCondition(m)
			rule.ReplyConditions = append(rule.ReplyConditions, condition)
			if rule.Action == policy.Redact && condition.SizeExceeds > 0 && condition.Contents == nil {
				c.warn("%s: rule %q masks only the secrets in a large result, and does not shorten it; "+
					"use truncate to shorten it, or deny to stop it", c.file.At(m.Line), rule.Name)
			}
			if rule.Action == policy.Truncate && condition.SizeExceeds == 0 {
				c.check(m.Line, errNoSize)
			}
		}
		rules = append(rules, rule)
	}
	return rules
}

func (c *fileCompiler) replyCondition(m config.OutboundMatch) *policy.ReplyCondition {
	condition := &policy.ReplyCondition{Scope: c.scope(m.Scope), SizeExceeds: m.SizeExceeds}
	add := func(test policy.ContentTest) { condition.Contents = append(condition.Contents, test) }
	if m.Secrets {
		add(policy.ContentTest{Class: scan.Secret})
	}
	if m.Injection {
		add(policy.ContentTest{Class: scan.Injection})
		c.findsInjection = true
	}
	if m.Personal != nil {
		add(policy.ContentTest{Class: scan.Personal, Listed: m.Personal.Strings()})
		c.personalKinds = append(c.personalKinds, m.Personal.Strings()...)
	}
	if m.Fields != nil {
		add(policy.ContentTest{Class: scan.Field, Listed: m.Fields.Strings(), Index: len(c.fields)})
		lower := slices.Clone(m.Fields)
		for i := range lower {
			lower[i].Value = strings.ToLower(lower[i].Value)
		}
		c.fields = append(c.fields, c.names(lower).Match)
	}
	if m.Contains != nil {
		add(policy.ContentTest{Class: scan.Phrase, Listed: m.Contains.Strings(), Index: len(c.phrases)})
		for _, phrase := range m.Contains {
			c.phrases = append(c.phrases, scan.Needle{Phrase: c.substitute(phrase.Value, nil)})
		}
	}
	if m.ContainsRegex != nil {
		add(policy.ContentTest{Class: scan.Phrase, Listed: m.ContainsRegex.Strings(), Index: len(c.phrases)})
		for _, source := range m.ContainsRegex {
			c.phrases = append(c.phrases, scan.Needle{Regex: c.regex(source, true)})
		}
	}
	return condition
}
