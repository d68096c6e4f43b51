package watch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
)

func TestAnObserversDeadlineFromBeforeTheClockWasSetBackHoldsNothingUp(t *testing.T) {
	l := startLoop(t, Config{})
	a := l.running("a", agent.Working, onTTY(1, 0, "a"))
	before := time.Now().Round(0).Add(time.Hour)
	l.script(func() harness.Report { return harness.Report{Sightings: []harness.Sighting{a}, Again: before} })
	l.await("a", in(agent.Working))

	after := a
	after.State = agent.Idle
	l.post(func() {
		l.stepped = before
		l.puppet.report = func() harness.Report { return harness.Report{Sightings: []harness.Sighting{after}} }
	})
	l.await("a", in(agent.Idle))
}

func TestADeletedStateFileIsWrittenAgainFromMemory(t *testing.T) {
	for name, command := range map[string]func(*state.State){
		"alone":       nil,
		"then a mute": func(stored *state.State) { stored.Mute("mine", true) },
	} {
		t.Run(name, func(t *testing.T) {
			l := startLoop(t, Config{})
			l.launch(l.running("first", agent.Working, onTTY(1, 0, "a")), false)
			l.await("mine", in(agent.Unknown))
			// On the loop, so that it hears of both at once.
			done := make(chan error)
			l.post(func() {
				err := os.Remove(l.State.Path())
				if command != nil {
					err = errors.Join(err, l.State.Update(command))
				}
				done <- err
			})
			if err := <-done; err != nil {
				t.Fatal(err)
			}
			l.awaitStored("the owned agent", func(stored state.State) bool {
				return stored.Owned["mine"].Name == "api" && stored.Muted["mine"] == (command != nil)
			})
			l.await("mine", func(a agent.Agent) bool { return a.Owned && a.Muted == (command != nil) })
		})
	}
}

// homesObserver follows the folders that it is told of, and reports one as in use.
type homesObserver struct {
	puppet
	followed atomic.Int32
}

func (o *homesObserver) Observe(news harness.News) harness.Report {
	o.followed.Store(int32(len(news.Remembered)))
	return harness.Report{Homes: []string{"/used"}}
}

func TestFortyThrowawayConfigFoldersAreDropped(t *testing.T) {
	l := newLoop(t, Config{})
	o := &homesObserver{}
	l.sources[0].observer = o
	launched := l.running("new", "", onTTY(1, 0, "a"))
	l.update(func(stored *state.State) {
		for i := range 40 {
			stored.AddHomes("puppet", []string{fmt.Sprint("/tmp/run-", i)})
		}
		stored.AddHomes("puppet", []string{"/launched"})
		stored.Own("new", state.Owned{Home: "/launched", Run: state.Run{PID: launched.PID, Start: launched.Local.Start}})
	})
	l.start()
	l.awaitStored("all to be kept at first", func(stored state.State) bool { return len(stored.Homes["puppet"]) == 42 })
	l.post(func() {
		for dir, since := range l.sources[0].unusedSince {
			l.sources[0].unusedSince[dir] = since.Add(-keepUnusedHomeFor)
		}
	})
	l.awaitStored("the unused to go", func(stored state.State) bool {
		return slices.Equal(stored.Homes["puppet"], []string{"/launched", "/used"})
	})
	l.eventually("the observer to follow only those", func() bool { return o.followed.Load() == 2 })
}

func TestAChangeMadeDuringTheLastWriteIsSavedToo(t *testing.T) {
	store := state.Store{Dir: t.TempDir()}
	w := New(Config{State: store})
	defer close(w.done)
	w.save(func(stored *state.State) { stored.Mute("first", true) })
	w.save(func(stored *state.State) { stored.Mute("second", true) })
	w.finishSaving()
	if stored, err := store.Load(); err != nil || len(stored.Muted) != 2 {
		t.Errorf("%v: %v", stored.Muted, err)
	}
}
