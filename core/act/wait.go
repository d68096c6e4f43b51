package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"perch/core/agent"
)

// lateReply is how long a reply may take to reach the disk on a busy machine. Until it does, the turn looks interrupted.
const lateReply = 3 * time.Second

// mayBeDone reports whether an agent is idle with no outcome, and the caller would take either for an answer.
func mayBeDone(a agent.Agent, states []agent.State) bool {
	return a.State == agent.Idle && a.Local.Finished.IsZero() && slices.Contains(states, agent.Idle) && slices.Contains(states, agent.Done)
}

// Await returns the agent once it is in one of the states. It fails if the agent ends first, or with ctx's cause.
func Await(ctx context.Context, snapshots <-chan agent.Snapshot, a agent.Agent, states []agent.State) (agent.Agent, error) {
	lastTurn := a.Local.Finished
	for {
		// A turn that the person watches finish is idle at once, and was done all the same.
		finished := a.State == agent.Idle && a.Local.Finished.After(lastTurn)
		var settled <-chan time.Time
		if young := lateReply - time.Since(a.Since); young > 0 && mayBeDone(a, states) {
			settled = time.After(min(young, lateReply))
		} else if slices.Contains(states, a.State) || finished && slices.Contains(states, agent.Done) {
			return a, nil
		}
		if a.State.Ended() {
			return a, fmt.Errorf("%s has ended (%s)", a.Name, a.State)
		}
		select {
		case <-ctx.Done():
			if settled != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return a, nil
			}
			return a, context.Cause(ctx)
		case <-settled:
			return a, nil
		case list := <-snapshots:
			if now, listed := list.Find(a.ID); listed {
				a = now
			} else {
				a.State, a.Detail = agent.Stopped, ""
			}
		}
	}
}
