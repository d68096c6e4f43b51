package act

import (
	"context"
	"fmt"
	"slices"

	"perch/core/agent"
)

// Await returns the agent once it is in one of the states. It fails if the agent ends first, or with ctx's cause.
func Await(ctx context.Context, snapshots <-chan agent.Snapshot, a agent.Agent, states []agent.State) (agent.Agent, error) {
	lastTurn := a.Local.Finished
	for {
		// A turn that the person watches finish is idle at once, and was done all the same.
		finished := a.State == agent.Idle && a.Local.Finished.After(lastTurn)
		if slices.Contains(states, a.State) || finished && slices.Contains(states, agent.Done) {
			return a, nil
		}
		if a.State.Ended() {
			return a, fmt.Errorf("%s has ended (%s)", a.Name, a.State)
		}
		select {
		case <-ctx.Done():
			return a, context.Cause(ctx)
		case list := <-snapshots:
			if now, listed := list.Find(a.ID); listed {
				a = now
			} else {
				a.State, a.Detail = agent.Stopped, ""
			}
		}
	}
}
