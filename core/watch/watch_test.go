package watch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

// puppet is an observer that reports what the test last gave it.
type puppet struct{ report func() harness.Report }

func (*puppet) Name() string                          { return "puppet" }
func (*puppet) Claims(proc.Process) bool              { return false }
func (p *puppet) Observe(harness.News) harness.Report { return p.report() }

// locator is a multiplexer made of a function.
type locator func(ctx context.Context, pid int) (mux.Pane, error)

func (locator) Kind() agent.PlaceKind { return "tmux" }
func (l locator) Locate(ctx context.Context, s mux.Subject) (mux.Pane, error) {
	return l(ctx, s.Process.PID)
}

type somePane struct{ mux.Pane }

func (somePane) Place() agent.Place { return agent.Place{Kind: "tmux", Target: "work:%1"} }

type loop struct {
	*testing.T
	*Watcher
	table     *proctest.Table
	puppet    *puppet
	snapshots <-chan agent.Snapshot
}

func startLoop(t *testing.T, c Config) *loop {
	l := &loop{T: t, table: &proctest.Table{}, puppet: &puppet{func() harness.Report { return harness.Report{} }}}
	c.Observers, c.Table, c.State, c.Resident = []harness.Observer{l.puppet}, l.table, state.Store{Dir: t.TempDir()}, true
	c.Scan = func() ([]proc.Process, error) { return nil, nil }
	l.Watcher = New(c)
	var running sync.WaitGroup
	running.Go(func() { l.Watcher.Run(t.Context()) })
	t.Cleanup(running.Wait)
	l.snapshots = l.Subscribe(t.Context())
	<-l.snapshots
	return l
}

func (l *loop) running(id agent.ID, state agent.State, p proc.Process) harness.Sighting {
	p = l.table.Add(proctest.Entry{Process: p})
	return harness.Sighting{Agent: agent.Agent{
		ID: id, State: state, Since: time.Now(), PID: p.PID, Local: agent.Local{Start: p.Start}, Place: agent.Place{Kind: agent.PlaceTerminal},
	}}
}

func (l *loop) script(report func() harness.Report) {
	l.post(func() { l.puppet.report, l.sources[0].due = report, true })
}

func (l *loop) sight(sightings ...harness.Sighting) {
	l.script(func() harness.Report { return harness.Report{Sightings: sightings} })
}

func (l *loop) await(id agent.ID, holds func(agent.Agent) bool) (agent.Agent, agent.Snapshot) {
	l.Helper()
	var last agent.Snapshot
	for {
		select {
		case last = <-l.snapshots:
			if a, ok := last.Find(id); ok && holds(a) {
				return a, last
			}
		case <-time.After(20 * time.Second):
			l.Fatalf("%s never got there: %+v", id, last)
		}
	}
}

func in(state agent.State) func(agent.Agent) bool {
	return func(a agent.Agent) bool { return a.State == state }
}

func onTTY(pid, parent int, tty string) proc.Process {
	return proc.Process{Ref: proc.Ref{PID: pid}, Parent: parent, TTY: tty}
}

func TestAHungMultiplexerHoldsUpOnlyItsOwnRows(t *testing.T) {
	hung := make(chan struct{})
	l := startLoop(t, Config{Muxes: mux.Set{locator(func(_ context.Context, pid int) (mux.Pane, error) {
		if pid == 1 {
			<-hung
			return nil, errors.New("no answer")
		}
		return somePane{}, nil
	})}})
	l.sight(l.running("stuck", agent.Idle, onTTY(1, 0, "a")), l.running("fine", agent.Idle, onTTY(2, 0, "b")))
	if fine, list := l.await("fine", in(agent.Idle)); fine.Place.Target != "work:%1" || len(list.Agents) != 1 {
		t.Errorf("got %+v", list)
	}
	close(hung)
	if stuck, list := l.await("stuck", in(agent.Idle)); stuck.Place.Kind != "tmux" || len(list.Problems) != 1 {
		t.Errorf("got %+v", list)
	}
}

func TestTheFirstSnapshotLeavesOutNoRowWhosePlaceIsLate(t *testing.T) {
	t.Parallel()
	l := &loop{T: t, table: &proctest.Table{}}
	late := l.running("late", agent.Idle, onTTY(1, 0, "a"))
	w := New(Config{
		Observers: []harness.Observer{&puppet{func() harness.Report { return harness.Report{Sightings: []harness.Sighting{late}} }}},
		Muxes: mux.Set{locator(func(context.Context, int) (mux.Pane, error) {
			<-t.Context().Done()
			return nil, mux.ErrOutside
		})},
		Table: l.table, State: state.Store{Dir: t.TempDir()}, Scan: func() ([]proc.Process, error) { return nil, nil },
	})
	var running sync.WaitGroup
	running.Go(func() { w.Run(t.Context()) })
	t.Cleanup(running.Wait)
	if first := <-w.Subscribe(t.Context()); len(first.Agents) != 1 {
		t.Errorf("got %+v", first)
	}
}

type paneOf struct {
	mux.Pane
	pid int
}

