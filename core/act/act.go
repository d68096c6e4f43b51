// Package act carries out what a person asks for, the same from every front end.
package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"perch/core/agent"
	"perch/core/remote"
	"perch/core/store/state"
)

// Actor acts in the calling process, which knows its own pane and environment.
type Actor struct {
	Jumper Jumper
	State  state.Store
	Remote Remote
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

// Mute stops an agent's alerts or lets them through, whatever the rules in the settings say.
func (x Actor) Mute(a agent.Agent, muted bool) error {
	if a.Remote() {
		_, err := x.markFar(a, remote.Request{Op: remote.OpMute, Muted: muted})
		return err
	}
	return x.State.Update(func(m *state.State) { m.Mute(a.ID, muted) })
}

// Forget drops all that perch keeps of an agent that has ended. The note says why a row stays all the same.
func (x Actor) Forget(a agent.Agent) (note string, err error) {
	switch {
	case a.Remote():
		return x.markFar(a, remote.Request{Op: remote.OpForget})
	case a.PID != 0 || a.Local.Job == nil && !a.State.Ended() || a.State == agent.Working:
		return "", fmt.Errorf("it is still running; end it first with `perch stop %s`", a.ID)
	case a.Local.Job != nil:
		note = fmt.Sprintf("%s stays under Earlier for as long as %s keeps the job %s.", a.Name, a.Harness, a.Local.Job.ID)
	}
	if a.Owned {
		if err := x.State.Update(func(m *state.State) { m.Disown(a.ID) }); err != nil || a.Local.Job == nil {
			return "", err
		}
	}
	return note, x.Dismiss(a)
}

// markLimit is how long another machine gets to store a mark.
const markLimit = 20 * time.Second

// Remote carries a request to the machine that a remote row is from.
type Remote interface {
	Call(ctx context.Context, a agent.Agent, r remote.Request) (remote.Reply, error)
}

// markFar changes a mark on an agent's own machine, so that every desktop that lists it agrees.
func (x Actor) markFar(a agent.Agent, r remote.Request) (note string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), markLimit)
	defer cancel()
	reply, err := x.Remote.Call(ctx, a, r)
	return reply.Text, err
}

// seeFar marks the remote ones among some agents as seen: the machines at once, and on each one agent after another.
func (x Actor) seeFar(agents ...agent.Agent) error {
	byMachine := map[string][]agent.Agent{}
	for _, a := range agents {
		if a.Remote() {
			byMachine[a.Machine] = append(byMachine[a.Machine], a)
		}
	}
	var calls sync.WaitGroup
	failures := make(chan error, len(byMachine))
	for _, rows := range byMachine {
		calls.Go(func() {
			for _, a := range rows {
				if _, err := x.markFar(a, remote.Request{Op: remote.OpSee, Since: a.Since}); err != nil {
					failures <- err
					return
				}
			}
		})
	}
	calls.Wait()
	close(failures)
	var all error
	for err := range failures {
		all = errors.Join(all, err)
	}
	return all
}
