// Package programs knows what programs and library functions do with their operands and flags.
//
// The knowledge is data, in the .txt files, whose format README.md describes.
// This package reads those tables, and sorts a command's words by its row. Package shell turns
// the sorted words into items, and follows the commands and scripts that they start.
package programs

import (
	"cmp"
	_ "embed" // The tables are compiled in.
	"strings"
	"sync"
)

var (
	//go:embed programs.txt
	programText string
	//go:embed git.txt
	gitText string
	//go:embed services.txt
	serviceText string
	//go:embed functions.txt
	functionText string

	programs  = table{texts: []string{programText, gitText, serviceText}}
	functions = table{texts: []string{functionText}}
)

// anyProgram names the row for programs that have none, which also holds the flags that all share.
const anyProgram = "*"

// Find returns the row that has exactly this name, or nil.
func Find(name string) *Row { return programs.find(name) }

// fallback returns the row for programs that have none.
func fallback() *Row { return programs.find(anyProgram) }

// Lookup returns the row for a program's Name: python3.12 is python, and mkfs.ext4 is mkfs.
func Lookup(name string) *Row {
	if row := Find(name); row != nil {
		return row
	}
	if strings.HasPrefix(name, "mkfs.") || strings.HasPrefix(name, "newfs_") {
		return Find("mkfs")
	}
	return cmp.Or(Find(strings.TrimRight(name, "0123456789.-")), fallback())
}

// Name returns the name under which a command's first word is known: in lower case, and without
// its folder, a Windows extension or a version as in tool@1.2.
func Name(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if dot := len(name) - len(".exe"); dot > 0 {
		switch name[dot:] {
		case ".exe", ".cmd", ".bat", ".com":
			return name[:dot]
		}
	}
	return name
}

// Function returns the row for owner.name in inline code, or nil. The owner may be empty.
func Function(owner, name string) *Row {
	lower := strings.ToLower(name)
	if owner != "" {
		if row := cmp.Or(functions.find(strings.ToLower(owner)+"."+lower), functions.find("."+lower)); row != nil {
			return row
		}
	}
	if name == "Function" { // This is JavaScript's constructor, not its keyword.
		return functions.find("eval")
	}
	return functions.find(lower)
}

// A table is indexed at first use, and each row is parsed when it is first wanted, because a hook
// is a new process for every call and needs only a few rows.
type table struct {
	texts   []string
	indexed sync.Once
	entries map[string]*entry
}

// An entry is a row with the indented rows below it.
type entry struct {
	text   string
	parsed sync.Once
	row    *Row
}

func (t *table) index() {
	t.entries = make(map[string]*entry, len(t.texts[0])/16)
	for _, text := range t.texts {
		t.indexText(text)
	}
}

func (t *table) indexText(text string) {
	current := new(entry)
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if line[0] > ' ' && line[0] != '#' {
			current, start = new(entry), end
			names, _, _ := strings.Cut(strings.TrimSpace(line), " ")
			for name := range strings.SplitSeq(names, ",") {
				t.entries[name] = current
			}
		}
		end += len(line)
		current.text = text[start:end]
	}
}

func (t *table) find(name string) *Row {
	t.indexed.Do(t.index)
	found := t.entries[name]
	if found == nil {
		return nil
	}
	found.parsed.Do(func() {
		var shared *Row
		if name != anyProgram {
			shared = t.find(anyProgram)
		}
		row, err := parseEntry(found.text, shared)
		if err != nil {
			panic(err) // A test parses every row.
		}
		found.row = row
	})
	return found.row
}
