package launchers

import (
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/harness"
	"perch/core/sys/proc"
)

// desk is an agent in a pane, whose client is on it in the active window.
type desk struct {
	*machine
	server, terminal proc.Process
	client           *fakeClient
	agent            agent.Agent
}

func newDesk(t *testing.T) desk {
	m := newMachine(t)
	d := desk{machine: m, server: m.daemon("tmux"), terminal: m.xterm()}
	pane := m.shell(d.server)
	d.client, d.agent = m.attach(d.terminal, pane), m.agentIn(pane)
	return d
}

func (m *machine) sees(a agent.Agent) bool { return m.Looking(m.t.Context(), []agent.Agent{a})[a.ID] }

func TestProofOfLookingAtAPane(t *testing.T) {
	blind := func(d desk) { d.screen.Lack = desktop.ErrNoWindowCalls }
	key := func(d desk) { d.client.lastInput = time.Now() }
	tab := func(d desk) {
		app, _ := d.table.Get(d.terminal.Parent)
		d.shell(app)
	}
	for name, c := range map[string]struct {
		steps []func(desk)
		want  bool
	}{
		"its window is active":            {nil, true},
		"the client is on another pane":   {[]func(desk){key, func(d desk) { d.client.on = d.shell(d.server) }}, false},
		"another window beats a key":      {[]func(desk){key, func(d desk) { d.browser() }}, false},
		"another client's window is":      {[]func(desk){key, func(d desk) { d.attach(d.xterm(), d.shell(d.server)) }}, false},
		"the screen is locked":            {[]func(desk){func(d desk) { d.screen.Locked = true }}, false},
		"it may be in a tab behind":       {[]func(desk){tab}, false},
		"a key settles which tab":         {[]func(desk){tab, key}, true},
		"the desktop does not tell":       {[]func(desk){blind}, false},
		"but a key was just pressed":      {[]func(desk){blind, key}, true},
		"but the key is old":              {[]func(desk){blind, func(d desk) { d.client.lastInput = time.Now().Add(-time.Minute) }}, false},
		"but the multiplexer has a proof": {[]func(desk){blind, func(d desk) { d.client.hostFocused = true }}, true},
	} {
		d := newDesk(t)
		for _, step := range c.steps {
			step(d)
		}
		if got := d.sees(d.agent); got != c.want {
			t.Errorf("%s: looking is %v", name, got)
		}
	}
}

func TestLookingGoesThroughEveryLayer(t *testing.T) {
	d := newDesk(t)
	outerPane, innerPane := d.shell(d.server), d.shell(d.daemon("tmux"))
	d.attach(outerPane, innerPane)
	d.viewers = []proc.Process{d.child(innerPane, "claude")}
	if d.sees(job()) {
		t.Error("seen while the outer client is elsewhere")
	}
	d.client.on = outerPane
	if !d.sees(job()) {
		t.Error("not seen")
	}
}

// checkedJobs has no Viewers to call.
type checkedJobs struct {
	harness.Jobs
	attached bool
}

func (j checkedJobs) Views(proc.Process, agent.Agent) bool { return j.attached }

func TestLookingAtAJobChecksItsKnownViewersAndSearchesForNone(t *testing.T) {
	for _, attached := range []bool{true, false} {
		d := newDesk(t)
		a := job()
		a.Local.Job.Viewers = []int{d.child(d.client.on, "claude").PID}
		d.Jobs[a.Harness] = checkedJobs{attached: attached}
		if d.sees(a) != attached {
			t.Errorf("looking is not %v", attached)
		}
	}
}

func TestLookingAtAPlainTerminal(t *testing.T) {
	m := newMachine(t)
	behind, front := m.agentIn(m.xterm()), m.agentIn(m.xterm())
	if seen := m.Looking(t.Context(), []agent.Agent{behind, front}); len(seen) != 1 || !seen[front.ID] {
		t.Errorf("seen %v", seen)
	}
}

func TestOnlyAWrapperThatHidesNothingIsLookedThrough(t *testing.T) {
	for wrapper, want := range map[string]bool{"script": true, "nvim": false} {
		d := newDesk(t)
		inPane := d.agentIn(d.shell(d.child(d.client.on, wrapper)))
		if d.sees(inPane) != want || d.sees(d.agentIn(d.shell(d.child(d.xterm(), wrapper)))) != want {
			t.Errorf("%s: looking is not %v", wrapper, want)
		}
	}
}

func TestLookingIsCheap(t *testing.T) {
	d := newDesk(t)
	var rows []agent.Agent
	for range 10 {
		rows = append(rows, d.agentIn(d.shell(d.server)))
	}
	rows = append(rows, d.agent)
	if seen := d.Looking(t.Context(), rows); len(seen) != 1 || !seen[d.agent.ID] || d.muxCalls > 5 || d.screen.Asked() != 1 {
		t.Errorf("seen %v with %d calls and %d listings", seen, d.muxCalls, d.screen.Asked())
	}
	for _, lookAway := range []func(){func() { d.browser() }, func() { d.xterm() }} {
		lookAway()
		d.muxCalls = 0
		if seen := d.Looking(t.Context(), rows); len(seen) != 0 || d.muxCalls != 0 {
			t.Errorf("seen %v with %d calls", seen, d.muxCalls)
		}
	}
}
