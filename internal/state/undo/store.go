package undo

// This file adds a point to the store. All of it runs under the store's lock.
//
// The order of the steps is what makes a kill harmless. First the space is booked, then the content
// is written, and the point's file comes last. Each file gets its name only when it is whole. A save
// that is cut short leaves content that no point names and too much space booked, and the next
// sweep puts both right.

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpwall/mcpwall/internal/state"
)

const formatVersion = 1

// The names inside the store.
const (
	usageFile     = "store.json"
	pointsFolder  = "points"   // ID.json for each point
	contentFolder = "content"  // a file for each content, named by its SHA-256
	incomingFile  = "incoming" // the one file that is being written
	gitFolder     = "git"      // see git.Discard.Lost
)

const (
	idLength     = 8
	digestLength = 64
	blockSize    = 4096
	// overhead is booked for the usage file and the git folder.
	overhead = 3 * blockSize
)

// usage is what a save has to know of the store, so that it need not read all of it.
type usage struct {
	Bytes  int64     `json:"bytes"`  // never less than the store holds
	Swept  time.Time `json:"swept"`  // when Bytes was last counted and old points were removed
	Limits Limits    `json:"limits"` // those of the last save; a restore keeps to them
}

func (s *Store) pointPath(id string) string { return filepath.Join(s.dir, pointsFolder, id+".json") }

func (s *Store) contentPath(c Content) string { return filepath.Join(s.dir, contentFolder, c.SHA256) }

// onDisk returns the space that a file takes, so that many small files cannot outgrow the limit.
func onDisk(size int64) int64 { return max(1, (size+blockSize-1)/blockSize) * blockSize }

func (s *Store) locked(ctx context.Context, change func() error) error {
	return state.LockedContext(ctx, filepath.Join(s.dir, usageFile), func() error {
		err := errors.Join(
			os.Chmod(s.dir, 0o700),
			os.MkdirAll(filepath.Join(s.dir, pointsFolder), 0o700),
			os.MkdirAll(filepath.Join(s.dir, contentFolder), 0o700),
		)
		if err != nil {
			return err
		}
		return change()
	})
}

// add stores a point and sets its ID. To make room it removes the oldest points, but not keep.
func (s *Store) add(ctx context.Context, point *Point, limits Limits, keep *Point) error {
	used, err := s.readUsage()
	if err != nil {
		return err
	}
	text, err := state.Encode(formatVersion, point)
	if err != nil {
		return err
	}
	missing := map[Content]bool{}
	needed := onDisk(int64(len(text)))
	for _, content := range point.contents() {
		if !missing[content] && !s.has(content) {
			missing[content] = true
			needed += onDisk(content.Size)
		}
	}

	full := used.Bytes+needed > limits.MaxTotalBytes
	if full || s.now().Sub(used.Swept).Abs() > sweepInterval {
		used.Bytes, err = s.sweep(point, int64(len(text)), limits, keep)
		if err != nil {
			return err
		}
		used.Swept = s.now().UTC()
	} else {
		used.Bytes += needed
	}
	used.Limits = limits
	if err := s.writeUsage(used); err != nil {
		return err
	}

	err = s.writePoint(ctx, point, text)
	if err != nil { // Give the space back at once: the disk may be full.
		_ = os.Remove(filepath.Join(s.dir, incomingFile))
		for content := range missing {
			_ = os.Remove(s.contentPath(content))
		}
	}
	return err
}

func (s *Store) writePoint(ctx context.Context, point *Point, text []byte) error {
	for _, f := range point.Files {
		if f.Kind == Regular && !s.has(f.Content) {
			if err := s.putFile(ctx, f); err != nil {
				return err
			}
		}
	}
	for _, r := range point.Repositories {
		if !s.has(r.Pack) {
			if err := s.putBytes(s.contentPath(r.Pack), r.pack); err != nil {
				return err
			}
		}
	}
	point.ID = s.newID()
	return s.putBytes(s.pointPath(point.ID), text)
}

func (s *Store) newID() string {
	for {
		var random [idLength / 2]byte
		_, _ = rand.Read(random[:]) // It never fails.
		id := hex.EncodeToString(random[:])
		if _, err := os.Lstat(s.pointPath(id)); err != nil {
			return id
		}
	}
}

// readUsage returns the store's usage. If that is missing or damaged, the result is due for a sweep.
func (s *Store) readUsage() (usage, error) {
	path := filepath.Join(s.dir, usageFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return usage{}, err
	}
	used, err := state.Decode[usage](path, text, formatVersion)
	if errors.Is(err, state.ErrDamaged) {
		return usage{Limits: DefaultLimits}, nil
	}
	return used, err
}

// writeUsage overwrites the file in place, with one small write of a fixed length, which a kill
// cannot cut in two. [state.Save] would wait for the disk, and take longer than all the rest of a save.
func (s *Store) writeUsage(used usage) error {
	text, err := state.Encode(formatVersion, used)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(s.dir, usageFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%-511s\n", text)
	return errors.Join(err, file.Close())
}
