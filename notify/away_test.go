package notify

import (
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
)

func TestTheSystemIsAskedOnlyWhenTheAnswerMatters(t *testing.T) {
	s := reminding(t, working("api"))
	s.see(working("api"))
	if s.asked != 0 || !s.rules.due.IsZero() {
		t.Errorf("with no need: %d questions, and a timer at %v", s.asked, s.rules.due)
	}
	s.see(waiting("api", "make"))
	s.idle(30*time.Minute, waiting("api", "make"))
	if s.asked != 3 {
		t.Errorf("%d questions for one alert and two reminders", s.asked)
	}
	s.presence.Locked = true
	s.idle(time.Hour, waiting("api", "make"))
	s.see(working("api"))
	if !s.rules.due.IsZero() {
		t.Error("a timer runs after the need was met")
	}
}

func TestAnAbsenceEndsInOneSummary(t *testing.T) {
	s := reminding(t)
	old, api, web, docs, bot := waiting("old", "ls"), waiting("api", "make"), failed("web", "Overloaded"), done("docs", time.Second), crashed("bot")
	docs.Receipt = agent.Receipt{Files: 2, Added: 5}
	s.see(old)
	s.presence.Locked = true
	s.posted(s.see(old, api), "sound")
	s.newsAt(s.idle(time.Hour, old, api))
	s.posted(s.see(old, api, web), "sound")
	rows := []agent.Agent{old, api, web, docs, bot}
	s.posted(s.see(rows...), "reworded")
	if len(s.showing) != 2 {
		t.Errorf("a pile: %v", s.showing)
	}

	s.presence.Locked = false
	s.newsAt(s.idle(4*time.Minute, rows...), 0)
	s.shows("While you were away: 2 need you, 1 failed, 1 was lost, 1 finished: • old · shop — Needs approval: ls\n• api · shop — Needs approval: make\n" +
		"• web · shop — Failed: Overloaded\n• bot · shop — Ended unexpectedly: It died in mid-turn\n• docs · shop — Finished · 2 files +5 −0: All green.")
	s.posted(s.see(append(rows, waiting("new", "ls"))...), "sound")
	if _, own := s.showing[tag("wait-"+agent.NewID("new"))]; !own {
		t.Errorf("a wait after the return has no alert of its own: %v", s.showing)
	}
}

func TestAFinishSoonAfterThePersonLeftIsToldAgainWhenTheyAreBack(t *testing.T) {
	s := reminding(t)
	api := done("api", time.Hour)
	s.presence = desktop.Presence{Idle: time.Minute}
	s.posted(s.see(api), "silent")
	s.presence = desktop.Presence{Idle: desktop.AwayAfter}
	s.newsAt(s.idle(time.Hour, api))
	s.presence = desktop.Presence{}
	s.newsAt(s.idle(time.Hour, api), 0)
	s.shows("api · shop: While you were away · Finished:\nAll green.")
}

func TestSomeoneWhoIsOnlyIdleStillHearsOfEachNeed(t *testing.T) {
	s := reminding(t)
	s.presence.Idle = time.Hour
	var rows []agent.Agent
	for _, name := range names {
		rows = append(rows, waiting(name, "make"))
		s.posted(s.see(rows...), "sound")
	}
	if len(s.showing) != 1 {
		t.Errorf("a pile: %v", s.showing)
	}
}

func TestWhatOtherMachinesDidDuringASleepIsSummarised(t *testing.T) {
	s := reminding(t)
	api, web := waiting("api", "make"), failed("web", "Overloaded")
	api.Since, web.Since = morning.Add(time.Hour), morning.Add(2*time.Hour)
	s.rules.presence.slept(s.now)
	s.presence.Locked = true
	s.after(8 * time.Hour)
	s.after(20*time.Second, api, web)
	s.presence.Locked = false
	s.newsAt(s.idle(time.Minute, api, web), 0)
	s.shows("While you were away: 1 needs you, 1 failed: • api · shop — Needs approval: make\n• web · shop — Failed: Overloaded")
}

func TestALongAbsenceIsSeldomAskedAbout(t *testing.T) {
	s := reminding(t)
	api := waiting("api", "make")
	s.presence.Locked = true
	s.see(api)
	s.idle(time.Hour, api)
	s.asked = 0
	s.idle(time.Hour, api)
	if s.asked != 120 {
		t.Errorf("%d questions in the second hour", s.asked)
	}
}
