package tuios

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

type pane struct {
	*Mux
	address
	daemon daemon
	inside proc.Ref
	// tty is the terminal that the process had when it was found.
	tty string
	// name is its window's, if that was given one.
	name string
}

func (p *pane) Place() agent.Place {
	return agent.Place{Kind: kind, Target: p.Session + ":" + p.Window}
}

func (p *pane) Server() string { return fmt.Sprintf("tuios/%d/%s", p.daemon.pid, p.daemon.socket) }

// process is the daemon's. It is empty when the table does not show it.
func (p *pane) process() mux.Server {
	found, _ := p.table.Get(p.daemon.pid)
	return mux.Server{Process: found, Kind: kind, Table: p.table}
}

// callOn sends a verb about a pane's session. It checks the process first, because a restarted
// daemon (0.7) brings the same window ids back with fresh shells in them.
func callOn[Result any](ctx context.Context, p *pane, verb string, with params) (Result, error) {
	if inside, err := proc.Find(p.table, p.inside); err != nil || inside.TTY != p.tty {
		var none Result
		return none, mux.Closed(p.Place())
	}
	with.Session = p.Session
	result, err := call[Result](ctx, p.daemon.socket, verb, with)
	if notFound(err) {
		err = mux.Closed(p.Place())
	}
	return result, err
}

// bringForward focuses the pane in its session, and so in every client that shows the session or will.
func (p *pane) bringForward(ctx context.Context) error {
	focused, err := callOn[struct{ Window windowRow }](ctx, p, "focus-window", params{Window: p.Window})
	if err == nil && focused.Window.Minimized {
		_, err = callOn[struct{}](ctx, p, "set-window", params{Window: p.Window, Minimized: new(false)})
	}
	return err
}

func (p *pane) Focus(ctx context.Context, c mux.Client) error {
	if err := p.bringForward(ctx); err != nil || isViewer(c) {
		return err
	}
	if c.OnSession {
		return p.raise(ctx)
	}
	if !p.daemon.verbs["switch-session"] {
		return errors.New("this tuios cannot move a client to another session; 0.12 and later can")
	}
	_, err := call[struct{}](ctx, p.daemon.socket, "switch-session", params{Name: p.Session, Client: c.ID})
	return err
}

// Attach has just heard from the daemon when it returns, which matters because `tuios attach` would start one.
func (p *pane) Attach(ctx context.Context) (run.Command, error) {
	if err := p.bringForward(ctx); err != nil {
		return run.Command{}, err
	}
	if view, err := p.View(ctx); err == nil {
		return view, nil
	}
	if rows, _ := p.clientRows(ctx); len(rows) > 0 {
		_ = p.raise(ctx) // the session shows in any case
	}
	if strings.HasPrefix(p.Session, "-") {
		return p.command("attach", "--", p.Session), nil
	}
	return p.command("attach", p.Session), nil
}

// View implements mux.Viewer.
func (p *pane) View(ctx context.Context) (run.Command, error) {
	help, err := p.runner.Output(ctx, p.command("pane-view", "--help"))
	if err != nil || !strings.Contains(string(help), "pane-view") {
		return run.Command{}, mux.ErrNoView
	}
	return p.command("pane-view", "-s", p.Session, "-w", p.Window), nil
}

func (p *pane) command(args ...string) run.Command {
	program := string(kind)
	if server := p.process(); mux.Named(server.Process, program) {
		program = server.Program()
	}
	env, unset := selecting(p.daemon.socket)
	return run.Command{Argv: append([]string{program}, args...), Env: env, Unset: unset}
}

// Capture implements mux.Capturer.
func (p *pane) Capture(ctx context.Context) (string, error) {
	screen, err := callOn[struct{ Content string }](ctx, p, "capture-pane", params{Window: p.Window, Styled: true})
	return screen.Content, err
}

// WindowName implements mux.Windowed.
func (p *pane) WindowName() string { return p.name }

// TitleKey implements mux.Titled.
func (p *pane) TitleKey() string { return p.Place().Target }

// Titles implements mux.Titled. list-sessions has titles too, but gives a window's custom name in place of its program's.
func (p *pane) Titles(ctx context.Context) (map[string]string, error) {
	sessions, err := p.daemon.sessions(ctx)
	titles := map[string]string{}
	for _, s := range sessions {
		list, err := call[windowList](ctx, p.daemon.socket, "list-windows", params{Session: s.Name})
		if err != nil && !notFound(err) {
			return nil, err
		}
		for _, w := range list.Windows {
			titles[s.Name+":"+w.ID] = w.Title
		}
	}
	return titles, err
}

// Look implements mux.Typist. tuios does not tell where the cursor is.
func (p *pane) Look(ctx context.Context) (mux.Screen, error) {
	// A pane can be known by tuios's own record alone, which does not prove whose terminal it is.
	inside, _ := proc.Find(p.table, p.inside)
	if holder, held := proc.Holder(p.table, inside); inside.PID != 0 && p.tty == "" || held && holder.PID != p.daemon.pid {
		return mux.Screen{}, errors.New("its terminal is not the tuios pane's own")
	}
	capture, err := p.Capture(ctx)
	return mux.Screen{Capture: capture}, err
}

// Type implements mux.Typist. It never uses send-keys, which tuios 0.7 gives to the focused pane.
func (p *pane) Type(ctx context.Context, input string) error {
	_, err := callOn[struct{}](ctx, p, "send-text", params{Window: p.Window, Text: input})
	return err
}

var _ mux.Restricted = (*pane)(nil)

// MayType implements mux.Restricted. tuios weighs the caller's grants against the pane's also for no text.
func (p *pane) MayType(ctx context.Context) error {
	if !p.daemon.verbs["pane-grants"] {
		return nil
	}
	return p.Type(ctx, "")
}

// Attended implements mux.Attended. tuios has no way to turn a pane's input off.
func (p *pane) Attended(ctx context.Context) (bool, error) {
	list, err := callOn[windowList](ctx, p, "list-windows", params{})
	if err != nil {
		return false, err
	}
	clients, err := p.Clients(ctx)
	return slices.ContainsFunc(clients, func(c mux.Client) bool { return c.OnPane || c.OnSession && list.Focused == p.Window }), err
}
