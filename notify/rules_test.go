package notify

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/store/config"
)

var morning = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// screen runs the rules on a fake clock, and keeps what they leave showing.
type screen struct {
	t      *testing.T
	rules  *rules
	now    time.Time
	paused bool
	quotas []agent.Quota
	// presence is the system's answer, and asked counts the questions.
	presence desktop.Presence
	asked    int
	showing  map[tag]alert
}

func newScreen(t *testing.T) *screen {
	s := &screen{t: t, rules: newRules(agent.Snapshot{}), now: morning, showing: map[tag]alert{}}
	s.rules.settings = config.Defaults().Notify
	s.rules.settings.Remind = 0
	return s
}

func startWith(t *testing.T, rows ...agent.Agent) (*screen, []post) {
	s := newScreen(t)
	return s, s.after(0, rows...)
}

func (s *screen) after(d time.Duration, rows ...agent.Agent) []post {
	s.now = s.now.Add(d)
	posts, withdrawn := s.rules.step(agent.Snapshot{Agents: rows, Paused: s.paused, Quotas: s.quotas}, s.now)
	for _, k := range withdrawn {
		delete(s.showing, k)
	}
	for _, p := range posts {
		if p.kind != kindNote {
			s.showing[p.tag] = p.alert
		}
	}
	if s.rules.presence.wanted {
		s.asked++
		s.rules.presence.hear(s.presence, s.now)
		return append(posts, s.after(0, rows...)...)
	}
	return posts
}

func (s *screen) see(rows ...agent.Agent) []post { return s.after(time.Minute, rows...) }

// shows takes "title: body" for each alert.
func (s *screen) shows(want ...string) {
	s.t.Helper()
	var got []string
	for a := range maps.Values(s.showing) {
		got = append(got, a.title+": "+a.body)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		s.t.Fatalf("showing %q, want %q", got, want)
	}
}

// posted takes the manner of each post: "sound", "silent" or "reworded".
func (s *screen) posted(posts []post, want ...string) {
	s.t.Helper()
	var got []string
	for _, p := range posts {
		got = append(got, map[[2]bool]string{{true, true}: "sound", {true, false}: "silent", {false, false}: "reworded"}[[2]bool{p.news, p.sound != config.NoSound}])
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("posted %q (%+v), want %q", got, posts, want)
	}
}

func row(name string, state agent.State, group agent.Group, detail string) agent.Agent {
	return agent.Agent{ID: agent.NewID(name), Name: name, Cwd: "/src/shop", PID: 42, State: state, Group: group, Detail: detail}
}

func waiting(name, command string) agent.Agent {
	a := row(name, agent.Waiting, agent.GroupNeedsYou, command)
	a.Need, a.WaitID = agent.NeedApproval, "first"
	return a
}

func failed(name, message string) agent.Agent {
	a := row(name, agent.Failed, agent.GroupNeedsYou, message)
	a.Local.Finished = morning.Add(time.Second)
	return a
}

func done(name string, worked time.Duration) agent.Agent {
	a := row(name, agent.Done, agent.GroupFinished, "All green.")
	a.Local.Finished, a.Local.Worked = morning.Add(time.Second), worked
	return a
}

func working(name string) agent.Agent { return row(name, agent.Working, agent.GroupWorking, "") }

func withFocus(a agent.Agent, focus agent.Focus) agent.Agent {
	a.Local.Focus = focus
	return a
}

func TestAWaitAlertsOnceAndIsWithdrawn(t *testing.T) {
	s, _ := startWith(t, working("api"))
	s.posted(s.see(waiting("api", "Bash: make")), "sound")
	s.shows("api · shop: Needs approval:\nBash: make")
	s.posted(s.see(waiting("api", "Bash: make")))
	s.posted(s.see(waiting("api", "Bash: make all")), "reworded")

	again := waiting("api", "Bash: make all")
	again.WaitID = "second"
	s.posted(s.see(again), "sound")
	s.shows("api · shop: Needs approval:\nBash: make all")

	s.see(working("api"))
	s.shows()
}

