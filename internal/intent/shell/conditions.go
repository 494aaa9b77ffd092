package shell

// This file works out the conditions in a script on disk that depend on known values, above all on
// the script's arguments.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

func statusOf(holds bool) status {
	if holds {
		return succeeded
	}
	return failed
}

// test returns the status of the test builtin.
func (w *diskMode) test(words []value.Value) status {
	for _, operator := range []string{"-o", "-a"} {
		if at := slices.Index(words, value.Of(operator)); at > 0 && len(words) > 3 {
			w.Enter()
			defer w.Leave()
			return combine(w.test(words[:at]), w.test(words[at+1:]), operator == "-o")
		}
	}
	switch {
	case len(words) == 0:
		return failed
	case len(words) == 1:
		return w.testOne("-n", words[0])
	case words[0].Is("!") && len(words) <= 4:
		return w.test(words[1:]).negated()
	case len(words) == 2:
		return w.testOne(words[0].String(), words[1])
	case len(words) == 3:
		return compare(words[0], words[1].String(), words[2].WithoutGlob())
	}
	return either
}

// combine returns the status of "a or b", or else of "a and b".
func combine(a, b status, isOr bool) status {
	switch decisive := statusOf(isOr); {
	case a == decisive || b == decisive:
		return decisive
	case a == b:
		return a
	}
	return either
}

func (w *diskMode) testOne(operator string, operand value.Value) status {
	switch {
	case operator == "-z":
		return w.testOne("-n", operand).negated()
	case operand.IsEmpty():
		return failed
	case operator != "-n":
		file := w.absolute(operand)
		w.checked = append(w.checked, file)
		if w.isStillThere(operator, file) {
			return succeeded
		}
	case isFullyKnown(operand):
		return succeeded
	}
	return either
}

// isStillThere reports whether -e, -d or -f finds a path on disk, of which the script has not deleted the
// like. A missing path decides nothing, since any program may have made it.
func (w *diskMode) isStillThere(operator string, file value.Value) bool {
	if operator != "-e" && operator != "-d" && operator != "-f" || !file.IsExact() || w.remote != nil {
		return false
	}
	w.SpendBytes(len(w.result.Paths))
	isDeleted := func(p Path) bool {
		return p.Access&(item.Delete|item.DeleteTree) != 0 && file.Contains(path.Base(p.Text))
	}
	return w.env.Disk.Exists(file.String()) && !slices.ContainsFunc(w.result.Paths, isDeleted) &&
		(operator == "-e" || w.isDir(file) == (operator == "-d"))
}

func compare(left value.Value, operator string, right value.Value) status {
	if !isFullyKnown(left, right) || left.IsGlob() || right.Is("root") { // Who runs the script is only a guess.
		return either
	}
	switch operator {
	case "=~":
		if matched, err := regexp.MatchString(right.String(), left.String()); err == nil {
			return statusOf(matched)
		}
	case "=", "==":
		return statusOf(matches(right, left))
	case "!=":
		return statusOf(!matches(right, left))
	}
	a, errA := strconv.Atoi(left.String())
	b, errB := strconv.Atoi(right.String())
	outcomes, isComparison := comparisons[operator]
	if errA != nil || errB != nil || !isComparison {
		return either
	}
	return statusOf(outcomes[1+cmp.Compare(a, b)])
}

// comparisons says whether each operator holds for less, for equal and for greater.
var comparisons = map[string][3]bool{
	"-lt": {true, false, false}, "-le": {true, true, false}, "-eq": {false, true, false},
	"-gt": {false, false, true}, "-ge": {false, true, true}, "-ne": {true, false, true},
	"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
}

// matches reports whether a pattern of case or [[ matches text. Its star matches a slash too.
func matches(pattern, text value.Value) bool {
	if !pattern.IsGlob() {
		return pattern.String() == text.String()
	}
	hideSlashes := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	matched, _ := path.Match(hideSlashes(matchSyntax(pattern)), hideSlashes(text.String()))
	return matched
}

// testExpression returns the status of [[ … ]].
func (w *diskMode) testExpression(expression syntax.TestExpr) status {
	w.Enter()
	defer w.Leave()
	switch e := expression.(type) {
	case *syntax.Word:
		return w.testOne("-n", w.text(e))
	case *syntax.ParenTest:
		return w.testExpression(e.X)
	case *syntax.UnaryTest:
		if word, ok := e.X.(*syntax.Word); ok && e.Op != syntax.TsNot {
			return w.testOne(e.Op.String(), w.text(word))
		}
		return w.testExpression(e.X).negated()
	case *syntax.BinaryTest:
		left, isLeftWord := e.X.(*syntax.Word)
		right, isRightWord := e.Y.(*syntax.Word)
		if e.Op == syntax.AndTest || e.Op == syntax.OrTest || !isLeftWord || !isRightWord {
			return combine(w.testExpression(e.X), w.testExpression(e.Y), e.Op == syntax.OrTest)
		}
		text, pattern := w.text(left), value.Join(w.fields(right), space)
		w.SpendBytes((256 + text.Len()) * pattern.Len())
		return compare(text, e.Op.String(), pattern)
	}
	return either
}

