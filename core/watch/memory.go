package watch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"perch/core/store/state"
	"perch/core/sys/files"
)

// memory is the loop's copy of the marks.
type memory struct {
	marks state.State
	// unsaved are the loop's own changes that are not on disk yet, or could not be put there.
	unsaved []func(*state.State)
	saving  bool
	// writers lets a short command finish its write before it exits.
	writers sync.WaitGroup
	// readErr and writeErr are shown as problems.
	readErr, writeErr error
	// aside is a damaged state file that was kept.
	aside string
}

// open makes the state file if there is none, which records the first run.
func (m *memory) open(store state.Store) {
	if m.reload(store); m.readErr != nil || m.marks.Version == 0 {
		m.writeErr = store.Update(func(*state.State) {})
		m.reload(store)
	}
}

func (m *memory) reload(store state.Store) {
	loaded, err := store.Load()
	m.aside = store.Aside()
	if m.readErr = err; err == nil && loaded.Version != 0 {
		m.marks = loaded
		for _, change := range m.unsaved {
			change(&m.marks)
		}
	} else if m.marks.FirstRun.IsZero() {
		m.marks.FirstRun = time.Now()
	}
}

func (m *memory) problem() error {
	if err := cmp.Or(m.readErr, m.writeErr); err != nil || m.aside == "" {
		return err
	}
	return fmt.Errorf("a damaged state file was kept as %s; delete it to clear this", m.aside)
}

// mend writes again after a failed write, since a disk that has room again gives no event, and replaces a damaged file.
func (w *Watcher) mend() {
	m := &w.memory
	if m.writeErr == nil && !errors.Is(m.readErr, state.ErrDamaged) {
		return
	}
	if len(m.unsaved) == 0 {
		m.unsaved = append(m.unsaved, func(*state.State) {})
	}
	w.flush()
}

// save applies a change at once and writes it off the loop, since a disk can be slow.
// A change may be applied more than once.
func (w *Watcher) save(change func(*state.State)) {
	const mostUnsaved = 1000
	m := &w.memory
	change(&m.marks)
	if len(m.unsaved) < mostUnsaved {
		m.unsaved = append(m.unsaved, change)
	}
	w.flush()
}

func (w *Watcher) flush() {
	m := &w.memory
	if m.saving || len(m.unsaved) == 0 {
		return
	}
	m.saving = true
	batch, spare := slices.Clone(m.unsaved), m.marks.Clone()
	m.writers.Go(func() {
		err := w.State.UpdateOrRestore(spare, func(stored *state.State) {
			for _, change := range batch {
				change(stored)
			}
		})
		go w.post(func() {
			if m.saving, m.writeErr = false, err; err == nil {
				m.unsaved = m.unsaved[len(batch):]
				w.flush()
			}
		})
	})
}

// remember stores the config folders in use, and sweeps the marks of agents that have left.
func (w *Watcher) remember(homes map[string][]string, incomplete bool) {
	for name, dirs := range homes {
		// One that the settings name is forgotten when they no longer do.
		dirs = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
			return slices.ContainsFunc(w.settings.Folders[name], func(set string) bool { return set == dir || files.Resolve(set) == dir })
		})
		if slices.ContainsFunc(dirs, func(dir string) bool { return !slices.Contains(w.memory.marks.Homes[name], dir) }) {
			w.save(func(m *state.State) { m.AddHomes(name, dirs) })
		}
	}
	if !w.Resident || incomplete {
		return
	}
	if left := slices.DeleteFunc(w.memory.marks.Agents(), w.roster.Has); len(left) > 0 {
		w.save(func(m *state.State) { m.Forget(left...) })
	}
}
