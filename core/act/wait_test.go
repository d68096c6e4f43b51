package act

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
)

func TestAWaitDoesNotTakeALateReplyForAnInterrupt(t *testing.T) {
	for delay, want := range map[time.Duration]agent.State{time.Second: agent.Done, 2 * lateReply: agent.Idle} {
		synctest.Test(t, func(t *testing.T) {
			snapshots := make(chan agent.Snapshot, 1)
			reply := time.AfterFunc(delay, func() { snapshots <- agent.Snapshot{Agents: []agent.Agent{{ID: "a", State: agent.Done}}} })
			defer reply.Stop()
			got, err := Await(t.Context(), snapshots, agent.Agent{ID: "a", State: agent.Idle, Since: time.Now()}, []agent.State{agent.Done, agent.Idle})
			if err != nil || got.State != want {
				t.Errorf("with the reply %v late, got %s, %v", delay, got.State, err)
			}
		})
	}
}

func TestAnIdleAgentIsNoTimeout(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, err := Await(ctx, nil, agent.Agent{State: agent.Idle, Since: time.Now()}, []agent.State{agent.Done, agent.Idle}); err != nil {
		t.Error(err)
	}
}
