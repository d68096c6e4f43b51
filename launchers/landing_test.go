package launchers

import (
	"strings"
	"testing"
	"testing/synctest"

	"perch/core/agent"
	"perch/core/sys/proc/proctest"
)

func TestAClientThatDoesNotMoveIsAMiss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.client.on = d.shell(d.server)
		d.client.stuck = true
		if _, _, err := d.Jump(t.Context(), d.agent, nil); !agent.Missed(err) {
			t.Errorf("error %v", err)
		}
	})
}

func TestAWindowThatStaysBehindIsAMiss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.browser()
		d.screen.Stuck = true
		if _, _, err := d.Jump(t.Context(), d.agent, nil); !agent.Missed(err) || !strings.Contains(err.Error(), "xterm") {
			t.Errorf("error %v", err)
		}
	})
}

func TestAProgramThatCannotBeAskedIsNamedAndIsNoProofOfLooking(t *testing.T) {
	d := newDesk(t)
	a := d.agentIn(d.shell(d.child(d.xterm(), "tuios")))
	if _, note, err := d.Jump(t.Context(), a, nil); err != nil || !strings.Contains(note, "inside tuios") || d.sees(a) {
		t.Errorf("note %q, error %v", note, err)
	}
}

func TestOnlyAClientThatShowsItsPaneHereIsADoor(t *testing.T) {
	for name, c := range map[string]struct {
		app, flag       string
		control, remote bool
		moves           bool
	}{
		"tmux -CC in iTerm2":        {app: "iTerm2", flag: "-CC", control: true, moves: true},
		"a script's client there":   {app: "iTerm2", flag: "-C", control: true},
		"tmux -CC in xterm":         {app: "xterm", flag: "-CC", control: true},
		"a visitor of a web server": {app: "xterm", remote: true},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			server := m.daemon("tmux")
			pane := m.shell(server)
			client := m.attach(m.window(m.daemon(c.app)), m.shell(server))
			client.control, client.remote = c.control, c.remote
			process, _ := m.table.Get(client.pid)
			m.table.Add(proctest.Entry{Process: process, Args: []string{"tmux", c.flag}})
			m.onStart = func() error {
				m.attach(m.xterm(), pane)
				return nil
			}
			_, _, err := m.Jump(t.Context(), m.agentIn(pane), nil)
			if err != nil || (client.on == pane) != c.moves || (len(m.started) == 0) != c.moves {
				t.Errorf("started %v, error %v", m.started, err)
			}
		})
	}
}
