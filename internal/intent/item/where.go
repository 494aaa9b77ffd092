package item

// Where says where an item was found. Its zero value is the call itself.
type Where struct{ Script *Script }

// FoundIn returns w.Script.
func (w Where) FoundIn() *Script { return w.Script }

// A Script is a place in a file that the call would run.
type Script struct {
	File string
	Line int
	// StartedBy is the index of the command in the call itself that leads to the file.
	StartedBy int
}
