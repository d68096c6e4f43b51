package zellij

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

const terminalPrefix = "terminal_"

type pane struct {
	session
	id     string
	inside proc.Ref
	byID   bool
}

func (p *pane) Place() agent.Place { return agent.Place{Kind: kind, Target: p.name() + ":" + p.id} }

// fullID tells the pane from a plugin's, which has the same numbers.
func (p *pane) fullID() string { return terminalPrefix + p.id }

// check stands in for zellij 0.43, which exits 0 for a pane that is missing.
func (p *pane) check() error { return p.server.Holds(p.inside, p.Place()) }

// Clients returns one at most. zellij 0.43 moves its first client, and has no way to name another.
func (p *pane) Clients(ctx context.Context) ([]mux.Client, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	attached := p.attached()
	if len(attached) == 0 {
		return nil, nil
	}
	first := attached[0]
	client := mux.Client{ID: strconv.Itoa(first.PID), PID: first.PID, OnSession: true, LastInput: proc.LastInput(first.TTY)}
	// The file lags by up to a second, so it may rule a pane out, which spares a child process, but never in.
	if layout, err := p.layout(); err == nil && !layout.mayHaveFocus(p.fullID()) {
		return []mux.Client{client}, nil
	}
	panes, err := p.focuses.Do(ctx, p.Server(), p.focused)
	if err != nil {
		return nil, err
	}
	client.OnPane = len(panes) > 0 && !slices.ContainsFunc(panes, func(id string) bool { return id != p.fullID() })
	return []mux.Client{client}, nil
}

// current returns the first client's pane. A busy zellij 0.43 may list no client though it has one.
func (p *pane) current(ctx context.Context) (string, error) {
	var panes []string
	var err error
	retry(ctx, func() bool {
		panes, err = p.focused(ctx)
		return err != nil || len(panes) > 0 || len(p.attached()) == 0
	})
	if len(panes) == 0 {
		return "", cmp.Or(err, errors.New("no terminal is attached to the zellij session"))
	}
	return panes[0], err
}

func (p *pane) Focus(ctx context.Context, _ mux.Client) error {
	if err := p.check(); err != nil {
		return err
	}
	// Asking first matters: with no client, zellij 0.43 hangs in an action that moves the focus.
	at, err := p.current(ctx)
	if err != nil || at == p.fullID() {
		return err
	}
	if !p.byID {
		return p.step(ctx, at)
	}
	_, err = p.action(ctx, "focus-pane-id", p.fullID())
	if exit, ok := errors.AsType[*run.ExitError](err); ok && strings.Contains(exit.Message, "already focused") {
		return nil
	}
	return err
}

// Attach moves a client that is there already, since a new one starts on that one's pane.
func (p *pane) Attach(ctx context.Context) (run.Command, error) {
	err := p.check()
	if err == nil && len(p.attached()) > 0 {
		err = p.Focus(ctx, mux.Client{})
	}
	return p.command("attach", "--", p.name()), err
}

// FocusFollowsAttach implements mux.LateFocuser.
func (*pane) FocusFollowsAttach() {}

// Showing implements mux.Tracker.
func (p *pane) Showing(ctx context.Context, c mux.Client) (int, error) {
	id, err := p.ShowingID(ctx, c)
	if err != nil {
		return 0, err
	}
	return p.server.FirstProcess(paneVariable, id)
}

// ShowingID implements mux.IDTracker.
func (p *pane) ShowingID(ctx context.Context, _ mux.Client) (string, error) {
	at, err := p.current(ctx)
	id, isTerminal := strings.CutPrefix(at, terminalPrefix)
	if !isTerminal {
		return "", cmp.Or(err, errors.New("a plugin's pane has the keyboard"))
	}
	return id, nil
}

// readablePane is a pane of a zellij that can dump a pane other than the focused one.
type readablePane struct{ *pane }

// Capture implements mux.Capturer.
func (p readablePane) Capture(ctx context.Context) (string, error) {
	if err := p.check(); err != nil {
		return "", err
	}
	screen, err := p.action(ctx, "dump-screen", "--ansi", "--pane-id", p.fullID())
	return strings.TrimSuffix(screen, "\n"), err
}
