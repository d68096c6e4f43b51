package state

import (
	"time"

	"perch/core/agent"
)

// Owned is an agent that perch launched: enough to list it after it ends and to resume it, and nothing secret.
type Owned struct {
	// Harness, Program, Dir and Home say what was started, from which file, where, and on which config folder.
	Harness   string `json:"harness"`
	Program   string `json:"program"`
	Dir       string `json:"dir"`
	Home      string `json:"home,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	Name      string `json:"name"`
	Named     bool   `json:"named,omitempty"`
	// CleanEnv keeps a resume to the allow-list too, and to the variables that Passed names, with spaces between.
	CleanEnv bool   `json:"clean_env,omitempty"`
	Passed   string `json:"passed,omitempty"`
	// Parent is the agent that launched it.
	Parent agent.ID `json:"parent,omitempty"`
	Run    Run      `json:"run"`
}

// Run is the process or job that an owned agent lives in. A resume replaces it, and the agent keeps its id.
type Run struct {
	// Row is the id that the process or job would have if perch only watched it.
	Row   agent.ID        `json:"row"`
	Place agent.PlaceKind `json:"place"`
	// PID and Start name the process, and are zero for a background job.
	PID   int       `json:"pid,omitempty"`
	Start uint64    `json:"start,omitempty"`
	Began time.Time `json:"began"`
	// Prompted is set until the agent has been seen to take its first instruction.
	Prompted bool `json:"prompted,omitempty"`
	// Outcome, stopped or lost, is set with Ended once the run is known to be over.
	Outcome agent.State `json:"outcome,omitempty"`
	Ended   time.Time   `json:"ended,omitzero"`
}

// Own records an agent that perch launched.
func (m *State) Own(id agent.ID, o Owned) {
	if m.Owned == nil {
		m.Owned = map[agent.ID]Owned{}
	}
	m.Owned[id] = o
}

// Disown drops all that is kept of an agent that perch launched.
func (m *State) Disown(id agent.ID) {
	delete(m.Owned, id)
	m.Forget(id)
}
