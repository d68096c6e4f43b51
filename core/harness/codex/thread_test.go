package codex

import (
	"testing"
	"time"

	"perch/core/harness"
)

func TestATurnThatAKillCutOffDoesNotGoOnInAResume(t *testing.T) {
	const id = "01a2c5c0-1a58-7080-9ea6-d718ec9de08d"
	resumed := time.Now()
	th := newThread(&home{}, id)
	th.loadedAt = resumed
	th.holder = &process{}
	th.holder.Started = resumed
	th.holder.Argv = []string{"codex", "resume", id}
	records := newRollout("")
	records.Stage = harness.MidTurn
	records.Touched = resumed.Add(time.Second)
	th.log.Records = records
	for began, want := range map[time.Duration]bool{-time.Second: false, time.Second: true} {
		records.Began = resumed.Add(began)
		if got := th.busy(); got != want {
			t.Errorf("with a turn that began %v after the resume, busy is %v", began, got)
		}
	}
}
