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
	id      string
	inside  proc.Ref
	byID    bool
	tabName string
}

func (p *pane) Place() agent.Place { return agent.Place{Kind: kind, Target: p.name() + ":" + p.id} }

var _ mux.Windowed = (*pane)(nil)

// WindowName implements mux.Windowed.
func (p *pane) WindowName() string { return p.tabName }

// fullID tells the pane from a plugin's, which has the same numbers.
func (p *pane) fullID() string { return terminalPrefix + p.id }

// check stands in for zellij 0.43, which exits 0 for a pane that is missing.
func (p *pane) check() error { return p.server.Holds(p.inside, p.Place()) }

// Clients returns one at most, since no action can name a client: zellij 0.43 moves its first, and 0.44 the last to take a key.
func (p *pane) Clients(ctx context.Context) ([]mux.Client, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	attached := p.attached()
	if len(attached) == 0 {
		return nil, nil
	}
	moved := attached[0]
	if p.byID {
		moved = slices.MaxFunc(attached, func(a, b proc.Process) int { return proc.LastInput(a.TTY).Compare(proc.LastInput(b.TTY)) })
	}
	client := mux.Client{ID: strconv.Itoa(moved.PID), PID: moved.PID, OnSession: true, LastInput: proc.LastInput(moved.TTY)}
	// The file lags by up to a second, so it may rule a pane out, which spares a child process, but never in.
	if layout, err := p.layout(); err == nil && !layout.mayHaveFocus(p.fullID()) {
		return []mux.Client{client}, nil
	}
	panes, err := p.focuses.Do(ctx, p.Server(), p.focused)
	if err != nil {
		return nil, err
	}
	client.OnPane = len(panes) > 0 && !slices.ContainsFunc(panes, p.isOther)
	return []mux.Client{client}, nil
}

// current returns the first client's pane.
func (p *pane) current(ctx context.Context) (string, error) {
	panes, err := p.shown(ctx)
	if err != nil {
		return "", err
	}
	return panes[0], nil
}

// shown returns each client's pane, and fails if there is none. A busy zellij 0.43 may list no client though it has one.
func (p *pane) shown(ctx context.Context) ([]string, error) {
	var panes []string
	var err error
	retry(ctx, func() bool {
		panes, err = p.focused(ctx)
		return err != nil || len(panes) > 0 || len(p.attached()) == 0
	})
	if len(panes) == 0 {
		return nil, cmp.Or(err, errors.New("no terminal is attached to the zellij session"))
	}
	return panes, err
}

func (p *pane) isOther(id string) bool { return id != p.fullID() }

// Confirm implements mux.Confirmer.
func (p *pane) Confirm(ctx context.Context, _ mux.Client) error {
	panes, err := p.shown(ctx)
	switch {
	case err != nil:
		return err
	case !slices.Contains(panes, p.fullID()):
		return mux.Elsewhere(kind)
	case slices.ContainsFunc(panes, p.isOther):
		return errors.New("zellij moved one of several clients, and does not say which")
	}
	return nil
}

func (p *pane) Focus(ctx context.Context, _ mux.Client) error {
	if err := p.check(); err != nil {
		return err
	}
	// Asking first matters: with no client, zellij 0.43 hangs in an action that moves the focus.
	panes, err := p.shown(ctx)
	if err != nil || !slices.ContainsFunc(panes, p.isOther) {
		return err
	}
	if !p.byID {
		return p.step(ctx, panes[0])
	}
	_, err = p.action(ctx, "focus-pane-id", p.fullID())
	if exit, ok := errors.AsType[*run.ExitError](err); ok && strings.Contains(exit.Message, "already focused") {
		return nil
	}
	if err != nil {
		return err
	}
	// Until a client has taken a key, zellij 0.44 and 0.45 move nobody by id, and exit 0. Going to a tab does move one.
	panes, err = p.shown(ctx)
	if err != nil || slices.Contains(panes, p.fullID()) {
		return err
	}
	return p.step(ctx, panes[0])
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
func (*pane) FocusFollowsAttach() bool { return true }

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
