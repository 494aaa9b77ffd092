package secret

import (
	"bytes"
	"unicode/utf8"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

const (
	maxGap = 96 // This many bytes may stand between a name and its value.
	// valueWords tie a name to a value that stands apart from it, as in {name: key, value: …}.
	valueWords = " value parametervalue outputvalue defaultvalue default string securestring td "
	// connectives may stand between a name and its value: `key: Optional[str] = …`, "the key is …".
	connectives = valueWords + "is str text secretstr optional option none byte content body cdata type sensitive" +
		" slotsetting true false provided generated android serializeas "
	// schemes may start the value of an authorization header.
	schemes = " bearer basic token apikey api-key key bot oauth ssws splunk negotiate ntlm geniekey deepl-auth-key "
)

var (
	colorBytes  = ascii.SetOf("0-9;")
	remarkBytes = ascii.SetOf("0-9A-Za-z_ .@-")
)

// An assignment is how a name is tied to the value at text[start:].
type assignment struct {
	start    int
	quote    byte // This opens the value, or is 0.
	assigned bool // There is an =, a colon or an XML tag between them, and not just space.
	tight    bool // It is written name=value, without spaces.
	variable bool // It is written NAME=value, as an environment variable is.
}

// readAssignment follows the punctuation after a name, which ends at text[end], to its value.
// It knows no one syntax, so it serves env, YAML, JSON (also escaped), ini, XML, flags, tables and source code.
func readAssignment(text []byte, end int) (assignment, bool) {
	r := assignmentReader{text: text, wordEnd: end}
	for i := end; i < min(len(text), end+maxGap); i++ {
		var c byte
		c, i = plainByte(text, i)
		next := ascii.At(text, i+1)
		switch {
		case c == ' ':
		case isQuote(c):
			closes := len(bytes.TrimRight(text[r.wordEnd:i], `\`)) == 0
			// Quotes nest in "\" and in """.
			nests := (next == '\\' || next == c) && ascii.At(text, i+2) == c || next == c && text[i-1] == c
			if !closes && !nests && connective(text, i+1) == 0 {
				ok := !r.wantWord || r.wrapped && isWorthWrapping(text, i+1)
				return assignment{start: i + 1, quote: c, assigned: r.assigned}, ok
			}
		case c == '=' && i == r.wordEnd && next > ' ' && !oneOf(next, `=>\`) && !isQuote(next):
			return assignment{start: i + 1, assigned: true, tight: true}, true
		case r.punctuation(c, i):
		default:
			last := r.word(i)
			if last == 0 {
				// In code, a bare word is a variable. But a makefile has := too, and PHP prints [name] => value.
				fits := !r.wantQuote || r.assigned && (uppers.Has(text[end-1]) || text[end] == ']') &&
					hasEvenCase(text[i:alnums.Skip(upTo(text, i+sampleSize), i)])
				return assignment{start: i, assigned: r.assigned}, i > end && fits && !r.wantWord
			}
			i = last
		}
	}
	return assignment{}, false
}

// An assignmentReader holds what the text since a name has said of the value to come.
type assignmentReader struct {
	text      []byte
	wordEnd   int // This is the end of the name, or of the last connective.
	assigned  bool
	wantQuote bool // This is code, where only a literal is a value.
	wantWord  bool // The next item is another one, unless one of valueWords comes first.
	mayBreak  bool // The value may be on the next line.
	wrapped   bool // The line ended where the value was due, so a formatter may have moved a literal down.
}

// punctuation takes in c, which stands at text[i], and reports whether it may come before a value.
func (r *assignmentReader) punctuation(c byte, i int) bool {
	previous, next := r.text[i-1], ascii.At(r.text, i+1)
	opens := isQuote(next) || next <= ' '
	switch {
	case c == '\n':
		inList := ascii.At(r.text, r.wordEnd+1) == ',' && !r.afterFlag() // The list has one name on each line.
		r.wrapped = r.wrapped || !r.wantWord && (r.assigned || r.wantQuote && !inList)
		r.wantWord = r.wantWord || !r.mayBreak
	case c == '\\' && (next == '\n' || next == '\r'): // The line is continued.
		r.mayBreak = true
	case oneOf(c, "|>") && r.assigned && previous == ' ' && bytes.Contains(upTo(r.text[i:], 4), []byte("\n")):
		// A YAML block starts here.
		r.mayBreak = true
	case c == '=' || c == ':' || c == '>': // This also takes :=, =>, == and ::.
		r.wantQuote = c == '=' && (r.assigned || next == '>') || c == ':' && next == ':' || r.wantQuote && r.assigned
		r.assigned, r.mayBreak = true, c == '>' && !r.wantQuote
	case c == '-' && next == ' ' && r.wantWord && (r.assigned || r.afterFlag()): // An item of a YAML list starts.
		r.wantWord = false
	case (c == '[' || c == '(') && r.assigned && opens: // A list starts.
		r.wantQuote, r.mayBreak = true, true
	case c == '{' && opens: // A block starts, which may have a value or a default.
		r.wantWord, r.wrapped = true, false
	case c == ',' && !r.assigned: // This may be set("name", "value").
		r.wantQuote, r.wantWord = true, r.wantWord || !isQuote(previous)
	case (c == '(' || c == '?' || c == '|' && next == '|') && !r.assigned: // A call or a fallback starts.
		r.wantQuote, r.mayBreak = true, true
	default:
		return r.decoration(c, i)
	}
	return true
}

// afterFlag reports whether the name is a flag, so that the next item of a list is its value.
func (r *assignmentReader) afterFlag() bool {
	before := r.text[max(r.wordEnd-maxName, 0):r.wordEnd]
	dashes := bytes.LastIndex(before, []byte("--"))
	return dashes >= 0 && dotted.Skip(before, dashes) == len(before)
}

// decoration reports whether c, which stands at text[i], says nothing of the value.
func (r *assignmentReader) decoration(c byte, i int) bool {
	previous, next := r.text[i-1], ascii.At(r.text, i+1)
	switch c {
	case '\\':
		return isQuote(next) || next == '\\'
	case '@', 'b', 'r', 'u', 'L': // These are prefixes of string literals.
		return r.assigned && isQuote(next)
	case '-': // This is in ${NAME:-value}, |- and --value.
		return oneOf(previous, ":-") || oneOf(previous, "|>") && next < ' ' ||
			next == '-' && connective(r.text, i+2) > 0
	case '&', '<': // These are in &str and <value>.
		return connective(r.text, i+1) > 0
	case '[': // This is in []byte, Optional[str] and a list that Go printed.
		return next == ']' || connective(r.text, i+1) > 0 || previous == ':' && alnums.Has(next)
	case ']', '|': // These end an index or the cell of a table.
		return !r.assigned || previous == '['
	case '*': // Markdown makes a name bold with two of these.
		return next == '*' || previous == '*'
	}
	return false
}

// word takes in the connective, closing tag or remark at text[i:] and returns its last position, or 0.
func (r *assignmentReader) word(i int) int {
	text := r.text
	switch end := connective(text, i); {
	case end > 0:
		r.wantWord = r.wantWord && !listed(valueWords, text[i:end])
		r.wordEnd, r.assigned, r.wantQuote, r.wrapped = end, false, false, false
		return end - 1
	case ascii.HasPrefix(text[i:], "</"): // This is in </key><string>.
		r.wantWord = true
		return letters.Skip(upTo(text, i+16), i+2)
	case i == r.wordEnd+1 && text[r.wordEnd] == ' ':
		colon := remarkEnd(text, i)
		r.assigned = r.assigned || colon > 0
		return colon
	}
	return 0
}

// spellings are what may stand for a byte between a name and its value.
var spellings = [...][2]string{
	{`\n`, "\n"}, {`\r`, "\n"}, {"&quot;", " "}, {"<![CDATA[", " "}, {"：", ":"}, {"│", "|"},
}

// plainByte returns the byte that text[i:] stands for between a name and its value,
// and the last position of its spelling.
func plainByte(text []byte, i int) (byte, int) {
	switch c := text[i]; {
	case c == '\t':
		return ' ', i
	case c == '\r' || c == '\n':
		if ascii.At(text, i+1) == '+' && ascii.At(text, i+2) <= ' ' { // A diff added the line.
			return '\n', i + 1
		}
		return '\n', lineNumberEnd(text, i+1) - 1
	case c == '\x1b' && ascii.At(text, i+1) == '[': // This is a color, as grep prints them.
		return ' ', colorBytes.Skip(upTo(text, i+maxGap), i+2)
	case c == '\\' || c == '&' || c == '<' || c >= utf8.RuneSelf:
		for _, s := range spellings {
			if bytes.HasPrefix(text[i:], []byte(s[0])) {
				return s[1][0], i + len(s[0]) - 1
			}
		}
	}
	return text[i], i
}

// lineNumberEnd returns the end of the line number that starts the line at text[i:], or i.
func lineNumberEnd(text []byte, i int) int {
	line := bytes.TrimLeft(text[i:min(len(text), i+maxName)], " ")
	if number := digits.Skip(line, 0); number > 0 {
		for _, bar := range [...]string{"\t", "→", " |", "|", ": "} {
			if ascii.HasPrefix(line[number:], bar) {
				return min(len(text), i+maxName) - len(line) + number + len(bar)
			}
		}
	}
	return i
}

// isWorthWrapping reports whether the literal whose content starts at text[i] is long,
// and not the name of the next member.
func isWorthWrapping(text []byte, i int) bool {
	end := tokenBytes.Skip(upTo(text, i+sampleSize), i)
	return end-i >= minCertain+4 && ascii.At(text, end+1) != ':'
}

// remarkEnd returns the position of the colon after a remark at text[i:], as in "Key 2:" or
// "token for staging:", or 0.
func remarkEnd(text []byte, i int) int {
	end := digits.Skip(upTo(text, i+2), i)
	if ascii.HasPrefix(text[i:], "for ") {
		end = remarkBytes.Skip(upTo(text, i+32), i)
	}
	if end > i && ascii.At(text, end) == ':' && ascii.At(text, end+1) == ' ' {
		return end
	}
	return 0
}

// connective returns the end of the connective at text[i:], or 0.
func connective(text []byte, i int) int {
	end := letters.Skip(upTo(text, i+16), i)
	if end > i && oneOf(ascii.At(text, end), "\"'` :=>,([]\r\n\\") && listed(connectives, text[i:end]) {
		return end
	}
	return 0
}
