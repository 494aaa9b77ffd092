package policy

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/config"
	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/match"
	"github.com/mcpwall/mcpwall/internal/paths"
	"github.com/mcpwall/mcpwall/internal/regex"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Exception returns YAML to paste into a policy that lets a refused call through, and as little
// else as it can: an exception for each rule in the way, and an allow rule if the default action
// is. It has been tried on the call, and holds no secret. It is "" if the call passes anyway, or if
// the managed file refuses it.
//
// It may quote the call's arguments, so it is for the user's eyes. The log gets LoggedException.
func (p *Policy) Exception(call Call) string { return p.offer(call, true) }

// LoggedException is Exception without the text of any argument: it names only paths, commands and
// hosts, and where those do not tell calls apart it covers the whole tool.
func (p *Policy) LoggedException(call Call) string { return p.offer(call, false) }

// ReplyException is Exception for a verdict on a tool's result. It covers that tool's results, as
// an outbound rule's exception can say no more.
func (p *Policy) ReplyException(v Verdict, server, tool string) string {
	if v.Rule == "" || v.Managed || tool == "" {
		return ""
	}
	o := offerer{request: request{Call: Call{Server: server, Method: wire.CallTool, Tool: tool}}, policy: p, quote: true}
	scope := o.whole()
	scope.Method = config.List(wire.CallTool) // or it would cover the tool's definition too
	return o.print(config.Document{Exceptions: []config.Exception{{Rule: config.Text{Value: v.Rule}, Match: config.Matches{scope}}}})
}

// PasteIn says where an exception belongs: a file, which may not exist yet, and what else to do.
func (p *Policy) PasteIn() string { return p.paste.words }

// A pasteTarget is the file that offers are written for.
type pasteTarget struct {
	words     string
	inProject bool         // elsewhere, ${PROJECT_DIR} would open the same path in every project
	extends   config.Texts // the packs that a new file must name to keep them
}

func (l *loader) pasteTarget(guarded bool) pasteTarget {
	own := slices.IndexFunc(l.user, func(f *file) bool { return !isPack(f) })
	switch project := l.env.Project; {
	case len(l.project) > 0 || own < 0 && len(l.src.Files) == 0 && project != "":
		path := filepath.Join(project, ProjectFileName)
		if guarded {
			path += " and run `mcpwall trust`"
		}
		return pasteTarget{words: path, inProject: true}
	case own >= 0:
		path := l.user[own].name
		return pasteTarget{words: path, inProject: len(l.src.Files) > 0 && l.env.InProject(paths.Slash(path))}
	case len(l.src.Files) == 0:
		return pasteTarget{words: GlobalFile(l.env.Home), extends: config.List(defaultPack)}
	default:
		return pasteTarget{words: "a new file and name that with -c instead", extends: config.List(l.src.Files...)}
	}
}

// Bounds on an offer, past which a wider and shorter one serves better.
const (
	maxOfferedRules = 32
	maxOfferedItems = 16
	maxOfferedText  = 1000
)

// An offerer works out an exception.
type offerer struct {
	request
	policy *Policy
	quote  bool // arguments may be quoted
	wide   bool // some of what tells this call from others had to be left out
}

func (p *Policy) offer(call Call, quote bool) string {
	o := offerer{request: request{Call: call, env: p.env, trying: map[string][]*matcher{}}, policy: p, quote: quote}
	var doc config.Document
	for range maxOfferedRules {
		stop := o.judge(p.layers)
		switch {
		case !stop.given || stop.action == Allow:
			return o.print(doc)
		case stop.layer.managed:
			return ""
		case stop.rule == nil:
			if p.layers[0].managed && o.judgeIn(p.layers[0]).action != Allow {
				return ""
			}
			doc.Rules = []config.Rule{o.allowRule(stop.layer)}
			return o.print(doc)
		}
		doc.Exceptions = append(doc.Exceptions, o.exception(stop))
	}
	return ""
}

func (o *offerer) print(doc config.Document) string {
	if doc.Exceptions == nil && doc.Rules == nil {
		return ""
	}
	if o.quote { // by the time that a log is read, the file may be there
		doc.Extends = o.policy.paste.extends
	}
	text, err := config.YAML(doc)
	if err != nil {
		return ""
	}
	if o.wide {
		return "# This also lets other calls of the tool through.\n" + text
	}
	return text
}

