package act

import (
	"context"
	"errors"
	"fmt"

	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/remote"
	"perch/core/sys/proc"
	"perch/core/term/grid"
)

// Peeker reads agents' screens. It attaches to nothing, resizes nothing, and does not count as seeing.
type Peeker struct {
	Table  proc.Table
	Muxes  mux.Set
	Remote Remote
	// Replayers holds the programs that can replay a background job, by harness name.
	Replayers map[string]harness.Replayer
}

// Peek returns an agent's screen, or the reason why it cannot be read.
func (x Peeker) Peek(ctx context.Context, a agent.Agent) (*grid.Grid, error) {
	switch {
	case a.Remote():
		reply, err := x.Remote.Call(ctx, a, remote.Request{Op: remote.OpPeek})
		if err != nil {
			return nil, err
		}
		return grid.FromCapture(reply.Screen), nil
	case a.Local.Job != nil:
		return x.replay(ctx, a)
	case a.Place.Kind == agent.PlaceHeadless:
		return nil, errors.New("it is a scripted run, with no screen")
	}
	subject, err := mux.SubjectOf(x.Table, a)
	if err != nil {
		return nil, errors.New("it has ended")
	}
	pane, err := x.Muxes.Locate(ctx, subject)
	if errors.Is(err, mux.ErrOutside) {
		return nil, steer.ToOpen(a, "it runs in no multiplexer, so only its own window has its screen")
	} else if err != nil {
		return nil, err
	}
	readable, ok := pane.(mux.Capturer)
	if !ok {
		return nil, steer.ToOpen(a, fmt.Sprintf("this %s cannot give a pane's screen exactly", pane.Place().Kind))
	}
	capture, err := readable.Capture(ctx)
	if err != nil {
		return nil, err
	}
	return grid.FromCapture(capture), nil
}

func (x Peeker) replay(ctx context.Context, a agent.Agent) (*grid.Grid, error) {
	replayer, ok := x.Replayers[a.Harness]
	if !ok {
		return nil, steer.ToOpen(a, a.Harness+" keeps no output of its background jobs")
	}
	recording, err := replayer.Replay(ctx, a)
	if errors.Is(err, proc.ErrGone) {
		return nil, steer.ToOpen(a, "the job is not running, so it has no screen")
	} else if err != nil {
		return nil, err
	}
	screen := grid.New(recording.Columns, recording.Rows)
	_, err = screen.Write(recording.Output)
	return screen, err
}
