// Package host finds, shows and opens panes in perch's own multiplexer.
package host

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"perch/core/agent"
	"perch/core/host/client"
	"perch/core/host/wire"
	"perch/core/mux"
	"perch/core/sys/doctor"
	"perch/core/sys/proc"
	"perch/core/sys/run"
	"perch/core/sys/socket"
)

const kind agent.PlaceKind = "host"

var (
	_ mux.Mux          = Mux{}
	_ mux.Tiler        = Mux{}
	_ doctor.Dependent = Mux{}
	_ doctor.Examiner  = Mux{}
	_ mux.Capturer     = (*pane)(nil)
	_ mux.Movable      = (*pane)(nil)
	_ mux.Tracker      = (*pane)(nil)
	_ mux.Windowed     = (*pane)(nil)
	_ mux.Titled       = (*pane)(nil)
	_ mux.Session      = (*pane)(nil)
	_ mux.Viewer       = (*pane)(nil)
	_ mux.Typist       = (*pane)(nil)
	_ mux.Reserver     = (*pane)(nil)
)

// Mux implements mux.Mux.
type Mux struct {
	Table  proc.Table
	Runner run.Runner
	// Self is perch's own program, and Address where new windows are opened.
	Self    string
	Address socket.Address
}

// Kind implements mux.Mux.
func (Mux) Kind() agent.PlaceKind { return kind }

// Locate implements mux.Mux.
func (m Mux) Locate(ctx context.Context, s mux.Subject) (mux.Pane, error) {
	holder, ok := proc.Holder(m.Table, s.Process)
	if !ok || !holder.Mine {
		return nil, mux.ErrOutside
	}
	args, _ := m.Table.Args(holder.PID)
	served, ok := client.Serves(args)
	if !ok {
		return nil, mux.ErrOutside
	}
	p := &pane{Mux: m, server: mux.Server{Process: holder, Kind: kind, Table: m.Table}, socket: served}
	out, err := p.ask(ctx, "list-panes", "-a", "-f", "#{==:#{pane_pid},"+strconv.Itoa(s.Process.Session)+"}", "-F",
		"#{pane_id} #{session_name}\n#{?automatic-rename,,#{window_name}}")
	if err != nil {
		return nil, err
	}
	place, window, _ := strings.Cut(out, "\n")
	p.window = strings.TrimSpace(window)
	p.id, p.session, ok = strings.Cut(place, " ")
	if !ok {
		return nil, mux.ErrOutside
	}
	return p, nil
}

// ask runs commands on the very host that holds the pane.
func (p *pane) ask(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, run.DefaultTimeout)
	defer cancel()
	return p.request(ctx, nil, args...)
}

// request is ask with input, and with no deadline but the caller's.
func (p *pane) request(ctx context.Context, stdin []byte, args ...string) (string, error) {
	var out strings.Builder
	conn, err := p.dial(ctx)
	if err == nil {
		err = conn.Run(ctx, wire.Request{Args: args, Stdin: stdin}, &out, nil)
	}
	if err != nil && strings.HasPrefix(err.Error(), "can't find pane") {
		return out.String(), mux.Closed(p.Place())
	}
	mux.LogRequest(kind, p.socket, args[0], err)
	return out.String(), err
}

func (p *pane) dial(ctx context.Context) (*client.Conn, error) {
	if err := p.server.Awake(); err != nil {
		return nil, err
	}
	conn, err := client.Dial(ctx, socket.Address{Socket: p.socket})
	switch {
	case err == nil && conn.Host.PID == p.server.PID:
		return conn, nil
	case err == nil:
		conn.Close()
	case !errors.Is(err, client.ErrNotRunning):
		return nil, err
	}
	return nil, fmt.Errorf("the host has lost its socket %s. It listens again by itself; one from perch 0.1 needs `kill -USR1 %d`", p.socket, p.server.PID)
}

// Programs implements doctor.Dependent. The host is perch itself.
func (Mux) Programs() []doctor.Program { return nil }

// Examine implements doctor.Examiner.
func (m Mux) Examine(ctx context.Context) []doctor.Finding {
	f := doctor.Finding{Name: string(kind), Status: doctor.OK, Detail: "built in, and starts when it is needed"}
	if err := client.Available(); err != nil {
		f.Detail = err.Error()
		f.Status = doctor.Note
	} else if conn, err := client.Dial(ctx, m.Address); err == nil {
		conn.Close()
		f.Detail = fmt.Sprintf("running as process %d, with protocol %d", conn.Host.PID, conn.Host.Version)
	} else if !errors.Is(err, client.ErrNotRunning) {
		f.Status = doctor.Problem
		f.Detail = err.Error()
		f.Cure = "Ending its process ends its panes too; the next launch starts a new host."
	}
	return []doctor.Finding{f}
}
