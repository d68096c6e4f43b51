package host

import (
	"context"
	"errors"
	"strings"

	"perch/core/agent"
	"perch/core/host/client"
	"perch/core/host/wire"
	"perch/core/mux"
)

// PaneVariables implements mux.Opener.
func (Mux) PaneVariables() []string {
	return []string{"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", client.HostVariable, client.PaneVariable}
}

// Ready implements mux.Opener.
func (Mux) Ready(context.Context, map[string]string) error { return client.Available() }

// Open implements mux.Opener.
func (m Mux) Open(ctx context.Context, env map[string]string, title string, argv []string) error {
	held, err := m.start(ctx, env)
	if err != nil {
		return err
	}
	defer held.Close()
	_, err = m.windows(env).Open(ctx, title, argv)
	return err
}

// OpenTab implements mux.Tiler.
func (m Mux) OpenTab(ctx context.Context, env map[string]string, tab mux.Tab) (agent.Place, error) {
	held, err := m.start(ctx, env)
	if err != nil {
		return agent.Place{}, err
	}
	defer held.Close()
	return m.windows(env).OpenTab(ctx, tab)
}

// Tagged implements mux.Tiler.
func (m Mux) Tagged(ctx context.Context, env map[string]string, tag string) (int, error) {
	panes, err := m.windows(env).Tagged(ctx, tag)
	return len(panes), err
}

// CloseTagged implements mux.Tiler.
func (m Mux) CloseTagged(ctx context.Context, env map[string]string, tag string) error {
	return m.windows(env).CloseTagged(ctx, tag)
}

// start starts a host if there is none. The connection keeps one that is still empty from exiting.
func (m Mux) start(ctx context.Context, env map[string]string) (*client.Conn, error) {
	held, err := client.Start(ctx, m.Address, m.Runner, m.Self, env)
	mux.LogRequest(kind, m.Address.Socket, "start", err)
	return held, err
}

func (m Mux) windows(env map[string]string) mux.Windows {
	run := func(ctx context.Context, args ...string) (string, error) {
		conn, err := client.Dial(ctx, m.Address)
		if err != nil {
			return "", err
		}
		var out strings.Builder
		err = conn.Run(ctx, wire.Request{Args: args, Dir: env["HOME"]}, &out, nil)
		if !refused(err) { // a refusal can quote the command line
			mux.LogRequest(kind, m.Address.Socket, args[0], err)
		}
		return out.String(), err
	}
	return mux.Windows{Kind: kind, Run: run, Refused: refused, NotRunning: func(err error) bool { return errors.Is(err, client.ErrNotRunning) }}
}

func refused(err error) bool {
	_, is := errors.AsType[client.CommandError](err)
	return is
}

// OpenWindow implements mux.Session.
func (p *pane) OpenWindow(ctx context.Context, title string, argv []string) error {
	_, err := mux.Windows{Kind: kind, Run: p.ask, Refused: refused, Session: "=" + p.session + ":"}.Open(ctx, title, argv)
	return err
}
