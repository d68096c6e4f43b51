package notify

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/store/config"
)

// reminding starts with the default settings, where newScreen has reminders off.
func reminding(t *testing.T, rows ...agent.Agent) *screen {
	s := newScreen(t)
	s.rules.settings = config.Defaults().Notify
	s.after(0, rows...)
	return s
}

// idle lets time pass with only the steps that the rules ask for, and returns the minutes at which there was news.
func (s *screen) idle(d time.Duration, rows ...agent.Agent) (minutes []int) {
	start := s.now
	end := start.Add(d)
	for !s.rules.due.IsZero() && !s.rules.due.After(end) {
		if slices.ContainsFunc(s.after(s.rules.due.Sub(s.now), rows...), func(p post) bool { return p.news }) {
			minutes = append(minutes, int(s.now.Sub(start).Minutes()))
		}
	}
	s.now = end
	return minutes
}

func (s *screen) newsAt(got []int, want ...int) {
	s.t.Helper()
	if !slices.Equal(got, want) {
		s.t.Fatalf("news after %v minutes, want %v", got, want)
	}
}

// restart goes on with new rules, which have only what the old ones stored.
func (s *screen) restart(rows ...agent.Agent) []post {
	path := filepath.Join(s.t.TempDir(), "state", "alerts.json")
	(&memoryFile{path: path}).write(s.rules.memory)
	settings := s.rules.settings
	s.rules = newRules(agent.Snapshot{})
	s.rules.settings = settings
	s.rules.memory = (&memoryFile{path: path}).read()
	clear(s.showing)
	return s.after(time.Second, rows...)
}

func questioning(name string) agent.Agent {
	a := done(name, time.Second)
	a.Asks = "Commit it?"
	return a
}

func refused(name string) agent.Agent {
	a := row(name, agent.Idle, agent.GroupNeedsYou, "")
	a.Stalled = agent.StallRefused
	return a
}

func crashed(name string) agent.Agent {
	a := row(name, agent.Lost, agent.GroupNeedsYou, "It died in mid-turn")
	a.PID = 0
	return a
}

func kept(name string) agent.Agent {
	a := row(name, agent.Idle, agent.GroupFinished, "")
	a.Kept = true
	return a
}

func looked(a agent.Agent) agent.Agent {
	a.Local.Looked = true
	return a
}

func snoozed(a agent.Agent) agent.Agent {
	a.SnoozedUntil = morning.Add(time.Hour)
	return a
}

func TestAllThatStaysIsRemindedOfFurtherAndFurtherApart(t *testing.T) {
	for _, c := range []struct {
		row    agent.Agent
		atOnce []string
		words  string
	}{
		{waiting("api", "make"), []string{"sound"}, "Needs approval:\nmake"},
		{failed("api", "Overloaded"), []string{"sound"}, "Failed:\nOverloaded"},
		{crashed("api"), []string{"sound"}, "Ended unexpectedly:\nIt died in mid-turn"},
		{questioning("api"), []string{"sound"}, "Finished, and asks:\nCommit it?"},
		{looked(failed("api", "Overloaded")), nil, "Failed:\nOverloaded"},
		{refused("api"), nil, "Was refused, and awaits an instruction"},
		{kept("api"), nil, "Kept"},
	} {
		s := reminding(t)
		s.posted(append(s.see(c.row), s.after(detailGrace, c.row)...), c.atOnce...)
		s.after(-detailGrace, c.row)
		s.newsAt(s.idle(70*time.Minute, c.row), 5, 20, 65)
		s.shows("api · shop: Reminder · " + c.words)
		s.see(working("api"))
		s.shows()
		if !s.rules.due.IsZero() || len(s.rules.memory.Reminders) > 0 {
			t.Errorf("%s: a timer or a memory is left", c.words)
		}
	}
}

func TestRemindersComeAtLeastDailyUnlessTheFirstIntervalIsLonger(t *testing.T) {
	for first, want := range map[time.Duration]time.Duration{time.Minute: longestInterval, 2 * longestInterval: 2 * longestInterval} {
		if got := (&rules{settings: config.Notify{Remind: first}}).interval(1000); got != want {
			t.Errorf("%v grows to %v", first, got)
		}
	}
}

func TestAPlainFinishGetsNoReminderAndZeroMeansNever(t *testing.T) {
	s := reminding(t)
	s.see(done("api", time.Hour))
	s.newsAt(s.idle(time.Hour, done("api", time.Hour)))
	s.rules.settings.Remind = 0
	s.see(waiting("api", "make"))
	s.newsAt(s.idle(time.Hour, waiting("api", "make")))
}

func TestRemindersShareOneBanner(t *testing.T) {
	s := reminding(t)
	api, web, docs := waiting("api", "make"), failed("web", "Overloaded"), waiting("docs", "ls")
	s.see(web)
	s.see(api, web)
	s.after(3*time.Minute, api, docs, web)
	s.newsAt(s.idle(2*time.Minute, api, docs, web), 1)
	s.shows("2 agents still need you: • api · shop — Needs approval: make\n• web · shop — Failed: Overloaded", "docs · shop: Needs approval:\nls")
	s.newsAt(s.idle(4*time.Minute, api, docs, web), 3)
	if len(s.showing) != 1 {
		t.Errorf("showing %v", s.showing)
	}
}

func TestALookTakesAFailuresAlertAwayUntilItsReminder(t *testing.T) {
	s := reminding(t)
	api := failed("api", "Overloaded")
	s.see(api)
	api = looked(api)
	s.see(api)
	s.shows()
	s.newsAt(s.idle(10*time.Minute, api), 4)
	s.see(withFocus(api, agent.FocusOn))
	s.shows()
}

