package launchers

import (
	"bytes"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
)

func TestEveryNestedLayerIsFocused(t *testing.T) {
	m := newMachine(t)
	outer, inner := m.daemon("tmux"), m.daemon("tmux")
	terminal, outerPane, innerPane := m.xterm(), m.shell(outer), m.shell(inner)
	outerClient, innerClient := m.attach(terminal, m.shell(outer)), m.attach(outerPane, m.shell(inner))
	m.browser()

	m.mustJump(m.agentIn(innerPane))
	if innerClient.on != innerPane || outerClient.on != outerPane {
		t.Errorf("inner client on %d, outer on %d", innerClient.on.PID, outerClient.on.PID)
	}
	m.wantActive(windowOf(terminal))
}

func TestAWrapperLeadsToItsOwnTerminal(t *testing.T) {
	m := newMachine(t)
	server, terminal := m.daemon("tmux"), m.xterm()
	pane := m.shell(server)
	client := m.attach(terminal, m.shell(server))
	m.browser()

	m.mustJump(m.agentIn(m.shell(m.child(pane, "script"))))
	if client.on != pane {
		t.Error("the client did not move to the wrapper's pane")
	}
	m.wantActive(windowOf(terminal))
}

func TestATerminalOpenedFromAPaneIsNotThatPane(t *testing.T) {
	for _, emulator := range []string{"xterm", "unheard-of"} {
		m := newMachine(t)
		server := m.daemon("tmux")
		elsewhere := m.shell(server)
		client := m.attach(m.xterm(), elsewhere)
		opened := m.window(m.child(m.shell(server), emulator))
		m.browser()

		m.mustJump(m.agentIn(opened))
		if client.on != elsewhere {
			t.Errorf("%s: the client moved", emulator)
		}
		m.wantActive(windowOf(opened))
	}
}

func TestWhichClientMoves(t *testing.T) {
	type clients struct{ stale, recent, remote *fakeClient }
	for name, arrange := range map[string]func(m *machine, c clients, target *fakeClient) *fakeClient{
		"the last one used, of those with a window": func(_ *machine, c clients, _ *fakeClient) *fakeClient { return c.recent },
		"one that is there already": func(_ *machine, c clients, target *fakeClient) *fakeClient {
			c.stale.on = target.on
			return c.stale
		},
		"the one in the active window": func(m *machine, c clients, _ *fakeClient) *fakeClient {
			client, _ := m.table.Get(c.stale.pid)
			shell, _ := m.table.Get(client.Session)
			m.screen.Activate(windowOf(shell))
			return c.stale
		},
		"the caller's own, even over SSH": func(m *machine, c clients, _ *fakeClient) *fakeClient {
			m.Caller = m.child(c.remote.on, "perch").PID
			return c.remote
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			server := m.daemon("tmux")
			pane := m.shell(server)
			c := clients{m.attach(m.xterm(), m.shell(server)), m.attach(m.xterm(), m.shell(server)), m.attach(m.shell(m.daemon("sshd")), m.shell(server))}
			c.recent.lastInput, c.remote.lastInput = time.Now().Add(-time.Hour), time.Now()
			m.browser()
			want := arrange(m, c, &fakeClient{on: pane})

			m.mustJump(m.agentIn(pane))
			for i, client := range m.clients {
				if (client.on == pane) != (client == want) {
					t.Errorf("client %d is on the pane: %v", i, client.on == pane)
				}
			}
		})
	}
}

func TestGNOMESwitchesTheClientAndSuggestsItsExtensionOnce(t *testing.T) {
	m := newMachine(t)
	m.screen.Lack = desktop.ErrNoWindowCalls
	server := m.daemon("tmux")
	pane := m.shell(server)
	client := m.attach(m.xterm(), m.shell(server))
	a := m.agentIn(pane)
	for _, suggests := range []bool{true, false} {
		_, note, err := m.Jump(t.Context(), a, nil)
		if err != nil || client.on != pane || !strings.Contains(note, "did not raise") || strings.Contains(note, "Window Calls") != suggests {
			t.Errorf("note %q, error %v", note, err)
		}
	}
}

