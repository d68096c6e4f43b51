// Package zellij finds and focuses zellij's panes: by id where the program takes one, else by stepping.
package zellij

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

const kind agent.PlaceKind = "zellij"

// paneVariable holds the id of a pane in its environment.
const paneVariable = "ZELLIJ_PANE_ID"

var (
	_ mux.Mux          = (*Mux)(nil)
	_ mux.HasVariables = (*Mux)(nil)
	_ mux.Confirmer    = (*pane)(nil)
	_ mux.Tracker      = (*pane)(nil)
	_ mux.IDTracker    = (*pane)(nil)
	_ mux.LateFocuser  = (*pane)(nil)
	_ mux.Capturer     = readablePane{}
)

// Mux implements mux.Mux.
type Mux struct {
	table     proc.Table
	runner    run.Runner
	terminals mux.Terminals
	focuses   mux.Shared[[]string]
	// withIDs holds the servers whose program is known to take pane ids.
	withIDs mux.Processes
}

// New returns the adapter.
func New(table proc.Table, runner run.Runner) *Mux { return &Mux{table: table, runner: runner} }

// Kind implements mux.Mux.
func (*Mux) Kind() agent.PlaceKind { return kind }

// Variables implements mux.HasVariables.
func (*Mux) Variables() mux.Variables {
	return mux.Variables{Markers: []string{"ZELLIJ", "ZELLIJ_SESSION_NAME", paneVariable}, Prefixes: []string{"ZELLIJ_"}}
}

// Locate implements mux.Mux. It asks nothing of the server, which may be hung.
func (m *Mux) Locate(ctx context.Context, s mux.Subject) (mux.Pane, error) {
	server, ok := mux.ServerOf(m.table, kind, s.Process)
	if !ok || !server.Mine {
		return nil, mux.ErrOutside
	}
	first := firstSocket(m.table, server.Process)
	if first == "" {
		return nil, mux.ErrOutside
	}
	id := cmp.Or(s.PaneID, mux.PaneEnv(m.table, s.Process, paneVariable)[paneVariable])
	if id == "" {
		return nil, errors.New("its zellij pane cannot be told, because " + paneVariable + " was taken out of its environment")
	}
	// Renaming a session renames its socket, and changes no argument or variable.
	in := session{Mux: m, server: server, socket: cmp.Or(server.Socket(), first)}
	p := &pane{session: in, id: id, inside: s.Process.Ref, byID: in.takesIDs(ctx)}
	// A pane is found as well without its tab's name.
	tabs, _ := in.layout()
	p.tabName = tabs.tabName(p.fullID())
	if p.byID {
		return readablePane{p}, nil
	}
	return p, nil
}

// firstSocket returns the socket that a server was started on, or "" for any other process.
func firstSocket(t proc.Table, p proc.Process) string {
	args, _ := t.Args(p.PID)
	if i := slices.Index(args, "--server"); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

// session is one server, since each session has its own.
type session struct {
	*Mux
	server mux.Server
	// socket is <socket folder>/<version>/<name>.
	socket string
}

func (s session) name() string    { return filepath.Base(s.socket) }
func (s session) version() string { return filepath.Base(filepath.Dir(s.socket)) }

func (s session) Server() string { return s.server.Key() }

func (s session) command(args ...string) run.Command {
	return run.Command{
		Argv:  append([]string{s.server.Program()}, args...),
		Env:   []string{"ZELLIJ_SOCKET_DIR=" + filepath.Dir(filepath.Dir(s.socket))},
		Unset: s.Variables().Markers,
	}
}

// action tries again, because a busy zellij 0.43 overlooks its own session now and then.
func (s session) action(ctx context.Context, args ...string) (string, error) {
	var out []byte
	var err error
	if !retry(ctx, func() bool {
		out, err = s.runner.Output(ctx, s.command(append([]string{"--session=" + s.name(), "action"}, args...)...))
		return !overlooked(string(out), err)
	}) {
		return "", fmt.Errorf("zellij does not find its session %s", s.name())
	}
	return string(out), err
}

// overlooked reports whether zellij did nothing for want of the session. It then lists those that it finds, and may exit 0.
func overlooked(out string, err error) bool {
	if exit, failed := errors.AsType[*run.ExitError](err); failed {
		return strings.Contains(strings.ToLower(exit.Message), "session")
	}
	first, _, _ := strings.Cut(out, "\n")
	return strings.HasPrefix(first, "\x1b[32;1m") && strings.Contains(first, "\x1b[m [Created ")
}

// retry repeats a try until it is done, for as long as one call may take.
func retry(ctx context.Context, try func() (done bool)) bool {
	ctx, cancel := context.WithTimeout(ctx, run.DefaultTimeout)
	defer cancel()
	for !try() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(50 * time.Millisecond):
		}
	}
	return true
}

func (s session) takesIDs(ctx context.Context) bool {
	if s.withIDs.Has(s.server.Ref) {
		return true
	}
	if old, _ := regexp.MatchString(`^0\.([0-3]?\d|4[0-3])\.`, s.version()); old {
		return false
	}
	if _, err := s.runner.Output(ctx, s.command("action", "focus-pane-id", "--help")); err != nil {
		return false
	}
	s.withIDs.Add(s.table, s.server.Ref)
	return true
}

// focused returns each client's pane, such as "terminal_3".
func (s session) focused(ctx context.Context) ([]string, error) {
	out, err := s.action(ctx, "list-clients")
	var panes []string
	for line := range strings.Lines(out) {
		if f := strings.Fields(line); len(f) >= 2 && f[0] != "CLIENT_ID" {
			panes = append(panes, f[1])
		}
	}
	return panes, err
}

// attached returns the session's clients, oldest first.
func (s session) attached() []proc.Process {
	clients, exact := s.terminals.Of(s.server)
	return slices.DeleteFunc(clients, func(p proc.Process) bool {
		args, _ := s.table.Args(p.PID)
		if slices.Contains(args, "action") || slices.Contains(args, "--server") {
			return true
		}
		return !exact && !slices.Contains(args, s.name()) && !s.startedBy(p)
	})
}

// startedBy guesses by age, for a client that let zellij choose the session's name.
func (s session) startedBy(client proc.Process) bool {
	return s.server.Started.Sub(client.Started).Abs().Seconds() < 1
}
