package shell

// This file collects the SQL that is given to database clients and libraries. Package intent reads it.

import (
	"slices"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A Query is SQL that a script hands to a database, as text or as a file of statements.
type Query struct {
	Text, File string // One of them is set, and may hold item.Unknown.
	Cwd        string
	// Client is the program that is given the SQL. It is empty for a function in inline code, whose
	// argument may as well be no SQL.
	Client string
	// Elsewhere says that the client runs on another machine or in a container, with its own files.
	Elsewhere bool
	Command   int // as in Path
	item.Where
}

// query follows an operand, a flag's value or a function's argument that holds SQL or names a file of it.
func (w *walker) query(c *command, role programs.Role, given value.Value) {
	switch {
	case role == programs.SQLFile && given == standardStream: // queryFromInput has it.
	case role == programs.SQLFile:
		w.touch(given, item.Read)
		if text, ok := w.written(given); ok {
			w.addQuery(c, Query{Text: text.String()})
		} else if w.remote != nil {
			w.addQuery(c, Query{Text: value.Unknown.String()})
		} else {
			w.addQuery(c, Query{File: given.String()})
		}
	default:
		w.addQuery(c, Query{Text: given.String()})
		if c.Command.Program == "" && !given.ContainsAny(" \n") &&
			(paths.MayBePath(given.String()) || paths.IsURL(given.String())) {
			w.use(c, programs.Read, given)
		}
	}
}

// queryFromInput follows what is fed to a database client. Input that comes from files may have been
// changed on its way, so it stays unknown, and what the files hold counts as well.
func (w *walker) queryFromInput(c *command) {
	// MySQL's -p takes a value only in the same word, which the table cannot say.
	// Nor can it say that Django's dbshell takes the client's flags after "--".
	isMisread := func(word value.Value) bool {
		return word.HasPrefix("-p") && c.KnowsFlag("--init-command") ||
			word.Is("--") && slices.Contains(c.Command.Subcommand, "dbshell")
	}
	if slices.ContainsFunc(c.Words, isMisread) {
		c.FlagValues = programs.Parse(slices.DeleteFunc(slices.Clone(c.Words), isMisread), w.exported).FlagValues
	}
	if !w.stdin.IsEmpty() {
		w.addQuery(c, Query{Text: w.stdin.String()})
	}
	for _, file := range w.inputFiles() {
		w.addQuery(c, Query{File: file.String()})
	}
}

// queriesOfScript follows the SQL for a script that has a row, as in python manage.py dbshell.
func (w *walker) queriesOfScript(c *command) {
	if c.Handler == "database" {
		w.queryFromInput(c)
	}
	for _, given := range c.FlagValues {
		if given.Role == programs.SQL {
			w.query(c, given.Role, given.Value)
		}
	}
	for i, operand := range c.Operands {
		if c.Role(i, len(c.Operands)) == programs.SQL {
			w.query(c, programs.SQL, operand)
		}
	}
}

func (w *walker) addQuery(c *command, q Query) {
	w.SpendSteps(1)
	w.SpendBytes(len(q.Text))
	q.Cwd, q.Client, q.Elsewhere, q.Command = w.cwd.String(), c.Command.Program, w.remote != nil, w.owner
	q.Where = w.mode.where()
	w.result.Queries = append(w.result.Queries, q)
}
