package act

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/act/start"
	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/harness"
	"perch/core/remote"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run"
)

func TestARelayActsOnlyOnWhatTheOtherMachineSaw(t *testing.T) {
	a := agent.Agent{
		ID: "aaaa1111", State: agent.Waiting, Need: agent.NeedApproval, WaitID: "w2", AcceptsInput: true, Since: time.Now().Add(-time.Minute),
		Local: agent.Local{Call: agent.Call{ID: "c2", Text: "make", Command: true}},
	}
	list := agent.Snapshot{Agents: []agent.Agent{a, {ID: "bbbb2222@third", Machine: "third"}}}
	x := Actor{Local: Local{State: state.Store{Dir: t.TempDir()}}}
	for _, stale := range []action.Request{{WaitID: "w1", Call: a.Local.Call}, {WaitID: "w2", Call: agent.Call{ID: "c2", Text: "ls", Command: true}}} {
		stale.Op = action.Decide
		stale.Allow = true
		if reply := x.Relay(t.Context(), list, remote.Request{Agent: a.ID, Request: stale}); !reply.Refused {
			t.Errorf("%+v gave %+v", stale, reply)
		}
	}
	for i, since := range []time.Time{a.Since.Add(-time.Hour), a.Since} {
		x.Relay(t.Context(), list, remote.Request{Agent: a.ID, Request: action.Request{Op: action.See, Since: since}})
		if stored, err := x.Local.State.Load(); err != nil || stored.HasSeen(a.ID, a.Since) != (i == 1) {
			t.Errorf("seeing the state of %v stored %+v, %v", since, stored.Seen, err)
		}
	}
	for _, r := range []remote.Request{{Agent: "bbbb2222@third", Request: action.Request{Op: action.Send}}, {Agent: a.ID, Request: action.Request{Op: "teleport"}}} {
		if reply := x.Relay(t.Context(), list, r); reply.Error == "" {
			t.Errorf("%+v gave %+v", r, reply)
		}
	}
}

func TestForgettingFromAnotherMachineRemovesTheFilesOfWhatHasEnded(t *testing.T) {
	list := agent.Snapshot{Agents: []agent.Agent{{ID: "aaaa1111", State: agent.Stopped, Owned: true}, {ID: "bbbb2222", State: agent.Idle, PID: 7}}}
	var removed []agent.ID
	x := Actor{Local: Local{State: state.Store{Dir: t.TempDir()}}, RemoveTraces: func(id agent.ID) error {
		removed = append(removed, id)
		return nil
	}}
	for _, a := range list.Agents {
		x.Relay(t.Context(), list, remote.Request{Agent: a.ID, Request: action.Request{Op: action.Forget}})
	}
	if !slices.Equal(removed, []agent.ID{"aaaa1111"}) {
		t.Errorf("removed the files of %v", removed)
	}
}

// farMachine notes what it is asked, and fails with err.
type farMachine struct {
	asked []action.Request
	err   error
}

func (m *farMachine) Do(_ context.Context, _ agent.Agent, r action.Request) (action.Result, error) {
	m.asked = append(m.asked, r)
	return action.Result{}, m.err
}

func TestWhatAnAgentMayAskOfItselfAndOfOneThatItLaunched(t *testing.T) {
	table := &proctest.Table{}
	process := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 10}}})
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 11}, Parent: 10}})
	itself := agent.Agent{ID: "itself", PID: 10, Local: agent.Local{Start: process.Start}}
	child := agent.Agent{ID: "child", Parent: itself.ID, Machine: "box"}
	list := agent.Snapshot{Agents: []agent.Agent{itself, child}}
	far := &farMachine{}
	x := Actor{Caller: 11, Local: Local{Gate: steer.Gate{Table: table}}, Remote: far}

	for _, op := range []action.Op{action.Answer, action.Decide, action.Send, action.Interrupt, action.Stop} {
		if _, err := x.Do(t.Context(), list, itself, action.Request{Op: op}); !agent.Refused(err) {
			t.Errorf("%s of itself: %v", op, err)
		}
	}
	for _, r := range []action.Request{{Op: action.Decide, Allow: true}, {Op: action.Send, Raw: true}} {
		if _, err := x.Do(t.Context(), list, child, r); !agent.Refused(err) || len(far.asked) > 0 {
			t.Errorf("%+v of its child: %v", r, err)
		}
	}
	for _, op := range []action.Op{action.Answer, action.Send, action.Interrupt, action.Stop} {
		if _, err := x.Do(t.Context(), list, child, action.Request{Op: op}); err != nil {
			t.Fatalf("%s of its child: %v", op, err)
		}
	}
	if far.asked[0].Barred == "" {
		t.Error("the gate was not told that the answer may grant nothing")
	}
}

