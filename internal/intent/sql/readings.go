package sql

// A reading is the way in which one database, with one choice of settings, splits text into tokens.
type reading struct {
	dialect  Dialect
	features feature
}

// A feature is a set of points on which readings differ.
type feature uint16

const (
	stringEscapes      feature = 1 << iota // A backslash escapes the next character in '…'.
	doubleQuoteEscapes                     // It does so in "…".
	postgresQuotes                         // There are $tag$…$tag$, E'…' and U&'…'.
	backticks                              // `…` is a name.
	brackets                               // […] is a name.
	doubledBrackets                        // ]] stands for ] in such a name.
	nestedComments                         // /* may open a comment inside a comment.
	returnEndsComment                      // A carriage return ends a -- comment.
	mysqlComments                          // # starts a comment, and -- does only before a space.
	runsComments                           // The text in /*! … */ is run.
	digitNames                             // A name may start with a digit.
	hashNames                              // A name may hold #.
	bareExponents                          // "1e" is a number.
	unicodeSpaces                          // Spaces beyond ASCII separate words.
	tclVariables                           // $name(…) is one token, whatever is in the brackets.
)

const (
	postgresFeatures = postgresQuotes | nestedComments | returnEndsComment
	mysqlFeatures    = backticks | mysqlComments | digitNames
	tsqlFeatures     = brackets | doubledBrackets | nestedComments | hashNames | bareExponents | unicodeSpaces
)

// readings lists the readings of each dialect. Those under AnyDialect need a setting that is off by
// default. Changing such a setting is item.SQLAdmin.
var readings = []reading{
	{Postgres, postgresFeatures},
	{MySQL, mysqlFeatures | stringEscapes | doubleQuoteEscapes | runsComments},
	{MySQL, mysqlFeatures | stringEscapes | doubleQuoteEscapes}, // The server is older than the comment asks.
	{SQLite, backticks | brackets | tclVariables},
	{TSQL, tsqlFeatures},
	{TSQL, tsqlFeatures | returnEndsComment},
	{AnyDialect, postgresFeatures | stringEscapes},             // standard_conforming_strings = off
	{AnyDialect, mysqlFeatures | runsComments},                 // NO_BACKSLASH_ESCAPES
	{AnyDialect, mysqlFeatures | runsComments | stringEscapes}, // ANSI_QUOTES
}

// A doneReading holds the features of a reading that a text has had, and which features mattered to that text.
type doneReading struct{ features, consulted feature }

// repeats reports whether r would give the same tokens as an earlier reading did.
// Skipping those makes a plain query of an unknown dialect 8 times as fast.
func (r reading) repeats(earlier doneReading) bool {
	return (r.features^earlier.features)&earlier.consulted == 0
}
