package watch

import (
	"context"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/store/config"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestAnAgentBehindAContainersClientIsOneRow(t *testing.T) {
	t.Parallel()
	pane := &askingPane{}
	pane.screen.Store("? rm a.txt")
	l := startLoop(t, Config{
		Muxes:   mux.Set{locator(func(context.Context, int) (mux.Pane, error) { return pane, nil })},
		Drivers: map[string]harness.Driver{"puppet": pane},
	})
	l.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 8}, Name: "conmon"}})
	inside := l.running("inside", agent.Unknown, proc.Process{Ref: proc.Ref{PID: 9}, Parent: 8, Session: 9, TTY: "b", Group: 9})
	inside.Harness = "puppet"
	inside.Detail = harness.Contained
	l.sight(inside)
	client := l.table.Add(proctest.Entry{
		Process: proc.Process{Ref: proc.Ref{PID: 7}, Name: "podman", TTY: "a", Group: 7, Foreground: 7}, Args: []string{"podman", "run", "-it", "dev"},
	})
	l.post(func() { l.noticeRelay(client) })
	row, list := l.await(harness.ProcessID(client.Ref), in(agent.Waiting))
	if row.Harness != "puppet" || row.AcceptsInput || len(list.Agents) != 1 {
		t.Errorf("got %+v", list)
	}
}

func TestARelayToARemoteIsLeftToThat(t *testing.T) {
	box, dev := config.Remote{SSH: "me@box"}, config.Remote{Command: []string{"docker", "exec", "-i", "dev"}}
	for _, c := range []struct {
		typed   string
		machine config.Remote
		want    bool
	}{
		{"ssh -t -p 22 Box tmux attach", box, true},
		{"ssh me@box", box, true},
		{"ssh -l root box", box, false},
		{"ssh -J box other", box, false},
		{"docker exec -it dev bash", dev, true},
		{"docker exec -it db bash", dev, false},
		{"docker exec -it box bash", box, false},
	} {
		argv := strings.Fields(c.typed)
		if got := (&relay{Process: proc.Process{Name: argv[0]}, argv: argv}).leadsTo(c.machine); got != c.want {
			t.Errorf("%q and %+v gave %v", c.typed, c.machine, got)
		}
	}
}

func TestMoshLeadsWhereItWasToldTo(t *testing.T) {
	for typed, want := range map[string]bool{"-p 60001 me@box -- tmux attach": true, "other": false, "--ssh=ssh -J box other": false} {
		r := &relay{Process: proc.Process{Name: "mosh-client"}, argv: []string{"mosh-client", "-# " + typed + " |", "192.0.2.1", "60001"}}
		if got := r.leadsTo(config.Remote{SSH: "box"}); got != want {
			t.Errorf("%q gave %v", typed, got)
		}
	}
}

func TestALogUnderASpinnerIsNoAgent(t *testing.T) {
	for draft, want := range map[string]bool{"": true, "Serving Flask app": false} {
		view := harness.View{Shows: harness.ShowsBox, Box: harness.Box{Busy: true, Field: harness.Field{Draft: draft}}}
		if isPlainlyAnAgent(view) != want {
			t.Errorf("with %q: want %t", draft, want)
		}
	}
}
