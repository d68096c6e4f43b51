// Package proctest is a process table for tests.
package proctest

import (
	"maps"
	"slices"
	"sync"

	"perch/core/sys/proc"
)

// Entry is a process with all that a table can say of it.
type Entry struct {
	proc.Process
	Args []string
	Env  map[string]string
	Cwd  string
	Exe  string
	// Foreign makes it another user's.
	Foreign   bool
	Contained bool
	Input     proc.Input
}

// Table holds the processes that a test put in it. The zero value is empty and ready.
type Table struct {
	mu      sync.Mutex
	entries map[int]Entry
}

var _ proc.Table = (*Table)(nil)

// Add puts a process in the table, or replaces the one with its pid. The start stamp defaults to the pid.
func (t *Table) Add(e Entry) proc.Process {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[int]Entry{}
	}
	if e.Start == 0 {
		e.Start = uint64(e.PID)
	}
	e.Mine = !e.Foreign
	t.entries[e.PID] = e
	return e.Process
}

// Remove ends a process.
func (t *Table) Remove(pid int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.entries, pid)
}

func (t *Table) entry(pid int) (Entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, ok := t.entries[pid]
	if !ok {
		return Entry{}, proc.ErrGone
	}
	return e, nil
}

// Get implements proc.Table.
func (t *Table) Get(pid int) (proc.Process, error) {
	e, err := t.entry(pid)
	return e.Process, err
}

// List implements proc.Table.
func (t *Table) List() ([]proc.Process, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var mine []proc.Process
	for _, pid := range slices.Sorted(maps.Keys(t.entries)) {
		if e := t.entries[pid]; e.Mine {
			mine = append(mine, e.Process)
		}
	}
	return mine, nil
}

// Args implements proc.Table.
func (t *Table) Args(pid int) ([]string, error) {
	e, err := t.entry(pid)
	return e.Args, err
}

// Env implements proc.Table.
func (t *Table) Env(pid int, names ...string) (map[string]string, error) {
	e, err := t.entry(pid)
	kept := map[string]string{}
	for _, name := range names {
		if value, ok := e.Env[name]; ok {
			kept[name] = value
		}
	}
	return kept, err
}

// Cwd implements proc.Table.
func (t *Table) Cwd(pid int) (string, error) {
	e, err := t.entry(pid)
	return e.Cwd, err
}

// Exe implements proc.Table.
func (t *Table) Exe(pid int) (string, error) {
	e, err := t.entry(pid)
	return e.Exe, err
}

// WantsInput implements proc.Terminals.
func (t *Table) WantsInput(p proc.Process) proc.Input {
	e, _ := t.entry(p.PID)
	return e.Input
}

// Contained implements proc.Table.
func (t *Table) Contained(pid int) bool {
	e, _ := t.entry(pid)
	return e.Contained
}
