package fields

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"
)

// separators are what stands between the cells of a row. The first that gives a wanted heading counts.
var separators = []string{"|", "│", "┃", "┆", "\t", ",", ";"}

// footer matches the line with which database clients end a table.
var footer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^\\s*(\\(?\\d+ rows?\\b|```|</)")
})

// A cell is text[start:end].
type cell struct{ start, end int }

// A table says how to read the rows below a line of headings.
type table struct {
	separator string // It is "" if there is one column, or if the columns have fixed widths.
	starts    []int  // For fixed widths, the character at which each column starts.
	width     int    // This is the number of columns.
	wanted    []int
}

func (s *search) tables() {
	var previous []byte // This is the last line that was not a border.
	for at := 0; at < len(s.text); {
		end := lineEnd(s.text, at)
		line := s.text[at:end]
		if bytes.HasPrefix(bytes.TrimLeft(line, "+-┌─"), []byte("[ RECORD ")) {
			end = s.readRecords(end)
		} else if !isBorder(line) {
			if t := s.tableAt(at, end, previous); t.wanted != nil {
				end, line = s.readRows(t, end), nil
			}
			previous = bytes.TrimSpace(line)
		}
		at = end + 1
	}
}

// isBorder reports whether a line is only a table's border.
func isBorder(line []byte) bool {
	const signs = "-=+|: \t\r─━═│┃║┌┐└┘├┤┬┴┼╞╡╪┏┓┡┩┳╇╭╮╰╯"
	return len(bytes.TrimLeft(line, signs)) == 0 && (bytes.Contains(line, []byte("--")) ||
		bytes.Contains(line, []byte("|-")) || bytes.Contains(line, []byte(":-")) || bytes.ContainsAny(line, "=─━═"))
}

// tableAt returns the table whose headings are text[at:end]. It has no wanted columns if there is none.
func (s *search) tableAt(at, end int, previous []byte) table {
	line := s.text[at:end]
	below := s.lineAt(end + 1)
	underlined := isBorder(below)
	if !underlined && looksLikeCode(line) {
		return table{}
	}
	isFirst := len(previous) == 0 || bytes.ContainsAny(previous[len(previous)-1:], ":.>") ||
		bytes.HasPrefix(previous, []byte("```"))
	for _, separator := range separators {
		count := bytes.Count(line, []byte(separator))
		// A row that only names a column, as in a table's description, follows another row.
		if count == 0 || !isFirst && !underlined && bytes.Count(previous, []byte(separator)) == count {
			continue
		}
		if t := s.withHeadings(table{separator: separator}, at, end); t.wanted != nil {
			return t
		}
	}
	if underlined {
		return s.withHeadings(table{starts: columnStarts(below)}, at, end)
	}
	if isFirst && !bytes.ContainsAny(line, ",:=") {
		return s.withHeadings(table{}, at, end)
	}
	return table{}
}

// looksLikeCode reports whether a line belongs to JSON or to a program, where commas do not separate cells.
func looksLikeCode(line []byte) bool {
	line = bytes.TrimRight(line, " \r")
	return bytes.ContainsAny(line, "{}=") || bytes.Contains(line, []byte(`":`)) ||
		bytes.HasSuffix(line, []byte(",")) || bytes.HasPrefix(line, []byte("[")) ||
		bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte(`"`)) && line[0] != '"'
}

// columnStarts returns where each run of dashes in a border starts.
func columnStarts(border []byte) (starts []int) {
	for i, c := range border {
		if c == '-' && (i == 0 || border[i-1] == ' ') {
			starts = append(starts, i)
		}
	}
	return starts
}

func (s *search) withHeadings(t table, at, end int) table {
	headings, _ := t.split(s.text[:end], at, nil)
	t.width = len(headings)
	for i, heading := range headings {
		if s.wants(s.text[heading.start:heading.end]) {
			t.wanted = append(t.wanted, i)
		}
	}
	if t.separator == "┃" { // Such a table draws only its headings with heavy lines.
		t.separator = "│"
	}
	return t
}

// readRows reports the wanted cells from the line after text[end] up to an empty line, and returns where it stopped.
func (s *search) readRows(t table, end int) int {
	var cells []cell
	for end+1 < len(s.text) {
		at := end + 1
		end = lineEnd(s.text, at)
		line := s.text[at:end]
		isEmpty := len(bytes.TrimRight(line, "\r")) == 0
		if isEmpty && t.width > 1 && (t.separator != "" || !s.isPaddedRow(end+1)) {
			break
		}
		if isEmpty || isBorder(line) {
			continue
		}
		cells, end = t.split(s.text, at, cells[:0])
		if (t.separator == "" || len(cells) == 1) && footer().Match(line) {
			break
		}
		if len(cells) > 1 || t.width == 1 {
			s.reportCells(t, cells)
		}
	}
	return end
}

