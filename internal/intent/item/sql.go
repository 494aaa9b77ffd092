package item

import "strings"

// A SQLAction is what a statement does, as policies spell it under `sql: {does: …}`.
type SQLAction string

// The actions. SQLDestroy is never an item's Does, because a statement that destroys data is a write
// or a change of the schema as well.
const (
	SQLRead    SQLAction = "read"
	SQLWrite   SQLAction = "write"
	SQLSchema  SQLAction = "schema"
	SQLDestroy SQLAction = "destroy"
	SQLAdmin   SQLAction = "admin"
	SQLUnknown SQLAction = "unknown"
	// SQLChange is a policy's word for every action but SQLRead.
	SQLChange SQLAction = "change"
)

// SQLActionNames lists the words that a policy may write under `sql: {does: …}`.
var SQLActionNames = []string{"read", "write", "schema", "destroy", "admin", "unknown", "change"}

// A Table is the name of a table, view or collection, in lower case and without quotes. A part that
// is not given is empty. Name is Unknown where any table may be meant.
type Table struct{ Database, Schema, Name string }

// String joins the parts that are given with dots.
func (t Table) String() string {
	return Visible(strings.TrimLeft(t.Database+"."+t.Schema+"."+t.Name, "."))
}

// A SQL item is what a statement does to one table. A statement that names several tables gives
// several items, and one that names none gives an item with the zero Table.
type SQL struct {
	Does SQLAction
	// Destroys says that the table, one of its columns or all of its rows are lost.
	Destroys bool
	Table    Table
	// Command is the index of the command that is given the statement, or NoCommand.
	Command int
	Where
}

// Kind returns SQLKind.
func (s SQL) Kind() Kind { return SQLKind }

// Effects returns Destroy for a statement that destroys data.
func (s SQL) Effects() Effects {
	if s.Destroys {
		return Effects{Destroy}
	}
	return nil
}

// OperandOf returns s.Command.
func (s SQL) OperandOf() int { return s.Command }

// Known reports whether it is certain which table is meant.
func (s SQL) Known() bool {
	return IsKnown(s.Table.Database) && IsKnown(s.Table.Schema) && IsKnown(s.Table.Name)
}

// Action returns the one word that says best what the statement does.
func (s SQL) Action() SQLAction {
	if s.Destroys {
		return SQLDestroy
	}
	return s.Does
}

// String returns the action and the table, as in "destroy public.users".
func (s SQL) String() string { return strings.TrimSpace(string(s.Action()) + " " + s.Table.String()) }
