package proc

import (
	"maps"
	"slices"
	"testing"
)

// relayingTable is processes whose terminals all pass their keys on.
type relayingTable struct {
	Table
	all map[int]Process
}

func (t relayingTable) Get(pid int) (Process, error) {
	if p, found := t.all[pid]; found {
		return p, nil
	}
	return Process{}, ErrGone
}

func (t relayingTable) List() ([]Process, error) { return slices.Collect(maps.Values(t.all)), nil }

func (relayingTable) relays(_, _ string) bool { return true }

func TestAHolderOfTwoTerminalsWrapsNeither(t *testing.T) {
	table := relayingTable{all: map[int]Process{}}
	run := func(pid, parent int, tty string) Process {
		table.all[pid] = Process{Ref: Ref{PID: pid}, Parent: parent, Session: pid, Group: pid, Foreground: pid, TTY: tty}
		return table.all[pid]
	}
	run(10, 1, "pane")
	first := run(11, 10, "first")
	if wrappers := Wrappers(table, first); len(wrappers) != 1 {
		t.Errorf("with one terminal: %+v", wrappers)
	}
	run(12, 10, "second")
	if wrappers := Wrappers(table, first); len(wrappers) != 0 {
		t.Errorf("with two: %+v", wrappers)
	}
}
