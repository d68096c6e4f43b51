package state

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"perch/core/sys/files"
)

const (
	version    = 1
	sizeLimit  = 16 << 20
	asideInfix = ".damaged-"
	lockWait   = 5 * time.Second
)

// ErrDamaged means that the file is not in any format of perch's.
var ErrDamaged = errors.New("it is damaged")

// Store is the state file in a folder. Any number of processes may use it at once.
type Store struct{ Dir string }

// Path returns the state file's path.
func (s Store) Path() string { return filepath.Join(s.Dir, "state.json") }

// Load returns the state, which is empty if there is no file yet.
func (s Store) Load() (State, error) {
	stored, err := s.read()
	if err != nil {
		return State{}, fmt.Errorf("cannot use %s: %w", s.Path(), err)
	}
	return stored, nil
}

func (s Store) read() (State, error) {
	content, err := files.Read(s.Path(), sizeLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return State{}, nil
	}
	if err != nil {
		return State{}, err
	}
	// The version is read first: a newer file's other fields may have any shape.
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	var header struct{ Version int }
	if json.Unmarshal(content, &header) != nil || header.Version < 1 {
		return State{}, ErrDamaged
	}
	if header.Version > version {
		return State{}, fmt.Errorf("a newer perch wrote it (format %d); upgrade perch, or move the file away", header.Version)
	}
	var stored State
	if json.Unmarshal(content, &stored) != nil {
		return State{}, ErrDamaged
	}
	// Some times can be read and not written, which would fail every later save.
	if _, err := json.Marshal(stored); err != nil {
		return State{}, ErrDamaged
	}
	return stored, nil
}

// Update changes the state under a lock. A damaged file is kept aside, and a newer one is left alone.
func (s Store) Update(change func(*State)) error {
	return s.UpdateOrRestore(State{}, change)
}

// UpdateOrRestore is Update for a caller with a copy of the state, which makes up for a file that was damaged or deleted.
func (s Store) UpdateOrRestore(spare State, change func(*State)) error {
	if err := s.update(spare, change); err != nil {
		return fmt.Errorf("cannot save %s: %w", s.Path(), err)
	}
	return nil
}

// Aside returns the latest damaged file that was kept aside and is still there, if any.
func (s Store) Aside() (path string) {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if name := filepath.Join(s.Dir, entry.Name()); strings.HasPrefix(name, s.Path()+asideInfix) {
			path = name
		}
	}
	return path
}

func (s Store) update(spare State, change func(*State)) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := files.Lock(filepath.Join(s.Dir, "state.lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("take its lock: %w", err)
	}
	defer lock.Close()

	stored, err := s.read()
	if errors.Is(err, ErrDamaged) {
		err = os.Rename(s.Path(), s.Path()+asideInfix+time.Now().UTC().Format("20060102-150405.000"))
	}
	if err != nil {
		return err
	}
	stored.Restore(spare)
	if stored.Version == 0 {
		stored.Version = version
		stored.FirstRun = cmp.Or(stored.FirstRun, time.Now().UTC())
	}
	change(&stored)
	content, err := json.MarshalIndent(stored, "", "  ")
	if err != nil {
		return err
	}
	return files.Replace(s.Path(), append(content, '\n'), 0o600)
}

var (
	_ json.Marshaler   = State{}
	_ json.Unmarshaler = (*State)(nil)
)

// plainState is State without the two methods below.
type plainState State

// MarshalJSON quotes the paths and names that JSON cannot hold.
func (s State) MarshalJSON() ([]byte, error) { return json.Marshal(plainState(s.withPaths(quote))) }

// UnmarshalJSON undoes that.
func (s *State) UnmarshalJSON(content []byte) error {
	err := json.Unmarshal(content, (*plainState)(s))
	*s = s.withPaths(unquote)
	return err
}

// withPaths returns a copy with each path converted, and each name, which may be a folder's.
func (s *State) withPaths(convert func(string) string) State {
	c := s.Clone()
	for harness, dirs := range c.Homes {
		c.Homes[harness] = slices.Clone(dirs)
		for i, dir := range dirs {
			c.Homes[harness][i] = convert(dir)
		}
	}
	for id, o := range c.Owned {
		c.Owned[id] = o.withPaths(convert)
	}
	for id, e := range c.Ends {
		e.Session = e.Session.withPaths(convert)
		c.Ends[id] = e
	}
	return c
}

func (o Owned) withPaths(convert func(string) string) Owned {
	for _, field := range []*string{&o.Program, &o.Dir, &o.Home, &o.Name} {
		*field = convert(*field)
	}
	return o
}

// quote spells bytes that are not UTF-8 as Go does: "/home/caf\xe9", quotation marks included.
// Other text stays as it is, unless it could pass for such a spelling.
func quote(text string) string {
	if utf8.ValidString(text) && unquote(text) == text {
		return text
	}
	return strconv.Quote(text)
}

func unquote(stored string) string {
	if text, err := strconv.Unquote(stored); err == nil && quote(text) == stored {
		return text
	}
	return stored
}
