package tuios

import (
	"context"
	"errors"
	"slices"

	"perch/core/mux"
	"perch/core/sys/proc"
)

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

// Type implements mux.Typist. It never uses send-keys, which some versions give to the focused pane.
func (p *pane) Type(ctx context.Context, input string) error {
	_, err := callOn[struct{}](ctx, p, "send-text", params{Window: p.Window, Text: input})
	return err
}

var _ mux.Attended = (*pane)(nil)

// Attended implements mux.Attended. tuios has no way to turn a pane's input off.
func (p *pane) Attended(ctx context.Context) (bool, error) {
	list, err := callOn[windowList](ctx, p, "list-windows", params{})
	if err != nil {
		return false, err
	}
	clients, err := p.Clients(ctx)
	return slices.ContainsFunc(clients, func(c mux.Client) bool { return c.OnPane || c.OnSession && list.Focused == p.Window }), err
}