// arithmetic returns the value of a comparison of known numbers, or of $((OPTIND - 1)). Any other is
// value.AnyName, since loops are not followed often enough to count in them.
func (w *diskMode) arithmetic(expression syntax.ArithmExpr) value.Value {
	w.Enter()
	defer w.Leave()
	switch e := expression.(type) {
	case *syntax.Word:
		text := w.text(e)
		if syntax.ValidName(text.String()) {
			text = w.valueOf(text.String())
		}
		if _, err := strconv.Atoi(text.String()); err == nil {
			return text
		}
	case *syntax.UnaryArithm:
		w.forgetNumber(e.X)
	case *syntax.BinaryArithm:
		left, right := w.arithmetic(e.X), w.arithmetic(e.Y)
		a, _ := strconv.Atoi(left.String())
		switch outcome := compare(left, e.Op.String(), right); {
		case outcome == succeeded:
			return value.Of("1")
		case outcome == failed:
			return value.Of("0")
		case e.Op == syntax.Sub && right.Is("1") && left == w.valueOf("OPTIND"):
			return value.Of(strconv.Itoa(a - 1))
		case strings.HasSuffix(e.Op.String(), "="):
			w.forgetNumber(e.X)
		}
	case *syntax.ParenArithm:
		return w.arithmetic(e.X)
	}
	return value.AnyName
}

// forgetNumber makes a variable unknown that arithmetic may have changed.
func (w *diskMode) forgetNumber(operand syntax.ArithmExpr) {
	if word, ok := operand.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
		w.set(word.Lit(), value.AnyName)
	}
}

// noteTested records that a condition has looked at the variables in node. Each keeps the value that it
// was tested with, and an unknown one is from now on taken not to be empty.
func (w *diskMode) noteTested(node syntax.Node) {
	for _, p := range variablesIn(node) {
		values, known := w.lookup(p.Param.Value)
		marked := w.mapValues(values, markNotEmpty)
		hasAlternatives := len(w.binding(w.variables, p.Param.Value).alternatives) > 1
		if known && (hasAlternatives || !slices.Equal(marked, values)) || !known && p.Exp == nil {
			w.set(p.Param.Value, marked...)
		}
	}
}

// emptyOptionVariables takes a variable in a condition for empty if only an arm of a case, which was
// not taken, assigns it. That is how an option looks which was not given.
func (w *diskMode) emptyOptionVariables(node syntax.Node) {
	for _, p := range variablesIn(node) {
		if _, known := w.lookup(p.Param.Value); !known && w.assignedInCase[p.Param.Value] && p.Exp == nil {
			w.set(p.Param.Value, value.Value{})
		}
	}
}

// noteAssignedInCase records the variables that a file assigns in the arms of a case.
func (w *diskMode) noteAssignedInCase(statements []*syntax.Stmt) {
	syntax.Walk(&syntax.File{Stmts: statements}, func(n syntax.Node) bool {
		if arm, ok := n.(*syntax.CaseItem); ok {
			for _, s := range arm.Stmts {
				if simple, ok := s.Cmd.(*syntax.CallExpr); ok && len(simple.Args) == 0 {
					w.assignedInCase[simple.Assigns[0].Name.Value] = true
				}
			}
		}
		_, isSimple := n.(*syntax.CallExpr)
		return !isSimple
	})
}

func variablesIn(node syntax.Node) (variables []*syntax.ParamExp) {
	syntax.Walk(node, func(n syntax.Node) bool {
		if p, ok := n.(*syntax.ParamExp); ok && p.Param != nil && syntax.ValidName(p.Param.Value) {
			variables = append(variables, p)
		}
		_, isCommand := n.(*syntax.CmdSubst)
		return !isCommand
	})
	return variables
}

// lettersLeft is the binding for what getopts has not yet taken of a bundle such as -abc.
const lettersLeft = "opts "

// getopts takes the next option from the script's arguments.
func (w *diskMode) getopts(words []value.Value) status {
	args, _ := w.lookup(arguments)
	if len(words) < 2 {
		return either
	}
	options, name := words[0].String(), words[1].String()
	if len(words) > 2 || !isFullyKnown(args...) {
		w.set(name, value.Unknown)
		return either
	}
	next, _ := strconv.Atoi(w.valueOf("OPTIND").String())
	next = max(next, 1)
	defer func() { w.set("OPTIND", value.Of(strconv.Itoa(next))) }()
	letters := value.Concat(w.assigned(lettersLeft).values...)
	if letters.IsEmpty() {
		if next > len(args) || args[next-1].Len() < 2 || !args[next-1].HasPrefix("-") {
			return failed
		}
		letters, next = args[next-1].Skip(1), next+1
		if letters.Is("-") {
			return failed
		}
	}
	letter, rest := letters.Slice(0, 1), letters.Skip(1)
	if strings.Contains(options, letter.String()+":") {
		if rest.IsEmpty() && next <= len(args) {
			rest, next = args[next-1], next+1
		}
		w.set("OPTARG", rest)
		rest = value.Value{}
	} else if !strings.Contains(options, letter.String()) {
		letter = value.Of("?")
	}
	w.set(name, letter)
	w.set(lettersLeft, rest)
	return succeeded
}