// isPaddedRow reports whether the line at text[at] has cells of fixed widths, and is not the next table's headings.
// sqlite3 puts an empty line between such rows if a value takes several lines.
func (s *search) isPaddedRow(at int) bool {
	line := s.lineAt(at)
	return bytes.Contains(bytes.TrimSpace(line), []byte("  ")) && !isBorder(s.lineAt(at+len(line)+1))
}

// lineAt returns the line that starts at text[at]. Past the end of the text, it is empty.
func (s *search) lineAt(at int) []byte {
	at = min(at, len(s.text))
	return s.text[at:lineEnd(s.text, at)]
}

// reportCells reports the wanted cells of a row. If a value holds a separator or a line break, the row has
// too many or too few cells, and each one that could belong to a wanted column is reported.
func (s *search) reportCells(t table, cells []cell) {
	extra := len(cells) - t.width
	for i, c := range cells {
		first, _ := slices.BinarySearch(t.wanted, i-max(extra, 0))
		if first < len(t.wanted) && t.wanted[first] <= i-min(extra, 0) {
			s.report(c.start, c.end)
		}
	}
}

// split appends the cells of the row at text[at], and returns the row's end too.
func (t table) split(text []byte, at int, cells []cell) ([]cell, int) {
	end := lineEnd(text, at)
	if t.separator == "" {
		return t.splitByWidth(text[:end], at, cells), end
	}
	for {
		c := cell{at, at}
		if len(t.separator) == 1 && t.separator != "|" {
			if closing := closingQuote(text, at, t.separator[0]); closing > 0 {
				c, at = cell{at + 1, closing}, closing+1
			}
			if at > end {
				end = lineEnd(text, at)
			}
		}
		next := nextSeparator(text[:end], at, t.separator)
		if c.start == at {
			c.end = next
		}
		cells = append(cells, c)
		if next == end {
			return cells, end
		}
		at = next + len(t.separator)
	}
}

// closingQuote returns where the quoted CSV cell at text[at] closes, or 0 if it is not quoted.
func closingQuote(text []byte, at int, separator byte) int {
	if at == len(text) || text[at] != '"' {
		return 0
	}
	for i := at + 1; i < len(text); i++ {
		switch {
		case text[i] != '"':
		case i+1 == len(text) || text[i+1] == separator || text[i+1] == '\r' || text[i+1] == '\n':
			return i
		case text[i+1] == '"':
			i++
		default:
			return 0
		}
	}
	return 0
}

// nextSeparator returns the offset of the next separator, or the end of the line. Markdown escapes a bar.
func nextSeparator(line []byte, at int, separator string) int {
	for {
		i := bytes.Index(line[at:], []byte(separator))
		if i < 0 {
			return len(line)
		}
		if separator != "|" || i == 0 || line[at+i-1] != '\\' {
			return at + i
		}
		at += i + 1
	}
}

// splitByWidth cuts a line where the columns start. A word that runs over such a place stays whole.
func (t table) splitByWidth(line []byte, at int, cells []cell) []cell {
	start := at
	for column := 0; at < len(line); column++ {
		if next := len(cells) + 1; next < len(t.starts) && column >= t.starts[next] && line[at-1] == ' ' {
			cells, start = append(cells, cell{start, at}), at
		}
		_, size := utf8.DecodeRune(line[at:])
		at += size
	}
	return append(cells, cell{start, len(line)})
}

// readRecords reads psql's expanded form, which has a line "name | value" for each column, up to an empty line.
// The lines may have a frame around them.
func (s *search) readRecords(end int) int {
	wanted := false
	for end+1 < len(s.text) {
		at := end + 1
		end = lineEnd(s.text, at)
		line := bytes.TrimRight(s.text[at:end], " \r")
		if len(line) == 0 {
			break
		}
		separator := []byte("|")
		if first := bytes.IndexAny(line, "|│"); first >= 0 && line[first] != '|' {
			separator = []byte("│")
		}
		inner, isFramed := bytes.CutPrefix(line, separator)
		if isFramed {
			at, inner = at+len(separator), bytes.TrimSuffix(inner, separator)
		}
		name, _, found := bytes.Cut(inner, separator)
		if len(bytes.TrimSpace(name)) > 0 { // A value's further lines have no name.
			wanted = s.wants(name)
		}
		if found && wanted {
			s.report(at+len(name)+len(separator), at+len(inner))
		}
	}
	return end
}

// unalignedRecords reads the lines "name|value" of psql -A -x. A table that lists columns and their types has
// such lines too, and differs only in its footer.
func (s *search) unalignedRecords() {
	var values []cell
	for at := 0; at <= len(s.text); {
		line := s.lineAt(at)
		name, value, found := bytes.Cut(line, []byte("|"))
		switch {
		case !found && len(values) > 0 && footer().Match(line) && line[0] == '(':
			values = nil
		case !found, bytes.HasSuffix(name, []byte(" ")), bytes.Contains(value, []byte("|")):
		case s.wants(name):
			values = append(values, cell{at + len(name) + 1, at + len(line)})
		}
		at += len(line) + 1
		if !found || at > len(s.text) {
			for _, c := range values {
				s.report(c.start, c.end)
			}
			values = nil
		}
	}
}
