package act

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
)

func TestAFirstPromptOutwaitsADialogButNotAScreenThatTakesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		snapshots := make(chan agent.Snapshot)
		show := func(state agent.State, stage agent.FirstPrompt, lasts time.Duration) {
			snapshots <- agent.Snapshot{Agents: []agent.Agent{{ID: "a", State: state, Local: agent.Local{FirstPrompt: stage}}}}
			time.Sleep(lasts)
		}
		go func() {
			show(agent.Unknown, agent.FirstPromptDue, steadyFor/2)
			show(agent.Waiting, agent.FirstPromptHeld, time.Hour)
			show(agent.Unknown, agent.FirstPromptDue, 0)
		}()
		began, draft := time.Now(), errors.New("a draft")
		err := whenReady(t.Context(), snapshots, "a", firstPromptReadiness, func(agent.Agent) (bool, error) {
			if time.Since(began) < time.Hour {
				t.Fatal("it was tried before the dialog had gone")
			}
			return true, draft
		})
		if took := time.Since(began); !errors.Is(err, draft) || took < time.Hour+firstPromptLimit {
			t.Errorf("after %s: %v", took, err)
		}
	})
}
