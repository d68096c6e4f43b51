package act

import (
	"context"
	"time"

	"perch/core/act/start"
	"perch/core/agent"
)

// startLimit is how long a launch waits to learn whether the trust dialog shows.
const startLimit = time.Minute

// Starter launches agents on a caller's behalf.
type Starter struct {
	Launcher start.Launcher
	Steerer  Steerer
	Feed     Feed
}

// New launches an agent and returns its row. The note says what the person has still to do.
func (x Starter) New(ctx context.Context, r start.Request) (a agent.Agent, note string, err error) {
	list, err := x.Feed.Now(ctx)
	if err != nil {
		return a, "", err
	}
	if callers := x.Steerer.CallingAgents(list); len(callers) > 0 {
		if r.Confirm {
			return a, "", agent.Refuse("an agent cannot trust a folder for an agent that it launches; leave out --confirm, and a person will be asked")
		}
		r.Parent = callers[0].ID
	}
	id, err := x.Launcher.Launch(ctx, list, r)
	if err != nil {
		return a, "", err
	}
	a = agent.Agent{ID: id, Name: string(id), Owned: true, State: agent.Unknown}
	_, a = x.Feed.until(ctx, listLag, a, func(a agent.Agent) bool { return a.Place.Target != "" })
	if r.Confirm {
		list, a = x.Feed.until(ctx, startLimit, a, func(a agent.Agent) bool { return a.State != agent.Unknown })
		if a.Need == agent.NeedDialog || a.State == agent.Unknown {
			if err := x.Steerer.trust(ctx, list, a); err != nil {
				return a, "Nothing was confirmed: " + err.Error(), nil
			}
			trusted := a.WaitID
			_, a = x.Feed.until(ctx, listLag, a, func(a agent.Agent) bool { return a.WaitID != trusted })
		}
	}
	if a.State.Ended() {
		note = "It ended as soon as it started; run " + a.Harness + " in that folder to see why."
	}
	return a, note, nil
}
