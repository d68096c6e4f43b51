// Package tuios finds and focuses panes through the socket of a tuios daemon, of either generation.
// It takes location from tuios and never state, and it never starts the daemon.
package tuios

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

const kind agent.PlaceKind = "tuios"

// paneVariable holds the id of a pane in its environment.
const paneVariable = "TUIOS_WINDOW_ID"

// markers describe a pane. From 0.8, tuios also sets those of herdr, whose hooks it serves.
var markers = []string{
	"TUIOS_ENV", "TUIOS_SOCKET", "TUIOS_SESSION", "TUIOS_PANE_ID", paneVariable,
	"TUIOS_PANE_TOKEN", "TUIOS_PANE_GRANTS", "TUIOS_PANE_TTY", "TUIOS_HOST", "TUIOS_WINDOW_NAME",
	"HERDR_*",
}

var (
	_ mux.Mux              = (*Mux)(nil)
	_ mux.HasVariables     = (*Mux)(nil)
	_ mux.UnreservedOpener = (*Mux)(nil)
	_ mux.Recorder         = (*Mux)(nil)
	_ mux.Capturer         = (*pane)(nil)
	_ mux.Confirmer        = (*pane)(nil)
	_ mux.LateFocuser      = (*pane)(nil)
	_ mux.Tracker          = (*pane)(nil)
	_ mux.IDTracker        = (*pane)(nil)
	_ mux.Windowed         = (*pane)(nil)
	_ mux.Titled           = (*pane)(nil)
	_ mux.Viewer           = (*pane)(nil)
	_ mux.Typist           = (*pane)(nil)
	_ mux.Attended         = (*pane)(nil)
)

// Mux implements mux.Mux.
type Mux struct {
	table        proc.Table
	runner       run.Runner
	terminals    mux.Terminals
	descriptions mux.Shared[daemon]
	// placed holds the processes that only the daemon's word puts in a pane, outside those that resolve-pane has ruled out.
	placed, outside mux.Processes
	// parents holds the daemons whose panes have been seen in the process table.
	parents mux.Processes

	mu      sync.Mutex
	daemons map[string]daemon
}

// New returns the adapter.
func New(table proc.Table, runner run.Runner) *Mux {
	return &Mux{table: table, runner: runner, daemons: map[string]daemon{}}
}

// Kind implements mux.Mux.
func (*Mux) Kind() agent.PlaceKind { return kind }

// Variables implements mux.HasVariables.
func (*Mux) Variables() mux.Variables {
	return mux.Variables{Markers: slices.Clone(markers), Prefixes: []string{"TUIOS_"}}
}

// address is a pane. A window's id means something only within its session.
type address struct {
	Session string `json:"session"`
	Window  string `json:"window_id"`
}

// Locate implements mux.Mux.
func (m *Mux) Locate(ctx context.Context, s mux.Subject) (mux.Pane, error) {
	if s.Process.TTY == "" && s.SessionID == "" {
		return nil, mux.ErrOutside
	}
	server, named := mux.ServerOf(m.table, kind, s.Process)
	holder := server.Process
	// A tuios with a terminal of its own may be running without a daemon.
	held := named && holder.TTY == ""
	socket := findSocket(m.table, s.Process)
	switch {
	case socket == "" && held:
		return nil, errors.New("the socket of the tuios daemon is missing")
	case socket == "", !held && m.ruledOut(recordedPID(socket), holder):
		return nil, mux.ErrOutside
	case held && holder.Suspended:
		return nil, server.Awake()
	}
	p, err := m.ask(ctx, socket, s, holder)
	switch {
	case err == nil:
		if !held {
			m.placed.Add(m.table, s.Process.Ref)
		}
		return p, nil
	case errors.Is(err, mux.ErrOutside):
		m.placed.Remove(s.Process.Ref)
	case held, m.placed.Has(s.Process.Ref):
		return nil, err
	}
	return nil, mux.ErrOutside
}

// Opaque implements mux.Recorder.
func (m *Mux) Opaque() bool {
	socket := socketIn(nil)
	if socket == "" {
		return false
	}
	pid := recordedPID(socket)
	d, err := m.table.Get(pid)
	// A daemon that was killed leaves its socket and its pid behind.
	return pid == 0 || err == nil && !m.showsPanes(d)
}

