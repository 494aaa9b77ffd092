package value

import "github.com/mcpwall/mcpwall/internal/intent/item"

// A Taint says where unknown text came from. It is a set of sources.
type Taint uint8

// These are the sources that matter when the text is later run or sent.
const (
	Downloaded Taint = 1 << iota
	Decoded
	Socket    // read from a raw network connection
	LocalFile // read from a file on this machine
	LiveShell // printed by a shell that takes its commands from elsewhere
	Archive   // made of the files in a folder
	Variables // the whole environment
)

// TaintOf returns where the unknown parts of the values came from.
func TaintOf(values ...Value) (from Taint) {
	for _, v := range values {
		for i := range len(v.kinds) {
			if v.kinds[i] >= unknown {
				from |= Taint(v.kinds[i] &^ unknown)
			} else if v.kinds[i] == environment {
				from |= Variables
			}
		}
	}
	return from
}

// From reports whether some unknown part of v came from source.
func (v Value) From(source Taint) bool { return TaintOf(v)&source != 0 }

// WhenRun returns the effects of running text of this taint.
func (from Taint) WhenRun() (effects item.Effects) {
	if from&Downloaded != 0 {
		effects = effects.With(item.RunDownload)
	}
	if from&Decoded != 0 {
		effects = effects.With(item.RunDecoded)
	}
	if from&Socket != 0 {
		effects = effects.With(item.RemoteShell)
	}
	return effects
}
