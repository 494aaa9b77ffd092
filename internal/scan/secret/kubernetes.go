package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

var (
	// keyPunctuation may stand between a key and its value in YAML, JSON and escaped JSON.
	keyPunctuation = ascii.SetOf(` "'\:`)
	// indentation includes the dash of a list item and the signs of a diff.
	indentation = ascii.SetOf(" +-")
)

// kubernetesSecret examines the word "Secret" at text[at:]. If that is the kind of an object, the values in
// the object's data are secrets, whatever their names. The text is not parsed, because it is often cut off,
// line-numbered or a template.
func (s *Search) kubernetesSecret(text []byte, at int) {
	keyEnd := keyPunctuation.SkipBack(text, at)
	kind := text[at:words.Skip(upTo(text, at+maxName), at)]
	if string(kind) != "Secret" && string(kind) != "SecretList" || !bytes.HasSuffix(text[:keyEnd], []byte("kind")) {
		return
	}
	key := keyEnd - len("kind")
	floor := min(s.done[kubernetesSecret], key)
	var start, end int
	if before := bytes.TrimRight(text[:key], " "); oneOf(ascii.At(before, len(before)-1), `"'{,`) {
		start, end = openingBrace(text, floor, key), closingBrace(text, key)
	} else {
		line := readLine(text, lineStart(text, floor, key))
		if line.key != key { // This is a sentence or a comment.
			s.done[kubernetesSecret] = line.end
			return
		}
		start, end = yamlObjectAround(text, floor, line)
	}
	// The data is looked for at every depth, since kubectl keeps a copy of the object in an annotation.
	for i := start; i < end; {
		wordEnd := words.Skip(text, i)
		if word := text[i:wordEnd]; string(word) == "data" || string(word) == "stringData" {
			wordEnd = s.secretData(text[:end], start, i, wordEnd)
		}
		i = max(wordEnd, i+1)
	}
	s.done[kubernetesSecret] = end
}

// secretData records the values under the key at text[key:keyEnd], and returns where they end.
func (s *Search) secretData(text []byte, floor, key, keyEnd int) int {
	start := keyPunctuation.Skip(text, keyEnd)
	end := start
	if ascii.At(text, start) == '{' {
		end = closingBrace(text, start+1)
	} else if oneOf(ascii.At(text, start), "\r\n#") {
		line := readLine(text, lineStart(text, floor, key))
		end = blockEnd(text, line.end, line.column+1)
	}
	for i := start; i < end; i++ {
		valueEnd := anyBase64.Skip(text[:end], i)
		if valueEnd > i && isDataValue(text, i, valueEnd, text[key] == 'd') {
			s.addValue(kubernetesSecret, text, i, valueEnd)
		}
		i = valueEnd
	}
	return end
}

// isDataValue reports whether text[start:end] is a whole value, or a whole line of one, that is worth masking.
// Encoded data cannot be read anyway, so all of it is but certificates. Of plain text only what is random is.
func isDataValue(text []byte, start, end int, encoded bool) bool {
	value, keyEnd := text[start:end], keyPunctuation.SkipBack(text, start)
	follows := bytes.IndexByte(text[keyEnd:start], ':') >= 0 || ascii.At(text, keyEnd-1) == '\n'
	next := text[end:keyPunctuation.Skip(text, end)]
	isWhole := oneOf(ascii.At(text, end+len(next)), "\x00\r\n,}#") && bytes.IndexByte(next, ':') < 0
	if !follows || !isWhole || isStock(value) || isPlaceholder(value) {
		return false
	}
	if encoded {
		return len(value)%4 == 0 && consistsOf(value, &base64s) && !bytes.HasSuffix(text[:keyEnd], []byte(".crt"))
	}
	return isRandom(value)
}

// A yamlLine is a line whose content starts at text[key], in the given column after any line number.
type yamlLine struct {
	start, key, end, column int
	isBlank                 bool // A comment counts as blank.
	startsItem              bool
}

func readLine(text []byte, start int) yamlLine {
	content := lineNumberEnd(text, start)
	line := yamlLine{start: start, key: indentation.Skip(text, content), end: len(text)}
	if newline := bytes.IndexByte(text[line.key:], '\n'); newline >= 0 {
		line.end = line.key + newline + 1
	}
	indent := text[content:line.key]
	line.column, line.startsItem = len(indent), bytes.HasSuffix(indent, []byte("- "))
	if bytes.Contains(indent, []byte("---")) {
		line.column = -1 // The next document is outside every block.
	} else {
		line.isBlank = oneOf(ascii.At(text, line.key), "\r\n#")
	}
	return line
}

func lineStart(text []byte, floor, at int) int {
	return floor + bytes.LastIndexByte(text[floor:at], '\n') + 1
}

// yamlObjectAround returns the lines of the mapping that line is a member of.
func yamlObjectAround(text []byte, floor int, line yamlLine) (start, end int) {
	first := line
	for first.start > floor && (!first.startsItem || first.column != line.column) {
		above := readLine(text, lineStart(text, floor, first.start-1))
		if !above.isBlank && above.column < line.column {
			break
		}
		first = above
	}
	return first.start, blockEnd(text, line.end, line.column)
}

// blockEnd returns the start of the first line from text[at] on that is indented less than column.
func blockEnd(text []byte, at, column int) int {
	for at < len(text) {
		line := readLine(text, at)
		if !line.isBlank && (line.column < column || line.column == column && line.startsItem) {
			break
		}
		at = line.end
	}
	return at
}

// openingBrace returns where the JSON object around text[at] starts, which is no earlier than floor.
func openingBrace(text []byte, floor, at int) int {
	for depth := 0; at > floor && depth >= 0; at-- {
		depth -= braceDepth(text[at-1])
	}
	return at
}

// closingBrace returns where the JSON object around text[at] ends.
func closingBrace(text []byte, at int) int {
	for depth := 0; at < len(text) && depth >= 0; at++ {
		depth += braceDepth(text[at])
	}
	return at
}

func braceDepth(c byte) int {
	switch c {
	case '{':
		return 1
	case '}':
		return -1
	}
	return 0
}
