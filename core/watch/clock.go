package watch

import (
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

// clockSlack is how far ahead a time must lie to show that the clock was set back.
const clockSlack = 2 * time.Second

func ahead(t, now time.Time) bool { return t.After(now.Round(0).Add(clockSlack)) }

// rewindMarks keeps marks from before the clock was set back from covering what happens after. It reports whether it changed any.
func (w *Watcher) rewindMarks(now time.Time, list []agent.Agent) (changed bool) {
	stored := &w.memory.marks
	firstRunAhead := ahead(stored.FirstRun, now)
	for _, a := range list {
		id, since, seen := a.ID, a.Since, stored.Seen[a.ID]
		if !firstRunAhead && !ahead(seen, now) {
			continue
		}
		switch movedOn := w.movedOn(a, now); {
		case movedOn && ahead(seen, now):
			changed = true
			w.save(func(m *state.State) {
				if m.Seen[id].Equal(seen) {
					delete(m.Seen, id)
				}
			})
		case !movedOn && firstRunAhead && stored.HasSeen(a.ID, a.Since):
			w.save(func(m *state.State) { m.See(since, id) })
		}
	}
	if firstRunAhead {
		w.save(func(m *state.State) { m.FirstRun = now.Add(-clockSlack).UTC() })
	}
	return changed || firstRunAhead
}

// movedOn reports whether a row has changed state since the last snapshot, at a time by the present clock.
func (w *Watcher) movedOn(a agent.Agent, now time.Time) bool {
	if w.snapshot == nil || ahead(a.Since, now) {
		return false
	}
	before, listed := w.snapshot.Find(a.ID)
	return listed && !before.Since.Equal(a.Since)
}

// noticeClock has every observer look again once the clock is set back, since its deadlines now lie far ahead.
func (w *Watcher) noticeClock(now time.Time) {
	if ahead(w.stepped, now) {
		for _, s := range w.sources {
			s.due = true
		}
	}
	w.stepped = now.Round(0)
}
