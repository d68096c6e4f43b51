//go:build linux

package multiplexers

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/mux/screen"
	"perch/core/mux/tmux"
	"perch/core/mux/tuios"
	"perch/core/mux/tuios/tuiostest"
	"perch/core/mux/zellij"
	"perch/core/sys/proc"
	"perch/core/sys/run"
	"perch/tests/rig"
)

func TestMain(m *testing.M) {
	tuiostest.Main()
	m.Run()
}

// adapters is the set that perch itself uses.
func adapters(runner run.Runner) mux.Set {
	table := proc.System{}
	return mux.Set{tmux.New(table, runner), zellij.New(table, runner), screen.New(table, runner), tuios.New(table, runner)}
}

// ask types a command into the shell that has a terminal's keyboard, and returns the line that it prints.
func ask(w *rig.World, term rig.Terminal, command string) string {
	w.T.Helper()
	file := filepath.Join(w.T.TempDir(), "answer")
	term.Type(command + " >'" + file + "'" + rig.Enter)
	var answer []byte
	w.Eventually("an answer to "+command, func() bool {
		answer, _ = os.ReadFile(file)
		return strings.HasSuffix(string(answer), "\n")
	})
	return strings.TrimSpace(string(answer))
}

// shellOf returns the pid of the shell that has a terminal's keyboard.
func shellOf(w *rig.World, term rig.Terminal) int {
	w.T.Helper()
	return number(w, ask(w, term, "echo $$"))
}

func number(w *rig.World, text string) int {
	w.T.Helper()
	n, err := strconv.Atoi(text)
	w.Check(err)
	return n
}

func subject(w *rig.World, pid int) mux.Subject {
	w.T.Helper()
	p, err := proc.System{}.Get(pid)
	w.Check(err)
	return mux.Subject{Process: p}
}

func locate(w *rig.World, pid int) mux.Pane {
	w.T.Helper()
	pane, err := adapters(run.System{}).Locate(w.T.Context(), subject(w, pid))
	w.Check(err)
	return pane
}

func wantOutside(w *rig.World, s mux.Subject) {
	w.T.Helper()
	if pane, err := adapters(run.System{}).Locate(w.T.Context(), s); !errors.Is(err, mux.ErrOutside) {
		w.T.Errorf("got %v, %v for a process outside every pane", pane, err)
	}
}

func clientsOf(w *rig.World, pane mux.Pane) []mux.Client {
	w.T.Helper()
	clients, err := pane.Clients(w.T.Context())
	w.Check(err)
	return clients
}

// awaitClient waits until a pane has a client with that pid.
func awaitClient(w *rig.World, pane mux.Pane, pid int) (client mux.Client) {
	w.T.Helper()
	w.Eventually("a client with pid "+strconv.Itoa(pid), func() bool {
		clients := clientsOf(w, pane)
		i := slices.IndexFunc(clients, func(c mux.Client) bool { return c.PID == pid })
		if i >= 0 {
			client = clients[i]
		}
		return i >= 0
	})
	return client
}

// attach runs a pane's own command for a new terminal.
func attach(w *rig.World, pane mux.Pane) *rig.Pty {
	w.T.Helper()
	c, err := pane.Attach(w.T.Context())
	w.Check(err)
	return w.OnPty(rig.Cmd{Argv: c.Argv, Env: append(c.Env, "TERM=xterm-256color"), Bare: true})
}

func equal[T comparable](w *rig.World, what string, got, want T) {
	w.T.Helper()
	if got != want {
		w.T.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantError(w *rig.World, err error, reason string) {
	w.T.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		w.T.Errorf("got %v, want an error with %q", err, reason)
	}
}

// wantClosed checks that every use of a pane that has gone says so.
func wantClosed(w *rig.World, pane mux.Pane, shell int) {
	w.T.Helper()
	w.Eventually("the pane's shell to end", func() bool { return !rig.Alive(shell) })
	ctx := w.T.Context()
	w.Eventually("the pane to close", func() bool { _, err := pane.Clients(ctx); return err != nil })
	_, err := pane.Clients(ctx)
	wantError(w, err, "has closed")
	wantError(w, pane.Focus(ctx, mux.Client{}), "has closed")
	_, err = pane.Attach(ctx)
	wantError(w, err, "has closed")
	if readable, ok := pane.(mux.Capturer); ok {
		_, err = readable.Capture(ctx)
		wantError(w, err, "has closed")
	}
}

// listed waits for an agent's row at a place. Rows under ten seconds old are listed too.
func listed(w *rig.World, pid int, kind agent.PlaceKind, target string) (id string) {
	w.T.Helper()
	want := agent.Place{Kind: kind, Target: target}
	w.Eventually("a row at "+want.String(), func() bool {
		rows := rig.Rows(w.Ls("--all"), rig.PID(pid))
		if len(rows) != 1 || rows[0].Place != want {
			return false
		}
		id = string(rows[0].ID)
		return true
	})
	return id
}

// perch runs a command that has to succeed, from the bare environment of a login item, and returns its output.
func perch(w *rig.World, args ...string) string {
	w.T.Helper()
	cmd := rig.PerchCommand(args...)
	cmd.Bare = true
	result := w.Exec(cmd)
	if result.Code != 0 {
		w.T.Fatalf("perch %v: %v", args, result)
	}
	return result.Stdout
}
