package state

import (
	"slices"
	"time"

	"perch/core/agent"
)

// Naming is what keeps an agent's name its own, and the same in every perch process.
type Naming struct {
	// Name is empty while the agent goes by whatever its program calls it.
	Name string `json:"name,omitempty"`
	// Renamed is when `perch rename` set Name. Such a naming outlasts the agent, for a resume.
	Renamed time.Time `json:"renamed,omitzero"`
	// InProgram is the name that the person last gave it in its own program. A new one there replaces Name.
	InProgram agent.NameKey `json:"in_program,omitempty"`
	// Held is every name that it has had, for as long as it lives.
	Held    []agent.NameKey `json:"held,omitempty"`
	Harness string          `json:"harness,omitempty"`
	// Conversation is as ConversationOf gives it.
	Conversation string `json:"conversation,omitempty"`
}

// ConversationOf is a digest of an agent's program and session, by which a resume is known. It is empty until there is a session.
func ConversationOf(a agent.Agent) string {
	if a.SessionID == "" {
		return ""
	}
	return string(agent.NewID(a.Harness, a.SessionID))
}

// Equal reports whether two namings say the same.
func (n Naming) Equal(other Naming) bool {
	return n.Name == other.Name && n.Renamed.Equal(other.Renamed) && n.InProgram == other.InProgram &&
		slices.Equal(n.Held, other.Held) && n.Harness == other.Harness && n.Conversation == other.Conversation
}

// Hold adds a name to those that it holds.
func (n *Naming) Hold(key agent.NameKey) {
	if !slices.Contains(n.Held, key) {
		n.Held = append(slices.Clone(n.Held[max(len(n.Held)+1-agent.MostNames, 0):]), key)
	}
}

// SetNaming replaces an agent's naming. The zero value removes it.
func (s *State) SetNaming(id agent.ID, n Naming) {
	if n.Equal(Naming{}) {
		delete(s.Names, id)
		return
	}
	if s.Names == nil {
		s.Names = map[agent.ID]Naming{}
	}
	s.Names[id] = n
}
