// Package act carries out what a person asks for, the same from every front end.
package act

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/core/sys/run"
)

// Jumper gets the person to an agent.
type Jumper interface {
	// Jump returns a note when it could not land on the very pane.
	Jump(ctx context.Context, a agent.Agent, all []agent.Agent) (made state.Jump, note string, err error)
	Return(ctx context.Context, made state.Jump) (note string, err error)
	Attach(ctx context.Context, a agent.Agent) (run.Command, error)
}

// Actor acts in the calling process, which knows its own pane and environment.
type Actor struct {
	Jumper Jumper
	State  state.Store
	Remote Remote
}

// Open goes to an agent, which counts as seeing it.
func (x Actor) Open(ctx context.Context, list agent.Snapshot, a agent.Agent) (note string, err error) {
	return x.jump(ctx, list, a, func(made state.Jump, m *state.State) { m.Jump, m.Round.Joined = made, false })
}

// jump calls remember, under the state file's lock, if the person has moved.
func (x Actor) jump(ctx context.Context, list agent.Snapshot, a agent.Agent, remember func(state.Jump, *state.State)) (note string, err error) {
	clicked := time.Now()
	if err := reachable(a); err != nil {
		return "", err
	}
	made, note, err := x.Jumper.Jump(ctx, a, list.Agents)
	if err != nil {
		return "", err
	}
	// The person has arrived. A state file that cannot be written shows as a problem.
	_ = x.State.Update(func(m *state.State) {
		markSeen(m, clicked, a)
		if made.Moved() {
			remember(made, m)
		}
	})
	if a.WantsAttention() {
		if err := x.seeFar(a); err != nil {
			note = strings.TrimSpace(note + " It was not marked as seen: " + err.Error())
		}
	}
	return note, nil
}

// Attach returns the command that shows an agent in this terminal.
func (x Actor) Attach(ctx context.Context, a agent.Agent) (run.Command, error) {
	if err := reachable(a); err != nil {
		return run.Command{}, err
	}
	command, err := x.Jumper.Attach(ctx, a)
	if err != nil {
		return run.Command{}, err
	}
	// The perch that it runs on another machine marks it there.
	if !a.Remote() {
		_ = x.see(time.Now(), a)
	}
	return command, nil
}

// A stopped job can be opened again; nothing else that has ended can.
func reachable(a agent.Agent) error {
	if a.State.Ended() && a.Local.Job == nil && !a.Local.Remote.Dormant {
		return errors.New("it has ended")
	}
	return nil
}

// Dismiss marks an agent as seen, which also takes an ended one off the list.
func (x Actor) Dismiss(a agent.Agent) error { return x.see(time.Now(), a) }

// MarkAllSeen marks every outcome as seen. An agent at a prompt goes on waiting.
func (x Actor) MarkAllSeen(list agent.Snapshot) error {
	return x.see(time.Now(), slices.DeleteFunc(slices.Clone(list.Agents), func(a agent.Agent) bool { return !a.WantsAttention() })...)
}

func (x Actor) see(at time.Time, agents ...agent.Agent) error {
	return errors.Join(x.State.Update(func(m *state.State) { markSeen(m, at, agents...) }), x.seeFar(agents...))
}

func markSeen(m *state.State, at time.Time, agents ...agent.Agent) {
	for _, a := range agents {
		if a.Remote() {
			continue
		}
		// After the clock is set back, what was seen can lie in the future.
		if a.Since.After(at) {
			m.See(a.Since, a.ID)
		} else {
			m.See(at, a.ID)
		}
	}
}

// Pause holds back notifications for a while or, with zero, until Resume.
func (x Actor) Pause(d time.Duration) error {
	pause := &state.Pause{}
	if d > 0 {
		pause.Until = time.Now().Add(d).UTC()
	}
	return x.State.Update(func(m *state.State) { m.Pause = pause })
}

// Resume lifts a pause.
func (x Actor) Resume() error { return x.State.Update(func(m *state.State) { m.Pause = nil }) }
