package state

import (
	"time"

	"perch/core/agent"
)

// Marks is what the person has done about an agent, short of dismissing or muting it.
type Marks struct {
	// Looked is when they last opened it or had it in front of them.
	Looked time.Time `json:"looked,omitzero"`
	// Refused is when it took a No through perch, with no instruction.
	Refused      time.Time `json:"refused,omitzero"`
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
	Kept         bool      `json:"kept,omitempty"`
}

// Mark changes an agent's marks.
func (s *State) Mark(id agent.ID, change func(*Marks)) {
	marks := s.Marks[id]
	change(&marks)
	if marks == (Marks{}) {
		delete(s.Marks, id)
		return
	}
	if s.Marks == nil {
		s.Marks = map[agent.ID]Marks{}
	}
	s.Marks[id] = marks
}

// Look notes that the person has had an agent in front of them.
func (s *State) Look(at time.Time, id agent.ID) {
	s.Mark(id, func(m *Marks) { m.Looked = at.UTC() })
}

// Dismiss clears all that an agent had done by then, and ends a keep. A snooze runs on.
func (s *State) Dismiss(at time.Time, id agent.ID) {
	s.See(at, id)
	s.Mark(id, func(m *Marks) { *m = Marks{SnoozedUntil: m.SnoozedUntil} })
}
