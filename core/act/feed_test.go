package act

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
)

func TestCatchUpWaitsForTheListToChangeAndNoLonger(t *testing.T) {
	before := agent.Agent{ID: "a", PID: 7, State: agent.Idle}
	working := agent.Agent{ID: "a", PID: 7, State: agent.Working, Since: time.Unix(1, 0)}
	for name, c := range map[string]struct {
		next []agent.Agent
		want time.Duration
	}{
		"a turn begins":   {[]agent.Agent{working}, time.Second},
		"it leaves":       {nil, time.Second},
		"nothing happens": {[]agent.Agent{before}, listLag},
	} {
		synctest.Test(t, func(t *testing.T) {
			snapshots := make(chan agent.Snapshot, 1)
			snapshots <- agent.Snapshot{Agents: []agent.Agent{before}}
			time.AfterFunc(time.Second, func() { snapshots <- agent.Snapshot{Agents: c.next} })
			began := time.Now()
			Feed(func(context.Context) <-chan agent.Snapshot { return snapshots }).CatchUp(t.Context(), before)
			if waited := time.Since(began); waited != c.want {
				t.Errorf("%s: waited %v, want %v", name, waited, c.want)
			}
		})
	}
}
