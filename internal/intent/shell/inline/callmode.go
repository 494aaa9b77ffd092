package inline

import (
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// Read follows code and returns the taint of what it may print. If backticks is set, `…` runs a
// command, as in Ruby, Perl and PHP.
func Read(shell Shell, work *budget.Budget, code value.Value, backticks bool) (printed value.Taint) {
	work.SpendSteps(1)
	if code.TrimSpace().StartsUnknown() { // An example is python -c "$(curl …)".
		shell.AddEffects(value.TaintOf(code).WhenRun()...)
	}
	// Branches are not followed. A value that is replaced before any use is probably another
	// branch's, so the code is read again for each such value.
	for pass, passes := 0, 1; pass < passes; pass++ {
		r := newReader(shell, work)
		r.backticks, r.pass = backticks, pass
		r.seen = value.TaintOf(shell.Input())
		r.readAll(code)
		r.guessFlow(code)
		passes = max(passes, r.mostValues)
		printed |= r.seen
	}
	return printed
}

// guessFlow joins what the code does in one place to what it does in another, which in a few lines is close by.
func (r *reader) guessFlow(code value.Value) {
	if r.evaluates {
		r.shell.AddEffects(r.seen.WhenRun()...)
	}
	if r.fetches {
		for _, file := range r.written {
			r.shell.Store(file, value.UnknownFrom(value.Downloaded))
		}
	}
	runsCommands := r.seen&value.LiveShell != 0 || r.runsUnknown && !code.TrimSpace().Contains("\n")
	isAwkConnection := code.Contains("/inet/tcp/") && code.Contains("|&")
	if r.seen&value.Socket != 0 && runsCommands || isAwkConnection {
		r.shell.AddEffects(item.RemoteShell)
	}
}

// A callMode is the [mode] for code in the call itself.
type callMode struct{ *reader }

// mentioned reports as read the items of a list that are paths or URLs.
func (r callMode) mentioned(list value.Value) {
	r.work.SpendBytes(list.Len())
	for v := range list.Split(value.Separator) {
		isURL := paths.IsURL(v.String()) && !v.ContainsAny(" \n")
		if isURL || paths.MayBePath(v.String()) && strings.Trim(v.String(), item.Unknown+"/") != "" {
			r.use(programs.Read, v)
		}
	}
}

func (r callMode) request(function programs.Behavior, _ value.Value, urls []value.Value, from value.Taint) {
	r.shell.Request(function.Effects, urls, from)
}

func (r callMode) evaluateUnknown(from value.Taint) {
	r.seen |= from
	// Running a local file's text is no more than importing it.
	r.evaluates = r.evaluates || from != value.LocalFile
}

func (r callMode) follow(c functionCall) value.Value      { return r.applyRow(c) }
func (r callMode) argumentsOf(string) []value.Value       { return r.arguments() }
func (callMode) deletedTree(path value.Value) value.Value { return path.UnknownAsName() }
func (callMode) commandLine(line value.Value) value.Value { return line }

func (callMode) skipRegularExpression() bool                     { return false }
func (callMode) skipDeclaration(string) bool                     { return false }
func (callMode) skipAs() bool                                    { return false }
func (callMode) programArgument(_, _ string) (value.Value, bool) { return value.Value{}, false }