func (p paneOf) Place() agent.Place { return agent.Place{Kind: "tmux", Target: fmt.Sprint(p.pid)} }

func TestANewProcessUnderAnOldIDIsNeverListedInTheOldPane(t *testing.T) {
	l := startLoop(t, Config{Muxes: mux.Set{locator(func(_ context.Context, pid int) (mux.Pane, error) { return paneOf{pid: pid}, nil })}})
	for pid := 1; pid <= 2; pid++ {
		l.sight(l.running("a", agent.Working, onTTY(pid, 0, "a")))
		if a, _ := l.await("a", func(a agent.Agent) bool { return a.PID == pid && a.Place.Target != "" }); a.Place.Target != fmt.Sprint(pid) {
			t.Errorf("process %d is listed in the pane of %s", pid, a.Place.Target)
		}
	}
}

type opaque struct{ locator }

func (opaque) Opaque() bool { return true }

func TestAnAgentEntersAndLeavesAnOpaqueServersPaneWithNoChangeOfState(t *testing.T) {
	t.Parallel()
	var inside atomic.Bool
	l := startLoop(t, Config{Muxes: mux.Set{opaque{func(context.Context, int) (mux.Pane, error) {
		if inside.Load() {
			return somePane{}, nil
		}
		return nil, mux.ErrOutside
	}}}})
	l.sight(l.running("a", agent.Working, onTTY(1, 0, "a")))
	for _, kind := range []agent.PlaceKind{agent.PlaceTerminal, "tmux", agent.PlaceTerminal} {
		inside.Store(kind == "tmux")
		l.await("a", func(a agent.Agent) bool { return a.Place.Kind == kind })
	}
}

func TestAChildNeverTakesItsParentsPane(t *testing.T) {
	l := startLoop(t, Config{Muxes: mux.Set{locator(func(context.Context, int) (mux.Pane, error) { return somePane{}, nil })}})
	l.table.Add(proctest.Entry{Process: onTTY(2, 1, "")})
	l.sight(l.running("parent", agent.Working, onTTY(1, 0, "a")), l.running("child", agent.Idle, onTTY(3, 2, "a")))
	if child, _ := l.await("child", in(agent.Idle)); child.Parent != "parent" || child.Place.Kind != agent.PlaceHeadless {
		t.Errorf("got %+v", child)
	}
}

func TestATurnThatWasLookedAtIsSeenUntilItsAgentLeaves(t *testing.T) {
	var looking atomic.Bool
	looking.Store(true)
	l := startLoop(t, Config{Looking: func(context.Context, []agent.Agent) map[agent.ID]bool {
		return map[agent.ID]bool{"a": looking.Load()}
	}})
	l.sight(l.running("a", agent.Done, onTTY(1, 0, "a")))
	l.await("a", in(agent.Idle))

	l.sight(l.running("a", agent.Waiting, onTTY(1, 0, "a")))
	l.await("a", func(a agent.Agent) bool { return a.Local.Focus == agent.FocusAllAlong })
	looking.Store(false)
	l.await("a", func(a agent.Agent) bool { return a.State == agent.Waiting && a.Local.Focus == agent.FocusAway })

	l.script(func() harness.Report { return harness.Report{Endings: map[agent.ID]harness.Ending{"a": harness.Moved}} })
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		if stored, _ := l.State.Load(); len(stored.Seen) == 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("still stored: %+v", stored)
		}
	}
}

func TestAnObserverThatPanicsKeepsItsRowsAsUnknown(t *testing.T) {
	l := startLoop(t, Config{})
	l.sight(l.running("a", agent.Working, onTTY(1, 0, "a")))
	l.await("a", in(agent.Working))
	l.script(func() harness.Report { panic("a bug") })
	if _, list := l.await("a", in(agent.Unknown)); len(list.Problems) != 1 {
		t.Errorf("got %+v", list)
	}
}

func TestANewSubscriberSeesWhatAnotherProcessJustSaved(t *testing.T) {
	l := startLoop(t, Config{})
	if err := l.State.Update(func(stored *state.State) { stored.Pause = &state.Pause{} }); err != nil {
		t.Fatal(err)
	}
	if !(<-l.Subscribe(t.Context())).Paused {
		t.Error("not paused")
	}
}

func TestANewSubscriberGetsAnAgentThatIsStillBeingPlaced(t *testing.T) {
	answer := make(chan struct{})
	l := startLoop(t, Config{Muxes: mux.Set{locator(func(context.Context, int) (mux.Pane, error) {
		<-answer
		return somePane{}, nil
	})}})
	l.sight(l.running("new", agent.Waiting, onTTY(1, 0, "a")))
	snapshots := l.Subscribe(t.Context())
	for arrived := make(chan bool, 1); ; {
		if l.post(func() { arrived <- len(l.newcomers)+len(l.subscribers) == 2 }); <-arrived {
			break
		}
	}
	if len(snapshots) > 0 {
		t.Errorf("it got a list without the agent: %+v", <-snapshots)
	}
	close(answer)
	l.snapshots = snapshots
	l.await("new", in(agent.Waiting))
}
