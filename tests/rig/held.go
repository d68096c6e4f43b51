package rig

import "perch/core/agent"

// Holding is a row with that held message, or with none.
func Holding(message string) Match {
	return Match{Words: "holding " + message, Holds: func(a agent.Agent) bool { return a.HeldMessage == message }}
}

// HandedBack is a row that needs the person, since its held message was not sent.
func HandedBack() Match {
	return Match{Words: "handed back", Holds: func(a agent.Agent) bool { return a.Stalled == agent.StallHandedBack && a.Outstanding() }}
}
