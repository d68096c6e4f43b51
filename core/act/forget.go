package act

import (
	"fmt"

	"perch/core/agent"
	"perch/core/remote"
	"perch/core/store/state"
)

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
