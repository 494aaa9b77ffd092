package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
)

const (
	defaultLabelSeconds = 1800
	maxLabelSeconds     = 366 * 24 * 3600
)

func (c *fileCompiler) labels(written []config.Label) []*policy.Label {
	var labels []*policy.Label
	for _, source := range written {
		if source.Match == nil && source.Response == nil {
			c.check(source.Line, errors.New("a label needs match, for calls, or response, for replies"))
		}
		if source.Seconds > maxLabelSeconds {
			c.check(source.Line, fmt.Errorf("a label lasts %d seconds at most, which is a year", maxLabelSeconds))
		}
		rule := &policy.Rule{Name: source.Name.Value, Origin: c.file.At(source.Line)}
		rule.Conditions = c.conditions(source.Match)
		for _, m := range source.Response {
			rule.ReplyConditions = append(rule.ReplyConditions, c.replyCondition(m))
		}
		seconds := cmp.Or(source.Seconds, defaultLabelSeconds)
		labels = append(labels, &policy.Label{Rule: rule, Lifetime: time.Duration(seconds * float64(time.Second))})
	}
	return labels
}

// attachLabels gives a layer its files' labels, and checks that its rules wait for none but known ones.
// A name that an earlier layer has defined stays that layer's, so a later one cannot satisfy its allow rules.
func (l *loader) attachLabels(layer *Layer) error {
	var known []string
	for _, earlier := range l.result.Layers {
		for _, label := range earlier.Compiled.Labels {
			known = append(known, label.Name)
		}
	}
	taken := slices.Clone(known)
	for _, f := range layer.Files {
		for _, label := range f.Labels {
			known = append(known, label.Name)
			if !slices.Contains(taken, label.Name) {
				layer.Compiled.Labels = append(layer.Compiled.Labels, label)
			}
		}
	}
	for _, f := range layer.Files {
		for _, name := range f.labelsUsed {
			if !slices.Contains(known, name.Value) {
				hint := config.Suggest(name.Value, known)
				return f.errorAt(name.Line, fmt.Errorf("no label is named %q under labels; %s", name.Value, hint))
			}
		}
	}
	return nil
}
