package act

import (
	"context"
	"time"

	"perch/core/agent"
)

// listLag is how long the list gets to show what has just happened.
const listLag = 3 * time.Second

// Feed returns a channel that holds the latest snapshot, from the present one on, until ctx ends.
type Feed func(ctx context.Context) <-chan agent.Snapshot

// Now returns the present snapshot.
func (f Feed) Now(ctx context.Context) (agent.Snapshot, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	select {
	case list := <-f(ctx):
		return list, nil
	case <-ctx.Done():
		return agent.Snapshot{}, context.Cause(ctx)
	}
}

// until follows an agent until a condition holds or the time is up, and returns it as it last was.
func (f Feed) until(ctx context.Context, limit time.Duration, a agent.Agent, holds func(agent.Agent) bool) (agent.Snapshot, agent.Agent) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var list agent.Snapshot
	for snapshots := f(ctx); ; {
		select {
		case <-ctx.Done():
			return list, a
		case list = <-snapshots:
			if now, listed := list.Find(a.ID); listed {
				if a = now; holds(a) || a.State.Ended() {
					return list, a
				}
			} else if a.PID != 0 {
				return list, a // it has left
			}
		}
	}
}

// CatchUp waits a moment for the list to show what a write has done, so that the next look is not at the state before it.
func (f Feed) CatchUp(ctx context.Context, before agent.Agent) {
	f.until(ctx, listLag, before, func(a agent.Agent) bool { return !a.Since.Equal(before.Since) || a.WaitID != before.WaitID })
}
