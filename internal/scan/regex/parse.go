package regex

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

const (
	maxNesting = 100
	unbounded  = -1
	maxCount   = 1<<31 - 2 // Larger repeat counts mean the same on any text that we accept.
)

type op uint8

const (
	opSet      op = iota // The node matches one character of set.
	opSequence           // It matches subs, one after another.
	opChoice             // It matches one of subs.
	opRepeat             // It matches subs[0], from min to max times.
	opGroup              // It matches subs[0], and text is its opening bracket.
	opLook               // It looks ahead or behind for subs[0], and text is its opening bracket.
	opAnchor             // Its text is ^, $, \b or \B.
	opBackref            // It matches what the group with the number min matched.
)

// A node is a part of a parsed pattern. Its op says which fields it uses.
type node struct {
	op       op
	set      charSet
	subs     []*node
	min, max int
	lazy     bool
	text     string
}

// parser reads the grammar of ECMA-262 with its annex B and without the u flag,
// in which a pattern is a string of UTF-16 code units.
type parser struct {
	src        []uint16
	pos        int
	ignoreCase bool
	groups     []string // It holds the name of each capturing group, or "".
}

func parse(source string, ignoreCase bool) (*node, error) {
	p := parser{src: utf16.Encode([]rune(source)), ignoreCase: ignoreCase}
	if err := p.listGroups(); err != nil {
		return nil, err
	}
	tree, err := p.choice(0)
	if err == nil && p.more() {
		err = errors.New(`unmatched ")"; write \) for the character`)
	}
	return tree, err
}

// listGroups looks ahead for the capturing groups, because what \1 and \k mean depends on them.
func (p *parser) listGroups() error {
	for inClass := false; p.more(); {
		switch c := p.next(); {
		case c == '\\':
			p.pos++
		case c == '[' || c == ']':
			inClass = c == '['
		case c != '(' || inClass || p.accept("?<=") || p.accept("?<!"):
		case p.accept("?<"):
			name, ok := p.name()
			if !ok || slices.Contains(p.groups, name) {
				return fmt.Errorf("invalid or repeated group name %q", name)
			}
			p.groups = append(p.groups, name)
		case !p.accept("?"):
			p.groups = append(p.groups, "")
		}
	}
	p.pos = 0
	return nil
}

func (p *parser) more() bool { return p.pos < len(p.src) }

// peek returns the next code unit, or -1 at the end.
func (p *parser) peek() rune {
	if !p.more() {
		return -1
	}
	return rune(p.src[p.pos])
}

func (p *parser) next() rune {
	c := p.peek()
	p.pos++
	return c
}

// accept moves past s if that comes next, and reports whether it did.
func (p *parser) accept(s string) bool {
	for i := range len(s) {
		if p.pos+i >= len(p.src) || p.src[p.pos+i] != uint16(s[i]) {
			return false
		}
	}
	p.pos += len(s)
	return true
}

// since returns what has been read from start on.
func (p *parser) since(start int) string { return string(utf16.Decode(p.src[start:p.pos])) }

// name reads a group's name and the ">" after it.
func (p *parser) name() (string, bool) {
	start := p.pos
	for c := p.peek(); c == '$' || c > 0x7f || namedSet('w').has(c); c = p.peek() {
		p.pos++
	}
	name := p.since(start)
	return name, name != "" && !isDigit(rune(name[0])) && p.accept(">")
}

func (p *parser) choice(depth int) (*node, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("groups are nested more than %d deep", maxNesting)
	}
	choice := &node{op: opChoice}
	for more := true; more; more = p.accept("|") {
		var terms []*node
		for p.more() && p.peek() != '|' && p.peek() != ')' {
			term, err := p.term(depth)
			if err != nil {
				return nil, err
			}
			terms = append(terms, term)
		}
		choice.subs = append(choice.subs, &node{op: opSequence, subs: joinSurrogates(terms)})
	}
	if len(choice.subs) == 1 {
		return choice.subs[0], nil
	}
	return choice, nil
}

