package act

import (
	"context"
	"errors"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

// roundGap is the pause after which `next` starts again from the most urgent agent.
const roundGap = 2 * time.Minute

// ErrNobody means that no agent calls for the person.
var ErrNobody = errors.New("no agent needs you")

// Next opens the most urgent agent that this round of jumps has not visited.
func (x Actor) Next(ctx context.Context, list agent.Snapshot) (a agent.Agent, note string, err error) {
	calling := slices.DeleteFunc(list.Visible().Agents, func(a agent.Agent) bool { return !a.WantsAttention() || a.Muted })
	if len(calling) == 0 {
		return a, "", ErrNobody
	}
	// The turn is taken before the jump, so that a door which fails does not block the rest.
	a = calling[0]
	_ = x.State.Update(func(m *state.State) { a = advance(&m.Round, calling, time.Now()) })
	note, err = x.jump(ctx, list, a, extendRun)
	return a, note, err
}

func advance(round *state.Round, calling []agent.Agent, now time.Time) agent.Agent {
	if now.Sub(round.At).Abs() > roundGap {
		round.Visited, round.Joined = nil, false
	}
	i := slices.IndexFunc(calling, func(a agent.Agent) bool { return !slices.Contains(round.Visited, a.ID) })
	if i < 0 {
		i, round.Visited = 0, nil
	}
	round.Visited, round.At = append(round.Visited, calling[i].ID), now.UTC()
	return calling[i]
}
