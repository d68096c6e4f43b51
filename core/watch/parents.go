package watch

import (
	"perch/core/agent"
	"perch/core/harness"
)

// linkParents names the agent that started each one. A child on its parent's
// terminal, or on none, is headless, so that it never takes the parent's pane.
func (w *Watcher) linkParents(sightings []harness.Sighting) []harness.Sighting {
	byPID := make(map[int]*harness.Sighting, len(sightings))
	for i, s := range sightings {
		if s.PID != 0 {
			byPID[s.PID] = &sightings[i]
		}
	}
	for i := range sightings {
		s := &sightings[i]
		// A job's worker descends from whichever session happened to start the daemon.
		if s.Place.Kind == agent.PlaceBackground {
			continue
		}
		pl := w.placementOf(*s)
		parent, found := byPID[s.Launcher]
		for _, ancestor := range pl.lineage {
			if nearest, ok := byPID[ancestor.PID]; ok && nearest.Local.Start == ancestor.Start {
				parent, found = nearest, true
				break
			}
		}
		if !found || parent.ID == s.ID {
			continue
		}
		s.Parent = parent.ID
		if tty := pl.process.TTY; tty == "" || tty == w.placementOf(*parent).process.TTY {
			s.Place = agent.Place{Kind: agent.PlaceHeadless}
		}
	}
	return sightings
}