func TestAWaitInFrontOfThePersonAlertsWhenTheyLookAway(t *testing.T) {
	s, _ := startWith(t)
	api := waiting("api", "Bash: make")
	s.posted(s.see(withFocus(api, agent.FocusPending)))
	s.posted(s.see(withFocus(api, agent.FocusOn)))
	s.posted(s.see(api), "sound")
	s.posted(s.see(withFocus(api, agent.FocusOn)))
	s.posted(s.see(api))
}

func TestAnAlertIsTakenBackIfThePersonWasLookingAllAlong(t *testing.T) {
	s, _ := startWith(t)
	api := waiting("api", "Bash: make")
	s.posted(s.see(api), "sound")
	s.posted(s.see(withFocus(api, agent.FocusAllAlong)))
	s.shows()
	s.posted(s.see(api), "sound")
}

func TestAnAlertWaitsAMomentForItsDetail(t *testing.T) {
	s, _ := startWith(t)
	s.posted(s.see(waiting("api", ""), waiting("web", "")))
	s.posted(s.after(time.Millisecond, waiting("api", "Bash: make"), waiting("web", "")), "sound")
	s.posted(s.after(s.rules.due.Sub(s.now), waiting("api", "Bash: make"), waiting("web", "")), "silent")
	s.shows("api · shop: Needs approval:\nBash: make", "web · shop: Needs approval")
	if !s.rules.due.IsZero() {
		t.Errorf("a timer is still due at %v", s.rules.due)
	}
}

func TestSomeRowsNeverAlert(t *testing.T) {
	child, headless, hidden := failed("child", "x"), waiting("script", "x"), waiting("hidden", "x")
	child.Parent, headless.Place.Kind, hidden.Hidden = "someone", agent.PlaceHeadless, true
	deadJob := failed("job", "crashed")
	deadJob.Group, deadJob.PID, deadJob.Local.Job = agent.GroupFinished, 0, &agent.Job{}
	foundLate := done("old", time.Hour)
	foundLate.Local.Finished = morning.Add(-time.Hour)
	interrupted := row("esc", agent.Idle, agent.GroupIdle, "")

	s, _ := startWith(t)
	s.posted(s.see(child, headless, hidden, deadJob, foundLate, interrupted, done("quick", longTurn-time.Second)))
}

func TestAnAgentThatAnotherLaunchedAlerts(t *testing.T) {
	worker := waiting("worker", "Bash: make")
	worker.Parent, worker.Owned = "lead", true
	s, _ := startWith(t)
	s.posted(s.see(worker), "sound")
}

func TestStartUpSummarisesWaitsAndIgnoresOldWork(t *testing.T) {
	api, web, old, broken := waiting("api", "Bash: make"), waiting("web", "Edit: app.css"), done("old", time.Hour), failed("broken", "overloaded")
	s, posts := startWith(t, withFocus(api, agent.FocusPending), withFocus(web, agent.FocusPending), old, broken)
	s.posted(posts)
	s.posted(s.after(time.Millisecond, api, withFocus(web, agent.FocusPending), old, broken))
	s.posted(s.after(time.Millisecond, api, web, old, broken), "sound")
	s.shows("2 agents need you: • api · shop — Bash: make\n• web · shop — Edit: app.css")

	s.posted(s.see(web, old, broken), "reworded")
	s.shows("web · shop: Needs approval:\nEdit: app.css")
	if got := s.showing[summaryTag].opens; got != web.ID {
		t.Errorf("a click opens %s, want %s", got, web.ID)
	}
}

func TestABurstBecomesOneSummary(t *testing.T) {
	s, _ := startWith(t)
	var rows []agent.Agent
	sounds := 0
	for i := range 7 {
		rows = append(rows, waiting(fmt.Sprint("a", i), "ls"))
		if s.after(100*time.Millisecond, rows...)[0].sound != "" {
			sounds++
		}
	}
	s.shows("7 agents need you: • a0 · shop — ls\n• a1 · shop — ls\n• a2 · shop — ls\n• a3 · shop — ls\n• a4 · shop — ls\nand 2 more")
	if sounds != 1 {
		t.Errorf("%d sounds, want 1", sounds)
	}
	s.see(append(rows, waiting("late", "ls"))...)
	if len(s.showing) != 2 {
		t.Errorf("a wait after the burst has no alert of its own: %v", s.showing)
	}
}

