package roster

import (
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

func TestALookClearsOnlyAPlainFinishAndWhatWasSeenStaysCleared(t *testing.T) {
	s := newStage(t)
	asks := session("asks", agent.Done, time.Minute)
	asks.Asks = "Shall I?"
	s.sight(session("plain", agent.Done, time.Hour), asks, session("failed", agent.Failed, time.Minute))
	s.expect("failed failed needs_you", "asks done finished", "plain done finished")
	for _, id := range []agent.ID{"plain", "asks", "failed"} {
		s.stored.Look(noon, id)
	}
	s.expect("failed failed needs_you", "asks done finished", "plain idle idle")
	s.stored.See(noon, "asks", "failed")
	s.expect("plain idle idle", "asks idle idle", "failed failed idle")
}

func TestAKeptRowOutlastsItsAgent(t *testing.T) {
	s := newStage(t)
	s.stored.Mark("api", func(m *state.Marks) { m.Kept = true })
	s.sight(session("api", agent.Idle, time.Hour))
	for range 3 {
		s.sight()
		s.expect("api stopped needs_you")
		s.now = s.now.Add(time.Hour)
	}
	s.stored.Dismiss(s.now, "api")
	s.expect()
}

func TestTheEndOfASnoozeIsADeadline(t *testing.T) {
	s := newStage(t)
	s.stored.Mark("api", func(m *state.Marks) { m.SnoozedUntil = noon.Add(time.Minute) })
	s.sight(session("api", agent.Waiting, time.Hour), session("web", agent.Idle, time.Hour))
	s.expect("web idle idle", "api waiting needs_you")
	if _, due := s.List(s.now, &s.stored); !due.Equal(noon.Add(time.Minute)) {
		t.Errorf("next change at %v", due)
	}
}

func TestAnOlderRemotesFailureStaysAfterALookFromHere(t *testing.T) {
	clearedThere := agent.Agent{State: agent.Failed, Group: agent.GroupIdle, Since: noon}
	for looked, stays := range map[time.Time]bool{noon: true, noon.Add(-time.Hour): false, {}: false} {
		if a := JudgeForOlder(clearedThere, noon, state.Marks{Looked: looked}); a.Outstanding() != stays {
			t.Errorf("after a look at the failure of %v, it is in %s", looked, a.Group)
		}
	}
}

func TestARefusedAgentIsHeldAlsoIfItRepliesAtOnce(t *testing.T) {
	s := newStage(t)
	for _, id := range []agent.ID{"replied", "went-on"} {
		s.stored.Mark(id, func(m *state.Marks) { m.Refused = noon.Add(-time.Hour - time.Second) })
	}
	s.sight(session("replied", agent.Done, time.Hour), session("went-on", agent.Done, time.Minute))
	s.expect("replied done needs_you", "went-on done finished")
}

func TestAJobThatAnEarlierReleaseShelvedStaysThere(t *testing.T) {
	s := newStage(t)
	s.stored.LastingSince = noon.Add(-10 * time.Hour)
	s.sight(job("old", agent.Failed, 40*time.Hour, 0), job("newer", agent.Failed, 30*time.Hour, 0))
	s.expect("newer failed finished", "old failed earlier")
}
