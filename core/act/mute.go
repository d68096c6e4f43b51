package act

import (
	"perch/core/agent"
	"perch/core/marks"
)

// Mute stops an agent's alerts or lets them through, whatever the rules in the settings say.
func (x Actor) Mute(a agent.Agent, muted bool) error {
	return x.Marks.Update(func(m *marks.Marks) { m.Mute(a.ID, muted) })
}
