package tray

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
)

// desk serves a fake tray on a fake clock.
type desk struct {
	*fakeTray
	snapshots chan agent.Snapshot
	did       chan string
}

func atDesk(t *testing.T, story func(d desk)) {
	synctest.Test(t, func(t *testing.T) {
		d := desk{&fakeTray{t: t}, make(chan agent.Snapshot), make(chan string)}
		go serve(t.Context(), d.fakeTray, d.snapshots, Actions{
			Open:   func(id agent.ID) { d.did <- "open " + string(id) },
			Prompt: approvalOf,
			Answer: func(id agent.ID, fingerprint string, option int) {
				d.did <- fmt.Sprintf("answer %s %s %d", id, fingerprint, option)
			},
			MarkAllSeen: func() { d.did <- "seen" },
			Pause:       func(span time.Duration) { d.did <- fmt.Sprint("pause ", span) },
			Resume:      func() { d.did <- "resume" },
			Quit:        func() { d.did <- "quit" },
			Tell:        func(title, _ string) { d.did <- title },
		})
		story(d)
	})
}

func (d desk) show(s agent.Snapshot) {
	d.snapshots <- s
	synctest.Wait()
}

func (d desk) click(i *fakeItem, want string) {
	d.t.Helper()
	i.clicks <- struct{}{}
	got := "nothing"
	synctest.Wait()
	select {
	case got = <-d.did:
	default:
	}
	if got != want {
		d.t.Errorf("the click did %q, want %q", got, want)
	}
}

func TestEachItemDoesWhatItSays(t *testing.T) {
	atDesk(t, func(d desk) {
		s := list(append(idlers(30), row("docs", agent.Done, agent.GroupFinished), row("old", agent.Stopped, agent.GroupEarlier))...)
		s.Problems = []agent.Problem{{Source: "tmux", Message: "hung"}}
		d.show(s)
		for label, want := range map[string]string{
			"docs · shop": "open docs", "a29": "open a29", "old": "open old", "hung": "Problem with tmux", "Mark all seen": "seen",
			"For an hour": "pause 1h0m0s", "Until resumed": "pause 0s", "Quit": "quit", "Finished": "nothing", "Earlier": "nothing",
		} {
			d.click(d.find(label), want)
		}
		s.Paused = true
		d.show(s)
		d.click(d.find("Resume"), "resume")
	})
}

func TestAClickNeverGoesToWhatJustSlidUnderThePointer(t *testing.T) {
	atDesk(t, func(d desk) {
		d.show(list(idle("api"), idle("web"), idle("docs")))
		api, web, docs := d.find("api"), d.find("web"), d.find("docs")

		d.show(list(waiting("api"), waiting("docs")))
		d.click(web, menuChanged)
		d.click(docs, "nothing")
		d.click(api, "open api")

		time.Sleep(reactionTime)
		d.click(web, "open docs")

		d.show(list(idlers(12)...))
		time.Sleep(reactionTime)
		d.show(list(idlers(1)...))
		d.click(d.find("Quit"), menuChanged)
	})
}

func TestASlowActionDoesNotHoldUpTheMenu(t *testing.T) {
	atDesk(t, func(d desk) {
		d.show(list(idle("api")))
		d.find("api").clicks <- struct{}{}
		synctest.Wait()
		d.show(list(idle("web")))
		d.find("web")
		<-d.did
	})
}

func TestOnlyWhatChangedIsEdited(t *testing.T) {
	atDesk(t, func(d desk) {
		rows := idlers(10)
		d.show(list(rows...))
		before, _ := d.counts()
		d.show(list(rows...))
		rows[4].Detail = "Hello."
		d.show(list(rows...))
		if after, _ := d.counts(); after != before+1 {
			d.t.Errorf("%d edits for one changed label", after-before)
		}
	})
}

func TestAgesCostOneWakeUpAMinuteAndAnEmptyListNone(t *testing.T) {
	atDesk(t, func(d desk) {
		api := idle("api")
		api.Since = time.Now()
		d.show(list(api))
		time.Sleep(10*time.Minute + time.Second)
		d.find("api · shop · 10m")
		d.show(list())
		time.Sleep(time.Hour)
		if _, draws := d.counts(); draws != 12 {
			d.t.Errorf("%d draws, want one for each of 2 snapshots and 10 minutes", draws)
		}
	})
}

func TestACrowdsAgesAreRedrawnEveryFiveMinutes(t *testing.T) {
	atDesk(t, func(d desk) {
		d.show(list(idlers(26)...))
		time.Sleep(10*time.Minute + time.Second)
		if _, draws := d.counts(); draws != 3 {
			d.t.Errorf("%d draws, want one for the snapshot and 2 for the ages", draws)
		}
	})
}

func TestAnEditedMenuEqualsAFreshOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	groups := []agent.Group{agent.GroupNeedsYou, agent.GroupFinished, agent.GroupWorking, agent.GroupIdle, agent.GroupEarlier}
	tray := &fakeTray{t: t}
	v := newView(t.Context(), tray)
	for range 100 {
		s := agent.Snapshot{Paused: random.IntN(3) == 0, Problems: make([]agent.Problem, random.IntN(5))}
		for i := range random.IntN(1 + random.IntN(80)) {
			s.Agents = append(s.Agents, row(fmt.Sprint("a", i), agent.States()[random.IntN(8)], groups[random.IntN(len(groups))]))
		}
		v.draw(render(s, nil, noon), noon)
		sameLines(t, tray.lines(), drawn(t, s)...)
		if t.Failed() {
			return
		}
	}
}
