package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// list follows statements one after another.
func (w *walker) list(statements []*syntax.Stmt) {
	for _, s := range statements {
		w.inEachBranch(func() {
			if w.hasEnded() {
				return
			}
			w.status = either
			if w.stdout == nil && (w.stdin.IsEmpty() || w.tracesFiles && !w.stdin.From(value.LocalFile)) {
				w.readFiles = nil
			}
			w.statement(s)
		})
	}
}

func (w *walker) statement(s *syntax.Stmt) {
	w.SpendSteps(1)
	w.Enter()
	defer w.Leave()
	follow := func() { w.withEachChoice(func() { w.redirected(s) }) }
	if w.at.inFile {
		defer w.moveTo(w.at)
		w.at.Line = int(s.Pos().Line())
	}
	if s.Background {
		w.backgroundJobs++
		w.subshell(follow)
		w.backgroundJobs--
		return
	}
	follow()
	if s.Negated {
		states := w.branches()
		for i := range states {
			states[i].status = states[i].status.negated()
		}
		w.join(states)
	}
}

func (w *walker) compound(command syntax.Command) {
	if w.mode.workOut(command) {
		return
	}
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		w.simple(c)
	case *syntax.BinaryCmd:
		if isPipe(c) {
			w.pipeline(c)
		} else {
			w.andOr(c)
		}
	case *syntax.IfClause:
		w.mode.ifClause(c)
	case *syntax.CaseClause:
		w.mode.caseClause(c)
	case *syntax.ForClause:
		w.mode.forClause(c)
	case *syntax.WhileClause:
		w.mode.whileClause(c)
	case *syntax.Block:
		w.list(c.Stmts)
	case *syntax.Subshell:
		w.subshell(func() { w.list(c.Stmts) })
	case *syntax.FuncDecl:
		if c.Name != nil {
			w.define(value.Decode(c.Name.Value).String(), &function{body: c.Body})
		}
	case *syntax.DeclClause:
		w.declare(c)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			w.statement(c.Stmt)
		}
	case *syntax.CoprocClause:
		w.subshell(func() { w.statement(c.Stmt) })
	default: // Tests and arithmetic matter only for the commands inside them.
		w.substitutions(c)
	}
}

// substitutions follows the commands inside an expression whose value does not matter.
func (w *walker) substitutions(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		w.SpendSteps(1)
		word, isWord := n.(*syntax.Word)
		if isWord {
			w.text(word)
		}
		return !isWord
	})
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// flatten returns the links of a run of && and ||, or of pipes, in order. The parser nests them to
// the left, and their number must not count as depth.
func (w *walker) flatten(c *syntax.BinaryCmd) (links []*syntax.BinaryCmd) {
	for {
		w.SpendSteps(1)
		links = append(links, c)
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(c) || c.X.Negated || len(c.X.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		c = left
	}
}

func (w *walker) pipeline(c *syntax.BinaryCmd) {
	links := w.flatten(c)
	stdin, stage := w.stdin, links[0].X
	followStage := func() { w.subshell(func() { w.statement(stage) }) }
	for _, link := range links {
		w.stdin = w.capture(followStage)
		stage = link.Y
	}
	followStage()
	w.stdin = stdin
}

func (w *walker) andOr(c *syntax.BinaryCmd) {
	links := w.flatten(c)
	printedBefore := w.stdout.text().Len()
	w.statement(links[0].X)
	for _, link := range links {
		goesOnIf, isFallback := succeeded, false
		if link.Op == syntax.OrStmt {
			// In $(git rev-parse --show-toplevel || pwd) only one side prints.
			printed := w.stdout.text().Skip(printedBefore)
			w.SpendBytes(printed.Len())
			goesOnIf, isFallback = failed, !printed.IsEmpty() && !printed.HasUnknown()
		}
		taken, skipped := w.split(goesOnIf)
		if isFallback {
			w.stdout.fallbacks++
		}
		w.join(append(w.from(taken, func() { w.statement(link.Y) }), skipped...))
		if isFallback {
			w.stdout.fallbacks--
		}
	}
}

// loopCounters follows the head of a for ((…)), whose variables become some number.
func (w *walker) loopCounters(head syntax.Loop) {
	syntax.Walk(head, func(node syntax.Node) bool {
		w.SpendSteps(1)
		if name, ok := node.(*syntax.Lit); ok && syntax.ValidName(name.Value) {
			w.set(name.Value, value.AnyName)
		}
		return true
	})
	w.substitutions(head)
}

// loopItems returns the words that a for goes through. Without "in", those are the arguments.
func (w *walker) loopItems(head *syntax.WordIter) []value.Value {
	if head.InPos.IsValid() {
		return w.fields(head.Items...)
	}
	args, _ := w.lookup(arguments)
	return args
}

// forEach follows a loop's body with the variable set to each of the items.
func (w *walker) forEach(name string, items []value.Value, body []*syntax.Stmt) {
	var leftEarly []state
	for _, item := range items {
		ends, breaks := w.round(w.branches(), func() {
			w.set(name, item)
			w.list(body)
		})
		w.join(ends)
		leftEarly = w.compact(append(leftEarly, breaks...))
	}
	w.join(append(w.branches(), leftEarly...))
}

// round follows a loop's body once. It returns the states in which the loop goes on, and those that leave it.
func (w *walker) round(starts []state, body func()) (ends, breaks []state) {
	outer := w.pending
	w.breaks, w.continues = nil, nil
	ends = w.from(starts, body)
	ends, breaks = append(ends, w.continues...), w.breaks
	w.breaks, w.continues = outer.breaks, outer.continues
	return ends, breaks
}
