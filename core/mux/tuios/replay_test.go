//go:build unix

package tuios

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run/runtest"
)

// replay answers each verb with a fixed line, at first the captured one. To a verb with none it says nothing.
type replay struct {
	t       *testing.T
	socket  string
	mu      sync.Mutex
	answers map[string]string
	asked   []string
}

func capture(t *testing.T, name string) string {
	line, err := os.ReadFile("testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return string(line)
}

func newReplay(t *testing.T) *replay {
	dir, err := os.MkdirTemp("", "t") // a socket's path is short
	if err != nil {
		t.Fatal(err)
	}
	r := &replay{t: t, socket: filepath.Join(dir, socketFile), answers: map[string]string{
		"session-info": capture(t, "session-info-no-client"), "capture-pane": capture(t, "capture-styled"),
	}}
	for _, verb := range []string{"hello", "list-verbs", "list-sessions", "list-windows"} {
		r.answers[verb] = capture(t, verb)
	}
	listener, err := net.Listen("unix", r.socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		listener.Close()
		os.RemoveAll(dir)
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var request struct{ Verb string }
			_ = json.NewDecoder(conn).Decode(&request)
			r.mu.Lock()
			r.asked = append(r.asked, request.Verb)
			fmt.Fprint(conn, r.answers[request.Verb])
			r.mu.Unlock()
			context.AfterFunc(t.Context(), func() { conn.Close() })
		}
	}()
	return r
}

func (r *replay) says(verb, line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers[verb] = line
}

func (r *replay) gives(verb, result string) { r.says(verb, `{"id":1,"result":`+result+"}\n") }

func (r *replay) times(verb string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(r.asked), func(v string) bool { return v != verb }))
}

// later makes it a daemon of 0.12 that has one record, and that resolves no process.
func (r *replay) later(sessionID string) {
	r.gives("list-verbs", `{"verbs":[{"verb":"list-agents"},{"verb":"resolve-pane"},{"verb":"list-clients"}]}`)
	r.gives("list-agents", fmt.Sprintf(`{"agents":[{"session":"work","window_id":%q,"harness_id":"claude-code",
		"agent_session_id":%q,"agent_state_at":1}]}`, window, sessionID))
	r.says("resolve-pane", capture(r.t, "bad-window"))
}

// world has an agent on a terminal that the named program holds, with a pane's variables.
func world(r *replay, holderPID int, holder string) (*Mux, *proctest.Table, mux.Subject) {
	table := &proctest.Table{}
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: holderPID}, Name: holder}})
	p := table.Add(proctest.Entry{
		Process: proc.Process{Ref: proc.Ref{PID: 2000}, Parent: holderPID, Session: 2000, TTY: "/dev/pts/900"},
		Env:     map[string]string{"TUIOS_SOCKET": r.socket, "TUIOS_SESSION": "its-first-name", paneVariable: window},
	})
	return New(table, runtest.New(r.t)), table, mux.Subject{Process: p, Harness: "claude", SessionID: "s1"}
}

func mustLocate(t *testing.T, m *Mux, s mux.Subject) mux.Pane {
	t.Helper()
	pane, err := m.Locate(t.Context(), s)
	if err != nil || pane.Place().Target != "work:"+window {
		t.Fatalf("got %v, %v", pane, err)
	}
	return pane
}

func wantOutside(t *testing.T, m *Mux, s mux.Subject) {
	t.Helper()
	if pane, err := m.Locate(t.Context(), s); !errors.Is(err, mux.ErrOutside) {
		t.Errorf("got %v, %v", pane, err)
	}
}
