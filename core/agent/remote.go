package agent

import "slices"

// Remote is what perch keeps of a row from another machine. Such a row has no pid, start stamp, job or
// transcript, so nothing here can mistake it for a process or a file of this machine.
type Remote struct {
	// ID is the row's id on its own machine.
	ID ID `json:"id"`
	// Stale is set while the link is down. Whatever called before may still do so, and is no news when the link is back.
	Stale bool `json:"stale,omitempty"`
	// Dormant is set for a background job with no process.
	Dormant bool `json:"dormant,omitempty"`
	// OffPath is set where perch is not on the PATH that the machine's command gives.
	OffPath bool `json:"off_path,omitempty"`
}

// Remote reports whether the row is another machine's.
func (a Agent) Remote() bool { return a.Machine != "" }

// Here returns the snapshot without other machines' rows and problems.
func (s Snapshot) Here() Snapshot {
	s.Agents = slices.DeleteFunc(slices.Clone(s.Agents), Agent.Remote)
	s.Problems = slices.DeleteFunc(slices.Clone(s.Problems), func(p Problem) bool { return p.Machine != "" })
	return s
}
