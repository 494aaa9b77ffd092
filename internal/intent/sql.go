package intent

// This file finds SQL in a tool's arguments and in what a script gives to a database client.
// Package sql reads it.

import (
	"cmp"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/intent/shell"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/sql"
)

// Past one of these bounds on the files of statements in one call, the rest is item.SQLUnknown.
const (
	maxSQLFiles     = 64
	maxSQLFileBytes = 4 << 20
)

// A databaseSign is a set of things that words in the name of a tool or a server say about its queries.
type databaseSign uint8

const (
	speaksSQL     databaseSign = 1 << iota // It belongs to a SQL database.
	hasTables                              // It belongs to some database.
	runsQueries                            // It runs the query that it is given.
	searchesWords                          // Its query is a search, or is in another language.
)

var databaseSigns = byWord(map[databaseSign]string{
	speaksSQL | runsQueries: `sql ddl dml`,
	speaksSQL: `postgres postgresql pg psql mysql mariadb sqlite mssql sqlserver tsql oracle duckdb motherduck
		clickhouse snowflake bigquery redshift athena trino databricks cockroach cockroachdb supabase neon planetscale
		turso libsql tidb alloydb spanner timescale dbhub`,
	hasTables:     `db database databases warehouse table tables mongo mongodb`,
	runsQueries:   `query queries execute exec statement statements migration transaction`,
	searchesWords: `search docs documentation web graphql cypher promql`,
})

// databaseSign returns what the names of the call's tool and server say. Only the tool's can say that
// it runs or searches.
func (f *finder) databaseSign() (sign databaseSign) {
	for _, word := range programs.SplitName(ownName(f.call.Tool)) {
		sign |= databaseSigns[word]
	}
	for _, word := range programs.SplitName(f.call.Server + " " + f.call.Tool) {
		sign |= databaseSigns[word] & (speaksSQL | hasTables)
	}
	return sign
}

// ownName returns a tool's name without the server's, which gateways and clients put first.
func ownName(tool string) string {
	if i := strings.LastIndex(tool, "__"); i >= 0 {
		return tool[i+2:]
	}
	return tool
}

// isNamedSQL reports whether the argument's name, or the policy, says that it holds SQL.
func (a argument) isNamedSQL() bool { return a.kind == sqlKind && (a.declared || a.has(sqlHint)) }

// readSQL reads an argument that is named like a query. Where names leave it open whether that is SQL,
// it counts if it starts as a statement does. Files and commands in it count for any tool.
func (f *finder) readSQL(text string, a argument, s *siblings) {
	sign := f.databaseSign()
	isQuery := sign != 0 && sign&searchesWords == 0
	isCertain := a.isNamedSQL() || isQuery && sign&speaksSQL != 0 && sign&runsQueries != 0
	f.refuseNUL(text)
	found := sql.Read(text, a.dialect)
	if !isCertain && !found.IsSQL {
		return
	}
	if isCertain || isQuery {
		f.addSQL(found.Items...)
	}
	f.refuse(found.Unreadable)
	f.addSQLOperands(found, s)
}

// addSQL adds items that are no command's operands.
func (f *finder) addSQL(items ...item.SQL) {
	f.addQueryItems(items, shell.Query{Command: item.NoCommand})
}

// addQueryItems adds the items of a query. In a script on disk, only what is certain counts.
func (f *finder) addQueryItems(items []item.SQL, q shell.Query) {
	for _, it := range items {
		isUncertain := it.Does == item.SQLUnknown || !it.Known() && !item.IsKnown(q.Text)
		if q.Script == nil || !isUncertain {
			it.Command, it.Where = q.Command, q.Where
			f.SQL = append(f.SQL, it)
		}
	}
	f.checkItemCount()
}

