package act

import (
	"context"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

// windows is a desktop where each agent has a window named by its id.
type windows struct {
	Jumper
	active string
}

func (w *windows) Jump(_ context.Context, a agent.Agent, _ []agent.Agent) (state.Jump, string, error) {
	made := state.Jump{From: state.Position{Window: w.active}, To: state.Position{Window: string(a.ID)}}
	w.active = string(a.ID)
	return made, "", nil
}

func (w *windows) Return(_ context.Context, made state.Jump) (string, error) {
	w.active = made.From.Window
	return "", nil
}

func TestWhereBackLeads(t *testing.T) {
	list := agent.Snapshot{Agents: []agent.Agent{{ID: "a", Group: agent.GroupNeedsYou}, {ID: "b", Group: agent.GroupNeedsYou}, {ID: "c"}}}
	for _, c := range []struct {
		steps []string
		want  string
	}{
		{[]string{"next", "next", "next"}, "editor"},
		{[]string{"open", "open"}, "editor"},
		{[]string{"open", "next", "next"}, "c"},
		{[]string{"next", "open"}, "a"},
		{[]string{"next", "browser", "next"}, "browser"},
	} {
		desk := &windows{active: "editor"}
		x := Actor{Jumper: desk, Local: Local{State: state.Store{Dir: t.TempDir()}}}
		for _, step := range c.steps {
			switch step {
			case "next":
				_, _, _ = x.Next(t.Context(), list)
			case "open":
				_, _ = x.Open(t.Context(), list, list.Agents[2])
			default:
				desk.active = step
			}
		}
		if _, err := x.Back(t.Context()); err != nil || desk.active != c.want {
			t.Errorf("%v: back in %s, error %v", c.steps, desk.active, err)
		}
		if _, err := x.Back(t.Context()); err == nil {
			t.Errorf("%v: went back twice", c.steps)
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
