// Package undo copies what a call is about to destroy, and brings it back when the user asks.
//
// [Find] picks out the items of a call that may lose something. [Store.Save] looks on the disk for
// what they would lose, and keeps it as one point. [Store.Restore] puts a point back.
//
// The store never outgrows its limit, not even during a save. A process that is killed, or finds
// the disk full, leaves every point and every file of the user whole. A restore deletes nothing,
// saves what it replaces, and writes through no link.
package undo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/state"
)

// saveTimeout is how long a call may be held up while its loss is saved.
const saveTimeout = 5 * time.Second

// The reasons for which a loss is not saved, apart from errors of the system such as a full disk.
var (
	ErrTooLarge = errors.New("it is too large")
	ErrTooSlow  = errors.New("it takes too long")
)

// Limits bound the store.
type Limits struct {
	MaxBytes      int64 `json:"max_bytes"`       // for what one call loses
	MaxTotalBytes int64 `json:"max_total_bytes"` // for the whole store
	KeepDays      int   `json:"keep_days"`
}

// DefaultLimits apply where a policy sets none.
var DefaultLimits = Limits{MaxBytes: 256 << 20, MaxTotalBytes: 1 << 30, KeepDays: 14}

// A Store holds the points of one user. Any number of processes may use it at once.
type Store struct {
	dir     string
	timeout time.Duration
	now     func() time.Time
}

// Open returns the store in a user's home. It does not touch the disk.
func Open(home string) *Store {
	return &Store{dir: filepath.Join(state.Dir(home), "undo"), timeout: saveTimeout, now: time.Now}
}

// A Call says whose loss is being saved.
type Call struct {
	Project string // "" if there is none
	Tool    string
	// Summary describes the call, if there turns out to be something to save. The text is stored and
	// shown as it is, so its secrets must be masked.
	Summary func() string
	// MayGoUnsaved reports whether the call may go on although the loss of this item cannot be
	// saved. The rest is then saved without it. Nil means that no item may.
	MayGoUnsaved func(item.Item) bool
}

// Saved is the result of [Store.Save].
type Saved struct {
	ID    string   // the new point, or "" if there was nothing to save
	Notes []string // what was not saved, and why; they quote the call, secrets and all
}

// An UnsavedError says that a call would destroy something that could not be saved.
type UnsavedError struct {
	Item item.Item // the path or command that would destroy it
	Err  error
}

func (e *UnsavedError) Error() string {
	return fmt.Sprintf("what %s would lose cannot be saved: %v", e.Item, e.Err)
}

func (e *UnsavedError) Unwrap() error { return e.Err }

// Save copies what the losses would destroy into a new point. If it returns an error, that is an
// [*UnsavedError], and there is no new point.
func (s *Store) Save(losses Losses, call Call, limits Limits) (Saved, error) {
	ctx, cancel := context.WithTimeout(context.Background(), s.timeout)
	defer cancel()
	c := newCollector(ctx, s, losses.env, min(limits.MaxBytes, limits.MaxTotalBytes))
	c.notes = slices.Clone(losses.notes)
	id, err := c.save(losses.list, call, limits)
	return Saved{ID: id, Notes: c.allNotes()}, err
}

func (c *collector) save(losses []loss, call Call, limits Limits) (id string, err error) {
	var collected []item.Item
	for _, loss := range losses {
		found, err := c.collect(loss)
		if found {
			collected = append(collected, loss.cause)
		} else if err != nil {
			if err := c.goUnsaved(call, err, loss.cause); err != nil {
				return "", err
			}
		}
	}
	if len(collected) == 0 {
		return "", nil
	}
	point := c.point(call)
	err = c.store.locked(c.ctx, func() error { return c.store.add(c.ctx, point, limits, nil) })
	if err != nil {
		return "", c.goUnsaved(call, err, collected...)
	}
	return point.ID, nil
}

// goUnsaved notes why the losses of some items are not saved, or fails if the call may not go on so.
func (c *collector) goUnsaved(call Call, reason error, causes ...item.Item) error {
	if c.ctx.Err() != nil {
		reason = fmt.Errorf("%w (over %v)", ErrTooSlow, c.store.timeout)
	}
	for _, cause := range causes {
		if call.MayGoUnsaved == nil || !call.MayGoUnsaved(cause) {
			return &UnsavedError{Item: cause, Err: reason}
		}
		c.note(cause.String(), reason.Error())
	}
	return nil
}
