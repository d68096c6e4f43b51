package act

import (
	"context"
	"errors"

	"perch/core/store/state"
)

// Back returns to the pane or window that the last jump, or the last run of Next, left.
func (x Actor) Back(ctx context.Context) (note string, err error) {
	var made state.Trip
	if err := x.Marks.Update(func(m *state.Marks) { made, m.Trip, m.Round.Joined = m.Trip, state.Trip{}, false }); err != nil {
		return "", err
	}
	switch {
	case made.From.Empty() && made.To.Empty():
		return "", errors.New("there is no jump to go back from; `perch next`, `perch open` and a click make one")
	case made.From.Empty():
		return "", errors.New("cannot go back: the desktop did not say which window the last jump left")
	}
	return x.Opener.Return(ctx, made)
}

func extendRun(made state.Trip, m *state.Marks) {
	if m.Round.Joined {
		made = m.Trip.Then(made)
	}
	m.Trip, m.Round.Joined = made, true
}
