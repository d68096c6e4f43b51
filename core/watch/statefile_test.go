package watch

import (
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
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
