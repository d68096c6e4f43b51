package state

import (
	"time"

	"perch/core/agent"
)

// SelfReport is what a process last said of itself through `perch report`.
type SelfReport struct {
	PID    int         `json:"pid"`
	Start  uint64      `json:"start"`
	State  agent.State `json:"state"`
	Need   agent.Need  `json:"need,omitempty"`
	Detail string      `json:"detail,omitempty"`
	At     time.Time   `json:"at"`
	// Began is when the turn did, if that was reported too.
	Began time.Time `json:"began,omitzero"`
}

// Tell replaces a process's report.
func (m *State) Tell(id agent.ID, r SelfReport) {
	if m.Reports == nil {
		m.Reports = map[agent.ID]SelfReport{}
	}
	if before := m.Reports[id]; before.State == agent.Working || before.State == agent.Waiting {
		r.Began = before.Began
	} else if r.State == agent.Working {
		r.Began = r.At
	}
	m.Reports[id] = r
}
