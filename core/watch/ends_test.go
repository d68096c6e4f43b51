package watch

import (
	"context"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
)

func TestOnlyADeathThatNobodyAskedForNeedsThePersonUntilItRunsAgain(t *testing.T) {
	hangups, heard := make(chan string), make(chan bool)
	l := startLoop(t, Config{Hangups: func(_ context.Context, closed func(string)) error {
		closed(<-hangups)
		close(heard)
		return nil
	}})
	killed := l.running("killed", agent.Working, onTTY(10, 1, "/dev/pts/1"))
	killed.SessionID = "heron"
	closed := l.running("closed", agent.Working, onTTY(11, 1, "/dev/pts/2"))
	stopped := l.running("stopped", agent.Waiting, onTTY(12, 1, "/dev/pts/3"))
	l.update(func(s *state.State) { s.NoteEnd("stopped", state.End{At: time.Now(), Cause: state.Asked}) })
	l.sight(killed, closed, stopped)
	l.awaitList("three rows", func(list agent.Snapshot) bool { return len(list.Agents) == 3 })
	hangups <- "/dev/pts/2"
	<-heard
	l.script(func() harness.Report {
		return harness.Report{Endings: map[agent.ID]harness.Ending{"killed": harness.Vanished, "closed": harness.Vanished, "stopped": harness.Vanished}}
	})
	if _, list := l.await("killed", agent.Agent.Outstanding); len(list.Outstanding()) != 1 {
		t.Errorf("got %+v", list.Agents)
	}

	again := l.running("again", agent.Idle, onTTY(13, 1, "/dev/pts/1"))
	again.SessionID = "heron"
	l.sight(again)
	l.awaitList("nobody to call", func(list agent.Snapshot) bool { return len(list.Outstanding()) == 0 })
}
