// Package state keeps small files whole when processes share them or die while writing.
package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"
)

const (
	lockTimeout = 30 * time.Second
	lockRetry   = 5 * time.Millisecond
)

// Dir returns the folder that holds mcpwall's own files in a user's home.
func Dir(home string) string { return filepath.Join(home, ".mcpwall") }

// WriteFile replaces a file's content in one step. A link stays a link, and an existing file keeps
// its mode and owner; a new file, and any folder made for it, is private. Windows does not replace
// a file that another process is reading, so there both wait their turn.
func WriteFile(path string, data []byte) error {
	if _, err := Exists(path); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if old, statErr := os.Stat(path); statErr == nil {
		keepOwner(temp, old)
		err = errors.Join(err, temp.Chmod(old.Mode().Perm()))
	}
	err = errors.Join(err, temp.Sync(), temp.Close())
	if err == nil {
		err = robustio.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// Locked runs change while no other process or goroutine runs a change for the same path.
// Readers need no lock, since WriteFile never shows half a file.
func Locked(path string, change func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	return LockedContext(ctx, path, change)
}

// LockedContext is Locked for a caller that decides how long to wait.
func LockedContext(ctx context.Context, path string, change func() error) error {
	if _, err := Exists(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("locking %s: %w", path, err)
	}
	return errors.Join(change(), lock.Unlock())
}

// A file wraps stored data with the version of its format.
type file[T any] struct {
	Version int `json:"version"`
	Data    *T  `json:"data"`
}

// ErrDamaged is part of the error for a file whose content makes no sense.
var ErrDamaged = errors.New("damaged")

// Load reads what Save wrote. An absent file (see Exists) is not found, which is no error. A file that
// is unreadable, damaged or of another format version is an error that names it.
func Load[T any](path string, version int) (data T, found bool, err error) {
	if found, err := Exists(path); !found {
		return data, false, err
	}
	text, err := robustio.ReadFile(path)
	if err != nil {
		return data, false, err
	}
	data, err = Decode[T](path, text, version)
	return data, err == nil, err
}

// Decode is Load for a caller that has read the file itself.
func Decode[T any](path string, text []byte, version int) (data T, err error) {
	var f file[T]
	err = json.Unmarshal(text, &f)
	switch {
	case f.Version > version:
		const format = "%s has format version %d, and this mcpwall reads %d; upgrade mcpwall"
		return data, fmt.Errorf(format, path, f.Version, version)
	case err != nil:
		return data, fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	case f.Version != version || f.Data == nil:
		return data, fmt.Errorf("%s is %w: its version or data is missing", path, ErrDamaged)
	}
	return *f.Data, nil
}

// Encode returns what Load reads, on one line, for a caller that writes the file itself.
func Encode[T any](version int, data T) ([]byte, error) { return json.Marshal(file[T]{version, &data}) }

// Save writes data as JSON, with the version of its format.
func Save[T any](path string, version int, data T) error {
	text, err := json.MarshalIndent(file[T]{version, &data}, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(path, append(text, '\n'))
}