func TestIdenticalErrorsShareAnAlertUntilSeen(t *testing.T) {
	s, _ := startWith(t)
	api, web, docs := failed("api", "API Error: 529"), failed("web", "API Error: 529"), failed("docs", "Please log in")
	s.see(api)
	s.see(api, web, docs)
	s.shows("2 agents failed: API Error: 529\n• api · shop\n• web · shop", "docs · shop: Failed:\nPlease log in")

	api.Group, web.Group = agent.GroupIdle, agent.GroupIdle
	docs.Detail = "Please log in again"
	s.posted(s.see(api, web, docs), "silent")
	s.shows("docs · shop: Failed:\nPlease log in again")
}

func TestManyDifferentErrorsMakeFourAlerts(t *testing.T) {
	s, _ := startWith(t)
	s.see(failed("a", "1"), failed("b", "2"), failed("c", "3"), failed("d", "4"), failed("e", "5"))
	s.shows("2 more agents failed: • d · shop — 4\n• e · shop — 5", "a · shop: Failed:\n1", "b · shop: Failed:\n2", "c · shop: Failed:\n3")
}

func TestAJobThatFailsWhileAliveKeepsItsAlertWhenItsProcessEnds(t *testing.T) {
	s, _ := startWith(t)
	job := failed("job", "API Error: 400")
	job.Group, job.Local.Job = agent.GroupFinished, &agent.Job{}
	s.posted(s.see(job), "sound")
	job.PID = 0
	s.see(job)
	s.shows("job · shop: Failed:\nAPI Error: 400")
}

func TestLongTurnsShareOneQuietBanner(t *testing.T) {
	s, _ := startWith(t)
	api, web := done("api", longTurn), done("web", time.Hour)
	s.posted(s.see(api), "silent")
	s.shows("api · shop: Finished:\nAll green.")
	s.posted(s.see(api, web), "silent")
	s.shows("2 agents finished: • api · shop\n• web · shop")
	s.see(row("api", agent.Idle, agent.GroupIdle, ""), row("web", agent.Idle, agent.GroupIdle, ""))
	s.shows()
}

func TestAPauseClearsTheScreenAndResumingSummarises(t *testing.T) {
	s, _ := startWith(t)
	api, web, docs := waiting("api", "ls"), waiting("web", ""), done("docs", time.Hour)
	s.see(api)
	s.paused = true
	s.posted(s.see(api, web, docs))
	s.shows()
	s.paused = false
	s.posted(s.see(api, web, docs), "sound")
	s.shows("2 agents need you: • api · shop — ls\n• web · shop")
}

func TestTheSettingsChooseEventsAndSound(t *testing.T) {
	s, _ := startWith(t)
	api, muted := waiting("api", "make"), waiting("bot", "make")
	muted.Muted = true
	s.rules.settings.Sound = false
	s.posted(s.see(api, muted), "silent")
	s.rules.settings.Events = []agent.State{agent.Failed}
	s.posted(s.see(api, muted))
	s.shows()
}

func TestQuietHoursHoldAWaitUntilTheyEnd(t *testing.T) {
	s, _ := startWith(t)
	s.rules.settings.Quiet = config.Hours{From: 22 * 60, To: 9*60 + 30}
	api := waiting("api", "make")
	s.posted(s.after(29*time.Minute+40*time.Second, api))
	nap := s.rules.due.Sub(s.now)
	if nap != 20*time.Second {
		t.Fatalf("would wake in %v", nap)
	}
	s.posted(s.after(nap, api), "sound")
	s.see()
	if !s.rules.due.IsZero() {
		t.Error("a timer runs with nothing to tell")
	}
}

