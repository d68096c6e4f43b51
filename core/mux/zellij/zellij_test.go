//go:build unix

package zellij

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run"
	"perch/core/sys/run/runtest"
)

const header = "CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n"

// locate has session "work", with an agent in pane 3, on a system that does not tell who is connected to what.
func locate(t *testing.T, runner run.Runner, version, attachedTo string) mux.Pane {
	table := &proctest.Table{}
	add := func(pid int, tty string, args ...string) {
		table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: pid}, Name: "zellij", TTY: tty, Started: time.Unix(int64(pid), 0)}, Args: args, Exe: "/z"})
	}
	add(100, "", "zellij", "--server", "/sockets/"+version+"/work")
	add(110, "/dev/pts/901", "zellij", "-s", "work", "action", "list-clients")
	add(120, "/dev/pts/902", "zellij", "attach", attachedTo)
	p := table.Add(proctest.Entry{
		Process: proc.Process{Ref: proc.Ref{PID: 200}, Parent: 100, Session: 200, TTY: "/dev/pts/900"},
		Env:     map[string]string{paneVariable: "3"},
	})
	pane, err := New(table, runner).Locate(t.Context(), mux.Subject{Process: p})
	if err != nil || pane.Place().Target != "work:3" {
		t.Fatalf("got %v, %v", pane, err)
	}
	return pane
}

func expect(r *runtest.Runner, action ...string) *runtest.Call {
	return r.Expect(append([]string{"/z", "--session=work", "action"}, action...)...)
}

func TestLaterVersionsTakePaneIDs(t *testing.T) {
	runner := runtest.New(t)
	runner.Expect("/z", "action", "focus-pane-id", "--help")
	pane := locate(t, runner, "contract_version_1", "work")

	for _, outcome := range []error{nil, &run.ExitError{Code: 1, Message: "Pane Terminal(3) is already focused"}} {
		expect(runner, "list-clients").Prints(header + "1 plugin_3 N/A\n")
		expect(runner, "focus-pane-id", "terminal_3").Fails(outcome)
		if outcome == nil {
			expect(runner, "list-clients").Prints(header + "1 terminal_3 N/A\n")
		}
		if err := pane.Focus(t.Context(), mux.Client{}); err != nil {
			t.Error(err)
		}
	}
	expect(runner, "dump-screen", "--ansi", "--pane-id", "terminal_3").Prints("one\ntwo\n")
	if screen, err := pane.(mux.Capturer).Capture(t.Context()); screen != "one\ntwo" || err != nil {
		t.Errorf("got %q, %v", screen, err)
	}
	if env := runner.Ran()[1].Env; !slices.Equal(env, []string{"ZELLIJ_SOCKET_DIR=/sockets"}) {
		t.Errorf("ran with %q", env)
	}
}

func TestWhenAnIDMovesNobodyTheTabIsTriedAndTheLandingIsChecked(t *testing.T) {
	runner := runtest.New(t)
	runner.Expect("/z", "action", "focus-pane-id", "--help")
	pane := locate(t, runner, "contract_version_1", "work")
	t.Chdir(t.TempDir()) // the server has no HOME
	for _, cache := range []string{".cache/zellij", "Library/Caches/org.Zellij-Contributors.Zellij"} {
		folder := cache + "/contract_version_1/session_info/work"
		layout := []byte("pane {\nid 3\nis_plugin false\ntab_position 1\n}\n")
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(folder+"/session-metadata.kdl", layout, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	const there, elsewhere = "1 terminal_3 N/A\n", "2 terminal_0 N/A\n"
	expect(runner, "list-clients").Prints(header + elsewhere)
	expect(runner, "focus-pane-id", "terminal_3")
	expect(runner, "list-clients").Prints(header + elsewhere)
	expect(runner, "go-to-tab", "2")
	expect(runner, "list-clients").Prints(header + there)
	if err := pane.Focus(t.Context(), mux.Client{}); err != nil {
		t.Error(err)
	}
	for clients, want := range map[string]string{there: "<nil>", elsewhere: "not on its pane", there + elsewhere: "does not say which"} {
		expect(runner, "list-clients").Prints(header + clients)
		if err := mux.Confirm(t.Context(), pane, mux.Client{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with %q: %v", clients, err)
		}
	}
}

func TestAVersionThatRefusesTheProbeIsNotRead(t *testing.T) {
	runner := runtest.New(t)
	runner.Expect("/z", "action", "focus-pane-id", "--help").Fails(&run.ExitError{Code: 2})
	if _, readable := locate(t, runner, "contract_version_1", "work").(mux.Capturer); readable {
		t.Error("it claims to capture")
	}
}

func TestNothingIsMovedWithNoClient(t *testing.T) {
	runner := runtest.New(t)
	expect(runner, "list-clients").Prints(header)
	if err := locate(t, runner, "0.43.1", "other").Focus(t.Context(), mux.Client{}); err == nil {
		t.Error("no error")
	}
}

func TestADroppedCallIsMadeAgain(t *testing.T) {
	runner := runtest.New(t)
	expect(runner, "list-clients").Fails(&run.ExitError{Code: 1, Message: "Session 'work' not found. The following sessions are active:"})
	expect(runner, "list-clients").Prints("\x1b[32;1mwork\x1b[m [Created \x1b[35;1m5s\x1b[m ago] \n")
	expect(runner, "list-clients").Prints(header)
	expect(runner, "list-clients").Prints(header + "1 terminal_3 claude\n")
	pane := locate(t, runner, "0.43.1", "work")
	if err := pane.Focus(t.Context(), mux.Client{}); err != nil {
		t.Error(err)
	}
	expect(runner, "list-clients").Prints(header + "1 terminal_3 claude\n")
	want := []mux.Client{{ID: "120", PID: 120, OnSession: true, OnPane: true}}
	if got, err := pane.Clients(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestParseLayout(t *testing.T) {
	l := parseLayout(`name "work"
tabs {
    tab {
        position 1
        name "back end"
        active true
    }
}
panes {
    pane {
        id 3
        is_plugin false
        is_focused true
        is_floating true
        title "pane { id 9 }"
        tab_position 1
    }
    pane {
        id 3
        is_plugin true
        is_focused true
        tab_position 0
    }
}
tab_history {
    client {
        id 1
    }
}`)
	want := map[string]position{"terminal_3": {tab: 1, floating: true, focused: true}, "plugin_3": {focused: true}}
	if !maps.Equal(l.panes, want) || !l.mayHaveFocus("terminal_3") || l.mayHaveFocus("plugin_3") ||
		l.tabName("terminal_3") != "back end" || !l.mayHaveFocus("terminal_4") {
		t.Errorf("got %+v", l)
	}
}
