package advise

import (
	"errors"
	"fmt"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/kind"
	"github.com/mcpwall/mcpwall/internal/policy/load"
)

// ForOwnFile turns a suggestion that was logged in p's project into what `mcpwall allow --always` adds
// to the user's own file. That file serves all projects, so each match is limited to this one, or to
// its server if there is no project. An exception for a path is opened to every tool, since the
// agent will spell the same read in another way next time.
func ForOwnFile(p *load.Result, suggestion string) (*config.Document, error) {
	doc, err := config.Parse("the logged exception", []byte(suggestion))
	if err != nil {
		return nil, err
	}
	var project config.Texts
	if p.Project() != "" {
		project = config.Texts{kind.Literal(paths.Slash(p.Project()))}
	}
	own, ofProject := load.RulesByName(p.UserFiles), load.RulesByName(p.ProjectOnlyFiles())
	for _, e := range doc.Exceptions {
		name := e.Rule.Value
		if rules := ofProject[name]; rules != nil {
			const format = "the rule %q is the project's own (%s), so only that file can narrow it"
			return nil, fmt.Errorf(format, name, rules[0].Origin)
		}
		if e.Match == nil {
			return nil, errors.New("the logged exception would switch a rule off")
		}
		if own[name] == nil && name != policy.UnsavedLossRule {
			return nil, fmt.Errorf("your policy has no rule %q now", name)
		}
		for i := range e.Match {
			m := &e.Match[i]
			m.Project = project
			if m.Path == nil || m.Arguments != nil {
				continue
			}
			m.Method, m.Tool, m.Command = nil, nil, nil
			if project != nil {
				m.Server = nil
			}
		}
	}
	for i := range doc.Rules { // An allow rule for a path keeps its tool, or it would pass any command on it.
		rule := &doc.Rules[i]
		for n, base := 2, rule.Name.Value; own[rule.Name.Value] != nil; n++ {
			rule.Name.Value = fmt.Sprintf("%s-%d", base, n)
		}
		for j := range rule.Match {
			rule.Match[j].Project = project
		}
	}
	return &config.Document{Exceptions: doc.Exceptions, Rules: doc.Rules}, nil
}

// Reach says what a suggestion lets through beside the call that it was made for, a sentence each.
func Reach(suggestion *config.Document) []string {
	var matches config.Matches
	for _, e := range suggestion.Exceptions {
		matches = append(matches, e.Match...)
	}
	for _, rule := range suggestion.Rules {
		matches = append(matches, rule.Match...)
	}
	var sentences []string
	for i := range matches {
		sentences = paths.AppendNew(sentences, reachOf(&matches[i])...)
	}
	return sentences
}

func reachOf(m *config.Match) []string {
	if m.Arguments != nil {
		return []string{"It tests only the arguments that it names, so a call with further ones passes too."}
	}
	var sentences []string
	for _, row := range kind.All {
		if row.Written(m) != nil && row.Reach != "" {
			sentences = append(sentences, row.Reach)
		}
	}
	switch {
	case sentences == nil:
		return []string{"It covers every call of that tool."}
	case m.Tool == nil && m.Method == nil:
		return append(sentences, "It holds for every tool and program.")
	}
	return append(sentences, "It does not look at the call's other arguments.")
}
