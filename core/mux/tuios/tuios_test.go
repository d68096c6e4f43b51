//go:build unix

package tuios

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run"
	"perch/core/sys/run/runtest"
)

// The daemon and the pane of the captures.
const (
	daemonPID = 1213
	window    = "be455112-0bdd-4215-8a06-c9892d61cc3b"
)

func TestTheCapturedDaemon(t *testing.T) {
	r := newReplay(t)
	m, _, s := world(r, daemonPID, "tuios")
	mustLocate(t, m, s)
	pane := mustLocate(t, m, s)
	if n := r.times("list-verbs"); n != 1 {
		t.Errorf("asked for the verbs %d times", n)
	}
	if clients, err := pane.Clients(t.Context()); err != nil || len(clients) != 0 {
		t.Errorf("clients: %v, %v", clients, err)
	}
	if screen, err := pane.(mux.Capturer).Capture(t.Context()); err != nil || !strings.Contains(screen, "\x1b[1mClaude Code") {
		t.Errorf("capture: %q, %v", screen, err)
	}
	r.says("focus-window", capture(t, "bad-window"))
	if err := pane.Focus(t.Context(), mux.Client{}); err == nil || !strings.Contains(err.Error(), "has closed") {
		t.Errorf("focus: %v", err)
	}
}

func TestInheritedVariablesPlaceNothing(t *testing.T) {
	m, _, s := world(newReplay(t), 1500, "xterm")
	wantOutside(t, m, s)
}

func TestTheRecordComesFirst(t *testing.T) {
	r := newReplay(t)
	m, _, s := world(r, 1500, "relay")
	r.later("s1")
	mustLocate(t, m, s)
	if r.times("resolve-pane") != 0 {
		t.Error("asked by process too")
	}
	s.Harness = "codex"
	wantOutside(t, m, s)
}

func TestAProcessOutsideEveryPaneIsAskedAboutOnce(t *testing.T) {
	r := newReplay(t)
	m, _, s := world(r, 1500, "xterm")
	r.later("another")
	wantOutside(t, m, s)
	wantOutside(t, m, s)
	if n := r.times("resolve-pane"); n != 1 {
		t.Errorf("asked %d times", n)
	}
}

func TestTheDaemonsWordPlacesASessionWithNoTerminalAndTakesItOutAgain(t *testing.T) {
	r := newReplay(t)
	m, table, s := world(r, 1500, "relay")
	s.Process.TTY = ""
	table.Add(proctest.Entry{Process: s.Process, Env: map[string]string{"TUIOS_SOCKET": r.socket}})
	r.later("s1")
	r.says("hello", `{"id":1,"error":{"code":"unknown_verb"}}`)
	pane := mustLocate(t, m, s)
	if _, err := pane.(mux.Capturer).Capture(t.Context()); err != nil {
		t.Error(err)
	}
	if _, err := pane.(mux.Typist).Look(t.Context()); err == nil {
		t.Error("a pane known by its record alone can be typed into")
	}
	inEditor, _ := mux.SubjectOf(table, agent.Agent{
		Harness: "claude", SessionID: "s1", PID: s.Process.PID, Local: agent.Local{Start: s.Process.Start}, Place: agent.Place{Kind: agent.PlaceApp},
	})
	wantOutside(t, m, inEditor)

	r.says("list-agents", "nonsense\n")
	if _, err := m.Locate(t.Context(), s); err == nil || errors.Is(err, mux.ErrOutside) {
		t.Errorf("after a failed call: %v", err)
	}
	r.later("another")
	wantOutside(t, m, s)
	r.says("list-agents", "nonsense\n")
	wantOutside(t, m, s)
}

func TestOnlyALiveDaemonWhosePanesCannotBeSeenIsOpaque(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_RUNTIME_DIR", dir)
	socket := filepath.Join(dir, "tuios", socketFile)
	err := errors.Join(os.Mkdir(filepath.Dir(socket), 0o700), os.WriteFile(socket, nil, 0o600), os.WriteFile(socket+".pid", []byte("7\n"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	table := &proctest.Table{}
	m := New(table, runtest.New(t))
	dead := m.Opaque()
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 7}, Name: "tuios"}})
	unseen := m.Opaque()
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 8}, Parent: 7, Session: 8, TTY: "/dev/pts/8"}})
	if seen := m.Opaque(); dead || !unseen || seen {
		t.Errorf("dead %v, with no pane in the table %v, with one %v", dead, unseen, seen)
	}
}

