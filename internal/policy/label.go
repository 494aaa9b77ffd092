package policy

import (
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy/match"
)

// A Label is a note that something has happened in the project. Its rule says what sets it, and
// matches as a deny rule does, so doubt sets the label. The gate keeps the labels that are set.
type Label struct {
	*Rule
	Lifetime time.Duration
}

// HasLabel reports whether one of the policy's layers sets a label.
func (p *Policy) HasLabel(label *Label) bool {
	return slices.ContainsFunc(p.spec.Layers, func(l *Layer) bool { return slices.Contains(l.Labels, label) })
}

// An applicableLabel is a label with those of its conditions whose scope covers a call.
type applicableLabel struct {
	label      *Label
	conditions []*Condition
}

// labelsIn returns the labels of a layer that the call sets.
func (j *callJudge) labelsIn(layer *Layer) []*Label {
	var labels []*Label
	for _, candidate := range j.enter(layer).labels {
		j.rule, j.failure = candidate.label.Rule, nil
		_, matches := j.matchAnyCondition(candidate.conditions, nil)
		if matches || j.failure != nil {
			labels = append(labels, candidate.label)
		}
	}
	return labels
}

// labelsIn returns the labels of a layer that the reply sets.
func (j *replyJudge) labelsIn(layer *Layer) []*Label {
	var labels []*Label
	for _, label := range layer.Labels {
		if j.matchRule(layer, label.Rule).decided() {
			labels = append(labels, label)
		}
	}
	return labels
}

// labelsAreSet reports whether all the labels that a condition waits for are set. It is the last
// test of a condition, so that other calls never read them. Labels that cannot be read count as set
// for a deny rule, and as not set for an allow rule.
func (j *callJudge) labelsAreSet(c *Condition, mode match.Mode) bool {
	if len(c.After) == 0 {
		return true
	}
	if j.Labels == nil {
		return false
	}
	set, err := j.Labels()
	if err != nil {
		return mode == match.Any
	}
	return !slices.ContainsFunc(c.After, func(name string) bool { return !slices.Contains(set, name) })
}