// addSQLOperands adds the files and commands that statements name, as in "FROM read_csv('a.csv')".
func (f *finder) addSQLOperands(found sql.Result, s *siblings) {
	for _, command := range slices.Compact(slices.Sorted(slices.Values(found.Commands))) {
		f.addScript(strings.ReplaceAll(command, item.Unknown, "${unknown}"), s)
	}
	seen := map[sql.File]bool{}
	for _, file := range found.Files {
		isFile := paths.LooksLikePath(file.Path) || file.Access == item.Read && paths.LooksLikeFileName(file.Path)
		switch {
		case seen[file]:
		case !item.IsKnown(file.Path):
			f.addPath(shell.Path{Text: file.Path, Cwd: s.cwd, Access: file.Access, Command: item.NoCommand})
		case isFile, file.IsScript, strings.Contains(file.Path, "://"):
			f.readPath(file.Path, pathWith(file.Access), s)
		}
		seen[file] = true
	}
}

// clientDialects gives the dialect of each database client in the program table that has only one.
var clientDialects = byWord(map[sql.Dialect]string{
	sql.Postgres: `psql pgcli duckdb`,
	sql.MySQL:    `mysql mariadb mycli`,
	sql.SQLite:   `sqlite sqlite3 litecli`,
	sql.TSQL:     `sqlcmd`,
})

// unknownSQL stands for statements that cannot be read.
var unknownSQL = []item.SQL{{Does: item.SQLUnknown, Table: item.Table{Name: item.Unknown}}}

// addQuery adds what a database client, or a function in inline code, is told to run.
func (f *finder) addQuery(q shell.Query) {
	// A client's command may start a client, and a file may include itself.
	if f.queryDepth >= maxSQLFiles || f.refused() {
		f.addQueryItems(unknownSQL, q)
		return
	}
	f.queryDepth++
	defer func() { f.queryDepth-- }()
	if q.File != "" {
		q.Text = f.sqlFile(q.File, q.Cwd)
	}
	f.countRepeated(len(q.Text))
	dialect := clientDialects[q.Client]
	if q.Client == "duckdb" && strings.HasPrefix(q.Text, ".") { // It has the commands of sqlite3.
		dialect = sql.SQLite
	}
	read := sql.ReadScript
	if q.Client == "" {
		read = sql.Read
	}
	found := read(q.Text, dialect)
	if q.Client == "" && !found.IsSQL {
		return
	}
	f.addQueryItems(found.Items, q)
	if q.File == "" {
		f.refuse(found.Unreadable)
	} else if found.Unreadable != "" {
		f.addQueryItems(unknownSQL, q)
	}
	if !q.Elsewhere && q.Script == nil {
		f.addSQLOperands(found, &siblings{cwd: q.Cwd})
	}
	for _, file := range found.Files {
		included := q
		switch {
		case !file.IsScript:
			continue
		case q.Elsewhere:
			included.Text, included.File = item.Unknown, ""
		case file.BesideScript && q.File != "" && !paths.IsRooted(file.Path):
			included.File = path.Join(path.Dir(q.File), file.Path)
		default:
			included.File = cmp.Or(file.Path, item.Unknown)
		}
		f.addQuery(included)
	}
}

// sqlFile returns the text of a file of statements, with item.Unknown for what cannot be read of it.
func (f *finder) sqlFile(name, cwd string) string {
	reading := paths.KernelReading(f.readings(name, cwd))
	f.sqlFiles++
	if info := f.env.Stat(reading); info == nil || !info.Mode().IsRegular() || f.sqlFiles > maxSQLFiles {
		return item.Unknown
	}
	file, err := os.Open(reading)
	if err != nil {
		return item.Unknown
	}
	defer file.Close()
	room := maxSQLFileBytes - f.sqlFileBytes
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(room)))
	f.sqlFileBytes += len(text)
	if err != nil || len(text) == room {
		// The statement that is cut off may have a filter still to come.
		return string(text[:strings.LastIndexByte(string(text), ';')+1]) + item.Unknown
	}
	return string(text)
}