// exception returns the narrowest draft that gets the call past a rule, and adds it to o.trying.
func (o *offerer) exception(stop ruling) config.Exception {
	name := stop.rule.name
	plan := o.enter(stop.layer)
	offered := config.Exception{Rule: config.Text{Value: name}, Match: config.Matches{o.whole()}}
	for _, c := range slices.Concat(plan.sheets...) {
		if c.rule != stop.rule {
			continue
		}
		c.exceptions = slices.Concat(c.exceptions, o.trying[name])
		offered.Match = o.narrowest(o.offending(c), false, func(draft []*matcher) bool {
			_, still := o.offends(candidate{c.rule, c.alternatives, slices.Concat(c.exceptions, draft)})
			return !still
		})
	}
	matchers, _ := o.compile(offered.Match)
	o.trying[name] = append(o.trying[name], matchers...)
	return offered
}

func (o *offerer) allowRule(l *layer) config.Rule {
	o.enter(l)
	var all []item
	for k := range kindCount {
		all = slices.AppendSeq(all, itemsOf(o.intent(), k))
	}
	matches := o.narrowest(all, true, func(draft []*matcher) bool { return o.permits(candidate{alternatives: draft}) })
	name := "allow-" + o.Tool
	if o.Method != wire.CallTool || !o.harmless(o.Tool) {
		name = "allow-call"
	}
	return config.Rule{Name: config.Text{Value: name}, Match: matches, Action: config.Text{Value: Allow.String()}}
}

// offending returns the items that a rule still objects to.
func (o *offerer) offending(c candidate) (items []item) {
	excepted, _ := o.excepted(c)
	for _, m := range c.alternatives {
		if _, ok := o.matchAny([]*matcher{m}, excepted); !ok {
			continue
		}
		for k := range kindCount {
			if !m.has(k) {
				continue
			}
			for it := range m.matching(o.intent(), k, match.Any) {
				if !excepted[it] && len(items) <= maxOfferedItems && !slices.Contains(items, it) {
					items = append(items, it)
				}
			}
		}
	}
	return items
}

// narrowest returns the first draft that works. Paths and hosts describe a call best, because the
// next write to a file has other content. A command matcher admits further words, so there the
// exact text is narrower.
func (o *offerer) narrowest(items []item, allow bool, works func([]*matcher) bool) config.Matches {
	fits := func(draft config.Matches) bool {
		matchers, err := o.compile(draft)
		o.failure = nil
		return draft != nil && err == nil && works(matchers) && o.failure == nil
	}
	byItems := o.byItems(items, allow)
	byArguments, complete := o.byArguments()
	runs := slices.ContainsFunc(items, func(it item) bool { return it.kind == commandKind })
	switch {
	case complete && runs && fits(byArguments):
		return byArguments
	case fits(byItems):
		return byItems
	case fits(byArguments):
		o.wide = o.wide || !complete
		return byArguments
	}
	o.wide = o.wide || !complete
	return config.Matches{o.whole()}
}

func (o *offerer) compile(draft config.Matches) ([]*matcher, error) {
	b := builder{compiler: &compiler{machine: o.env}, file: &file{}}
	matchers := b.matchers(draft)
	return matchers, b.err
}

// whole describes every call of the tool, or else of the method, on this server.
func (o *offerer) whole() (m config.Match) {
	if o.Server != "" {
		m.Server = o.globs(o.Server)
	}
	if o.Method != wire.CallTool {
		m.Method = o.globs(o.Method)
	}
	if o.Tool != "" {
		m.Tool = o.globs(o.Tool)
	}
	return m
}

// byItems describes the call by some of its items. An exception gets an alternative for each; an
// allow rule must vouch for all kinds at once.
func (o *offerer) byItems(items []item, allow bool) (draft config.Matches) {
	if len(items) == 0 || len(items) > maxOfferedItems {
		return nil
	}
	in := o.intent()
	for _, it := range items {
		if !it.known(in) {
			return nil
		}
		if !allow || draft == nil {
			draft = append(draft, o.whole())
		}
		m := &draft[len(draft)-1]
		o.describe(m, it, !allow)
		if owner, ok := it.owner(in); ok && !allow && owner.known(in) {
			o.describe(m, owner, false)
		}
		if it.kind == commandKind && !allow && in.Commands[it.index].Does != 0 {
			// What a command downloads or uploads is not among its own words.
			for host := range itemsOf(in, hostKind) {
				o.describe(m, host, false)
			}
		}
	}
	return draft
}

// describe widens m to take in an item. exact adds a command's words to its program.
func (o *offerer) describe(m *config.Match, it item, exact bool) {
	in := o.intent()
	switch it.kind {
	case commandKind:
		c := in.Commands[it.index]
		m.Command = orNew(m.Command)
		m.Command.Program = union(m.Command.Program, o.globs(c.Program))
		// A password may be known only by the words around it, so they go or stay together.
		if words := c.String(); exact && len(words) <= maxOfferedText && o.harmless(words) {
			m.Command.Args = o.globs(c.Args...)
		}
	case pathKind:
		m.Path = orNew(m.Path)
		m.Path.In = union(m.Path.In, o.pathGlobs(in.Paths[it.index]))
		m.Path.Access = union(m.Path.Access, config.List(strings.FieldsFunc(in.Paths[it.index].Access.String(), isSeparator)...))
	default:
		m.Host = orNew(m.Host)
		m.Host.In = union(m.Host.In, o.globs(in.Hosts[it.index].Name))
	}
}

