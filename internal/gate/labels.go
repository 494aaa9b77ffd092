package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/state/label"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A LabelStore holds the labels that are set in the project. See [label.Store].
type LabelStore interface {
	List() ([]label.Label, error)
	Set([]label.Label) error
	Clear(seen []label.Label) error
}

// readLabels is what the store held when one decision first needed to know.
type readLabels struct {
	labels []label.Label
	err    error
}

// labelsSet returns the labels that are set. It reads the store at most once for a decision.
func (c *decider) labelsSet() ([]label.Label, error) {
	if c.labels == nil {
		c.labels = &readLabels{}
		if c.options.Labels != nil {
			c.labels.labels, c.labels.err = c.options.Labels.List()
		}
	}
	return c.labels.labels, c.labels.err
}

// labelNames is the policy's view of labelsSet.
func (c *decider) labelNames() ([]string, error) {
	labels, err := c.labelsSet()
	var names []string
	for _, l := range labels {
		names = append(names, l.Name)
	}
	return names, err
}

// labelsNamed returns those of the labels that are set which have one of the names.
func (c *decider) labelsNamed(names []string) []label.Label {
	if len(names) == 0 {
		return nil
	}
	labels, _ := c.labelsSet()
	return slices.DeleteFunc(slices.Clone(labels), func(l label.Label) bool { return !slices.Contains(names, l.Name) })
}

// describeLabels returns a sentence for each of the named labels, which says what set it and when.
func (c *decider) describeLabels(names []string) string {
	if _, err := c.labelsSet(); err != nil {
		return fmt.Sprintf(" The labels cannot be read (%v), so all count as set until the user runs "+
			"`mcpwall labels clear`.", err)
	}
	var text string
	for _, l := range c.labelsNamed(names) {
		text += fmt.Sprintf(" The label %s was set at %s by %s.", l.Name, l.Since.Local().Format(time.TimeOnly), l.Cause())
	}
	return text
}

// setLabels sets the labels of a message that may go on. If they cannot be written, the message is
// refused, because later calls would be judged as if it had never passed. Labels that belong to
// files in monitor mode only log that.
func (c *decider) setLabels(entry audit.Entry, d Decision) Decision {
	d.Labels = paths.AppendNew(nil, slices.Concat(d.Labels, c.options.ExtraLabels)...)
	if len(d.Labels) == 0 || c.options.Labels == nil || c.options.DryRun {
		return d
	}
	now := time.Now()
	what := entry.Method
	if what == replyMethod || what == wire.CallTool {
		what = cmp.Or(entry.Tool, "a request")
	}
	var labels []label.Label
	for _, l := range d.Labels {
		labels = append(labels, label.Label{
			Name: l.Name, Since: now, Until: now.Add(l.Lifetime),
			Server: c.options.Server, Tool: quote(c.policy, what), Reply: entry.Outbound,
		})
	}
	err := c.options.Labels.Set(labels)
	if err == nil {
		return d
	}
	stop := refusal(labelRule, fmt.Sprintf("The label %s cannot be written, so this is refused: %v", labels[0].Name, err))
	if !d.Passes() || slices.ContainsFunc(d.Labels, c.policy.Enforced().HasLabel) {
		return stop
	}
	d.Verdict = stop.Verdict
	d.Would, d.Action = stop.Action.String(), policy.LogOnly
	return d
}

// clearLabels clears the labels that a question was about. If that fails, the user is only asked again.
func (c *decider) clearLabels(labels []label.Label) {
	_, _ = c.labelsSet() // The call that was asked about is still judged, and logged, with them.
	if c.options.Labels.Clear(labels) != nil || c.options.Record == nil {
		return
	}
	for _, l := range labels {
		c.options.Record(audit.Entry{
			ByUser: true, Method: label.ClearMethod, Action: policy.Allow.String(), Project: c.policy.Project(),
			Message: "cleared " + l.Name + " in answer to a question", Labels: []string{l.Name},
		})
	}
}
