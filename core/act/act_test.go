package act

import (
	"context"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

func TestResolve(t *testing.T) {
	list := agent.Snapshot{Agents: []agent.Agent{
		{ID: "aaaa1111", Name: "api"},
		{ID: "bbbb2222", Name: "api-docs"},
		{ID: "cccc3333", Name: "api", Group: agent.GroupEarlier},
		{ID: "dddd4444", Name: "Web", Local: agent.Local{Job: &agent.Job{ID: "7bb2da44"}}},
	}}
	for query, want := range map[string]agent.ID{
		"api": "aaaa1111", "api-": "bbbb2222", "bb": "bbbb2222", "cccc3333": "cccc3333", "web": "dddd4444", "7bb2da44": "dddd4444",
	} {
		if got, err := Resolve(list, query); got.ID != want {
			t.Errorf("%q gave %q (%v), want %q", query, got.ID, err, want)
		}
	}
	for query, want := range map[string]string{"ap": "bbbb2222  api-docs", "nope": "no agent matches", "": "name an agent"} {
		if _, err := Resolve(list, query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", query, err)
		}
	}
}

func TestARoundVisitsEachOnceAndTakesANewWaitFirst(t *testing.T) {
	var round state.Round
	now := time.Now()
	expect := func(want agent.ID, calling ...agent.ID) {
		t.Helper()
		var rows []agent.Agent
		for _, id := range calling {
			rows = append(rows, agent.Agent{ID: id})
		}
		if got := advance(&round, rows, now).ID; got != want {
			t.Fatalf("went to %s, want %s", got, want)
		}
	}
	expect("wait", "wait", "done1", "done2")
	expect("done1", "wait", "done1", "done2")
	expect("new", "wait", "new", "done2")
	expect("done2", "wait", "new", "done2")
	expect("wait", "wait", "new")
	now = now.Add(roundGap + time.Second)
	expect("wait", "wait", "new")
}

func TestAwait(t *testing.T) {
	working := agent.Agent{ID: "a", Name: "api", State: agent.Working}
	watchedFinish := agent.Agent{ID: "a", State: agent.Idle, Local: agent.Local{Finished: time.Now()}}
	await := func(ctx context.Context, next ...agent.Agent) error {
		snapshots := make(chan agent.Snapshot, 1)
		snapshots <- agent.Snapshot{Agents: next}
		_, err := Await(ctx, snapshots, working, []agent.State{agent.Done})
		return err
	}
	if err := await(t.Context(), watchedFinish); err != nil {
		t.Errorf("a turn that the person watched finish: %v", err)
	}
	if err := await(t.Context()); err == nil || !strings.Contains(err.Error(), "api has ended") {
		t.Errorf("an agent that left: %v", err)
	}
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if await(over, agent.Agent{ID: "a", State: agent.Idle}) == nil {
		t.Error("an interrupt counted as done")
	}
}
