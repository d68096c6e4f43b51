package harness

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"perch/core/agent"
)

// Verdict is a state with all that goes with it.
type Verdict struct {
	State  agent.State
	Need   agent.Need
	Detail string
	Since  time.Time
	// Wait tells this wait from the agent's others.
	Wait string
	Call agent.Call
	// InWords is set for a wait with no prompt.
	InWords  bool
	Finished time.Time
	Worked   time.Duration
}

// Contained is why the state of a process in a container is unknown.
const Contained = "It runs in a container, where perch cannot read its files"

// Unknown is the verdict where the evidence cannot tell.
func Unknown(why string) Verdict { return Verdict{State: agent.Unknown, Detail: why} }

// ApplyTo gives the verdict to a sighting that has its id.
func (v Verdict) ApplyTo(s *Sighting) {
	s.State, s.Need, s.Detail, s.Since, s.WaitID = v.State, v.Need, v.Detail, v.Since, ""
	s.Local.Finished, s.Local.Worked = v.Finished, v.Worked
	s.Local.Call, s.Local.AsksInWords = v.Call, v.InWords
	if v.State == agent.Waiting {
		s.WaitID = string(agent.NewID(string(s.ID), v.Wait))
	}
}

// Noting puts a note before the detail.
func (v Verdict) Noting(note string) Verdict {
	v.Detail = strings.TrimSuffix(note+" · "+v.Detail, " · ")
	return v
}

// Nameless is the name of a session that its program gives none.
func Nameless(program, cwd string, pid int) string {
	return fmt.Sprintf("%s-%d", filepath.Base(cmp.Or(cwd, program)), pid)
}
