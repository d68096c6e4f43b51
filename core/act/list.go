package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/remote"
)

// listLag is how long the list gets to show what has just happened.
const listLag = 3 * time.Second

// Feed returns a channel that holds the latest snapshot, from the present one on, until ctx ends.
type Feed func(ctx context.Context) <-chan agent.Snapshot

// ErrInterrupted means that the caller gave up, as with Ctrl-C.
var ErrInterrupted = errors.New("interrupted")

// Now returns the present snapshot.
func (f Feed) Now(ctx context.Context) (agent.Snapshot, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return NextSnapshot(ctx, f(ctx))
}

// NextSnapshot waits for one snapshot of a feed that has been started.
func NextSnapshot(ctx context.Context, snapshots <-chan agent.Snapshot) (agent.Snapshot, error) {
	select {
	case list := <-snapshots:
		return list, nil
	case <-ctx.Done():
		return agent.Snapshot{}, ErrInterrupted
	}
}

// until follows an agent until a condition holds or the time is up, and returns it as it last was.
func (f Feed) until(ctx context.Context, limit time.Duration, a agent.Agent, holds func(agent.Agent) bool) agent.Agent {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	snapshots := f(ctx)
	for {
		list, err := NextSnapshot(ctx, snapshots)
		now, listed := list.Find(a.ID)
		switch {
		case err != nil, !listed && (a.PID != 0 || a.Remote()): // the time is up, or it has left
			return a
		case listed && (holds(now) || now.State.Ended()):
			return now
		case listed:
			a = now
		}
	}
}

// catchUp waits a moment for an agent's row to change.
func (f Feed) catchUp(ctx context.Context, before agent.Agent) {
	f.until(ctx, listLag, before, func(a agent.Agent) bool { return !a.Since.Equal(before.Since) || a.WaitID != before.WaitID })
}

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
			} else if !isCutOff(list, a) {
				a.State = agent.Stopped
				a.Detail = ""
				a.Pending = agent.Pending{}
			}
		}
	}
}

// isCutOff reports whether an agent's machine has not answered, so that the list says nothing of the agent.
func isCutOff(list agent.Snapshot, a agent.Agent) bool {
	return a.Remote() && slices.ContainsFunc(list.Problems, func(p agent.Problem) bool { return p.Source == remote.Source(a.Machine) })
}