func TestASnoozedRowIsSilentAndThenAlertsWhateverItIs(t *testing.T) {
	for _, a := range []agent.Agent{waiting("api", "make"), looked(failed("api", "Overloaded")), refused("api"), done("api", time.Second)} {
		a.Detail = "something"
		s := reminding(t)
		s.see(a)
		s.posted(s.see(snoozed(a)))
		s.newsAt(s.idle(time.Hour, snoozed(a)))
		s.shows()
		if posts := s.see(a); len(posts) != 1 || !posts[0].news {
			t.Errorf("after the snooze of %s came %+v", a.State, posts)
		}
	}
}

func TestRemindersKeepTheirPaceOverARestartWithoutAPile(t *testing.T) {
	s := reminding(t)
	rows := []agent.Agent{waiting("api", "make"), failed("web", "Overloaded"), refused("docs")}
	s.see(rows...)
	s.newsAt(s.idle(21*time.Minute, rows...), 5, 20)
	s.posted(s.restart(rows...), "sound")
	s.newsAt(s.idle(time.Hour, rows...), 43)

	s.now = s.now.Add(12 * time.Hour)
	s.posted(s.restart(rows...), "sound")
	s.newsAt(s.idle(time.Hour, rows...), 5)
	if len(s.showing) != 1 {
		t.Errorf("showing %v", s.showing)
	}
}

func TestEachKindHasItsSound(t *testing.T) {
	s := reminding(t)
	s.rules.settings.Sounds = map[config.Alert]config.Sound{config.AlertDone: "chime", config.AlertFailed: config.NoSound, config.AlertReminder: "bell"}
	web := failed("web", "Overloaded")
	var got []config.Sound
	for _, p := range slices.Concat(s.see(done("api", time.Hour)), s.see(waiting("api", "make")), s.see(web), s.after(time.Hour, web)) {
		got = append(got, p.sound)
	}
	if want := []config.Sound{"chime", config.DefaultSound, config.NoSound, "bell"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever happened before: no reminder comes when it must not, no need is in two alerts, and none is dropped.
func TestNoNeedIsDroppedOrRemindedOfOutOfTurn(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		s := reminding(t)
		rows := make([]agent.Agent, len(names))
		for i, name := range names {
			rows[i] = working(name)
		}
		mentions := func(a alert, row agent.Agent) bool { return strings.Contains(a.title+a.body, row.Name+" · ") }
		for step := range 60 {
			i := random.IntN(len(rows))
			name := names[i]
			switch random.IntN(12) {
			case 0:
				s.paused = random.IntN(3) == 0
			case 1:
				s.presence = []desktop.Presence{{}, {}, {Locked: true}, {Idle: time.Hour}}[random.IntN(4)]
			case 2:
				rows[i].Muted = !rows[i].Muted
			case 3:
				rows[i] = snoozed(rows[i])
			case 4:
				rows[i].SnoozedUntil = time.Time{}
			case 5:
				rows[i].Local.Focus = []agent.Focus{agent.FocusAway, agent.FocusOn}[random.IntN(2)]
			case 6:
				s.restart(rows...)
			default:
				rows[i] = []agent.Agent{
					waiting(name, "make"), failed(name, "Overloaded"), crashed(name), questioning(name), refused(name), kept(name), done(name, time.Hour), working(name),
				}[random.IntN(8)]
				rows[i].WaitID = fmt.Sprint(step)
				rows[i].Since = s.now
				rows[i].Local.Finished = s.now
			}
			before := map[agent.ID]reminded{}
			maps.Copy(before, s.rules.memory.Reminders)
			posts := s.after(answerLife+time.Duration(random.IntN(400))*time.Second, rows...)
			if s.paused && len(posts)+len(s.showing) > 0 {
				t.Fatalf("seed %d, step %d: alerts during a pause", seed, step)
			}
			for _, row := range rows {
				last := s.rules.memory.Reminders[row.ID]
				barred := s.paused || s.presence != desktop.Presence{} || lookingAt(row) || !row.Outstanding() || !stays(row)
				tooSoon := before[row.ID].alertKey == last.alertKey && s.now.Sub(before[row.ID].At) < 5*time.Minute
				if last.At.Equal(s.now) && (barred || tooSoon) {
					t.Fatalf("seed %d, step %d: a reminder of %+v", seed, step, row)
				}
				alerts := len(slices.DeleteFunc(slices.Collect(maps.Values(s.showing)), func(a alert) bool { return !mentions(a, row) }))
				if alerts > 1 || alerts == 1 && !row.Outstanding() {
					t.Fatalf("seed %d, step %d: %d alerts of %+v", seed, step, alerts, row)
				}
			}
		}
		s.paused = false
		s.presence = desktop.Presence{}
		for i := range rows {
			rows[i].Local.Focus = agent.FocusAway
		}
		s.see(rows...)
		from := s.now
		s.after(longestInterval, rows...)
		for _, row := range rows {
			if row.Outstanding() && stays(row) && (s.rules.memory.Reminders[row.ID].At.Before(from) || !mentions(s.showing[reminderTag], row)) {
				t.Fatalf("seed %d: %+v was dropped", seed, row)
			}
		}
	}
}

func TestAnOldDormantJobGetsRemindersOnlyIfItIsKept(t *testing.T) {
	job := questioning("job")
	job.Place.Kind = agent.PlaceBackground
	job.PID = 0
	s := reminding(t, job)
	s.newsAt(s.idle(time.Hour, job))
	job.Kept = true
	s = reminding(t, job)
	s.newsAt(s.idle(6*time.Minute, job), 5)
}