func (p *parser) term(depth int) (*node, error) {
	if _, _, ok := p.quantifier(); ok {
		return nil, errors.New(`nothing to repeat; put \ before a literal *, + or ?, and write .* for any text`)
	}
	for _, anchor := range [...]string{"^", "$", `\b`, `\B`} {
		if p.accept(anchor) {
			return &node{op: opAnchor, text: anchor}, nil
		}
	}
	atom, err := p.atom(depth)
	if err != nil || strings.HasPrefix(atom.text, "(?<") { // A lookbehind takes no quantifier.
		return atom, err
	}
	lo, hi, ok := p.quantifier()
	if !ok {
		return atom, nil
	}
	if hi != unbounded && hi < lo {
		return nil, fmt.Errorf("the numbers in {%d,%d} are out of order", lo, hi)
	}
	return &node{op: opRepeat, subs: []*node{atom}, min: lo, max: hi, lazy: p.accept("?")}, nil
}

// quantifier reads *, +, ? or a count in braces. It reads nothing if none comes next.
func (p *parser) quantifier() (lo, hi int, ok bool) {
	start := p.pos
	switch p.next() {
	case '*':
		return 0, unbounded, true
	case '+':
		return 1, unbounded, true
	case '?':
		return 0, 1, true
	case '{':
		lo = p.number()
		hi = lo
		if p.accept(",") {
			hi = p.number()
		}
		if lo != unbounded && p.accept("}") {
			return lo, hi, true
		}
	}
	p.pos = start
	return 0, 0, false
}

// number reads decimal digits, and returns unbounded if there are none.
func (p *parser) number() int {
	if !isDigit(p.peek()) {
		return unbounded
	}
	var n int64
	for isDigit(p.peek()) {
		n = min(n*10+int64(p.next()-'0'), maxCount)
	}
	return int(n)
}

func (p *parser) atom(depth int) (*node, error) {
	switch c := p.next(); c {
	case '(':
		return p.group(depth)
	case '[':
		return p.class()
	case '.':
		return &node{set: charSet{{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}.complement()}, nil
	case '\\':
		if group, err := p.backref(); group > 0 || err != nil {
			return &node{op: opBackref, min: group}, err
		}
		set, err := p.escape(false)
		return &node{set: p.withCases(set)}, err
	default:
		return &node{set: p.withCases(single(c))}, nil
	}
}

func (p *parser) withCases(set charSet) charSet {
	if p.ignoreCase {
		return set.withOtherCases()
	}
	return set
}

func (p *parser) group(depth int) (*node, error) {
	group := &node{op: opGroup, text: "("}
	start := p.pos
	switch {
	case p.accept("?=") || p.accept("?!") || p.accept("?<=") || p.accept("?<!"):
		group.op, group.text = opLook, "("+p.since(start)
	case p.accept("?:"):
		group.text = "(?:"
	case p.accept("?<"):
		p.name() // listGroups has checked the name.
	case p.accept("?"):
		return nil, errors.New(
			"invalid group; JavaScript has (?:…), (?<name>…) and lookarounds, and (?i) may only come first")
	}
	sub, err := p.choice(depth + 1)
	if err == nil && !p.accept(")") {
		err = errors.New(`missing ")"; write \( for the character`)
	}
	group.subs = []*node{sub}
	return group, err
}

// backref reads what follows a backslash if it refers to a group, and returns that group's number or 0.
func (p *parser) backref() (int, error) {
	start := p.pos
	if p.peek() == 'k' && p.hasNames() {
		if p.accept("k<") {
			if name, ok := p.name(); ok && slices.Contains(p.groups, name) {
				return slices.Index(p.groups, name) + 1, nil
			}
		}
		return 0, errors.New(`\k is not followed by the <name> of a group`)
	}
	if p.peek() != '0' {
		if n := p.number(); n > 0 && n <= len(p.groups) {
			return n, nil
		}
	}
	p.pos = start
	return 0, nil
}

func (p *parser) hasNames() bool {
	return slices.ContainsFunc(p.groups, func(name string) bool { return name != "" })
}
