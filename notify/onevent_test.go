package notify

import (
	"context"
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

func TestHungCommandsAreBoundedAndTheRestFollow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEventScene(t, 0)
		e.now = time.Now()
		var started atomic.Int32
		release, snapshots := make(chan struct{}), make(chan agent.Snapshot)
		go OnEvent{
			Settings: func() config.Settings { return e.settings }, Report: func(error) {},
			Script: func(context.Context, run.Command) error {
				started.Add(1)
				<-release
				return nil
			},
		}.Serve(t.Context(), snapshots)
		var rows []agent.Agent
		for i := range 10 {
			snapshots <- agent.Snapshot{Agents: rows}
			rows = append(rows, e.asking(agent.ID(fmt.Sprint(i)), "w", 0))
		}
		if synctest.Wait(); started.Load() != scriptsAtOnce {
			t.Errorf("%d commands run at once", started.Load())
		}
		close(release)
		if synctest.Wait(); started.Load() != 9 {
			t.Errorf("%d commands ran for 9 waits", started.Load())
		}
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
