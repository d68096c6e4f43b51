// Package state is the state file: what the person did, and the little that perch must remember.
package state

import (
	"maps"
	"slices"
	"time"

	"perch/core/agent"
)

// State is the content of the state file. Fields may be added; anything else needs a new version and a migration.
type State struct {
	Version int `json:"version"`
	// FirstRun is when perch first ran. Work that ended before it counts as seen.
	FirstRun time.Time `json:"first_run"`
	// Seen is when the person last opened, looked at or dismissed each agent.
	Seen map[agent.ID]time.Time `json:"seen,omitempty"`
	// Muted holds the agents that the person muted or, as false, unmuted.
	Muted map[agent.ID]bool `json:"muted,omitempty"`
	// Homes holds the config folders found so far, by harness.
	Homes map[string][]string `json:"homes,omitempty"`
	Pause *Pause              `json:"pause,omitempty"`
	Round Round               `json:"round,omitzero"`
	// Jump is what `perch back` undoes.
	Jump Jump `json:"trip,omitzero"`
	// Owned holds the agents that perch launched, until they are forgotten.
	Owned map[agent.ID]Owned `json:"owned,omitempty"`
	// Reports holds what running agents have said of themselves, by the id of their process.
	Reports map[agent.ID]SelfReport `json:"reports,omitempty"`
}

// Pause is a pause of notifications.
type Pause struct {
	// Until is zero for a pause that lasts until it is lifted.
	Until time.Time `json:"until,omitzero"`
}

// Round is the run of `perch next` jumps under way.
type Round struct {
	Visited []agent.ID `json:"visited,omitempty"`
	At      time.Time  `json:"at,omitzero"`
	// Joined is set while State.Jump is made of this run's jumps.
	Joined bool `json:"joined,omitempty"`
}

// Clone returns a copy whose changes leave the original alone.
func (m *State) Clone() State {
	c := *m
	c.Seen, c.Muted, c.Homes = maps.Clone(m.Seen), maps.Clone(m.Muted), maps.Clone(m.Homes)
	c.Owned, c.Reports, c.Round.Visited = maps.Clone(m.Owned), maps.Clone(m.Reports), slices.Clone(m.Round.Visited)
	return c
}

// See marks agents as seen.
func (m *State) See(at time.Time, ids ...agent.ID) {
	if m.Seen == nil {
		m.Seen = map[agent.ID]time.Time{}
	}
	for _, id := range ids {
		m.Seen[id] = at.UTC()
	}
}

// HasSeen reports whether the person knows of what an agent did at that time.
func (m *State) HasSeen(id agent.ID, event time.Time) bool {
	return !event.After(m.FirstRun) || !event.After(m.Seen[id])
}

// Mute records the person's word on an agent's alerts.
func (m *State) Mute(id agent.ID, muted bool) {
	if m.Muted == nil {
		m.Muted = map[agent.ID]bool{}
	}
	m.Muted[id] = muted
}

// IsMuted puts the person's word on an agent before what their rules say.
func (m *State) IsMuted(id agent.ID, byRule bool) bool {
	if muted, marked := m.Muted[id]; marked {
		return muted
	}
	return byRule
}

// Paused reports whether notifications are paused.
func (m *State) Paused(now time.Time) bool {
	return m.Pause != nil && (m.Pause.Until.IsZero() || now.Before(m.Pause.Until))
}

// Agents returns every agent that has a mark, some more than once.
func (m *State) Agents() []agent.ID {
	return slices.Concat(m.Round.Visited, slices.Collect(maps.Keys(m.Seen)), slices.Collect(maps.Keys(m.Muted)))
}

// Forget drops all that is kept of these agents.
func (m *State) Forget(ids ...agent.ID) {
	for _, id := range ids {
		delete(m.Seen, id)
		delete(m.Muted, id)
	}
	m.Round.Visited = slices.DeleteFunc(m.Round.Visited, func(id agent.ID) bool { return slices.Contains(ids, id) })
}

// mostHomes bounds the folders kept for a harness, since scripts make throwaway ones.
const mostHomes = 64

// AddHomes remembers config folders that are in use. Past the limit, the oldest of the others are dropped.
func (m *State) AddHomes(harness string, inUse []string) {
	if m.Homes == nil {
		m.Homes = map[string][]string{}
	}
	others := slices.DeleteFunc(slices.Clone(m.Homes[harness]), func(dir string) bool { return slices.Contains(inUse, dir) })
	room := max(mostHomes-len(inUse), 0)
	m.Homes[harness] = append(others[max(len(others)-room, 0):], inUse...)
}
