// Package approval keeps the calls that wait for `mcpwall approve`, for clients that cannot ask
// their user. An approval is for one exact call, is used once, and lapses.
package approval

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/state"
)

const (
	formatVersion = 1
	// Lifetime is how long a call waits to be approved, and then how long its approval waits to be used.
	Lifetime = 10 * time.Minute
	maxCalls = 100
)

// A Call is a refused call that the user may approve.
type Call struct {
	Digest   string    `json:"digest"` // of all that makes it this call
	Summary  string    `json:"summary"`
	Project  string    `json:"project"`
	Since    time.Time `json:"since"`
	Approved bool      `json:"approved"`
}

// A Store is the list of calls that all of a user's mcpwall processes share.
type Store struct {
	path string
	now  func() time.Time
}

// Open returns the Store in a user's home. It reads nothing yet.
func Open(home string, now func() time.Time) *Store {
	return &Store{filepath.Join(state.Dir(home), "approvals", "calls.json"), now}
}

// Add makes a call wait. With too many waiting, the oldest goes.
func (s *Store) Add(call Call) error {
	call.Since, call.Approved = s.now(), false
	return s.update(func(calls []Call) ([]Call, error) {
		calls = slices.DeleteFunc(calls, is(call.Digest, false))
		return append(calls[max(0, len(calls)+1-maxCalls):], call), nil
	})
}

// Waiting returns the calls that can be approved, oldest first.
func (s *Store) Waiting() ([]Call, error) {
	calls, err := s.read()
	return slices.DeleteFunc(calls, func(c Call) bool { return c.Approved }), err
}

var errLapsed = errors.New("that call is no longer waiting; have the agent try it again")

// Approve lets a waiting call through once.
func (s *Store) Approve(digest string) error {
	return s.update(func(calls []Call) ([]Call, error) {
		i := slices.IndexFunc(calls, is(digest, false))
		if i < 0 {
			return nil, errLapsed
		}
		calls[i].Approved, calls[i].Since = true, s.now()
		return calls, nil
	})
}

// IsApproved reports whether a call has an approval, and does not use it up.
func (s *Store) IsApproved(digest string) bool {
	calls, _ := s.read()
	return slices.ContainsFunc(calls, is(digest, true))
}

// Take uses up a call's approval and reports whether it had one. Of several processes that try at once, one succeeds.
func (s *Store) Take(digest string) bool {
	if !s.IsApproved(digest) {
		return false
	}
	err := s.update(func(calls []Call) ([]Call, error) {
		i := slices.IndexFunc(calls, is(digest, true))
		if i < 0 {
			return nil, errLapsed
		}
		return slices.Delete(calls, i, i+1), nil
	})
	return err == nil
}

func is(digest string, approved bool) func(Call) bool {
	return func(c Call) bool { return c.Digest == digest && c.Approved == approved }
}

func (s *Store) read() ([]Call, error) {
	calls, _, err := state.Load[[]Call](s.path, formatVersion)
	now := s.now()
	return slices.DeleteFunc(calls, func(c Call) bool { return now.Sub(c.Since).Abs() > Lifetime }), err
}

// update starts afresh from a damaged file: that approves nothing, and loses ten minutes' calls at most.
func (s *Store) update(change func([]Call) ([]Call, error)) error {
	return state.Locked(s.path, func() error {
		calls, _ := s.read()
		calls, err := change(calls)
		if err != nil {
			return err
		}
		return state.Save(s.path, formatVersion, calls)
	})
}
