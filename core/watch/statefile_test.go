package watch

import (
	"errors"
	"os"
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
		l.stepped, l.puppet.report = before, func() harness.Report { return harness.Report{Sightings: []harness.Sighting{after}} }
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
