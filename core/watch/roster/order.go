package roster

import (
	"cmp"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

// dormant is a background job with no process.
func dormant(a agent.Agent) bool { return a.Place.Kind == agent.PlaceBackground && a.PID == 0 }

// judge applies what the person has seen.
func judge(a agent.Agent, now time.Time, m *state.State) (agent.State, agent.Group) {
	seen := m.HasSeen(a.ID, a.Since)
	shelved := dormant(a) && a.State != agent.Working && (seen || now.Sub(a.Since) >= jobShelfLife)
	state := a.State
	if state == agent.Done && (seen || shelved) {
		state = agent.Idle
	}
	switch {
	case shelved || state.Ended():
		return state, agent.GroupEarlier
	case state == agent.Working:
		return state, agent.GroupWorking
	case a.Place.Kind == agent.PlaceHeadless:
		// With no door, there is nothing that the person could do for it.
		return state, agent.GroupIdle
	case state == agent.Waiting:
		return state, agent.GroupNeedsYou
	case state == agent.Failed && !seen && (a.Owned || a.Place.Kind != agent.PlaceBackground):
		return state, agent.GroupNeedsYou
	case state == agent.Done, state == agent.Failed && !seen:
		return state, agent.GroupFinished
	}
	return state, agent.GroupIdle
}

var stateOrder = agent.States()

func rank(a agent.Agent) int {
	sortsAs := a.State
	if a.State == agent.Failed && a.Group != agent.GroupNeedsYou || a.Group == agent.GroupEarlier && a.State != agent.Lost {
		sortsAs = agent.Stopped
	}
	return slices.Index(stateOrder, sortsAs)
}

// Sort puts the longest in each state first, but of what is over, the latest.
func Sort(list []agent.Agent) {
	slices.SortFunc(list, func(a, b agent.Agent) int {
		age := a.Since.Compare(b.Since)
		if rank(a) >= slices.Index(stateOrder, agent.Stopped) {
			age = -age
		}
		return cmp.Or(rank(a)-rank(b), age, cmp.Compare(a.ID, b.ID))
	})
}
