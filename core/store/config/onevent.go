package config

import (
	"time"

	"perch/core/agent"
	"perch/core/store/tomlfile"
)

// OnEvent is the person's own command for when an agent calls for them.
type OnEvent struct {
	// Command is empty while there is none.
	Command []string
	// States is nil for all three.
	States []agent.State
	// After is how long the call must go unanswered first.
	After time.Duration
}

func (o *OnEvent) read(t *tomlfile.Table) {
	tomlfile.Set(t, "on_event", &o.Command, tomlfile.Command)
	tomlfile.Set(t, "on_event_after_minutes", &o.After, minutes)
	if tomlfile.Set(t, "on_event_states", &o.States, tomlfile.List(tomlfile.OneOf(events()...))) && len(o.States) == 0 {
		o.Command = nil
	}
}
