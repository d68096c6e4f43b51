package act

import (
	"context"
	"errors"

	"perch/core/store/state"
)

// Back returns to the pane or window that the last jump, or the last run of Next, left.
func (x Actor) Back(ctx context.Context) (note string, err error) {
	var made state.Jump
	if err := x.State.Update(func(m *state.State) { made, m.Jump, m.Round.Joined = m.Jump, state.Jump{}, false }); err != nil {
		return "", err
	}
	switch {
	case made.From.Empty() && made.To.Empty():
		return "", errors.New("there is no jump to go back from; `perch next`, `perch open` and a click make one")
	case made.From.Empty():
		return "", errors.New("cannot go back: the desktop did not say which window the last jump left")
	}
	return x.Jumper.Return(ctx, made)
}

func extendRun(made state.Jump, m *state.State) {
	if m.Round.Joined {
		made = m.Jump.Then(made)
	}
	m.Jump, m.Round.Joined = made, true
}
