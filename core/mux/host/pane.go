package host

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"perch/core/agent"
	"perch/core/host/wire"
	"perch/core/mux"
	"perch/core/sys/run"
)

type pane struct {
	Mux
	server      mux.Server
	socket      string
	id, session string
	window      string
	reserved    atomic.Bool
}

func (p *pane) Place() agent.Place { return agent.Place{Kind: kind, Target: p.session + ":" + p.id} }

func (p *pane) Server() string { return p.server.Key() }

// Activity goes by what the host reads, which includes every command.
func (p *pane) Activity() mux.Activity { return mux.Activity{Requests: p.server.Activity().Read} }

func (p *pane) Clients(ctx context.Context) ([]mux.Client, error) {
	out, err := p.ask(ctx, "display-message", "-p", "-t", p.id, "#{session_id}", ";", "list-clients", "-F",
		"#{client_name} #{client_pid} #{client_activity_ms} #{client_solo} #{client_focused} #{session_id} #{pane_id} #{pane_in_mode}")
	home, listing, _ := strings.Cut(out, "\n")
	var clients []mux.Client
	for line := range strings.Lines(listing) {
		var c mux.Client
		var activity int64
		var solo, covered bool
		var session, shown string
		if _, err := fmt.Sscan(line, &c.ID, &c.PID, &activity, &solo, &c.WindowFocused, &session, &shown, &covered); err != nil {
			return nil, fmt.Errorf("the host's list of clients: %w", err)
		}
		c.LastInput = time.UnixMilli(activity)
		c.OnSession = session == home
		c.OnPane = shown == p.id && (solo || !covered)
		// A view of one pane cannot be brought to another.
		if !solo || c.OnPane {
			clients = append(clients, c)
		}
	}
	return clients, err
}

func (p *pane) Focus(ctx context.Context, c mux.Client) error {
	_, err := p.ask(ctx, "copy-mode", "-q", "-t", p.id, ";", "switch-client", "-E", "-Z", "-c", c.ID, "-t", p.id)
	return err
}

func (p *pane) Attach(ctx context.Context) (run.Command, error) {
	return p.command(ctx, "copy-mode", "-q", "-t", p.id, ";", "attach-session", "-E", "-t", p.id)
}

// View returns the command that shows this pane alone, at its terminal's size, with no status line and no prefix key.
func (p *pane) View(ctx context.Context) (run.Command, error) {
	return p.command(ctx, "attach-session", "-E", "-f", "solo", "-t", p.id)
}

func (p *pane) command(ctx context.Context, args ...string) (run.Command, error) {
	_, err := p.ask(ctx, "display-message", "-p", "-t", p.id, "")
	return run.Command{Argv: append([]string{p.Self, "mux", "-S", p.socket}, args...)}, err
}

// Capture implements mux.Capturer.
func (p *pane) Capture(ctx context.Context) (string, error) {
	return mux.Commands(p.ask).Capture(ctx, p.id)
}

// Showing implements mux.Tracker.
func (p *pane) Showing(ctx context.Context, c mux.Client) (int, error) {
	out, err := p.ask(ctx, "display-message", "-p", "-c", c.ID, "#{pane_pid}")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(out))
}

// WindowName implements mux.Windowed.
func (p *pane) WindowName() string { return p.window }

// TitleKey implements mux.Titled.
func (p *pane) TitleKey() string { return p.id }

// Titles implements mux.Titled.
func (p *pane) Titles(ctx context.Context) (map[string]string, error) {
	return mux.Commands(p.ask).Titles(ctx)
}

// Look implements mux.Typist. The host takes no output between the commands of a request.
func (p *pane) Look(ctx context.Context) (mux.Screen, error) {
	out, err := p.ask(ctx, "display-message", "-p", "-t", p.id, "#{pane_input_off} #{cursor_x} #{cursor_y}", ";",
		"capture-pane", "-p", "-e", "-t", p.id)
	if err != nil {
		return mux.Screen{}, err
	}
	facts, capture, _ := strings.Cut(out, "\n")
	var inputOff bool
	var cursor mux.Cursor
	if _, err := fmt.Sscan(facts, &inputOff, &cursor.Column, &cursor.Row); err != nil {
		return mux.Screen{}, fmt.Errorf("the host's account of the pane: %w", err)
	}
	screen := mux.Screen{Capture: strings.TrimSuffix(capture, "\n"), Cursor: &cursor}
	if inputOff && !p.reserved.Load() {
		screen.InputOff = errors.New("the host has input turned off for its pane; `perch mux select-pane -e` turns it on")
	}
	return screen, nil
}

// Type implements mux.Typist. A paste passes by copy mode and synchronised panes, and the buffer is made only if the pane is there.
func (p *pane) Type(ctx context.Context, input string) error {
	buffer := "perch-" + rand.Text()
	paste := []string{"paste-buffer", "-d", "-r", "-b", buffer, "-t", p.id}
	if p.reserved.Load() {
		// After a stall the reservation may be over, and input must then stay on.
		reserved := fmt.Sprintf("select-pane -e -t %[1]s ; %[2]s ; select-pane -d -t %[1]s", p.id, strings.Join(paste, " "))
		paste = []string{"if-shell", "-F", "-t", p.id, "#{pane_input_off}", reserved, "delete-buffer -b " + buffer}
	}
	load := []string{"display-message", "-p", "-t", p.id, "", ";", "load-buffer", "-b", buffer, "-", ";"}
	_, err := p.request(ctx, []byte(input), append(load, paste...)...)
	return err
}

// Reserve implements mux.Reserver. The host turns input on again when the connection closes.
func (p *pane) Reserve(ctx context.Context) (release func(), err error) {
	asking, cancel := context.WithTimeout(ctx, run.DefaultTimeout)
	defer cancel()
	conn, err := p.dial(asking)
	if err != nil {
		return nil, err
	}
	inputOn := []string{"select-pane", "-e", "-t", p.id}
	release = func() {
		p.reserved.Store(false)
		conn.Close()
		// This returns once input is on. It also serves a host that was started before an upgrade, and knows no Finally.
		_, _ = p.ask(context.WithoutCancel(ctx), inputOn...)
	}
	err = conn.Run(asking, wire.Request{Args: []string{"select-pane", "-d", "-t", p.id}, Finally: inputOn}, io.Discard, nil)
	mux.LogRequest(kind, p.socket, "select-pane -d", err)
	if err != nil {
		release()
		return nil, err
	}
	p.reserved.Store(true)
	return release, nil
}
