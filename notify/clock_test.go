package notify

import (
	"testing"
	"time"

	"perch/core/agent"
)

func TestASuspendOrAClockStepRepeatsNoAlertAndLosesNone(t *testing.T) {
	for _, step := range []time.Duration{9 * time.Hour, -9 * time.Hour} {
		s, _ := startWith(t)
		api := waiting("api", "make")
		s.posted(s.see(api), "sound")
		s.posted(s.after(step, api))

		web := failed("web", "API Error")
		web.Local.Finished = s.now
		if posts := s.see(api, web); len(posts) != 1 || posts[0].kind != kindFailure {
			t.Errorf("after %v, posted %+v", step, posts)
		}
	}
}

func TestASuspendOrAClockStepRepeatsNoEventAndLosesNone(t *testing.T) {
	for _, step := range []time.Duration{9 * time.Hour, -9 * time.Hour} {
		e := newEventScene(t, time.Minute)
		e.expect(0, nil)
		told := e.asking("api", "make", 0)
		e.expect(0, []agent.Agent{told})
		e.expect(time.Minute, []agent.Agent{told}, "api — Needs approval: Bash: make")

		ripening := e.asking("web", "npm test", 0)
		e.expect(0, []agent.Agent{told, ripening})
		if step > 0 {
			e.expect(step, []agent.Agent{told, ripening}, "web — Needs approval: Bash: npm test")
		} else {
			e.expect(step, []agent.Agent{told, ripening})
			e.expect(time.Minute, []agent.Agent{told, ripening}, "web — Needs approval: Bash: npm test")
		}

		late := e.asking("docs", "mkdocs", time.Second)
		e.expect(0, []agent.Agent{told, ripening, late})
		e.expect(time.Minute, []agent.Agent{told, ripening, late}, "docs — Needs approval: Bash: mkdocs")
	}
}

func TestAStartAfterTheClockWasSetBackTellsOfNoOldWait(t *testing.T) {
	e := newEventScene(t, 0)
	old := []agent.Agent{e.asking("api", "make", -time.Hour)}
	e.expect(0, old)
	e.expect(2*time.Hour, old)
}

func TestAWaitThatComesBackIntoSightIsNotToldAgain(t *testing.T) {
	for _, state := range []agent.State{agent.Unknown, agent.Stopped} {
		s, _ := startWith(t)
		api := waiting("api", "make")
		s.posted(s.see(api), "sound")
		s.see(row("api", state, agent.GroupIdle, ""))
		s.now = s.now.Add(doubtGrace)
		s.see(row("api", state, agent.GroupIdle, ""))
		s.shows()
		s.posted(s.see(api))
		api.WaitID = "second"
		s.posted(s.see(api), "sound")
	}
}

func TestAnAlertStandsThroughAMomentOfUnknown(t *testing.T) {
	s, _ := startWith(t)
	api := waiting("api", "make")
	s.posted(s.see(api), "sound")
	s.posted(s.see(row("api", agent.Unknown, agent.GroupIdle, "")))
	s.posted(s.see(api))
	if len(s.rules.shown) != 1 {
		t.Errorf("on screen: %v", s.rules.shown)
	}
	s.see(row("api", agent.Working, agent.GroupWorking, ""))
	s.shows()
}

func TestAWaitThatBeginsBeforeASlowFirstSnapshotIsTold(t *testing.T) {
	e := newEventScene(t, 0)
	e.rules.started = e.now.Add(-time.Second)
	rows := []agent.Agent{e.asking("api", "make", time.Minute), e.asking("web", "npm test", time.Millisecond)}
	e.expect(0, rows, "web — Needs approval: Bash: npm test")
}
