package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// Resolver says which agent a query means: Resolve or ResolveWhole.
type Resolver func(list agent.Snapshot, query string) (agent.Agent, error)

// Resolve finds the agent that a person means: by id or name, or by a prefix that only one has.
func Resolve(list agent.Snapshot, query string) (agent.Agent, error) {
	hasPrefix := func(s, prefix string) bool { return strings.HasPrefix(strings.ToLower(s), strings.ToLower(prefix)) }
	return resolve(list, query, sameID, named(equal), named(strings.EqualFold), func(a agent.Agent, query string) bool {
		return hasPrefix(string(a.ID), query) || hasPrefix(a.Name, query)
	})
}

// ResolveWhole is Resolve for whatever types or stops: a prefix could come to mean another agent.
func ResolveWhole(list agent.Snapshot, query string) (agent.Agent, error) {
	a, err := Resolve(list, query)
	if err == nil && !sameID(a, query) && !named(strings.EqualFold)(a, query) {
		return agent.Agent{}, fmt.Errorf("%q is only the start of %s (%s); give the whole name or id", query, a.Name, a.ID)
	}
	return a, err
}

type match func(a agent.Agent, query string) bool

func equal(a, b string) bool { return a == b }

// sameID also takes the ids that the agent's own program prints. Another machine could choose one that outranks a name here.
func sameID(a agent.Agent, query string) bool {
	return string(a.ID) == query || a.SessionID == query && !a.Remote() || a.Local.Job != nil && a.Local.Job.ID == query
}

func named(same func(a, b string) bool) match {
	return func(a agent.Agent, query string) bool {
		return same(a.Name, query) || a.Remote() && same(a.Name+"@"+a.Machine, query)
	}
}

func resolve(list agent.Snapshot, query string, ways ...match) (agent.Agent, error) {
	if strings.TrimSpace(query) == "" {
		return agent.Agent{}, errors.New("name an agent; `perch ls` lists them")
	}
	for _, matches := range ways {
		found := list.Where(func(a agent.Agent) bool { return matches(a, query) })
		// What has ended gives way to a namesake that has not.
		if current := (agent.Snapshot{Agents: found}).Current(); len(current) > 0 {
			found = current
		}
		switch len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return agent.Agent{}, ambiguous(query, found)
		}
	}
	return agent.Agent{}, fmt.Errorf("no agent matches %q; `perch ls --all` lists them", query)
}

func ambiguous(query string, candidates []agent.Agent) error {
	var lines strings.Builder
	for _, a := range candidates {
		fmt.Fprintf(&lines, "\n  %s  %s  %s  %s", a.ID, a.Name, a.State, a.Cwd)
	}
	return fmt.Errorf("%q matches %d agents; give the id of one:%s", query, len(candidates), &lines)
}