func TestAFailedCallIsMadeAgain(t *testing.T) {
	r := newReplay(t)
	m, _, s := world(r, daemonPID, "tuios")
	r.later("another")
	for answer, reason := range map[string]string{
		`{"id":1,"error":{"code":"internal","message":"out of\nluck"}}`: "tuios: out of luck",
		"nonsense\n": "no answer to resolve-pane",
		"":           run.ErrTimeout.Error(),
	} {
		r.says("resolve-pane", answer)
		if _, err := m.Locate(t.Context(), s); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("after %q: %v", answer, err)
		}
	}
	r.gives("resolve-pane", `{"session":"work","window_id":"`+window+`"}`)
	mustLocate(t, m, s)
}

func TestHostFocusCountsForTheSessionsClientsOnly(t *testing.T) {
	r := newReplay(t)
	m, _, s := world(r, daemonPID, "tuios")
	r.later("s1")
	r.gives("list-verbs", `{"verbs":[{"verb":"list-agents"},{"verb":"list-clients"},{"verb":"switch-session"}]}`)
	r.gives("list-clients", `{"clients":[{"client_id":"a","session":"work"},{"client_id":"b","session":"other"},{"client_id":"me"}]}`)
	pane := mustLocate(t, m, s)
	for _, focus := range []string{"focused", "unfocused", "unknown"} {
		r.gives("session-info", `{"host_focus":"`+focus+`"}`)
		want := []mux.Client{{ID: "a", OnSession: true, WindowFocused: focus == "focused"}, {ID: "b"}}
		if got, err := pane.Clients(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", focus, got, err)
		}
	}
}

func TestAFloatingWindowCoversATiledOneAndAVisitorIsRemote(t *testing.T) {
	r := newReplay(t)
	m, table, s := world(r, daemonPID, "tuios")
	r.later("s1")
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 50}, Name: "tuios"}, Args: []string{"tuios", "ssh"}})
	r.gives("list-clients", `{"clients":[{"client_id":"a","pid":50,"session":"work"}]}`)
	pane := mustLocate(t, m, s)
	for float, covers := range map[string]bool{`"x":20,"y":5`: true, `"x":70,"y":0`: false, `"x":20,"y":5,"workspace":2`: false} {
		r.gives("list-windows", `{"focused_window_id":"`+window+`","windows":[{"window_id":"`+window+`","width":80,"height":24},
			{"window_id":"b","floating":true,"width":40,"height":12,`+float+`}]}`)
		clients, err := pane.Clients(t.Context())
		if err != nil || len(clients) != 1 || clients[0].OnPane == covers || !clients[0].Remote {
			t.Fatalf("%s: got %+v, %v", float, clients, err)
		}
		if err := mux.Confirm(t.Context(), pane, clients[0]); agent.Missed(err) != covers {
			t.Errorf("%s: %v", float, err)
		}
	}
}

func TestAPaneWhoseProcessHasEndedIsClosedThoughItsIDIsBack(t *testing.T) {
	m, table, s := world(newReplay(t), daemonPID, "tuios")
	pane := mustLocate(t, m, s)
	table.Remove(s.Process.PID)
	if _, err := pane.Attach(t.Context()); err == nil || !strings.Contains(err.Error(), "has closed") {
		t.Errorf("got %v", err)
	}
}

func TestSelectingADaemon(t *testing.T) {
	for socket, want := range map[string]string{
		"/run/me/tuios/tuios.sock":             "XDG_RUNTIME_DIR=/run/me",
		"/run/me/tuios/servers/lab/tuios.sock": "TUIOS_SERVER=lab XDG_RUNTIME_DIR=/run/me",
		"/tmp/tuios-1000/tuios.sock":           "",
	} {
		env, unset := selecting(socket)
		if strings.Join(env, " ") != want || slices.Contains(unset, "XDG_RUNTIME_DIR") != (want == "") {
			t.Errorf("%s: sets %q and unsets %q", socket, env, unset)
		}
	}
}

func TestAPaneHasTheNameThatItsWindowWasGiven(t *testing.T) {
	m, _, s := world(newReplay(t), daemonPID, "tuios")
	if name := mustLocate(t, m, s).(mux.Windowed).WindowName(); name != "agent" {
		t.Errorf("got %q", name)
	}
}
