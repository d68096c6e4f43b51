package watch

import (
	"time"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// acceptsInput says whether a write could reach the agent. Suspending it gives no event, so this can be a few seconds old.
func (w *Watcher) acceptsInput(a agent.Agent, pl *placement) bool {
	// The tick checks those in a pane.
	if !pl.listening || pl.listenedAt.IsZero() || a.Local.Job != nil && time.Since(pl.listenedAt) >= tick {
		p, err := proc.Find(w.Table, pl.process.Ref)
		pl.listening, pl.listenedAt = err == nil && p.InForeground(), time.Now()
	}
	reachable := a.Local.Job != nil || pl.typable && a.Place.Kind == pl.place.Kind
	return reachable && pl.listening && w.Drivers[a.Harness] != nil
}
