package act

import (
	"context"
	"slices"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/store/state"
)

// farEnd notes what it is asked, and has a prompt whose second option says No.
type farEnd struct{ asked []action.Op }

func (f *farEnd) Do(_ context.Context, _ agent.Agent, r action.Request) (action.Result, error) {
	f.asked = append(f.asked, r.Op)
	return action.Result{Prompt: &agent.Prompt{Options: []agent.Option{{Number: 1, Effect: agent.Allows}, {Number: 2, Effect: agent.Denies}}}}, nil
}

func TestThisMachineKeepsTheMarksThatAnOlderRemoteCannot(t *testing.T) {
	since := time.Now().Add(-time.Hour).UTC()
	for name, c := range map[string]struct {
		state   agent.State
		request action.Request
		sent    []action.Op
		marked  bool
	}{
		"a look at a finish":  {agent.Done, action.Request{Op: action.Look}, []action.Op{action.See}, false},
		"a look at a failure": {agent.Failed, action.Request{Op: action.Look}, nil, true},
		"a keep":              {agent.Idle, action.Request{Op: action.Keep}, nil, true},
		"a snooze":            {agent.Waiting, action.Request{Op: action.Snooze, For: time.Hour}, nil, true},
		"a Deny button":       {agent.Waiting, action.Request{Op: action.Decide}, []action.Op{action.Decide}, true},
		"a Yes":               {agent.Waiting, action.Request{Op: action.Answer, Numbers: []int{1}}, []action.Op{action.Prompt, action.Answer}, false},
		"a No":                {agent.Waiting, action.Request{Op: action.Answer, Numbers: []int{2}}, []action.Op{action.Prompt, action.Answer}, true},
		"a No with a reason":  {agent.Waiting, action.Request{Op: action.Answer, Numbers: []int{2}, Text: []byte("use make")}, []action.Op{action.Answer}, false},
	} {
		there := &farEnd{}
		x := Actor{Remote: there, Local: Local{State: state.Store{Dir: t.TempDir()}}}
		a := agent.Agent{ID: "a@box", Machine: "box", State: c.state, Since: since, Group: agent.GroupNeedsYou}
		a.Local.Remote.Older = true
		c.request.Since = since
		_, err := x.Do(t.Context(), agent.Snapshot{}, a, c.request)
		if stored, _ := x.Local.State.Load(); err != nil || !slices.Equal(there.asked, c.sent) || (len(stored.Marks) > 0) != c.marked {
			t.Errorf("%s sent %v and stored %+v: %v", name, there.asked, stored.Marks, err)
		}
		err = x.Dismiss(a)
		if stored, _ := x.Local.State.Load(); err != nil || (len(stored.Marks) > 0) != (c.request.Op == action.Snooze) {
			t.Errorf("after %s, a dismissal left %+v: %v", name, stored.Marks, err)
		}
	}
}

func TestNextAfterBackGoesToTheOldestWaitAgain(t *testing.T) {
	list := agent.Snapshot{Agents: []agent.Agent{{ID: "oldest", Group: agent.GroupNeedsYou}, {ID: "newer", Group: agent.GroupNeedsYou}}}
	x := Actor{Jumper: &windows{active: "editor"}, Local: Local{State: state.Store{Dir: t.TempDir()}}}
	for range 2 {
		if a, _, err := x.Next(t.Context(), list); err != nil || a.ID != "oldest" {
			t.Errorf("went to %s: %v", a.ID, err)
		}
		if _, err := x.Back(t.Context()); err != nil {
			t.Error(err)
		}
	}
}
