package policy

import (
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// A Reply is a message from the server, or one entry of a list in it.
type Reply struct {
	Server, Method string
	Tool           string // whose result this is
	Listed         string // for one entry of tools/list, its name
	Size           int
	Texts          wire.TextList
	// RegexTime is shared by the replies that are parts of one message. If it is nil, this one has its own.
	RegexTime *regex.Budget
	// Unprompted marks the server's own request or notification, to which no default action applies.
	Unprompted bool
	// AnyTool says that this is the result of some tool, and that it is not known of which.
	AnyTool bool
	// LooseNames is as in Call.
	LooseNames bool
}

// JudgeReply returns the verdict on what a server sent. Each text is scanned once for all rules, and
// only if a rule needs it. A layer with secrets of its own costs one more scan.
func (p *Policy) JudgeReply(reply Reply) Verdict {
	j := replyJudge{Reply: reply, monitoring: p.spec.Enforced != nil}
	if j.RegexTime == nil {
		j.RegexTime = new(regex.Budget)
	}
	var strictest result
	var edits Edits
	var labels []*Label
	for _, layer := range p.spec.Layers {
		j.edits = Edits{}
		own := j.judgeIn(layer)
		if own.action.IsEdit() {
			edits.Add(j.edits)
		}
		strictest.tighten(own)
		labels = append(labels, j.labelsIn(layer)...)
	}
	verdict := p.verdict(strictest)
	verdict.Labels, verdict.Edits = labels, edits
	return verdict
}

// A replyJudge judges one reply, and holds what has been found in it so far.
type replyJudge struct {
	Reply
	monitoring bool  // false in a policy's own tests, where every rule counts as enforced
	edits      Edits // those of the layer that is judging

	scannedWith *scan.Scanner
	spans       []Span // what that scanner found
	failure     error  // or why it could not finish
}

func (j *replyJudge) judgeIn(layer *Layer) result {
	var results fileResults
	for _, file := range layer.Files {
		results[file.UsedBy].tighten(j.judgeInFile(layer, file.ReplyRules))
	}
	var byDefault result
	if !j.Unprompted && wire.HasDefaultAction(j.Method) {
		byDefault = layer.resultOf(layer.ReplyDefault, evidence{})
	}
	if !results.ownerDecided() {
		byDefault = j.withMasks(byDefault)
	}
	own := results.combine(byDefault)
	if own.action == Truncate { // It never takes the place of masking, or only small results would be masked.
		for _, other := range append(results[:], j.withMasks(byDefault)) {
			if other.action == Redact {
				own.tighten(other)
			}
		}
	}
	return own
}

// judgeInFile returns the result of one file. The first matching rule ends the search, unless it is a
// redact or a truncate rule. All of those apply, until an allow or a deny rule matches.
func (j *replyJudge) judgeInFile(layer *Layer, rules []*Rule) result {
	var strictest result
	for _, rule := range rules {
		found := j.withMasks(j.matchRule(layer, rule))
		if !found.decided() {
			continue
		}
		strictest.tighten(found)
		stillEditing := rule.Action.IsEdit() || rule.Action == LogOnly && strictest.action.IsEdit()
		if !stillEditing || found.failure != nil {
			break
		}
	}
	return strictest
}

// withMasks notes what a redact result hides: what its rule matched, and every secret. If there is
// nothing to hide, the result becomes an allow.
func (j *replyJudge) withMasks(found result) result {
	if found.action != Redact {
		return found
	}
	spans, err := j.scan(found.layer.Scanner)
	if err != nil {
		found.action, found.failure = Deny, err
		return found
	}
	before := len(j.edits.Masks)
	for _, span := range spans {
		if span.Class == scan.Secret {
			j.edits.Masks = append(j.edits.Masks, span)
		}
	}
	for _, span := range found.spans {
		if span.Class != scan.Secret {
			j.edits.Masks = append(j.edits.Masks, span)
		}
	}
	switch {
	case len(j.edits.Masks) > before:
	case found.rule.Monitor && j.monitoring: // It must not take the place of a rule that is enforced.
		return result{}
	default:
		found.action = Allow
	}
	return found
}