func isSeparator(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }

func orNew[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

func union(texts, more config.Texts) config.Texts {
	for _, t := range more {
		if !slices.Contains(texts, t) {
			texts = append(texts, t)
		}
	}
	return texts
}

// pathGlobs writes each reading of a path, from the project or the home folder where it can, so
// that the exception also works for a teammate.
func (o *offerer) pathGlobs(p intent.Path) (globs config.Texts) {
	roots := [][2]string{{o.env.Project, "${PROJECT_DIR}"}, {o.env.Home, "~"}}
	if !o.policy.paste.inProject {
		roots = roots[1:]
	}
	for _, reading := range p.Readings {
		glob := o.globs(reading)[0]
		for _, root := range roots {
			dir := match.QuoteGlob(strings.ReplaceAll(root[0], `\`, "/"))
			if rest, ok := strings.CutPrefix(glob.Value, dir); ok && len(dir) > 1 && (rest == "" || rest[0] == '/') {
				glob.Value = root[1] + rest
				break
			}
		}
		if p.Below {
			glob.Value = strings.TrimSuffix(glob.Value, "/") + "/**"
		}
		globs = append(globs, glob)
	}
	return globs
}

// byArguments describes the call by the exact text of its arguments, and reports whether that is
// all of them. Very long ones are left out.
func (o *offerer) byArguments() (draft config.Matches, complete bool) {
	m, complete := o.whole(), true
	m.Arguments = map[string]config.Argument{}
	for name, value := range o.Arguments.Members() {
		if !o.quote || len(value.Raw()) > maxOfferedText || name == config.AnyValue || !o.harmless(name) || o.nestsSecret(name, value) {
			complete = false
			continue
		}
		switch texts := o.regexes(name, value); len(texts) {
		case 0:
		case 1:
			m.Arguments[name] = config.Argument{Regex: config.Text{Value: "^" + texts[0] + "$"}}
		default:
			m.Arguments[name] = config.Argument{Regex: config.Text{Value: "^(?:" + strings.Join(texts, "|") + ")$"}}
		}
	}
	if len(m.Arguments) == 0 {
		return nil, complete
	}
	return config.Matches{m}, complete
}

// nestsSecret reports whether a value holds a secret inside JSON text, where escapes could hide it
// from withoutSecrets.
func (o *offerer) nestsSecret(name string, v wire.Value) bool {
	if list, ok := packedList(v); ok {
		v = list
	}
	search := request{catalog: o.policy.logged}
	return v.Kind() >= wire.Array && (search.findSecret(name, v).ok || search.failure != nil)
}

// regexes returns a regex for each text that request.value would test.
func (o *offerer) regexes(name string, v wire.Value) (texts []string) {
	if v.Kind() != wire.Array {
		texts = []string{o.withoutSecrets(name, textOf(v), regex.Quote, func(secret []byte) string {
			const tokenCharacters = `+/=.~-_0123456789abcdefghijklmnopqrstuvwxyz`
			class := `[\w+/=.~-]`
			if len(bytes.Trim(bytes.ToLower(secret), tokenCharacters)) > 0 {
				class = `[\s\S]`
			}
			return class + "{" + strconv.Itoa(len(bytes.Runes(secret))) + "}"
		})}
		v, _ = packedList(v)
	}
	for item := range v.Items() {
		texts = append(texts, o.regexes(name, item)...)
	}
	return texts
}

// globs returns a glob for each literal.
func (o *offerer) globs(literals ...string) (globs config.Texts) {
	for _, literal := range literals {
		glob := o.withoutSecrets("", []byte(literal), match.QuoteGlob, func([]byte) string { return "*" })
		if strings.HasPrefix(glob, "~") { // or it would be read as the home folder
			glob = `\` + glob
		}
		if glob != "" {
			globs = append(globs, config.Text{Value: glob})
		}
	}
	return globs
}

// withoutSecrets quotes a text, and puts a wildcard in the place of each secret.
func (o *offerer) withoutSecrets(key string, text []byte, quote func(string) string, wildcard func([]byte) string) string {
	var out strings.Builder
	done := 0
	for _, f := range o.policy.Secrets(key, text) {
		out.WriteString(quote(string(text[done:f.Start])) + wildcard(text[f.Start:f.End]))
		done = f.End
	}
	return out.String() + quote(string(text[done:]))
}

func (o *offerer) harmless(text string) bool { return len(o.policy.Secrets("", []byte(text))) == 0 }
