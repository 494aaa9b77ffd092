package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A parameter is $name or ${…}, with what its variable holds.
type parameter struct {
	*syntax.ParamExp
	name   string // For ${!name}, it is the name that the variable holds.
	values []value.Value
	known  bool
}

// parameter expands $name and ${…} to one value, or to an array's values.
func (w *walker) parameter(p *syntax.ParamExp) []value.Value {
	if p.Param == nil {
		return []value.Value{value.Unknown}
	}
	name := p.Param.Value
	if p.Excl {
		name = w.valueOf(name).String()
	}
	values, known := w.subscripted(name, p.Index)
	w.recall(name)
	if p.Length {
		return []value.Value{value.AnyName}
	}
	return w.mode.expandParameter(parameter{p, name, values, known})
}

// applyOperator returns the values of a parameter, changed by what follows its name in the braces.
func (w *walker) applyOperator(p parameter) []value.Value {
	values := p.values
	switch {
	case p.Slice != nil:
		return w.slice(values, p.Slice, p.name == arguments || p.Index != nil)
	case p.Repl != nil:
		old, replacement := w.text(p.Repl.Orig), w.text(p.Repl.With)
		return w.mapValues(values, func(v value.Value) value.Value {
			return w.replace(v, old, replacement, p.Repl.All)
		})
	case p.Exp == nil:
		return values
	}
	word := w.text(p.Exp.Word)
	isUnset := !p.known || len(values) == 0
	isEmpty := isUnset || values[0].IsEmpty()
	switch op := p.Exp.Op; op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if !isEmpty || !isUnset && (op == syntax.DefaultUnset || op == syntax.AssignUnset) {
			return values
		}
		if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
			w.set(p.name, word)
		}
		return []value.Value{word}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if isEmpty && p.known {
			return nil
		}
		return []value.Value{word}
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return w.mapValues(values, func(v value.Value) value.Value { return w.trim(v, word, op) })
	case syntax.LowerAll, syntax.LowerFirst:
		return w.mapValues(values, func(v value.Value) value.Value { return v.ToCase(unicode.LowerCase) })
	case syntax.UpperAll, syntax.UpperFirst:
		return w.mapValues(values, func(v value.Value) value.Value { return v.ToCase(unicode.UpperCase) })
	default:
		return values
	}
}

// subscripted looks up $name, $1 or ${name[index]}.
func (w *walker) subscripted(name string, index syntax.ArithmExpr) (values []value.Value, known bool) {
	if name == "*" || name == arguments {
		return w.lookup(arguments)
	}
	at := 0
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		name, at = arguments, position-1
	}
	values, known = w.lookup(name)
	if index != nil {
		number, ok := w.number(index)
		if !ok || number < 0 { // This is [@], or it may be any one of them.
			return values, known
		}
		at = number
	}
	switch {
	case at < len(values):
		return values[at : at+1], known
	case slices.ContainsFunc(values, value.Value.HasUnknown):
		return []value.Value{value.UnknownFrom(value.TaintOf(values...))}, known
	}
	return []value.Value{{}}, known
}

func (w *walker) number(expression syntax.ArithmExpr) (int, bool) {
	word, ok := expression.(*syntax.Word)
	if !ok {
		w.substitutions(expression)
		return 0, false
	}
	n, err := strconv.Atoi(w.text(word).String())
	return n, err == nil
}

// slice expands ${name:offset:length}. Of an array, any value may be meant.
func (w *walker) slice(values []value.Value, s *syntax.Slice, isArray bool) []value.Value {
	offset, length, offsetKnown, lengthKnown := 0, budget.MaxTextBytes, true, true
	if s.Offset != nil {
		offset, offsetKnown = w.number(s.Offset)
	}
	if s.Length != nil {
		length, lengthKnown = w.number(s.Length)
	}
	if isArray {
		return values
	}
	return w.mapValues(values, func(v value.Value) value.Value {
		if !offsetKnown || !lengthKnown || offset < 0 || length < 0 || !v.IsExact() {
			return value.UnknownFrom(value.TaintOf(v))
		}
		rest := v.Skip(byteLength(v, offset))
		return rest.Slice(0, byteLength(rest, length))
	})
}

// byteLength returns how many bytes the first n characters of v take.
func byteLength(v value.Value, n int) int {
	for i := range v.String() {
		if n == 0 {
			return i
		}
		n--
	}
	return v.Len()
}

// replace expands ${name/old/replacement}, where old is plain text.
func (w *walker) replace(v, old, replacement value.Value, all bool) value.Value {
	if old.ContainsAny("*?[#%") || !old.IsExact() || old.IsEmpty() {
		return value.UnknownFrom(value.TaintOf(v, replacement))
	}
	w.SpendBytes(strings.Count(v.String(), old.String()) * replacement.Len())
	if all {
		return v.Replace(old, replacement)
	}
	if before, after, found := v.Cut(old.String()); found {
		return value.Concat(before, replacement, after)
	}
	return v
}

// trim expands ${name#pattern} and its three relatives.
func (w *walker) trim(v, removed value.Value, op syntax.ParExpOperator) value.Value {
	// The group of each expression is what stays.
	mode, format := pattern.Mode(0), ""
	switch op {
	case syntax.RemSmallPrefix:
		mode, format = pattern.Shortest, `(?s)^(?:%s)(.*)$`
	case syntax.RemLargePrefix:
		format = `(?s)^(?:%s)(.*)$`
	case syntax.RemSmallSuffix:
		format = `(?s)^(.*)(?:%s)$`
	default:
		format = `(?s)^(.*?)(?:%s)$`
	}
	const compileBytes = 256 // Compiling takes this much for each byte of a pattern.
	w.SpendBytes((v.Len() + compileBytes) * removed.Len())
	expression, patternErr := pattern.Regexp(removed.String(), mode)
	compiled, err := regexp.Compile(fmt.Sprintf(format, expression))
	if !removed.IsExact() || patternErr != nil || err != nil {
		return value.UnknownFrom(value.TaintOf(v))
	}
	if match := compiled.FindStringSubmatchIndex(v.String()); match != nil {
		return v.Slice(match[len(match)-2], match[len(match)-1])
	}
	return v
}

func (w *walker) mapValues(values []value.Value, change func(value.Value) value.Value) []value.Value {
	changed := make([]value.Value, len(values))
	for i, v := range values {
		w.SpendSteps(1)
		w.SpendBytes(v.Len())
		changed[i] = change(v)
	}
	return changed
}
