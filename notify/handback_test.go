package notify

import (
	"slices"
	"testing"
	"testing/synctest"

	"perch/core/agent"
)

func TestAMessageThatIsHandedBackIsToldOnceAndNotInAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		snapshots := make(chan agent.Snapshot)
		var told []string
		go HandedBack(t.Context(), snapshots, func(_, body string) { told = append(told, body) })
		problems := []agent.Problem{{Source: "held message", Message: "here"}, {Source: "files"}, {Source: "held message on box", Message: "there"}}
		snapshots <- agent.Snapshot{Problems: problems[:2]}
		snapshots <- agent.Snapshot{Problems: problems, Paused: true}
		synctest.Wait()
		if !slices.Equal(told, []string{"here"}) {
			t.Errorf("in the pause: %q", told)
		}
		snapshots <- agent.Snapshot{Problems: problems}
		synctest.Wait()
		if !slices.Equal(told, []string{"here", "there"}) {
			t.Errorf("after it: %q", told)
		}
	})
}
