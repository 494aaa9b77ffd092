// Package budget bounds the work that following one command line may take.
//
// The readers recurse deeply and have no partial answer to give, so passing a bound panics with
// an [Exceeded]. Package shell gets it from [Catch], and reports the command as unreadable.
package budget

// The bounds, which docs/commands.md states.
const (
	MaxScriptBytes  = 4 << 20
	MaxTextBytes    = 64 << 20 // all text that is parsed, expanded and searched
	MaxSteps        = 100_000  // statements, words and paths
	MaxDepth        = 100      // statements, expansions and scripts inside one another
	MaxFolders      = 4096     // folders that are listed
	MaxAlternatives = 4096     // values that one variable, file or function may have
	MaxWorkingDirs  = 64       // folders that the script may be in at one point
)

// Exceeded says to a person which bound a command has passed.
type Exceeded string

// There is one message for each bound.
const (
	TooLong             Exceeded = "the command is longer than 4 MiB"
	TooMuchText         Exceeded = "the command expands to more than 64 MiB"
	TooManySteps        Exceeded = "the command takes more than 100,000 steps to follow"
	TooDeep             Exceeded = "the command is nested more than 100 levels deep"
	TooManyFolders      Exceeded = "the command's globs and sent folders cover more than 4,096 directories"
	TooManyAlternatives Exceeded = "the command's branches give one name more than 4,096 possible values"
	TooManyWorkingDirs  Exceeded = "the command's branches end in more than 64 possible directories"
)

// Catch calls follow, and returns the bound at which it stopped, or "".
func Catch(follow func()) (passed Exceeded) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case Exceeded:
			passed = stop
		default:
			panic(stop)
		}
	}()
	follow()
	return ""
}

// A Budget counts the work done so far. The zero value has spent nothing.
type Budget struct{ steps, bytes, depth int }

// SpendSteps counts statements, words or paths.
func (b *Budget) SpendSteps(n int) {
	b.steps += n
	if b.steps > MaxSteps {
		panic(TooManySteps)
	}
}

// SpendBytes counts text that is about to be built or searched.
func (b *Budget) SpendBytes(n int) {
	b.bytes += n
	if b.bytes > MaxTextBytes {
		panic(TooMuchText)
	}
}

// Spent returns the share of the budget that is used up, from 0 to about 1.
func (b *Budget) Spent() float64 {
	return max(float64(b.steps)/MaxSteps, float64(b.bytes)/MaxTextBytes)
}

// Enter counts one level of nesting, until the matching Leave.
func (b *Budget) Enter() {
	b.depth++
	if b.depth > MaxDepth {
		panic(TooDeep)
	}
}

// Leave ends the level that Enter began.
func (b *Budget) Leave() { b.depth-- }
