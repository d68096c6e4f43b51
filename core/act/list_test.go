package act

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
	"perch/core/remote"
	"perch/core/sys/fuzztest"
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
			Feed(func(context.Context) <-chan agent.Snapshot { return snapshots }).catchUp(t.Context(), before)
			if waited := time.Since(began); waited != c.want {
				t.Errorf("%s: waited %v, want %v", name, waited, c.want)
			}
		})
	}
}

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

// What types or stops reaches an agent by its whole name or id only.
func FuzzResolve(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "API", "ap", "k3f9x2md", "web@box", "k3")
	list := agent.Snapshot{Agents: []agent.Agent{{ID: "k3f9x2md", Name: "api"}, {ID: "k3aaaaaa", Name: "api-2"}, {ID: "b2@box", Name: "web", Machine: "box"}}}
	f.Fuzz(func(t *testing.T, query string) {
		a, err := ResolveWhole(list, query)
		if err != nil {
			fuzztest.Plain(t, strings.Split(err.Error(), "\n")...)
		} else if query != string(a.ID) && !strings.EqualFold(query, a.Name) && !strings.EqualFold(query, a.Name+"@"+a.Machine) {
			t.Errorf("%q reaches %s", query, a.Name)
		}
	})
}

func TestAnotherMachineCannotTakeANameFromThisOne(t *testing.T) {
	list := agent.Snapshot{Agents: []agent.Agent{
		{ID: "aaaa1111", Name: "api"}, {ID: "aaaa1111@box", Name: "aaaa1111", SessionID: "api", Machine: "box"}, {ID: "bbbb2222@box", Name: "web", Machine: "box"},
	}}
	for query, want := range map[string]agent.ID{"api": "aaaa1111", "aaaa1111": "aaaa1111", "web": "bbbb2222@box", "Web@box": "bbbb2222@box"} {
		if got, err := ResolveWhole(list, query); got.ID != want {
			t.Errorf("%q gave %q (%v), want %q", query, got.ID, err, want)
		}
	}
}

func TestAWaitOutlastsAMachineThatHasNotAnswered(t *testing.T) {
	working := agent.Agent{ID: "a", Machine: "box", State: agent.Working}
	done := working
	done.State = agent.Done
	snapshots := make(chan agent.Snapshot, 2)
	snapshots <- agent.Snapshot{Problems: []agent.Problem{{Source: remote.Source("box"), Machine: "box"}}}
	snapshots <- agent.Snapshot{Agents: []agent.Agent{done}}
	if got, err := Await(t.Context(), snapshots, working, []agent.State{agent.Done}); err != nil || got.State != agent.Done {
		t.Errorf("got %+v, %v", got, err)
	}
}
