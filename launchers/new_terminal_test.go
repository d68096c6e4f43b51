package launchers

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
)

func TestClicksWhileATerminalStartsOpenNoSecond(t *testing.T) {
	m := newMachine(t)
	server := m.daemon("tmux")
	panes := []agent.Agent{m.agentIn(m.shell(server)), m.agentIn(m.shell(server))}
	m.onStart = func() error {
		time.AfterFunc(3*attachPoll, func() { m.attach(m.xterm(), m.shell(server)) })
		return nil
	}
	var clicks sync.WaitGroup
	for i := range 4 {
		clicks.Go(func() {
			if _, note, err := m.Jump(t.Context(), panes[i%2], nil); note != "" || err != nil {
				t.Errorf("note %q, error %v", note, err)
			}
		})
	}
	clicks.Wait()
	if len(m.started) != 1 {
		t.Errorf("started %v", m.started)
	}
}

func TestAJobOpensAgainAsSoonAsItsTerminalHasClosed(t *testing.T) {
	m := newMachine(t)
	m.onStart = func() error {
		m.viewers = append(m.viewers, m.child(m.xterm(), "claude"))
		return nil
	}
	m.mustJump(job())
	m.mustJump(job())
	m.viewers = nil
	m.mustJump(job())
	if want := []string{"xterm", "-e", "/opt/perch", "attach", "job"}; len(m.started) != 2 || !slices.Equal(m.started[1].Argv[:len(want)], want) {
		t.Fatalf("started %v", m.started)
	}
	if c := m.started[0]; !slices.Contains(c.Env, "DISPLAY=:0") || !slices.Contains(c.Unset, "TMUX") {
		t.Errorf("environment of %+v", c)
	}
}

func TestAClientOnAnotherMachineIsLeftAlone(t *testing.T) {
	m := newMachine(t)
	server := m.daemon("tmux")
	pane, elsewhere := m.shell(server), m.shell(server)
	remote := m.attach(m.shell(m.daemon("sshd")), elsewhere)
	m.onStart = func() error {
		m.attach(m.xterm(), pane)
		return nil
	}
	m.mustJump(m.agentIn(pane))
	if len(m.started) != 1 || remote.on != elsewhere {
		t.Errorf("started %v; the remote client is on %d", m.started, remote.on.PID)
	}
}

func TestATerminalThatFailsCanBeTriedAgainAtOnce(t *testing.T) {
	m := newMachine(t)
	m.onStart = func() error { return errors.New("no such font") }
	for range 2 {
		if _, _, err := m.Jump(t.Context(), job(), nil); err == nil || !strings.Contains(err.Error(), "no such font") || !strings.Contains(err.Error(), "perch attach job") {
			t.Errorf("error %v", err)
		}
	}
}

func TestATerminalThatNeverAttachesIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.onStart = func() error { return nil }
		if _, note, err := m.Jump(t.Context(), job(), nil); err != nil || !strings.Contains(note, "not attached yet") {
			t.Errorf("note %q, error %v", note, err)
		}
	})
}

func TestAMacsWindowThatRunsNoShellAsksForTheLoginShellsEnvironment(t *testing.T) {
	want := map[string]bool{"iterm2": true, "ghostty": true, "kitty": true, "terminal": false}
	for _, known := range terminalsOn("darwin") {
		asks := slices.Contains(known.attachArgv("darwin", "perch", "id"), "--login-shell")
		if wanted, listed := want[known.Name]; listed && asks != wanted {
			t.Errorf("%s: %v", known.Name, asks)
		}
	}
}
