package act

import (
	"slices"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/remote"
	"perch/core/store/state"
)

func TestARelayActsOnlyOnWhatTheOtherMachineSaw(t *testing.T) {
	a := agent.Agent{
		ID: "aaaa1111", State: agent.Waiting, Need: agent.NeedApproval, WaitID: "w2", AcceptsInput: true, Since: time.Now().Add(-time.Minute),
		Local: agent.Local{Call: agent.Call{ID: "c2", Text: "make", Command: true}},
	}
	list := agent.Snapshot{Agents: []agent.Agent{a, {ID: "bbbb2222@third", Machine: "third"}}}
	relay := Relay{Actor: Actor{State: state.Store{Dir: t.TempDir()}}}
	for _, stale := range []remote.Request{{WaitID: "w1", Call: a.Local.Call}, {WaitID: "w2", Call: agent.Call{ID: "c2", Text: "ls", Command: true}}} {
		stale.Op, stale.Agent, stale.Allow = remote.OpDecide, a.ID, true
		if reply := relay.Serve(t.Context(), list, stale); !reply.Refused {
			t.Errorf("%+v gave %+v", stale, reply)
		}
	}
	for i, since := range []time.Time{a.Since.Add(-time.Hour), a.Since} {
		relay.Serve(t.Context(), list, remote.Request{Op: remote.OpSee, Agent: a.ID, Since: since})
		if stored, err := relay.Actor.State.Load(); err != nil || stored.HasSeen(a.ID, a.Since) != (i == 1) {
			t.Errorf("seeing the state of %v stored %+v, %v", since, stored.Seen, err)
		}
	}
	for _, r := range []remote.Request{{Op: remote.OpSend, Agent: "bbbb2222@third"}, {Op: "teleport", Agent: a.ID}} {
		if reply := relay.Serve(t.Context(), list, r); reply.Error == "" {
			t.Errorf("%+v gave %+v", r, reply)
		}
	}
}

func TestForgettingFromAnotherMachineRemovesTheFilesOfWhatHasEnded(t *testing.T) {
	list := agent.Snapshot{Agents: []agent.Agent{{ID: "aaaa1111", State: agent.Stopped, Owned: true}, {ID: "bbbb2222", State: agent.Idle, PID: 7}}}
	var removed []agent.ID
	relay := Relay{Actor: Actor{State: state.Store{Dir: t.TempDir()}}, RemoveFiles: func(id agent.ID) { removed = append(removed, id) }}
	for _, a := range list.Agents {
		relay.Serve(t.Context(), list, remote.Request{Op: remote.OpForget, Agent: a.ID})
	}
	if !slices.Equal(removed, []agent.ID{"aaaa1111"}) {
		t.Errorf("removed the files of %v", removed)
	}
}
