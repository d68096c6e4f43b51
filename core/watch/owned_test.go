package watch

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
)

// launch records a run under the id "mine", as a launch or a resume does.
func (l *loop) launch(s harness.Sighting, prompted bool) {
	l.Helper()
	run := state.Run{Row: s.ID, Place: "tmux", PID: s.PID, Start: s.Local.Start, Began: time.Now().UTC(), Prompted: prompted}
	l.update(func(stored *state.State) { stored.Own("mine", state.Owned{Name: "api", Parent: "boss", Run: run}) })
}

func TestAnOwnedAgentKeepsItsIDInANewProcess(t *testing.T) {
	l := startLoop(t, Config{})
	before := l.running("first", agent.Working, onTTY(1, 0, "a"))
	before.Name = "renamed"
	before.SessionID = "cleared"
	l.launch(before, false)
	l.await("mine", func(a agent.Agent) bool { return a.Detail == harness.StillStarting && !a.Hidden })
	l.sight(before)
	l.await("mine", in(agent.Working))

	l.table.Remove(1)
	l.script(func() harness.Report {
		return harness.Report{Endings: map[agent.ID]harness.Ending{"first": harness.Vanished}}
	})
	if a, _ := l.await("mine", in(agent.Lost)); a.Name != "renamed" || a.SessionID != "cleared" || a.Parent != "boss" {
		t.Errorf("got %+v", a)
	}

	after := l.running("second", agent.Waiting, onTTY(2, 0, "b"))
	l.sight(after)
	l.await("second", in(agent.Waiting))
	l.launch(after, false)
	if a, list := l.await("mine", in(agent.Waiting)); !a.Owned || a.PID != 2 || len(list.Agents) != 1 {
		t.Errorf("got %+v", list)
	}
}

func TestTheSessionThatALaunchedWrapperStartsIsTheOwnedOne(t *testing.T) {
	l := startLoop(t, Config{})
	l.launch(l.running("wrapper", "", onTTY(1, 0, "a")), false)
	l.await("mine", in(agent.Unknown))
	child := onTTY(2, 1, "a")
	child.Session = 1
	l.sight(l.running("stranger", agent.Waiting, onTTY(3, 0, "b")), l.running("child", agent.Working, child))
	if a, _ := l.await("mine", in(agent.Working)); a.PID != 2 {
		t.Errorf("got %+v", a)
	}
}

func TestAnAgentIsNotIdleBeforeItTakesItsFirstInstruction(t *testing.T) {
	l := startLoop(t, Config{})
	s := l.running("first", agent.Idle, onTTY(1, 0, "a"))
	s.SessionID = "registered"
	l.launch(s, true)
	l.await("mine", in(agent.Unknown))
	l.sight(s)
	if a, _ := l.await("mine", func(a agent.Agent) bool { return a.SessionID != "" }); a.State != agent.Unknown {
		t.Errorf("got %+v", a)
	}
	for _, s.State = range []agent.State{agent.Working, agent.Idle} {
		s.Since = time.Now().Add(time.Hour)
		l.sight(s)
		l.await("mine", in(s.State))
	}
}

func TestAFirstPromptIsAwaitedForAsLongAsItsSenderLives(t *testing.T) {
	l := startLoop(t, Config{})
	s := l.running("first", agent.Idle, onTTY(1, 0, "a"))
	s.Since = time.Now().Add(-time.Hour)
	sender := l.running("sender", "", onTTY(2, 0, "b"))
	l.launch(s, true)
	l.update(func(stored *state.State) {
		stored.SetDelivery("mine", state.Delivery{Held: true, PID: sender.PID, Start: sender.Local.Start})
	})
	l.await("mine", func(a agent.Agent) bool { return a.Local.FirstPrompt == agent.FirstPromptHeld })
	l.sight(s)
	if a, _ := l.await("mine", func(a agent.Agent) bool { return a.Local.FirstPrompt == agent.FirstPromptDue }); a.State != agent.Unknown {
		t.Errorf("got %+v", a)
	}
	for v, want := range map[harness.Verdict]agent.FirstPrompt{harness.Starting(): agent.FirstPromptHeld, harness.Unknown("Its chat cannot be told"): agent.FirstPromptDue} {
		untold := s
		v.ApplyTo(&untold)
		l.sight(untold)
		l.await("mine", func(a agent.Agent) bool { return a.Detail == v.Detail && a.Local.FirstPrompt == want })
	}
	l.table.Remove(sender.PID)
	l.sight(s)
	if a, list := l.await("mine", in(agent.Failed)); !strings.Contains(a.Detail, "prompt-mine.txt") || len(list.Problems) != 1 {
		t.Errorf("got %+v", list)
	}
}

func TestOnlyTheLatestFoldersAreKept(t *testing.T) {
	recent := folders{}
	for i := range mostFolders + 2 {
		recent.take([]agent.Agent{{Cwd: "/" + strconv.Itoa(i), Since: time.Unix(int64(i+1), 0)}})
	}
	got := recent.take([]agent.Agent{
		{Cwd: "/hidden", Since: time.Now(), Hidden: true},
		{Cwd: "/script", Since: time.Now(), Place: agent.Place{Kind: agent.PlaceHeadless}},
	})
	if want := []string{"/10", "/11", "/2", "/3", "/4", "/5", "/6", "/7", "/8", "/9"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
