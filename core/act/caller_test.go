package act

import (
	"testing"

	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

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
