// Package sql works out what SQL text would do, and to which tables, without running it.
//
// Databases disagree on where strings and comments end, so text of an unknown dialect is read in each
// of their ways, and everything that any reading finds counts. The grammar is one for all dialects, and
// knows only what it takes to find verbs, tables and filters. A statement that it does not know is
// [item.SQLUnknown], never a read.
//
// lexer.go turns text into tokens, statement.go finds the statements among them, query.go finds what
// they read, and rows.go and schema.go what they change. All keywords and functions are in words.go.
package sql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// Past one of these limits, the text is Unreadable.
const (
	maxTokens  = 500_000 // in one statement, not counting rows of plain values
	maxDepth   = 200     // of brackets
	maxNesting = 4       // of SQL inside a string inside SQL
	maxItems   = 10_000  // different items, files and commands
)

// A Dialect is a family of databases, under the name of its role in a policy's `tools:`.
type Dialect string

// The dialects. Text in AnyDialect, or in the empty one, is read in the way of each of the others.
const (
	AnyDialect Dialect = "sql"
	Postgres   Dialect = "postgres"
	MySQL      Dialect = "mysql"
	SQLite     Dialect = "sqlite"
	TSQL       Dialect = "tsql"
)

// Result is everything that a text may do.
type Result struct {
	Items    []item.SQL // without repeats
	Files    []File     // that the database or its client is told to open
	Commands []string   // that either is told to hand to a shell
	// IsSQL says that some statement starts with a word that SQL statements start with.
	IsSQL bool
	// Unreadable names the limit that was hit, if any. The lists are then incomplete.
	Unreadable string
}

// A File is a path or URL that a statement names.
type File struct {
	Path   string
	Access item.Access
	// IsScript says that the client runs the statements in the file.
	IsScript bool
	// BesideScript says that a relative Path starts from the folder of the script that names it.
	BesideScript bool
}

// Read returns what text does when it is sent to a database. It may hold item.Unknown.
func Read(text string, dialect Dialect) Result { return read(text, dialect, false) }

// ReadScript is Read for text that is given to a client such as psql, which has commands of its own.
func ReadScript(text string, dialect Dialect) Result { return read(text, dialect, true) }

func read(text string, dialect Dialect, isScript bool) Result {
	p := parser{dialect: cmp.Or(dialect, AnyDialect), seen: map[item.SQL]bool{}}
	if !item.IsKnown(text) {
		p.addUnknown() // The missing part may close a quote and start another statement.
	}
	understood := false
	var done []doneReading
	for _, r := range readings {
		if (p.dialect == AnyDialect || p.dialect == r.dialect) && !slices.ContainsFunc(done, r.repeats) {
			p.reading, p.consulted, p.created, p.assigned = r, 0, nil, nil
			understood = p.readAll(newLexer(text, r, isScript)) || understood
			done = append(done, doneReading{r.features, p.consulted})
		}
	}
	switch {
	case !understood:
		p.addUnknown()
	case len(p.Items) == 0 && p.IsSQL:
		p.add(item.SQLRead, item.Table{})
	}
	return p.Result
}

// A parser collects the Result of one text.
type parser struct {
	Result
	dialect Dialect // as the caller gave it
	reading reading // the one in progress
	seen    map[item.SQL]bool
	created map[item.Table]bool // the tables that the text has certainly made
	ctes    []string            // the names that WITH clauses have brought into scope, as written
	nesting int
	// assigned holds the values that variables were given, and that have not been read as SQL.
	assigned []tokens
	// consulted holds the features of the reading that have mattered to the text.
	consulted feature

	inBlock    bool // The statement is part of a procedure, where INTO names variables.
	runsLater  bool // The statement is only being stored or explained, so it destroys nothing yet.
	onlyPlans  bool // The statement is certainly only being explained.
	wantsInput bool // The latest statement was COPY … FROM STDIN.
}

// readAll reads the statements of a text, and reports whether each was complete and well-formed.
// A database runs none that is not, so those do not count.
func (p *parser) readAll(l *lexer) (wellFormed bool) {
	wellFormed = true
	for !l.atEnd() && p.Unreadable == "" {
		tokens := l.statement()
		p.refuse(l.unreadable)
		if l.uncertain {
			p.addUnknown()
		}
		for _, command := range l.commands {
			p.clientCommand(command)
		}
		if l.malformed {
			wellFormed = false
			p.IsSQL = p.IsSQL || tokens.at(0).has(verb)
			continue
		}
		p.wantsInput = false
		p.statement(tokens)
		if p.wantsInput && l.isScript && l.skipCopyData() {
			p.addUnknown() // If the COPY fails, psql runs the data as statements.
		}
	}
	p.consulted |= l.consulted
	return wellFormed
}

// nested reads SQL that stands in a string.
func (p *parser) nested(text string) {
	if p.nesting >= maxNesting {
		p.refuse(fmt.Sprintf("it has SQL inside strings more than %d deep", maxNesting))
		return
	}
	ctes := p.ctes
	p.ctes = nil
	p.nesting++
	wellFormed := p.readAll(newLexer(text, p.reading, false))
	p.nesting--
	p.ctes = ctes
	if !wellFormed || !item.IsKnown(text) {
		p.addUnknown()
	}
}

func (p *parser) refuse(cause string) { p.Unreadable = cmp.Or(p.Unreadable, cause) }

// anyTable stands for tables that the text does not show.
var anyTable = item.Table{Name: item.Unknown}

func (p *parser) add(does item.SQLAction, table item.Table) { p.addChange(does, table, false) }

func (p *parser) addUnknown() { p.add(item.SQLUnknown, anyTable) }

// addChange adds an item that may destroy data. A table that the same text has made is no loss.
func (p *parser) addChange(does item.SQLAction, table item.Table, destroys bool) {
	if p.onlyPlans && does == item.SQLWrite {
		does = item.SQLRead
	}
	isTemporary := p.dialect == TSQL && strings.HasPrefix(table.Name, "#")
	destroys = destroys && !p.runsLater && !p.created[table] && !isTemporary
	it := item.SQL{Does: does, Destroys: destroys, Table: table, Command: item.NoCommand}
	if !p.seen[it] {
		p.seen[it] = true
		p.Items = append(p.Items, it)
		p.checkCount()
	}
}

func (p *parser) addFile(file File) {
	p.Files = append(p.Files, file)
	p.checkCount()
}

func (p *parser) addCommand(command string) {
	p.add(item.SQLAdmin, item.Table{})
	p.Commands = append(p.Commands, command)
	p.checkCount()
}

func (p *parser) checkCount() {
	if len(p.Items)+len(p.Files)+len(p.Commands) > maxItems {
		p.refuse(fmt.Sprintf("its SQL names more than %d tables and files", maxItems))
	}
}
