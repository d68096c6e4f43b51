package act

import (
	"cmp"
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestAHeldMessageFollowsOnlyATurnThatFinishedWell(t *testing.T) {
	working, waiting := agent.Agent{State: agent.Working}, agent.Agent{State: agent.Waiting}
	done, idle := agent.Agent{State: agent.Done}, agent.Agent{State: agent.Idle}
	pending := agent.Agent{State: agent.Working, Pending: agent.Pending{On: agent.OnTask}}
	seen := func(reply agent.Reply) agent.Agent {
		return agent.Agent{State: agent.Idle, Local: agent.Local{Reply: reply}}
	}
	type step struct {
		row   agent.Agent
		lasts time.Duration
	}
	for name, c := range map[string]struct {
		steps []step
		said  string
		want  error
	}{
		"a wait, a task and silence": {steps: []step{{waiting, time.Hour}, {pending, time.Hour}, {agent.Agent{State: agent.Unknown}, time.Hour}, {done, 0}}},
		"a finish that was watched":  {steps: []step{{working, time.Hour}, {seen(agent.ReplyPlain), 0}}},
		"a question, then its answer": {said: "Go on", steps: []step{
			{agent.Agent{State: agent.Done, Asks: "Which?"}, time.Hour}, {seen(agent.ReplyAsks), time.Hour}, {working, time.Hour}, {done, 0},
		}},
		"a reply that is late":      {steps: []step{{working, time.Hour}, {idle, time.Second}, {done, 0}}},
		"a rest after a task":       {steps: []step{{pending, time.Hour}, {idle, 5 * time.Second}, {working, time.Hour}, {done, 0}}},
		"an interrupt":              {steps: []step{{working, time.Hour}, {idle, 0}}, want: errUnfinished},
		"an interrupt and new work": {steps: []step{{idle, time.Second}, {working, time.Hour}, {done, 0}}, said: "Go on", want: errOvertaken},
		"a No and then a reply":     {steps: []step{{waiting, time.Hour}, {working, time.Hour}, {done, 0}}, said: harness.Refused("Bash: make", "Not now"), want: errDenied},
		"a failure":                 {steps: []step{{working, time.Hour}, {agent.Agent{State: agent.Failed}, 0}}, want: errFailed},
		"another conversation":      {steps: []step{{agent.Agent{State: agent.Done, SessionID: "other"}, 0}}, want: errOtherTalk},
		"an end":                    {steps: []step{{done, steadyFor / 2}, {agent.Agent{State: agent.Lost}, 0}}, want: agent.ErrEnded},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := heldSender{held: state.HeldMessage{SessionID: "s", Queued: time.Now()}}
			s.saidSince = func(agent.Agent, time.Time) []agent.Turn {
				if c.said == "" {
					return nil
				}
				return []agent.Turn{{Role: agent.User, Text: c.said}}
			}
			snapshots := make(chan agent.Snapshot, len(c.steps))
			last := time.Now()
			for _, step := range c.steps {
				last = last.Add(step.lasts)
			}
			go func() {
				for _, step := range c.steps {
					step.row.ID = "a"
					step.row.HeldMessage = "next"
					step.row.Since = time.Now()
					step.row.SessionID = cmp.Or(step.row.SessionID, "s")
					snapshots <- agent.Snapshot{Agents: []agent.Agent{step.row}}
					time.Sleep(step.lasts)
				}
			}()
			err := whenReady(t.Context(), snapshots, "a", s.readiness, func(agent.Agent) (bool, error) { return false, nil })
			if !errors.Is(err, c.want) || time.Now().Before(last) {
				t.Errorf("%s: got %v, %s after the last step; want %v", name, err, time.Since(last), c.want)
			}
			time.Sleep(time.Until(last))
		})
	}
}

func TestNoSenderTakesOnAMessageThatAnotherHasOrBeganToType(t *testing.T) {
	table := &proctest.Table{}
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: os.Getpid(), Start: 1}}})
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: os.Getpid() + 1, Start: 1}}})
	l := Local{Gate: steer.Gate{Table: table}, State: state.Store{Dir: t.TempDir()}}
	ended := state.Delivery{Held: true, PID: os.Getpid() + 2, Start: 1}
	for held, may := range map[state.HeldMessage]bool{
		{Delivery: ended}:               true,
		{Delivery: ended, Typing: true}: false,
		{Delivery: state.Delivery{Held: true, PID: os.Getpid() + 1, Start: 1}}: false,
		{Delivery: state.Delivery{Failure: "its turn failed"}}:                 false,
	} {
		if err := l.State.Update(func(s *state.State) { s.SetHeld("a", held) }); err != nil {
			t.Fatal(err)
		}
		if err := (&heldSender{Local: l, id: "a"}).takeOn(); (err == nil) != may {
			t.Errorf("%+v: %v", held, err)
		}
	}
}
