package notify

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
)

// A shared alert names every agent in a world this small, so the text says who has been told.
var names = [listedAgents]string{"ant", "bee", "cat", "dog", "eel"}

func TestEachWaitAlertsOnceAndIsAlwaysWithdrawn(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows := make([]agent.Agent, len(names))
		for i, name := range names {
			rows[i] = working(name)
		}
		s, _ := startWith(t)
		told := map[string]bool{}
		for step := range 80 {
			// Several changes in one step are snapshots that were skipped.
			for change := range 1 + random.IntN(4) {
				i := random.IntN(len(rows))
				rows[i] = mutate(random, rows[i], fmt.Sprint(step, "-", change), s.now)
			}
			if random.IntN(15) == 0 {
				s.paused = !s.paused
				clear(told)
			}
			listed := slices.DeleteFunc(slices.Clone(rows), func(a agent.Agent) bool { return a.State == agent.Lost })
			posts := s.after(time.Duration(random.IntN(3000))*time.Millisecond, listed...)
			if err := checkWaits(s, rows, posts, told); err != nil {
				t.Fatalf("seed %d, step %d: %v\nposts %+v\nshowing %+v", seed, step, err, posts, s.showing)
			}
		}
		s.see()
		s.shows()
	}
}

func mutate(random *rand.Rand, a agent.Agent, unique string, now time.Time) agent.Agent {
	switch random.IntN(8) {
	case 0, 1, 2:
		a = waiting(a.Name, "Bash: ls")
		a.WaitID = unique
	case 3:
		a = []agent.Agent{failed(a.Name, "Overloaded"), done(a.Name, time.Minute)}[random.IntN(2)]
		a.Local.Finished = now
	case 4:
		a = working(a.Name)
	case 5:
		a.Detail = unique
	case 6:
		// It leaves the list.
		a = agent.Agent{Name: a.Name, State: agent.Lost}
	}
	return withFocus(a, []agent.Focus{agent.FocusAway, agent.FocusAway, agent.FocusPending, agent.FocusOn}[random.IntN(4)])
}

// checkWaits holds one step to the promises; told is the waits that have had their alert.
func checkWaits(s *screen, rows []agent.Agent, posts []post, told map[string]bool) error {
	if s.paused {
		if len(posts)+len(s.showing) > 0 {
			return errors.New("alerts during a pause")
		}
		return nil
	}
	mentions := func(a alert, row agent.Agent) bool { return strings.Contains(a.title+a.body, row.Name+" · ") }
	pending := slices.ContainsFunc(rows, func(row agent.Agent) bool { return row.Local.Focus == agent.FocusPending })
	var due []agent.Agent
	for _, row := range rows {
		if row.State == agent.Waiting && row.Local.Focus == agent.FocusAway && !told[row.WaitID] {
			if slices.ContainsFunc(posts, func(p post) bool { return p.news && mentions(p.alert, row) }) {
				told[row.WaitID] = true
				due = append(due, row)
			} else if !pending {
				return fmt.Errorf("%s waits with no alert", row.Name)
			}
		}
		waits, others := 0, 0
		for _, a := range s.showing {
			if mentions(a, row) && a.kind == kindWait {
				waits++
			} else if mentions(a, row) {
				others++
			}
		}
		if open := told[row.WaitID]; waits > 1 || (waits == 1) != open {
			return fmt.Errorf("%s (%s) is in %d alerts of a wait", row.Name, row.State, waits)
		}
		if others > 1 || others == 1 && row.State != agent.Failed && row.State != agent.Done {
			return fmt.Errorf("%s (%s) is in %d alerts of an outcome", row.Name, row.State, others)
		}
	}
	for _, p := range posts {
		if p.kind == kindWait && (p.news || p.sound != "") && !slices.ContainsFunc(due, func(row agent.Agent) bool { return mentions(p.alert, row) }) {
			return fmt.Errorf("%q was repeated", p.title)
		}
	}
	return nil
}