func TestAJumpThatFailsSaysWhy(t *testing.T) {
	m := newMachine(t)
	ended, headless := m.agentIn(m.xterm()), m.agentIn(m.xterm())
	m.table.Remove(ended.PID)
	headless.Place.Kind = agent.PlaceHeadless
	for want, a := range map[string]agent.Agent{
		"has ended":         ended,
		"scripted run":      headless,
		"another machine":   m.agentIn(m.shell(m.daemon("sshd"))),
		"left arrow":        m.agentIn(m.shell(m.daemon("login"))),
		"belongs to expect": m.agentIn(m.shell(m.daemon("expect"))),
	} {
		if _, _, err := m.Jump(t.Context(), a, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q in it", err, want)
		}
	}
}

func TestAttach(t *testing.T) {
	m := newMachine(t)
	server := m.daemon("tmux")
	inPane := m.agentIn(m.shell(server))
	for program, a := range map[string]agent.Agent{"tmux": inPane, "claude": job()} {
		if c, err := m.Attach(t.Context(), a); err != nil || !slices.Equal(c.Argv[:2], []string{program, "attach"}) {
			t.Errorf("%q, %v", c.Argv, err)
		}
	}
	m.Caller = m.child(m.shell(server), "perch").PID
	for want, a := range map[string]agent.Agent{"already inside": inPane, "no multiplexer": m.agentIn(m.xterm())} {
		if _, err := m.Attach(t.Context(), a); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q in it", err, want)
		}
	}
}

func TestTheLogHasEachDoorsOutcomeAndNoText(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	logged := func(want string) {
		t.Helper()
		if got := log.String(); !strings.Contains(got, want) || strings.Contains(got, "private") {
			t.Errorf("want %q and no text of the agent's in:\n%s", want, got)
		}
		log.Reset()
	}

	m := newMachine(t)
	server := m.daemon("tmux")
	m.attach(m.xterm(), m.shell(server))
	a := m.agentIn(m.shell(server))
	a.ID = "api"
	a.Title = "private task"
	a.Detail = "private command"

	jump, _, _ := m.Jump(t.Context(), a, nil)
	logged(`"jump done" agent=api door="tmux in xterm"`)
	_, _ = m.Return(t.Context(), jump)
	logged(`"jump back done"`)
	_, _ = m.Attach(t.Context(), a)
	logged(`"attach done" agent=api`)

	m.screen.Lack = desktop.ErrNoWindowCalls
	_, _, _ = m.Jump(t.Context(), a, nil)
	logged(`"jump fell short" agent=api`)

	m.onStart = func() error { return errors.New("no fonts") }
	_, _, _ = m.Jump(t.Context(), job(), nil)
	logged(`"jump failed" agent=job door="a new xterm"`)

	m.table.Remove(a.PID)
	_, _, _ = m.Jump(t.Context(), a, nil)
	logged(`error="the agent has ended"`)
}

func TestAnEditorThatWasStartedInAPaneIsRaisedForItsAgent(t *testing.T) {
	m := newMachine(t)
	editor := m.child(m.shell(m.daemon("tmux")), "unheard-of")
	m.screen.Add(desktop.Window{ID: "api", PID: editor.PID, Title: "api – main.go"})
	m.screen.Add(desktop.Window{ID: "web", PID: editor.PID, Title: "web – api.go"})
	a := m.agentIn(m.child(editor, "node"))
	a.Place.Kind, a.Cwd = agent.PlaceApp, "/src/api/cmd"

	m.mustJump(a)
	m.wantActive("api")
}

func TestAnAgentOfAnEditorInATerminalLeadsToThatTerminal(t *testing.T) {
	m := newMachine(t)
	terminal := m.xterm()
	m.browser()
	a := m.agentIn(m.child(terminal, "nvim"))
	a.Place.Kind = agent.PlaceApp

	m.mustJump(a)
	m.wantActive(windowOf(terminal))
}
