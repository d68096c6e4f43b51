package watch

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/store/state"
	"perch/core/sys/git"
	"perch/core/sys/proc"
)

// hang is a call that does not return until it is released, or the test ends.
type hang struct {
	entered, released chan struct{}
	enter             func()
	test              *testing.T
}

func newHang(t *testing.T) hang {
	entered := make(chan struct{})
	return hang{entered: entered, released: make(chan struct{}), enter: sync.OnceFunc(func() { close(entered) }), test: t}
}

func (h hang) wait() {
	h.enter()
	select {
	case <-h.released:
	case <-h.test.Context().Done():
	}
}

// goesOn wants a row to follow its agent through some states while a call hangs.
func (l *loop) goesOn(h hang, others ...agent.ID) {
	l.Helper()
	<-h.entered
	for _, s := range []agent.State{agent.Working, agent.Waiting} {
		l.sight(l.running("fine", s, onTTY(9, 0, "z")))
		_, list := l.await("fine", in(s))
		for _, id := range others {
			if _, listed := list.Find(id); !listed {
				l.Errorf("%s is not listed: %+v", id, list)
			}
		}
	}
}

func TestAFolderThatDoesNotAnswerCostsOnlyItsOwnRowItsBranch(t *testing.T) {
	h := newHang(t)
	l := startLoop(t, Config{FindRepo: func(dir string) git.Info {
		if dir == "/stuck" {
			h.wait()
		}
		return git.Info{Name: dir[1:], Branch: "main"}
	}})
	stuck, fine := l.running("stuck", "", onTTY(1, 0, "a")), l.running("fine", "", onTTY(2, 0, "b"))
	stuck.Cwd = "/stuck"
	fine.Cwd = "/fine"
	for _, s := range []agent.State{agent.Working, agent.Waiting} {
		stuck.State = s
		fine.State = s
		l.sight(stuck, fine)
		l.await("fine", func(a agent.Agent) bool { return a.State == s && a.Branch == "main" })
		if a, _ := l.await("stuck", in(s)); a.Branch != "" {
			t.Errorf("got %+v", a)
		}
	}
	close(h.released)
	l.await("stuck", func(a agent.Agent) bool { return a.Repo == "stuck" && a.Branch == "main" })
}

type hungLogin struct{ hang }

func (hungLogin) Path() string { return "" }
func (l hungLogin) IsOn() bool {
	l.wait()
	return true
}

func TestALoginItemThatDoesNotAnswerHoldsUpNoRow(t *testing.T) {
	t.Parallel()
	h := newHang(t)
	l := startLoop(t, Config{Login: hungLogin{h}})
	l.goesOn(h)
	close(h.released)
	l.awaitList("the login item", func(list agent.Snapshot) bool { return list.AtLogin })
}

type hungRecorder struct {
	locator
	hang
}

func (r hungRecorder) Opaque() bool {
	r.wait()
	return false
}

func TestAMultiplexersSocketThatDoesNotAnswerHoldsUpNoRow(t *testing.T) {
	t.Parallel()
	h := newHang(t)
	l := startLoop(t, Config{Muxes: mux.Set{hungRecorder{func(context.Context, int) (mux.Pane, error) { return somePane{}, nil }, h}}})
	l.sight(l.running("fine", agent.Idle, onTTY(9, 0, "z")))
	l.goesOn(h)
}

type hungArgs struct {
	proc.Table
	hang
}

func (t hungArgs) Args(int) ([]string, error) {
	t.wait()
	return []string{"trainer"}, nil
}

func TestAProcessWhoseArgumentsDoNotAnswerHoldsUpNoRow(t *testing.T) {
	h := newHang(t)
	l := newLoop(t, Config{})
	l.Table = hungArgs{l.table, h}
	l.start()
	s := l.running("", "", onTTY(1, 0, ""))
	l.update(func(stored *state.State) {
		stored.Tell("reporter", state.SelfReport{PID: s.PID, Start: s.Local.Start, State: agent.Working, At: time.Now()})
	})
	l.goesOn(h, "reporter")
	close(h.released)
	l.await("reporter", func(a agent.Agent) bool { return a.Harness == "trainer" })
}

func TestAStateFileThatDoesNotAnswerIsAProblemAndHoldsUpNoRow(t *testing.T) {
	t.Parallel()
	h := newHang(t)
	l := startLoop(t, Config{})
	// No file can be made to hang, so its reader is given other work that does.
	l.onIdleReader(&l.stateFile.reader, h)
	l.goesOn(h)
	l.update(func(stored *state.State) { stored.Mute("fine", true) })
	l.awaitList("the problem", func(list agent.Snapshot) bool {
		return slices.ContainsFunc(list.Problems, func(p agent.Problem) bool { return p.Source == "state" })
	})
	close(h.released)
	l.await("fine", func(a agent.Agent) bool { return a.Muted })
	l.awaitList("the problem to go", func(list agent.Snapshot) bool { return len(list.Problems) == 0 })
}

func (l *loop) onIdleReader(r *reader, h hang) {
	l.eventually("the reader to be idle", func() bool {
		idle := make(chan bool, 1)
		l.post(func() {
			idle <- !r.busy
			if !r.busy {
				l.read(r, "a test", func() func() {
					h.wait()
					return func() {}
				})
			}
		})
		return <-idle
	})
}

func TestALockedStateFileHoldsUpNoRow(t *testing.T) {
	h := newHang(t)
	l := startLoop(t, Config{})
	var locking sync.WaitGroup
	locking.Go(func() { _ = l.State.Update(func(*state.State) { h.wait() }) })
	<-h.entered
	l.post(func() { l.save(func(stored *state.State) { stored.Pause = &state.Pause{} }) })
	l.goesOn(h)
	close(h.released)
	locking.Wait()
	l.awaitStored("the pause", func(stored state.State) bool { return stored.Pause != nil })
}
