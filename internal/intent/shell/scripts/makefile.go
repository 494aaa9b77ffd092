package scripts

// This file reads a Makefile into variables and rules, by the manual of GNU make.

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// A rule is one "targets: prerequisites" line with its recipe.
type rule struct {
	targets       []string
	pattern       string // the middle part of "targets: pattern: prerequisites"
	prerequisites []string
	recipe        []line
}

// A line is one line of a Makefile, with those that continue it.
type line struct {
	Place
	text string
}

// An assignment is "name operator text".
type assignment struct {
	name, operator, text string
	overrides, exports   bool
}

// A conditional is an ifeq or the like whose endif is still to come.
type conditional struct {
	skips   bool // The current branch is certainly not taken.
	settled bool // So are all that follow.
}

// splitLines returns the lines of a file. One that ends in a backslash includes the next.
func splitLines(file, text string) (lines []line) {
	start, end, first, number := 0, 0, 1, 0
	for physical := range strings.Lines(text) {
		end, number = end+len(physical), number+1
		if !strings.HasSuffix(physical, "\\\n") || end == len(text) {
			lines = append(lines, line{Place{file, first}, strings.TrimSuffix(text[start:end], "\n")})
			start, first = end, number+1
		}
	}
	return lines
}

// include reads a Makefile, and reports whether there is one.
func (m *maker) include(name string) bool {
	file := m.absolute(name)
	text := m.shell.Read(file)
	if text == "" || slices.Contains(m.including, file) {
		return text != ""
	}
	m.assign(assignment{name: "MAKEFILE_LIST", operator: "+=", text: name})
	m.including = append(m.including, file)
	m.readLines(splitLines(file, text))
	m.including = m.including[:len(m.including)-1]
	return true
}

func (m *maker) readLines(lines []line) {
	m.work.Enter()
	defer m.work.Leave()
	var open []conditional
	var current *rule
	for i := 0; i < len(lines); i++ {
		m.work.SpendSteps(1)
		m.at = lines[i].Place
		skips := len(open) > 0 && open[len(open)-1].skips
		if command, isRecipe := strings.CutPrefix(lines[i].text, m.recipePrefix()); isRecipe && current != nil {
			if !skips {
				current.recipe = append(current.recipe, line{m.at, command})
			}
			continue
		}
		text := withoutComment(lines[i].text)
		word, rest := firstWord(text)
		switch {
		case text == "":
		case isConditional(word) && skips:
			open = append(open, conditional{skips: true, settled: true})
		case isConditional(word):
			open = append(open, m.branch(word, rest))
		case word == "else" && len(open) > 0 && open[len(open)-1].settled:
			open[len(open)-1].skips = true
		case word == "else" && len(open) > 0:
			open[len(open)-1] = m.branch(firstWord(rest))
		case word == "endif" && len(open) > 0:
			open = open[:len(open)-1]
		case isDefine(text):
			body := defineBody(lines[i+1:])
			i += len(body) + 1
			if !skips {
				m.define(text, body)
			}
		case !skips:
			current = m.readStatement(text)
		}
	}
}

func (m *maker) recipePrefix() string {
	if prefix := m.variables[".RECIPEPREFIX"].text; prefix != "" {
		return prefix[:1]
	}
	return "\t"
}

// withoutComment also joins continued lines, and trims the result.
func withoutComment(text string) string {
	if at := indexOutside(text, "#"); at >= 0 {
		text = text[:at]
	}
	if strings.Contains(text, "\n") {
		text = strings.Join(strings.Fields(strings.ReplaceAll(text, "\\\n", " ")), " ")
	}
	return strings.TrimSpace(text)
}

func firstWord(text string) (word, rest string) {
	if at := strings.IndexAny(text, " \t("); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

// indexOutside returns the position of the first of characters that is neither escaped nor inside a
// reference such as $(…), or -1.
func indexOutside(text, characters string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '$':
			i += referenceLength(text[i:]) - 1
		case text[i] == '\\' && i+1 < len(text) && text[i+1] != '$':
			i++
		case strings.IndexByte(characters, text[i]) >= 0:
			return i
		}
	}
	return -1
}

func isConditional(word string) bool {
	return word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef"
}

// branch starts a branch of a conditional. If its condition is not known, the next one is read too.
func (m *maker) branch(directive, condition string) conditional {
	var left, right string
	switch directive {
	case "ifdef", "ifndef":
		v, _ := m.lookup(m.expand(condition))
		left = v.text
	case "ifeq", "ifneq":
		if inner, ok := strings.CutPrefix(condition, "("); ok {
			sides := splitArguments(strings.TrimSuffix(inner, ")"), 2)
			left, right = sides[0], sides[len(sides)-1]
		} else if condition != "" {
			left, right, _ = strings.Cut(condition[1:], condition[:1])
			right = strings.Trim(right, ` "'`)
		}
		left, right = m.expand(left), m.expand(right)
	default:
		return conditional{settled: true}
	}
	if !item.IsKnown(left + right) {
		return conditional{}
	}
	holds := (plain(left) == plain(right)) == (directive == "ifeq" || directive == "ifndef")
	return conditional{skips: !holds, settled: holds}
}