func TestATakeoverBringsAlertsBackSilentlyAndMissesNone(t *testing.T) {
	told, answered := waiting("api", "make"), waiting("web", "make")
	told.Since = morning
	s := newScreen(t)
	s.rules.fromHandover = agent.Snapshot{Agents: []agent.Agent{told, answered}}
	s.rules.settings.Remind = 10 * time.Minute
	answered.WaitID = "second"
	posts := s.after(0, told, answered)
	if len(posts) != 2 || posts[0].opens != told.ID || posts[0].sound != "" || posts[1].opens != answered.ID || posts[1].sound == "" {
		t.Fatalf("posted %+v", posts)
	}
	s.posted(s.see(told))
	s.posted(s.after(10*time.Minute, told), "sound")
}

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

func TestAWaitThatComesBackIntoSightIsNotToldAgain(t *testing.T) {
	for _, state := range []agent.State{agent.Unknown, agent.Stopped} {
		s, _ := startWith(t)
		api := waiting("api", "make")
		s.posted(s.see(api), "sound")
		s.see(row("api", state, agent.GroupIdle, ""))
		s.now = s.now.Add(unknownGrace)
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

func TestADroppedLinkRepeatsNoAlertAndLosesNoNewOne(t *testing.T) {
	asks, finished := waiting("api", "Bash: make"), done("web", time.Hour)
	asks.Machine, finished.Machine = "box", "box"
	stale := func(a agent.Agent) agent.Agent {
		a.State, a.Group, a.WaitID, a.Local.Remote.Stale = agent.Unknown, agent.GroupIdle, "", true
		return a
	}
	s, _ := startWith(t)
	s.see(asks, finished)
	s.shows("api · shop · box: Needs approval:\nBash: make", "web · shop · box: Finished:\nAll green.")
	s.see(stale(asks), stale(finished))
	s.shows()
	s.posted(s.see(asks, finished))
	s.see(stale(asks))
	asks.WaitID = "second"
	s.posted(s.see(asks), "sound")
}

func pending(name string) agent.Agent {
	a := working(name)
	a.Pending.On = agent.OnTask
	return a
}

func TestWorkThatWasPendingEarnsOneFinishHoweverShortItsLastTurn(t *testing.T) {
	s, _ := startWith(t, pending("api"))
	s.posted(s.see(working("api")))
	s.posted(s.see(pending("api")))
	s.posted(s.see(row("api", agent.Idle, agent.GroupIdle, "")))
	s.posted(s.after(time.Second, working("api")))
	s.posted(s.see(withFocus(done("api", time.Second), agent.FocusPending)))
	s.posted(s.see(done("api", time.Second)), "silent")
	s.posted(s.see(done("api", time.Second)))

	s.see(working("api"))
	s.posted(s.see(done("api", time.Second)))
}

func TestPendingWorkThatWasInterruptedEarnsTheNextTurnNothing(t *testing.T) {
	s, _ := startWith(t, pending("api"))
	s.see(row("api", agent.Idle, agent.GroupIdle, ""))
	s.see(working("api"))
	s.posted(s.see(done("api", time.Second)))
}

func TestATeammatesPromptAlertsAndItsOutcomeDoesNot(t *testing.T) {
	s, _ := startWith(t)
	asks, ends := waiting("tester", "Bash: make"), done("tester", time.Hour)
	asks.Parent, ends.Parent = "lead", "lead"
	s.posted(s.see(asks), "sound")
	s.posted(s.see(ends))
	s.shows()
}

func TestASecretIsMaskedAndItsCommandGetsNoAllow(t *testing.T) {
	s, _ := startWith(t)
	api := waiting("api", "Bash: TOKEN=hunter2 make")
	api.Title, api.AcceptsInput = "Use --password hunter2", true
	api.Local.Call = agent.Call{ID: "call", Text: "TOKEN=hunter2 make", Command: true}
	buttons := s.see(api)[0].buttons()
	s.shows("api · shop · Use --password ••••: Needs approval:\nBash: TOKEN=•••• make")
	if len(buttons) != 2 || buttons[1].label != "Deny" {
		t.Errorf("got %+v", buttons)
	}
}
