package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// maxYAMLAttempts bounds the places that are tried for a new item, each of which costs a parse.
const maxYAMLAttempts = 50

// AppendYAML returns a YAML file's text with an item added to the top-level list under key, and with
// every other byte kept. The item is YAML without a leading dash, on any number of lines. The key
// is added if it is missing, also to an empty text. Of a key that is repeated, the last gets the item.
func AppendYAML(text, key, item string) (string, error) {
	body, hasBOM := strings.CutPrefix(text, bom)
	root, err := parseYAML(body)
	if err != nil {
		return "", err
	}
	added, err := parseYAML(item)
	if err != nil {
		return "", fmt.Errorf("the new item: %w", err)
	}
	// The parser knows more encodings and line breaks than the counting of lines here.
	if !utf8.ValidString(body) || strings.ContainsAny(strings.ReplaceAll(body, "\r\n", ""), "\r\u0085\u2028\u2029") {
		return "", errors.New("it is not UTF-8 with LF or CRLF at the end of each line")
	}
	if root.Kind != yaml.MappingNode {
		return "", errors.New("it does not hold keys and values")
	}
	f := yamlFile{lines: slices.Collect(strings.Lines(body)), newline: "\n", root: root, key: key, item: item}
	if strings.Contains(body, "\r\n") {
		f.newline = "\r\n"
	}
	attempts, err := f.attempts()
	if err != nil {
		return "", err
	}
	for _, attempt := range attempts {
		if got, err := parseYAML(attempt); err == nil && sameYAML(got, f.rootWith(added)) {
			if hasBOM {
				attempt = bom + attempt
			}
			return attempt, nil
		}
	}
	return "", fmt.Errorf("an item cannot be added to %s without changing something else; add it by hand", key)
}

// parseYAML returns the top node of a text, which is an empty mapping if the text holds nothing.
func parseYAML(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 || isYAMLNull(document.Content[0]) {
		return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Column: 1}, nil
	}
	return document.Content[0], nil
}

func isYAMLNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func sameYAML(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && a.Anchor == b.Anchor &&
		(a.Kind != yaml.ScalarNode || a.ShortTag() == b.ShortTag()) && slices.EqualFunc(a.Content, b.Content, sameYAML)
}

// A yamlFile is a file that is to get an item. The parser says where nodes start but not where they
// end, so the end of the list is found by trying the likely places.
type yamlFile struct {
	lines     []string // with their line breaks
	newline   string
	root      *yaml.Node
	key, item string
}

// index returns the place of the list in the root's content, or -1.
func (f *yamlFile) index() int {
	for i := len(f.root.Content) - 2; i >= 0; i -= 2 {
		if f.root.Content[i].Value == f.key {
			return i + 1
		}
	}
	return -1
}

// rootWith returns what the file is to hold afterwards.
func (f *yamlFile) rootWith(added *yaml.Node) *yaml.Node {
	root, list := *f.root, &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{added}}
	root.Content = slices.Clone(root.Content)
	if i := f.index(); i >= 0 {
		list.Anchor, list.Content = root.Content[i].Anchor, slices.Concat(root.Content[i].Content, list.Content)
		root.Content[i] = list
	} else {
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: f.key}, list)
	}
	return &root
}

// attempts returns texts that may be the result, the most likely first.
func (f *yamlFile) attempts() ([]string, error) {
	flow, err := parseYAML(f.item) // This is a copy, since dumping changes a node.
	if err != nil {
		return nil, err
	}
	flow.Style |= yaml.FlowStyle
	dumped, err := yaml.Dump(flow, yaml.WithLineWidth(-1))
	if err != nil {
		return nil, err
	}
	oneLine := strings.TrimSpace(string(dumped))
	rootIsFlow := f.root.Style&yaml.FlowStyle != 0
	margin := strings.Repeat(" ", f.root.Column-1)

	i, end := f.index(), len(f.lines)
	if i < 0 && rootIsFlow {
		return f.beforeBracket('}', end, fmt.Sprintf("%q: [%s]", f.key, oneLine)), nil
	}
	if i < 0 {
		return f.beforeLine(end, false, margin+f.key+":"+f.newline+f.blockItem(margin+"  ")), nil
	}
	if i+1 < len(f.root.Content) {
		end = f.root.Content[i+1].Line - 1
	}
	switch list := f.root.Content[i]; {
	case isYAMLNull(list):
		row := min(list.Line, len(f.lines)) - 1
		line := []rune(f.lines[row])
		column := min(list.Column-1, len(line))
		before, after := string(line[:column]), strings.TrimPrefix(string(line[column:]), list.Value)
		if rootIsFlow {
			f.lines[row] = before + "[" + oneLine + "]" + after
			return []string{strings.Join(f.lines, "")}, nil
		}
		if list.Value != "" {
			f.lines[row] = strings.TrimSuffix(before, " ") + after
		}
		return f.beforeLine(end, true, f.blockItem(margin+"  ")), nil
	case list.Kind != yaml.SequenceNode:
		return nil, fmt.Errorf("%s on line %d is not written as a list; put a dash before its item", f.key, list.Line)
	case list.Style&yaml.FlowStyle != 0:
		return f.beforeBracket(']', min(end+1, len(f.lines)), oneLine), nil
	default:
		return f.beforeLine(end, true, f.blockItem(f.dashMargin(list))), nil
	}
}

// dashMargin returns the spaces before the first dash of a list.
func (f *yamlFile) dashMargin(list *yaml.Node) string {
	for _, line := range f.lines[min(list.Line-1, len(f.lines)):] {
		if margin, _, ok := strings.Cut(line, "-"); ok && strings.TrimSpace(margin) == "" {
			return margin
		}
	}
	return ""
}

func (f *yamlFile) blockItem(margin string) string {
	var text strings.Builder
	lead := "- "
	for line := range strings.Lines(f.item) {
		text.WriteString(margin + lead + strings.TrimRight(line, "\r\n") + f.newline)
		lead = "  "
	}
	return text.String()
}

// beforeLine puts whole lines before the line of index end, and before a marker that ends the document.
// With aboveComments, it first tries above the comments there, which tend to be about what follows.
func (f *yamlFile) beforeLine(end int, aboveComments bool, added string) []string {
	end = min(end, len(f.lines))
	above := end
	for above > 0 {
		line := strings.TrimSpace(f.lines[above-1])
		if line != "" && line[0] != '#' && line != "..." {
			break
		}
		above--
	}
	places := []int{end, above}
	if aboveComments {
		places = []int{above, end}
	}
	var attempts []string
	for _, place := range places {
		before := strings.Join(f.lines[:place], "")
		if before != "" && !strings.HasSuffix(before, "\n") {
			before += f.newline
		}
		attempts = append(attempts, before+added+strings.Join(f.lines[place:], ""))
	}
	return attempts
}

// beforeBracket puts a member before each closing bracket in the first lines, from the last one on.
func (f *yamlFile) beforeBracket(bracket byte, lines int, member string) []string {
	text := strings.Join(f.lines, "")
	var attempts []string
	at := len(strings.Join(f.lines[:lines], ""))
	for len(attempts) < maxYAMLAttempts {
		at = strings.LastIndexByte(text[:at], bracket)
		if at < 0 {
			break
		}
		// Right after the last member looks best, but that may be inside a comment.
		afterLast := len(strings.TrimRight(text[:at], " \t\r\n"))
		for _, place := range []int{afterLast, at} {
			for _, separator := range []string{", ", ""} {
				attempts = append(attempts, text[:place]+separator+member+text[place:])
			}
		}
	}
	return attempts
}