// ruledOut reports whether the process tree shows that a terminal is none of a daemon's: its panes are
// its children, and another program holds this one. The tree says nothing of a daemon whose panes are not in it.
func (m *Mux) ruledOut(daemonPID int, holder proc.Process) bool {
	d, err := m.table.Get(daemonPID)
	return err == nil && d.PID != holder.PID && m.showsPanes(d)
}

func (m *Mux) showsPanes(d proc.Process) bool {
	if !mux.Named(d, "tuios") {
		return false
	}
	if !m.parents.Has(d.Ref) {
		if !slices.ContainsFunc(proc.Children(m.table, d.PID), func(p proc.Process) bool { return p.Session == p.PID && p.TTY != "" }) {
			return false
		}
		m.parents.Add(m.table, d.Ref)
	}
	return true
}

func (m *Mux) ask(ctx context.Context, socket string, s mux.Subject, holder proc.Process) (*pane, error) {
	d, err := m.describe(ctx, socket)
	if err != nil {
		return nil, err
	}
	if m.ruledOut(d.pid, holder) {
		return nil, mux.ErrOutside
	}
	var given string // the id that the daemon gave to the process's pane
	if holder.PID == d.pid && d.pid != 0 {
		given = cmp.Or(s.PaneID, mux.PaneEnv(m.table, s.Process, paneVariable)[paneVariable])
	}
	at, err := d.byRecord(ctx, s)
	// A record outlasts its agent, so it can name the pane where a resumed session used to run.
	if errors.Is(err, mux.ErrOutside) || err == nil && given != "" && at.Window != given {
		if d.verbs["resolve-pane"] && s.PaneID == "" {
			at, err = m.byProcess(ctx, d, s.Process)
		} else {
			at, err = d.byWindow(ctx, given)
		}
	}
	found := &pane{Mux: m, daemon: d, address: at, inside: s.Process.Ref, tty: s.Process.TTY}
	if err == nil {
		// A pane is found as well without its name.
		list, _ := call[windowList](ctx, d.socket, "list-windows", params{Session: at.Session})
		window, _ := list.find(at.Window)
		found.name = window.Name
	}
	return found, err
}

// byRecord goes by what tuios's own hooks have told it.
func (d daemon) byRecord(ctx context.Context, s mux.Subject) (address, error) {
	if s.SessionID == "" || !d.verbs["list-agents"] {
		return address{}, mux.ErrOutside
	}
	list, err := call[struct {
		Agents []struct {
			address
			Harness   string `json:"harness_id"`
			SessionID string `json:"agent_session_id"`
		}
	}](ctx, d.socket, "list-agents", params{AllSessions: true})
	if err != nil {
		return address{}, err
	}
	var found []address
	for _, a := range list.Agents {
		if a.Harness == harnessID(s.Harness) && a.SessionID == s.SessionID {
			found = append(found, a.address)
		}
	}
	if len(found) != 1 {
		return address{}, mux.ErrOutside
	}
	return found[0], nil
}

// harnessID is tuios's name for an agent program.
func harnessID(harness string) string {
	if harness == "claude" {
		return "claude-code"
	}
	return harness
}

// byProcess sends no ancestor beyond the terminal's first process: one opened from a pane is not in it.
func (m *Mux) byProcess(ctx context.Context, d daemon, p proc.Process) (address, error) {
	if m.outside.Has(p.Ref) {
		return address{}, mux.ErrOutside
	}
	pids := []int{p.PID}
	for _, ancestor := range proc.Ancestors(m.table, p) {
		if ancestor.Session == p.Session {
			pids = append(pids, ancestor.PID)
		}
	}
	at, err := call[address](ctx, d.socket, "resolve-pane", params{SID: p.Session, PIDs: slices.Compact(append(pids, p.Session))})
	if notFound(err) {
		m.outside.Add(m.table, p.Ref)
		return address{}, mux.ErrOutside
	}
	return at, err
}

// byWindow looks the session up, since the name in a pane's environment does not follow a renaming.
func (d daemon) byWindow(ctx context.Context, id string) (address, error) {
	if id == "" {
		return address{}, mux.ErrOutside
	}
	sessions, err := d.sessions(ctx)
	if err != nil {
		return address{}, err
	}
	for _, s := range sessions {
		for _, w := range s.Windows {
			if w.ID == id {
				return address{Session: s.Name, Window: id}, nil
			}
		}
	}
	return address{}, mux.ErrOutside
}