func isDefine(text string) bool {
	word, rest := firstWord(strings.TrimPrefix(strings.TrimPrefix(text, "override "), "export "))
	return word == "define" && rest != "" && !strings.ContainsAny(rest[:1], "=:+?")
}

// defineBody returns the lines up to the endef that closes a define.
func defineBody(lines []line) []line {
	depth := 1
	for i, l := range lines {
		if word, _ := firstWord(strings.TrimSpace(l.text)); word == "define" {
			depth++
		} else if word == "endef" {
			depth--
		}
		if depth == 0 {
			return lines[:i]
		}
	}
	return lines
}

func (m *maker) define(header string, body []line) {
	header = strings.Replace(header, "define", "", 1)
	a, ok := parseAssignment(header)
	if !ok {
		a, _ = parseAssignment(header + "=")
	}
	texts := make([]string, len(body))
	for i, l := range body {
		texts[i] = l.text
	}
	a.text = strings.Join(texts, "\n")
	m.assign(a)
}

func parseAssignment(text string) (a assignment, ok bool) {
	at := indexOutside(text, "=")
	if at < 0 {
		return a, false
	}
	left := strings.TrimRight(text[:at], ":+?!")
	if indexOutside(left, ":;") >= 0 {
		return a, false
	}
	a.name, a.operator, a.text = strings.TrimSpace(left), text[len(left):at+1], strings.TrimSpace(text[at+1:])
	for {
		word, rest := firstWord(a.name)
		if rest == "" || word != "override" && word != "export" && word != "private" {
			return a, true
		}
		a.name, a.overrides, a.exports = rest, a.overrides || word == "override", a.exports || word == "export"
	}
}

func (m *maker) assign(a assignment) {
	name := m.expand(a.name)
	if a.exports {
		m.exported = append(m.exported, name)
	}
	old, isSet := m.lookup(name)
	if old.overrides && !a.overrides || a.operator == "?=" && isSet {
		return
	}
	v := variable{text: a.text, overrides: a.overrides}
	switch a.operator {
	case "=", "?=":
	case "+=":
		if old.isExpanded {
			v.text, v.isExpanded = m.expand(a.text), true
		}
		v.text = strings.TrimPrefix(old.text+" "+v.text, " ")
		m.work.SpendBytes(len(v.text))
	case "!=":
		v.text, v.isExpanded = m.output(m.expand(a.text)), true
	default:
		v.text, v.isExpanded = m.expand(a.text), true
	}
	m.variables[name] = v
}

// readStatement reads an assignment, a directive or the first line of a rule, which it returns.
func (m *maker) readStatement(text string) *rule {
	if a, ok := parseAssignment(text); ok {
		m.assign(a)
		return nil
	}
	switch word, rest := firstWord(text); word {
	case "include", "-include", "sinclude":
		for name := range strings.FieldsSeq(m.expand(rest)) {
			for _, file := range m.shell.Glob(m.absolute(name)) {
				m.incomplete = !m.include(file) || m.incomplete
			}
		}
	case "export":
		m.exported = append(m.exported, strings.Fields(m.expand(rest))...)
		m.exportsAll = m.exportsAll || rest == ""
	default:
		if colon := indexOutside(text, ":"); colon >= 0 {
			return m.readRule(strings.Fields(plain(m.expand(text[:colon]))), strings.TrimPrefix(text[colon+1:], ":"))
		}
		m.expand(text)
	}
	return nil
}

func (m *maker) readRule(targets []string, rest string) *rule {
	m.work.SpendSteps(len(targets))
	if a, ok := parseAssignment(rest); ok {
		for _, target := range targets {
			m.targetVariables[target] = append(m.targetVariables[target], a)
		}
		return nil
	}
	r := &rule{targets: targets}
	if at := indexOutside(rest, ";"); at >= 0 {
		rest, r.recipe = rest[:at], []line{{m.at, rest[at+1:]}}
	}
	rest = plain(m.expand(rest))
	if pattern, after, isStatic := strings.Cut(rest, ":"); isStatic && strings.Contains(pattern, "%") {
		r.pattern, rest = strings.TrimSpace(pattern), after
	}
	r.prerequisites = strings.Fields(strings.ReplaceAll(rest, "|", " "))
	for _, target := range targets {
		if strings.Contains(target, "%") {
			m.patternRules = append(m.patternRules, &patternRule{target, r})
			continue
		}
		m.rules[path.Clean(target)] = append(m.rules[path.Clean(target)], r)
		if m.variables[defaultGoal].text == "" && (target[0] != '.' || strings.Contains(target, "/")) {
			m.variables[defaultGoal] = variable{text: target, isExpanded: true}
		}
	}
	return r
}
