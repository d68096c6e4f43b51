// Package control is the socket on which the running perch serves its snapshots to this user's other processes.
package control

import "perch/core/agent"

// The protocol is lines of JSON. The server greets, the client sends one request,
// and the server answers with frames until either side closes.

// Instance is the server's greeting.
type Instance struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
	// Tray is unset in a daemon.
	Tray bool `json:"tray,omitempty"`
}

type operation string

const (
	opWatch operation = "watch"
	opQuit  operation = "quit"
)

type request struct {
	Op operation `json:"op"`
}

// frame is a snapshot with the part of each row that is not published.
type frame struct {
	Snapshot agent.Snapshot `json:"snapshot"`
	Locals   []agent.Local  `json:"locals"`
}

func frameOf(s agent.Snapshot) frame {
	f := frame{Snapshot: s, Locals: make([]agent.Local, len(s.Agents))}
	for i, a := range s.Agents {
		f.Locals[i] = a.Local
	}
	return f
}

func (f frame) snapshot() agent.Snapshot {
	for i := range min(len(f.Locals), len(f.Snapshot.Agents)) {
		f.Snapshot.Agents[i].Local = f.Locals[i]
	}
	return f.Snapshot
}
