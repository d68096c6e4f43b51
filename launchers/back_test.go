package launchers

import (
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/store/state"
)

func (m *machine) jump(a agent.Agent) state.Jump {
	m.t.Helper()
	made, _, err := m.Jump(m.t.Context(), a, nil)
	if err != nil {
		m.t.Fatal(err)
	}
	return made
}

func TestARunOfJumpsReturnsToWhereItBegan(t *testing.T) {
	d := newDesk(t)
	began := d.client.on
	run := d.jump(d.agentIn(d.xtermBehind()))
	for range 2 {
		run = run.Then(d.jump(d.agentIn(d.shell(d.server))))
	}
	run = run.Then(d.jump(d.agentIn(d.xtermBehind())))

	if note, err := d.Return(t.Context(), run); note != "" || err != nil || d.client.on != began {
		t.Errorf("note %q, error %v, client on %d", note, err, d.client.on.PID)
	}
	d.wantActive(windowOf(d.terminal))
}

func TestMovingOnByHandBeginsANewRun(t *testing.T) {
	d := newDesk(t)
	run := d.jump(d.agentIn(d.shell(d.server)))
	byHand := d.shell(d.server)
	d.client.on = byHand
	run = run.Then(d.jump(d.agent))
	if _, err := d.Return(t.Context(), run); err != nil || d.client.on != byHand {
		t.Errorf("error %v, client on %d", err, d.client.on.PID)
	}
}

func TestAJumpToWhereThePersonIsMovesNothing(t *testing.T) {
	d := newDesk(t)
	if made := d.jump(d.agent); made.Moved() {
		t.Errorf("%+v", made)
	}
	d.browser()
	if made := d.jump(d.agent); !made.Moved() {
		t.Errorf("%+v", made)
	}
}

func TestGoingBackToWhatHasClosed(t *testing.T) {
	d := newDesk(t)
	browser, left := d.browser(), d.client.on
	made := d.jump(d.agentIn(d.shell(d.server)))
	d.table.Remove(left.PID)
	if note, err := d.Return(t.Context(), made); err != nil || !strings.Contains(note, "pane has closed") {
		t.Errorf("note %q, error %v", note, err)
	}
	d.wantActive(browser)
	d.screen.Remove(browser)
	if _, err := d.Return(t.Context(), made); err == nil {
		t.Error("went back to nothing")
	}
}
