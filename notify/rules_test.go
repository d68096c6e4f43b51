package notify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
)

var morning = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// screen runs the rules on a fake clock, and keeps what they leave showing.
type screen struct {
	t       *testing.T
	rules   rules
	now     time.Time
	paused  bool
	showing map[key]alert
}

func newScreen(t *testing.T) *screen {
	return &screen{t: t, rules: rules{wishes: config.Defaults().Notify}, now: morning, showing: map[key]alert{}}
}

func startWith(t *testing.T, rows ...agent.Agent) (*screen, []post) {
	s := newScreen(t)
	return s, s.after(0, rows...)
}

func (s *screen) after(d time.Duration, rows ...agent.Agent) []post {
	s.now = s.now.Add(d)
	posts, withdrawn := s.rules.step(agent.Snapshot{Agents: rows, Paused: s.paused}, s.now)
	for _, k := range withdrawn {
		delete(s.showing, k)
	}
	for _, p := range posts {
		s.showing[p.key] = p.alert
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
	if slices.Sort(got); !slices.Equal(got, want) {
		s.t.Fatalf("showing %q, want %q", got, want)
	}
}

// posted takes the manner of each post: "sound", "silent" or "reworded".
func (s *screen) posted(posts []post, want ...string) {
	s.t.Helper()
	var got []string
	for _, p := range posts {
		got = append(got, map[[2]bool]string{{true, true}: "sound", {true, false}: "silent", {false, false}: "reworded"}[[2]bool{p.news, p.sound}])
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

func gazed(a agent.Agent, gaze agent.Focus) agent.Agent {
	a.Local.Focus = gaze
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
	s.posted(s.see(gazed(api, agent.FocusPending)))
	s.posted(s.see(gazed(api, agent.FocusOn)))
	s.posted(s.see(api), "sound")
	s.posted(s.see(gazed(api, agent.FocusOn)))
	s.posted(s.see(api))
}

func TestAnAlertIsTakenBackIfThePersonWasLookingAllAlong(t *testing.T) {
	s, _ := startWith(t)
	api := waiting("api", "Bash: make")
	s.posted(s.see(api), "sound")
	s.posted(s.see(gazed(api, agent.FocusAllAlong)))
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
	child, headless, hidden := waiting("child", "x"), waiting("script", "x"), waiting("hidden", "x")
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
	s, posts := startWith(t, gazed(api, agent.FocusPending), gazed(web, agent.FocusPending), old, broken)
	s.posted(posts)
	s.posted(s.after(time.Millisecond, api, gazed(web, agent.FocusPending), old, broken))
	s.posted(s.after(time.Millisecond, api, web, old, broken), "sound")
	s.shows("2 agents need you: • api · shop — Bash: make\n• web · shop — Edit: app.css")

	s.posted(s.see(web, old, broken), "reworded")
	s.shows("web · shop: Needs approval:\nEdit: app.css")
	if got := s.showing[summaryKey].opens; got != web.ID {
		t.Errorf("a click opens %s, want %s", got, web.ID)
	}
}

func TestABurstBecomesOneSummary(t *testing.T) {
	s, _ := startWith(t)
	var rows []agent.Agent
	sounds := 0
	for i := range 7 {
		rows = append(rows, waiting(fmt.Sprint("a", i), "ls"))
		if s.after(100*time.Millisecond, rows...)[0].sound {
			sounds++
		}
	}
	s.shows("7 agents need you: • a0 · shop — ls\n• a1 · shop — ls\n• a2 · shop — ls\n• a3 · shop — ls\n• a4 · shop — ls\nand 2 more")
	if sounds != 1 {
		t.Errorf("%d sounds, want 1", sounds)
	}
	if s.see(append(rows, waiting("late", "ls"))...); len(s.showing) != 2 {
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

func TestAlertsAreShortAndClean(t *testing.T) {
	a := waiting("api", "Bash: echo \x1b[31m\xff\x00"+strings.Repeat("é", 2000))
	a.Title, a.Account = "Fix\nthe login", "work"
	got := compose("k", kindWait, []agent.Agent{a})
	if got.title != "Fix the login · shop · work" {
		t.Errorf("title %q", got.title)
	}
	if !strings.HasPrefix(got.body, "Needs approval:\nBash: echo [31m\uFFFDéé") || !strings.HasSuffix(got.body, "é…") || len(got.body) > 700 {
		t.Errorf("body %q", got.body)
	}
}
