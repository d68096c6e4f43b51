package watch

import (
	"context"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/watch/roster"
)

// afar is what other machines add to a snapshot.
type afar struct {
	rows     []agent.Agent
	problems []agent.Problem
	// due is zero once each has answered, failed or had its time.
	due time.Time
}

func (w *Watcher) followRemotes(ctx context.Context, now time.Time) (far afar) {
	w.links.Follow(ctx, w.settings.Remotes)
	far.rows, far.problems, far.due = w.links.List(now)
	return far
}

// join is the last step of a snapshot, so that nothing that looks at this machine ever meets a remote row.
func (far afar) join(s agent.Snapshot) agent.Snapshot {
	if len(far.rows) > 0 {
		s.Agents = slices.Concat(s.Agents, far.rows)
		roster.Sort(s.Agents)
	}
	s.Problems = append(s.Problems, far.problems...)
	return s
}
