package steer

import (
	"testing"

	"perch/core/agent"
	"perch/core/harness"
)

func TestAnInterruptEndsAtATaskAndTypesNothingIntoOne(t *testing.T) {
	stage(t, func(s *scene) {
		s.keys.Interrupt, s.agent.State = []harness.Key{"stop"}, agent.Working
		s.onType = func(string) { s.agent.Pending.On = agent.OnTask }
		_, err := s.gate.Interrupt(s.t.Context(), s.agent)
		s.came(err, "", "stop")

		_, err = s.gate.Interrupt(s.t.Context(), s.agent)
		s.came(err, "no turn to interrupt")
		if !agent.Refused(AtRest(s.agent)) {
			t.Error("it counts as at rest")
		}
	})
}
