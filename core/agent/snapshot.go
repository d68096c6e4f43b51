package agent

import (
	"slices"
	"time"
)

// SnapshotVersion is the version of the JSON that `ls` and `watch` print.
const SnapshotVersion = 1

// Snapshot is the whole list at one moment, in order. Nobody changes one that has been published.
type Snapshot struct {
	Version  int       `json:"version"`
	Agents   []Agent   `json:"agents"`
	Problems []Problem `json:"problems"`
	// Paused is set while notifications are paused; a snapshot follows when the pause runs out.
	Paused bool `json:"paused,omitempty"`
	// PausedUntil is zero for a pause that lasts until it is lifted.
	PausedUntil time.Time `json:"paused_until,omitzero"`
	// AtLogin is set while perch starts at login. Only the tray in the same process hears of it.
	AtLogin bool `json:"-"`
	// Folders holds those that agents have lately worked in. It too is for the tray alone.
	Folders []string `json:"-"`
}

// Problem is a lasting failure that makes the list less than the whole truth.
type Problem struct {
	Source  string `json:"source"`
	Message string `json:"message"`
	// Machine is set for a problem of a remote, or of the link to it.
	Machine string `json:"machine,omitempty"`
}

// Visible returns the snapshot without its hidden rows.
func (s Snapshot) Visible() Snapshot {
	shown := make([]Agent, 0, len(s.Agents))
	for _, a := range s.Agents {
		if !a.Hidden {
			shown = append(shown, a)
		}
	}
	s.Agents = shown
	return s
}

// Find returns the row with that id.
func (s Snapshot) Find(id ID) (Agent, bool) {
	for _, a := range s.Agents {
		if a.ID == id {
			return a, true
		}
	}
	return Agent{}, false
}

// In returns the visible rows of a group.
func (s Snapshot) In(group Group) []Agent {
	rows := slices.Grow([]Agent(nil), s.Count(group))
	for _, a := range s.Agents {
		if a.Group == group && !a.Hidden {
			rows = append(rows, a)
		}
	}
	return rows
}

// Count is the number of rows that In returns.
func (s Snapshot) Count(group Group) (n int) {
	for i := range s.Agents {
		if a := &s.Agents[i]; a.Group == group && !a.Hidden {
			n++
		}
	}
	return n
}

// Offer leaves the latest snapshot in a channel of capacity one. It never blocks its only sender.
func Offer(latest chan Snapshot, s Snapshot) {
	select {
	case <-latest:
	default:
	}
	latest <- s
}

// crowdSize is the most agents that perch follows at its full pace.
const crowdSize = 25

// IsCrowd reports whether so many agents change faster than anyone can follow, so that work for them is spaced out.
func IsCrowd(agents int) bool { return agents > crowdSize }
