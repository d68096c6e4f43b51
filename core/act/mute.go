package act

import (
	"perch/core/agent"
	"perch/core/remote"
	"perch/core/store/state"
)

// Mute stops an agent's alerts or lets them through, whatever the rules in the settings say.
func (x Actor) Mute(a agent.Agent, muted bool) error {
	if a.Remote() {
		_, err := x.markFar(a, remote.Request{Op: remote.OpMute, Muted: muted})
		return err
	}
	return x.State.Update(func(m *state.State) { m.Mute(a.ID, muted) })
}
