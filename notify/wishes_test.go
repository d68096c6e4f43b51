package notify

import (
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
)

func TestTheSettingsChooseEventsAndSound(t *testing.T) {
	s, _ := startWith(t)
	api, muted := waiting("api", "make"), waiting("bot", "make")
	muted.Muted = true
	s.rules.wishes.Sound = false
	s.posted(s.see(api, muted), "silent")
	s.rules.wishes.Events = []agent.State{agent.Failed}
	s.posted(s.see(api, muted))
	s.shows()
}

func TestQuietHoursHoldAWaitUntilTheyEnd(t *testing.T) {
	s, _ := startWith(t)
	s.rules.wishes.Quiet = config.Hours{From: 22 * 60, To: 9*60 + 30}
	api := waiting("api", "make")
	s.posted(s.after(29*time.Minute+40*time.Second, api))
	nap := s.rules.due.Sub(s.now)
	if nap != 20*time.Second {
		t.Fatalf("would wake in %v", nap)
	}
	s.posted(s.after(nap, api), "sound")
	if s.see(); !s.rules.due.IsZero() {
		t.Error("a timer runs with nothing to tell")
	}
}

func TestAWaitGetsOneReminderWhenThePersonIsAway(t *testing.T) {
	s, _ := startWith(t)
	s.rules.wishes.Remind = 10 * time.Minute
	api := waiting("api", "make")
	watched := api
	watched.Local.Focus = agent.FocusOn
	s.posted(s.see(api), "sound")
	s.posted(s.after(9*time.Minute, api))
	s.posted(s.see(watched))
	s.posted(s.see(api), "sound")
	s.posted(s.after(time.Hour, api))
}

func TestATakeoverRepeatsNoWaitAndMissesNone(t *testing.T) {
	told, answered := waiting("api", "make"), waiting("web", "make")
	told.Since = morning
	s := newScreen(t)
	s.rules.told = agent.Snapshot{Agents: []agent.Agent{told, answered}}
	s.rules.wishes.Remind = 10 * time.Minute
	answered.WaitID = "second"
	posts := s.after(0, told, answered)
	if len(posts) != 1 || posts[0].opens != answered.ID {
		t.Fatalf("posted %+v", posts)
	}
	s.posted(s.see(told))
	s.posted(s.after(10*time.Minute, told), "sound")
}
