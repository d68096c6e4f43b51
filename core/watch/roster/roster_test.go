package roster

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// stage is a roster with its state file and its clock.
type stage struct {
	*testing.T
	Roster
	stored state.State
	now    time.Time
}

func newStage(t *testing.T) *stage {
	return &stage{T: t, stored: state.State{FirstRun: noon.Add(-48 * time.Hour), LastingSince: noon.Add(-48 * time.Hour)}, now: noon}
}

func session(id agent.ID, state agent.State, age time.Duration) harness.Sighting {
	return harness.Sighting{
		Agent:   agent.Agent{ID: id, State: state, Since: noon.Add(-age), PID: 1, Place: agent.Place{Kind: agent.PlaceTerminal}},
		Started: noon.Add(-age),
	}
}

func job(id agent.ID, state agent.State, age time.Duration, pid int) harness.Sighting {
	s := session(id, state, age)
	s.Place.Kind = agent.PlaceBackground
	s.PID = pid
	return s
}

// expect wants the visible rows to read as "id state group", in order.
func (s *stage) expect(want ...string) {
	s.Helper()
	list, _ := s.List(s.now, &s.stored)
	var got []string
	for _, a := range (agent.Snapshot{Agents: list}).Visible().Agents {
		got = append(got, fmt.Sprint(a.ID, " ", a.State, " ", a.Group))
	}
	if !slices.Equal(got, want) {
		s.Fatalf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (s *stage) sight(sightings ...harness.Sighting) { s.Update(s.now, sightings, nil) }

func TestTheOrderOfTheList(t *testing.T) {
	s := newStage(t)
	s.stored.See(noon, "seen-failure", "seen-turn")
	s.sight(
		job("stopped", agent.Stopped, time.Hour, 0), job("failed-job", agent.Failed, 2*time.Minute, 7),
		session("seen-failure", agent.Failed, time.Minute), session("unknown", agent.Unknown, time.Minute),
		session("seen-turn", agent.Done, time.Minute), session("working", agent.Working, time.Minute),
		session("done", agent.Done, time.Minute), session("failure", agent.Failed, time.Minute),
		session("short-wait", agent.Waiting, time.Minute), session("long-wait", agent.Waiting, time.Hour),
	)
	s.expect(
		"long-wait waiting needs_you", "short-wait waiting needs_you", "failure failed needs_you", "done done finished",
		"working working working", "seen-turn idle idle", "unknown unknown idle",
		"seen-failure failed idle", "failed-job failed finished", "stopped stopped earlier",
	)
}

func TestAYoungSessionShowsAfterTenSecondsOrOnceItWaits(t *testing.T) {
	s := newStage(t)
	quiet, script := session("quiet", agent.Idle, 0), session("script", agent.Working, 0)
	s.sight(quiet, script, session("asks", agent.Waiting, 0), job("job", agent.Working, 0, 7))
	s.expect("asks waiting needs_you", "job working working")
	if _, due := s.List(s.now, &s.stored); !due.Equal(noon.Add(probation)) {
		t.Errorf("next change at %v", due)
	}

	s.Update(s.now, []harness.Sighting{quiet, session("asks", agent.Working, 0)}, map[agent.ID]harness.Ending{"job": harness.Moved})
	s.expect("asks working working")
	s.now = noon.Add(probation)
	s.sight(quiet, session("asks", agent.Working, 0))
	s.expect("asks working working", "quiet idle idle")
}

func TestAnEndedAgentStaysAMinuteAndCanComeBack(t *testing.T) {
	s := newStage(t)
	a, b, c := session("a", agent.Waiting, time.Hour), session("b", agent.Idle, time.Hour), session("c", agent.Idle, time.Hour)
	s.sight(a, b, c)
	s.Update(s.now, nil, map[agent.ID]harness.Ending{"a": harness.Vanished})
	s.expect("b stopped earlier", "c stopped earlier", "a lost earlier")

	s.now = noon.Add(keepEndedFor - time.Second)
	s.stored.See(s.now, "c")
	s.sight(b)
	s.expect("b idle idle", "a lost earlier")
	s.now = noon.Add(keepEndedFor)
	s.sight(b)
	s.expect("b idle idle")
}

func TestOldJobsMakeNoGraveyard(t *testing.T) {
	s := newStage(t)
	s.stored.See(noon, "seen", "seen-but-alive")
	s.sight(
		job("fresh", agent.Done, time.Hour, 0), job("asks", agent.Waiting, 25*time.Hour, 0), job("seen", agent.Done, time.Hour, 0),
		job("day-old", agent.Done, 25*time.Hour, 0), job("before-perch", agent.Done, 49*time.Hour, 7),
		job("seen-but-alive", agent.Waiting, 2*time.Hour, 7),
	)
	s.expect(
		"asks waiting needs_you", "seen-but-alive waiting needs_you", "fresh done finished", "before-perch idle idle",
		"seen idle earlier", "day-old idle earlier",
	)
}

func TestAnAgentsTextIsMadeInert(t *testing.T) {
	s := newStage(t)
	nasty := "a\x1b[2J\n\u202eb\xff"
	sighting := session("a", agent.Idle, time.Hour)
	sighting.Name = nasty
	sighting.Title = nasty
	sighting.Detail = nasty
	sighting.Cwd = nasty
	sighting.Branch = nasty
	sighting.Place.Target = nasty
	s.sight(sighting)
	list, _ := s.List(s.now, &s.stored)
	a := list[0]
	for _, got := range []string{a.Name, a.Title, a.Detail, a.Cwd, a.Branch, a.Place.Target} {
		if got != "a[2J b\uFFFD" {
			t.Errorf("got %q", got)
		}
	}
}

func TestAnyOrderOfEventsGivesOneRowForEachLiveAgent(t *testing.T) {
	liveStates := []agent.State{agent.Waiting, agent.Failed, agent.Done, agent.Working, agent.Idle, agent.Unknown}
	for seed := range uint64(50) {
		random, s := rand.New(rand.NewPCG(seed, 0)), newStage(t)
		live, lastSighted := map[agent.ID]harness.Sighting{}, map[agent.ID]time.Time{}
		for range 100 {
			id := agent.ID(fmt.Sprint(random.IntN(6)))
			switch random.IntN(5) {
			case 0:
				delete(live, id)
			case 1:
				s.stored.See(s.now, id)
			case 2:
				s.now = s.now.Add(time.Duration(random.IntN(40)) * time.Second)
			default:
				live[id] = session(id, liveStates[random.IntN(len(liveStates))], noon.Sub(s.now))
			}
			var sightings []harness.Sighting
			for _, id := range slices.Sorted(maps.Keys(live)) {
				// Two sources may sight one agent.
				sightings, lastSighted[id] = append(sightings, slices.Repeat([]harness.Sighting{live[id]}, 1+random.IntN(2))...), s.now
			}
			random.Shuffle(len(sightings), func(i, j int) { sightings[i], sightings[j] = sightings[j], sightings[i] })
			// An ending may be told of an agent that is sighted again.
			s.Update(s.now, sightings, map[agent.ID]harness.Ending{id: []harness.Ending{"", harness.Vanished, harness.Moved}[random.IntN(3)]})

			list, _ := s.List(s.now, &s.stored)
			rows := map[agent.ID]bool{}
			for _, a := range list {
				sighting, alive := live[a.ID]
				overstayed := s.now.Sub(lastSighted[a.ID]) > keepEndedFor && !a.Outstanding()
				muffled := sighting.State == agent.Waiting && (a.Hidden || a.Group != agent.GroupNeedsYou)
				stale := alive && a.State != sighting.State && (sighting.State != agent.Done || a.State != agent.Idle)
				if rows[a.ID] || alive == a.State.Ended() || overstayed || muffled || stale {
					t.Fatalf("seed %d: wrong row %+v in %+v", seed, a, list)
				}
				rows[a.ID] = true
			}
			for id := range live {
				if !rows[id] {
					t.Fatalf("seed %d: no row for %s", seed, id)
				}
			}
		}
	}
}

func TestAYoungSessionShowsAfterASuspendOrAClockStep(t *testing.T) {
	for _, step := range []time.Duration{9 * time.Hour, -9 * time.Hour} {
		s := newStage(t)
		young := session("young", agent.Working, time.Second)
		s.sight(young)
		s.expect()
		s.now = s.now.Add(step)
		s.sight(young)
		s.expect("young working working")
	}
}

func TestARowSaysWhichRulesShapedIt(t *testing.T) {
	s := newStage(t)
	headless := session("headless", agent.Waiting, time.Hour)
	headless.Place.Kind = agent.PlaceHeadless
	s.stored.See(noon, "seen")
	s.sight(session("gone", agent.Idle, time.Hour))
	s.sight(headless, session("young", agent.Working, time.Second), session("seen", agent.Done, time.Hour), job("old", agent.Done, 25*time.Hour, 0))
	s.List(s.now, &s.stored)
	for id, want := range map[agent.ID]string{
		"headless": "no terminal", "young": "ten seconds", "seen": "you have seen it", "old": "after a day", "gone": "no longer reports it",
	} {
		if why := s.Why(id); !strings.Contains(why, want) {
			t.Errorf("%s: got %q, want %q in it", id, why, want)
		}
	}
}