func TestEachWriteIsLoggedWithItsOutcomeAndNoText(t *testing.T) {
	var logged strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	a := agent.Agent{ID: "k3@box", Machine: "box", Name: "private name", Title: "private task", Detail: "private detail"}
	far := &farMachine{}
	x := Actor{Remote: far}
	expect := func(message, ending string) {
		t.Helper()
		got := logged.String()
		if !strings.Contains(got, `msg="`+message+`" agent=k3@box`) || !strings.HasSuffix(got, ending+"\n") || strings.Contains(got, "private") {
			t.Errorf("the log has %q, want %s and %s", got, message, ending)
		}
		logged.Reset()
	}

	for _, c := range []struct {
		op              action.Op
		err             error
		message, ending string
	}{
		{action.Send, nil, "send done", "s"},
		{action.Stop, errors.New("the link closed"), "stop failed", `error="the link closed"`},
		{action.Answer, agent.Refuse("option 2 (a private (label)) needs text"), "answer refused", `error="option 2 needs text"`},
	} {
		far.err = c.err
		_, _ = x.Do(t.Context(), agent.Snapshot{}, a, action.Request{Op: c.op, Text: []byte("private message")})
		expect(c.message, c.ending)
	}
	a.State = agent.Lost
	_, _ = x.Open(t.Context(), agent.Snapshot{}, a)
	expect("jump failed", `error="it has ended"`)
}

func TestAReportThroughASharedServerGoesToTheSessionThatItNames(t *testing.T) {
	for _, c := range []struct {
		parent  int
		session string
		want    int
	}{{11, "second", 20}, {11, "", 0}, {11, "gone", 0}, {10, "", 10}} {
		table, list := &proctest.Table{}, agent.Snapshot{}
		for pid, session := range map[int]string{10: "first", 20: "second"} {
			p := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: pid}, Name: "shared", TTY: session, Mine: true}})
			list.Agents = append(list.Agents, agent.Agent{Harness: "shared", PID: pid, SessionID: session, Local: agent.Local{Start: p.Start}})
		}
		table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 11}, Parent: 10, Name: "shared", Mine: true}})
		table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 30}, Parent: c.parent}, Env: map[string]string{"SESSION": c.session}})

		gate := steer.Gate{Table: table, Programs: map[string]harness.Steering{"shared": {SessionVariable: "SESSION"}}}
		x := Actor{Caller: 30, Local: Local{Gate: gate, State: state.Store{Dir: t.TempDir()}}}
		err := x.Report(list, state.SelfReport{State: agent.Done})
		saved, _ := x.Local.State.Load()
		got := 0
		for _, r := range saved.Reports {
			got = r.PID
		}
		if got != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%+v: it went to %d: %v", c, got, err)
		}
	}
}

func TestALoggedErrorHasNothingThatWasTypedOrPrinted(t *testing.T) {
	for _, err := range []error{
		start.Invalid("ghp_secret is not set here"),
		fmt.Errorf("cannot launch: %w", start.FolderError("the folder /the password is secret does not exist")),
		fmt.Errorf("it named no job, and said %q", `a "secret"`),
		&run.ExitError{Program: "claude", Code: 1, Message: "secret"},
	} {
		if logged := withoutText("launch", err); logged == "" || strings.Contains(logged, "secret") {
			t.Errorf("%v is logged as %q", err, logged)
		}
	}
}
