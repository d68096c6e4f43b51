// Package screen finds and focuses the windows of GNU screen. It reads none, since
// the dump of screen 4.9 cuts every character to one byte.
package screen

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

const kind agent.PlaceKind = "screen"

var (
	_ mux.Mux          = (*Mux)(nil)
	_ mux.HasVariables = (*Mux)(nil)
	_ mux.Confirmer    = (*window)(nil)
)

// Mux implements mux.Mux.
type Mux struct {
	table  proc.Table
	runner run.Runner
}

// New returns the adapter.
func New(table proc.Table, runner run.Runner) *Mux { return &Mux{table: table, runner: runner} }

// Kind implements mux.Mux.
func (*Mux) Kind() agent.PlaceKind { return kind }

// Variables implements mux.HasVariables.
func (*Mux) Variables() mux.Variables {
	return mux.Variables{Markers: []string{"STY", "WINDOW"}}
}

// Locate implements mux.Mux. It runs nothing.
func (m *Mux) Locate(_ context.Context, s mux.Subject) (mux.Pane, error) {
	// The server need not be Mine: where screen is setgid, the system shows it as root's.
	server, ok := mux.ServerOf(m.table, kind, s.Process)
	if !ok {
		return nil, mux.ErrOutside
	}
	env := mux.PaneEnv(m.table, s.Process, "STY", "WINDOW", "SCREENDIR")
	w := &window{Mux: m, server: server, inside: s.Process.Ref, tty: s.Process.TTY, number: env["WINDOW"], folder: env["SCREENDIR"]}
	name, ours := strings.CutPrefix(env["STY"], w.address())
	if !ours || w.number == "" {
		return nil, errors.New("its screen window cannot be told, because STY and WINDOW were taken out of its environment")
	}
	w.name = name
	w.socket = server.Socket()
	if w.socket != "" {
		w.name = strings.TrimPrefix(filepath.Base(w.socket), w.address())
	}
	return w, nil
}

type window struct {
	*Mux
	server mux.Server
	inside proc.Ref
	tty    string
	// number is the one that the window started with.
	name, number string
	// selected is the number that Focus went to, and doubt why that may not be the window's.
	selected string
	doubt    error
	// folder is the session's SCREENDIR, if it has one. socket is empty where the system does not tell it.
	folder, socket string
}

func (w *window) Place() agent.Place { return agent.Place{Kind: kind, Target: w.name + ":" + w.number} }

func (w *window) Server() string { return w.server.Key() }

// address is the start of the session's name: the part that is unique, and that outlasts a renaming.
func (w *window) address() string { return strconv.Itoa(w.server.PID) + "." }

// check stands in for screen 4.9, which exits 0 for a window that is missing.
func (w *window) check() error { return w.server.Holds(w.inside, w.Place()) }

func (w *window) command(args ...string) run.Command {
	c := run.Command{
		Argv:  append([]string{w.server.Program()}, args...),
		Unset: []string{"STY", "WINDOW", "SCREENDIR"},
	}
	if w.folder != "" {
		c.Env = []string{"SCREENDIR=" + w.folder}
	}
	return c
}

// Clients never sets OnPane: only a mark in its status proves which window this is, and watching changes nothing.
func (w *window) Clients(ctx context.Context) ([]mux.Client, error) {
	if err := w.check(); err != nil {
		return nil, err
	}
	if !w.attached(ctx) {
		return nil, nil
	}
	var clients []mux.Client
	for _, p := range w.displays() {
		clients = append(clients, mux.Client{ID: p.TTY, PID: p.PID, OnSession: true, LastInput: proc.LastInput(p.TTY)})
	}
	if len(clients) == 0 {
		return []mux.Client{{OnSession: true}}, nil
	}
	return clients, nil
}

// attached goes by the socket's execute bit, as screen itself does.
func (w *window) attached(ctx context.Context) bool {
	if info, err := os.Stat(w.socket); err == nil {
		return info.Mode()&0o100 != 0
	}
	listed, _ := w.runner.Output(ctx, w.command("-ls", w.address())) // its exit status varies by version
	return strings.Contains(strings.ToLower(string(listed)), "attached)")
}

// displays returns the clients whose terminals the server holds open or, where that is hidden,
// the client that started it.
func (w *window) displays() []proc.Process {
	other := func(p proc.Process) bool { return p.TTY == "" || !mux.ClientOf(p, "screen") }
	if files, ok := w.table.(proc.Files); ok {
		if open, err := files.Open(w.server.PID); err == nil {
			all, _ := w.table.List()
			return slices.DeleteFunc(all, func(p proc.Process) bool { return other(p) || !slices.Contains(open, p.TTY) })
		}
	}
	if parent, err := w.table.Get(w.server.Parent); err == nil && !other(parent) {
		return []proc.Process{parent}
	}
	return nil
}

func (w *window) Focus(ctx context.Context, c mux.Client) error {
	if err := w.check(); err != nil {
		return err
	}
	w.selected, w.doubt = w.currentNumber(ctx)
	args := []string{"-S", w.address(), "-X"}
	if c.ID != "" {
		args = append(args, "at", c.ID+"%")
	}
	_, err := w.runner.Output(ctx, w.command(append(args, "select", w.selected)...))
	return err
}

func (w *window) Attach(ctx context.Context) (run.Command, error) {
	if err := w.check(); err != nil {
		return run.Command{}, err
	}
	number, _ := w.currentNumber(ctx) // in doubt it is the first number, and a jump goes on to tell of that
	return w.command("-x", w.address(), "-p", number), nil
}
