package steer

import (
	"cmp"
	"context"
	"errors"

	"perch/core/agent"
)

// AtRest refuses an agent that is not known to be between two turns.
func AtRest(a agent.Agent) error {
	switch a.State {
	case agent.Working:
		return agent.Refuse("it is in the middle of a turn; wait for it, or end the turn with `perch interrupt %s`", a.ID)
	case agent.Waiting:
		return agent.Refuse("it is waiting for an answer; `perch open %s` goes to it", a.ID)
	case agent.Unknown:
		return agent.Refuse("perch cannot tell whether it is in the middle of a turn")
	}
	return nil
}

// StopAtRest is Stop for an agent whose conversation is to continue elsewhere: it refuses where work or a draft would be lost.
func (g Gate) StopAtRest(ctx context.Context, a agent.Agent) error {
	_, err := g.stop(ctx, a, DefaultGrace, func(h *hold) error {
		if h.reach(ctx) == nil {
			view, _, err := h.await(ctx, drawWait, isSettled)
			if err := cmp.Or(err, h.requireEmptyBox(view)); err != nil {
				return cmp.Or(AtRest(h.agent), err)
			}
		}
		if h.agent.SessionID != a.SessionID {
			return errors.New("it has moved on to another conversation; try again")
		}
		return AtRest(h.agent)
	})
	return err
}
