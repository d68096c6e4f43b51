package tuios

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
)

// viewerPrefix begins the id of a terminal on `pane-view`.
const viewerPrefix = "view-"

func isViewer(c mux.Client) bool { return strings.HasPrefix(c.ID, viewerPrefix) }

type clientRow struct {
	ID      string `json:"client_id"`
	PID     int    `json:"pid"`
	Session string `json:"session"`
	// guessed is set when Session comes from the client's arguments, which a change of session leaves stale.
	guessed bool
}

func (p *pane) Clients(ctx context.Context) ([]mux.Client, error) {
	list, err := callOn[windowList](ctx, p, "list-windows", params{})
	if err != nil {
		return nil, err
	}
	own, open := list.find(p.Window)
	if !open {
		return nil, mux.Closed(p.Place())
	}
	inFront := list.Focused == p.Window && !own.Minimized && !list.covered(own)
	rows, err := p.clientRows(ctx)
	if err != nil {
		return nil, err
	}
	hostFocused := len(rows) > 0 && p.hostFocused(ctx)
	clients := p.viewers()
	for _, row := range rows {
		onSession := row.Session == p.Session
		if !onSession && !p.daemon.verbs["switch-session"] {
			continue
		}
		process, _ := p.table.Get(row.PID)
		clients = append(clients, mux.Client{
			ID: row.ID, PID: row.PID, LastInput: proc.LastInput(process.TTY), Remote: p.servesOthers(process),
			OnSession: onSession, OnPane: onSession && inFront && !row.guessed, WindowFocused: onSession && hostFocused,
		})
	}
	return clients, nil
}

// servesOthers reports whether a client's process is tuios's web or SSH server, whose pid list-clients gives for each of its visitors.
func (p *pane) servesOthers(process proc.Process) bool {
	args, _ := p.table.Args(process.PID)
	return mux.Named(process, "tuios-web") || len(args) > 1 && (args[1] == "ssh" || args[1] == "web")
}

// Confirm implements mux.Confirmer.
func (p *pane) Confirm(ctx context.Context, c mux.Client) error {
	err := mux.ConfirmListed(ctx, p, c)
	if !agent.Missed(err) {
		return err
	}
	list, _ := callOn[windowList](ctx, p, "list-windows", params{})
	own, _ := list.find(p.Window)
	rows, _ := p.clientRows(ctx)
	switch {
	case list.covered(own):
		return agent.Miss("a floating window of tuios covers it")
	case list.Focused == p.Window && slices.ContainsFunc(rows, func(row clientRow) bool { return row.ID == c.ID && row.guessed }):
		return errors.New("this tuios does not say which session each client shows; 0.12 and later do")
	}
	return err
}

func (p *pane) hostFocused(ctx context.Context) bool {
	info, err := callOn[struct {
		HostFocus string `json:"host_focus"`
	}](ctx, p, "session-info", params{})
	return err == nil && info.HostFocus == "focused"
}

// clientRows returns the clients that show a session.
func (p *pane) clientRows(ctx context.Context) ([]clientRow, error) {
	if !p.daemon.verbs["list-clients"] {
		return p.clientsFromTable(ctx)
	}
	list, err := call[struct{ Clients []clientRow }](ctx, p.daemon.socket, "list-clients", params{})
	return slices.DeleteFunc(list.Clients, func(c clientRow) bool { return c.Session == "" }), err
}

// clientsFromTable serves tuios 0.7, which says only whether a session is attached.
func (p *pane) clientsFromTable(ctx context.Context) ([]clientRow, error) {
	sessions, err := p.daemon.sessions(ctx)
	attached := slices.DeleteFunc(sessions, func(s sessionRow) bool { return !s.Attached })
	if !slices.ContainsFunc(attached, func(s sessionRow) bool { return s.Name == p.Session }) {
		return nil, err
	}
	var rows []clientRow
	terminals, exact := p.terminals.Of(p.process())
	certain := exact && len(attached) == 1
	for _, t := range terminals {
		args, _ := p.table.Args(t.PID)
		if certain || slices.Contains(args, p.Session) {
			rows = append(rows, clientRow{ID: strconv.Itoa(t.PID), PID: t.PID, Session: p.Session, guessed: !certain})
		}
	}
	if len(rows) == 0 {
		return []clientRow{{Session: p.Session}}, nil
	}
	return rows, nil
}

// viewers returns the terminals on `pane-view` for this pane. They attach to no session, so no verb lists them.
func (p *pane) viewers() []mux.Client {
	if !p.daemon.verbs["list-clients"] {
		return nil
	}
	var viewers []mux.Client
	terminals, _ := p.terminals.Of(p.process())
	for _, t := range terminals {
		if args, _ := p.table.Args(t.PID); slices.Contains(args, "pane-view") && slices.Contains(args, p.Window) {
			viewers = append(viewers, mux.Client{
				ID: viewerPrefix + strconv.Itoa(t.PID), PID: t.PID, OnSession: true, OnPane: true, LastInput: proc.LastInput(t.TTY),
			})
		}
	}
	return viewers
}

// Showing implements mux.Tracker.
func (p *pane) Showing(ctx context.Context, c mux.Client) (int, error) {
	id, err := p.ShowingID(ctx, c)
	if err != nil {
		return 0, err
	}
	return p.process().FirstProcess(paneVariable, id)
}

// ShowingID implements mux.IDTracker.
func (p *pane) ShowingID(ctx context.Context, c mux.Client) (string, error) {
	rows, err := p.clientRows(ctx)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(rows, func(row clientRow) bool { return row.ID == c.ID })
	if i < 0 {
		return "", errors.New("the tuios client shows no session")
	}
	list, err := call[windowList](ctx, p.daemon.socket, "list-windows", params{Session: rows[i].Session})
	return list.Focused, err
}
