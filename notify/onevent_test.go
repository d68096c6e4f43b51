package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
	"perch/core/sys/run"
)

type eventScene struct {
	*testing.T
	rules    eventRules
	settings config.Settings
	now      time.Time
	paused   bool
}

func newEventScene(t *testing.T, after time.Duration) *eventScene {
	return &eventScene{T: t, now: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC), settings: config.Settings{
		OnEvent: config.OnEvent{Command: []string{"push"}, After: after},
	}}
}

func (e *eventScene) asking(id agent.ID, wait string, age time.Duration) agent.Agent {
	return agent.Agent{
		ID: id, Name: string(id), State: agent.Waiting, Need: agent.NeedApproval, Group: agent.GroupNeedsYou,
		WaitID: wait, Detail: "Bash: " + wait, Since: e.now.Add(-age),
	}
}

func (e *eventScene) expect(after time.Duration, rows []agent.Agent, want ...string) {
	e.Helper()
	e.now = e.now.Add(after)
	events, _ := e.rules.step(agent.Snapshot{Agents: rows, Paused: e.paused}, e.settings, e.now)
	var got []string
	for _, event := range events {
		got = append(got, event.Message)
	}
	if !slices.Equal(got, want) {
		e.Fatalf("got %q, want %q", got, want)
	}
}

func TestOneEventForEachWaitAndNoneForThoseBeforeTheStart(t *testing.T) {
	e := newEventScene(t, 0)
	old := e.asking("old", "w0", time.Minute)
	e.expect(0, []agent.Agent{old})
	api := e.asking("api", "w1", -time.Second)
	e.expect(time.Second, []agent.Agent{old, api}, "api — Needs approval: Bash: w1")
	e.expect(time.Second, []agent.Agent{{ID: "api", State: agent.Unknown}})
	e.expect(time.Second, []agent.Agent{api})
	e.expect(time.Second, []agent.Agent{e.asking("api", "w2", 0)}, "api — Needs approval: Bash: w2")
}

func TestADelayedEventIsOnlyForWhatGoesUnanswered(t *testing.T) {
	e := newEventScene(t, 2*time.Minute)
	halfway := e.asking("halfway", "w0", time.Minute)
	e.expect(0, []agent.Agent{halfway})
	late, answered := e.asking("late", "w1", 0), e.asking("answered", "w2", 0)
	e.expect(0, []agent.Agent{halfway, late, answered})
	e.expect(time.Minute, []agent.Agent{halfway, late, answered}, "halfway — Needs approval: Bash: w0")
	e.expect(time.Minute, []agent.Agent{halfway, late}, "late — Needs approval: Bash: w1")
}

func TestAPauseAndALookHoldAnEventBack(t *testing.T) {
	e := newEventScene(t, 0)
	e.expect(0, nil)
	api := e.asking("api", "w1", -time.Second)
	watched := api
	watched.Local.Focus = agent.FocusOn
	e.expect(time.Second, []agent.Agent{watched})
	e.paused = true
	e.expect(time.Second, []agent.Agent{api})
	e.paused = false
	e.expect(time.Second, []agent.Agent{api}, "api — Needs approval: Bash: w1")
}

// eventServer serves an OnEvent whose commands hang until they are released. It needs synctest.
type eventServer struct {
	*eventScene
	snapshots chan agent.Snapshot
	// release ends one command with an error; once it is closed, all succeed.
	release chan error
	started atomic.Int32
	problem atomic.Value
}

func serveEvents(t *testing.T) *eventServer {
	s := &eventServer{eventScene: newEventScene(t, 0), snapshots: make(chan agent.Snapshot), release: make(chan error)}
	s.now = time.Now()
	go OnEvent{
		Settings: func() config.Settings { return s.settings },
		Report:   func(err error) { s.problem.Store(fmt.Sprint(err)) },
		Script: func(context.Context, run.Command) error {
			s.started.Add(1)
			return <-s.release
		},
	}.Serve(t.Context(), s.snapshots)
	s.snapshots <- agent.Snapshot{}
	return s
}

// burst has so many agents begin a wait at once.
func (s *eventServer) burst(wait string, agents int) {
	var rows []agent.Agent
	for i := range agents {
		rows = append(rows, s.asking(agent.ID(fmt.Sprint(i)), wait, 0))
	}
	s.snapshots <- agent.Snapshot{Agents: rows}
}

func (s *eventServer) want(started int32, problem string) {
	s.Helper()
	synctest.Wait()
	if s.started.Load() != started || s.problem.Load() != problem {
		s.Errorf("%d commands began, with the problem %q; want %d and %q", s.started.Load(), s.problem.Load(), started, problem)
	}
}

func TestHungCommandsAreBoundedAndTheRestFollow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveEvents(t)
		s.burst("make", 150)
		s.want(scriptsAtOnce, "<nil>")
		close(s.release)
		s.want(150, "<nil>")
	})
}

func TestEventsThatWereDroppedAreALastingProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveEvents(t)
		s.burst("make", scriptBacklog+50)
		close(s.release)
		s.want(scriptBacklog, "push could not keep up, and lost 50 events")
		s.burst("later", 1)
		s.want(scriptBacklog+1, "push could not keep up, and lost 50 events")
	})
}

func TestAFailureOutlastsItsBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveEvents(t)
		s.burst("make", 40)
		s.release <- errors.New("too many requests")
		synctest.Wait()
		close(s.release)
		s.want(40, "too many requests")
		s.burst("later", 1)
		s.want(41, "<nil>")
	})
}

func TestEventsThatWaitGoToANewCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveEvents(t)
		s.burst("make", 40)
		synctest.Wait()
		s.settings.OnEvent.Command = []string{"mended"}
		close(s.release)
		s.want(40, "<nil>")
	})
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

func TestAWaitThatBeginsBeforeASlowFirstSnapshotIsTold(t *testing.T) {
	e := newEventScene(t, 0)
	e.rules.started = e.now.Add(-time.Second)
	rows := []agent.Agent{e.asking("api", "make", time.Minute), e.asking("web", "npm test", time.Millisecond)}
	e.expect(0, rows, "web — Needs approval: Bash: npm test")
}
