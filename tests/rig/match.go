package rig

import (
	"fmt"
	"slices"
	"strings"

	"perch/core/agent"
)

// Match is a condition on a row, with the words for it that a failure prints.
type Match struct {
	Words string
	Holds func(agent.Agent) bool
}

func (m Match) String() string { return m.Words + ";" }

// Rows returns the rows that meet every condition.
func Rows(s agent.Snapshot, conditions ...Match) []agent.Agent {
	return slices.DeleteFunc(slices.Clone(s.Agents), func(a agent.Agent) bool {
		return slices.ContainsFunc(conditions, func(m Match) bool { return !m.Holds(a) })
	})
}

// ID matches a row by its id.
func ID(id agent.ID) Match {
	return Match{"id " + string(id), func(a agent.Agent) bool { return a.ID == id }}
}

// PID matches the row of a process.
func PID(pid int) Match {
	return Match{fmt.Sprint("pid ", pid), func(a agent.Agent) bool { return a.PID == pid }}
}

// Job matches the row of a Claude Code background job, whose id begins its session id.
func Job(id string) Match {
	return Match{"job " + id, func(a agent.Agent) bool {
		return a.Place.Kind == agent.PlaceBackground && strings.HasPrefix(a.SessionID, id)
	}}
}

// State matches a row in that state.
func State(state agent.State) Match {
	return Match{"state " + string(state), func(a agent.Agent) bool { return a.State == state }}
}

// Need matches a row that waits for that.
func Need(need agent.Need) Match {
	return Match{"waiting for " + string(need), func(a agent.Agent) bool { return a.State == agent.Waiting && a.Need == need }}
}

// Harness matches a row of that agent program.
func Harness(name string) Match {
	return Match{"harness " + name, func(a agent.Agent) bool { return a.Harness == name }}
}

// Group matches a row under that heading.
func Group(group agent.Group) Match {
	return Match{"group " + string(group), func(a agent.Agent) bool { return a.Group == group }}
}

// Place matches a row in that kind of place.
func Place(kind agent.PlaceKind) Match {
	return Match{"place " + string(kind), func(a agent.Agent) bool { return a.Place.Kind == kind }}
}

// Title matches a row with that title.
func Title(title string) Match {
	return Match{fmt.Sprintf("title %q", title), func(a agent.Agent) bool { return a.Title == title }}
}

// Detail matches a row whose detail contains text.
func Detail(text string) Match {
	return Match{fmt.Sprintf("%q in its detail", text), func(a agent.Agent) bool { return strings.Contains(a.Detail, text) }}
}
