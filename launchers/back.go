package launchers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"perch/core/mux"
	"perch/core/store/state"
	"perch/core/sys/proc"
)

// here notes what taking a route will change: the active window, its tab, and the pane of each client on the way.
// The pids lead to the desktop when perch has none of its own.
func (v *visit) here(ctx context.Context, r route, pids []int) state.Position {
	var spot state.Position
	if window, app, ok := v.survey.Active(ctx, pids...); ok {
		spot.Window, spot.App = window.ID, state.Process(app.Ref)
	}
	if tab, ok := v.survey.FrontTab(ctx, r.host); ok {
		spot.Tab = state.Process(tab.Ref)
	}
	for _, h := range r.hops {
		spot.Views = append(spot.Views, v.view(h.client.PID, v.shownBy(ctx, h))...)
	}
	return spot
}

// shownBy returns the first process of the pane that a hop's client is on now, or zero.
func (v *visit) shownBy(ctx context.Context, h hop) int {
	if h.client.OnPane {
		return h.inside.Session
	}
	for _, own := range v.ownRoute(ctx).hops {
		if (route{hops: []hop{own}}).uses(h) {
			return own.inside.Session
		}
	}
	if tracker, ok := h.pane.(mux.Tracker); ok {
		pid, _ := tracker.Showing(ctx, h.client)
		return pid
	}
	return 0
}

// view returns one view, or none if either process is unknown.
func (v *visit) view(clientPID, panePID int) []state.View {
	client, clientErr := v.Procs.Get(clientPID)
	pane, paneErr := v.Procs.Get(panePID)
	if clientErr != nil || paneErr != nil {
		return nil
	}
	return []state.View{{Client: state.Process(client.Ref), Pane: state.Process(pane.Ref)}}
}

// Return undoes a trip. It restores all that is still there, and the note names what is not.
func (o *Jumper) Return(ctx context.Context, t state.Jump) (note string, err error) {
	v := o.visit()
	var results []error
	for _, view := range t.From.Views {
		results = append(results, v.restore(ctx, view))
	}
	if tab, err := proc.Find(v.Procs, proc.Ref(t.From.Tab)); err == nil {
		host, _ := v.survey.Trace(ctx, tab)
		_, err = v.survey.Raise(ctx, host)
		results = append(results, err)
	} else if t.From.Window != "" {
		results = append(results, v.survey.RaiseWindow(ctx, t.From.Window, t.From.App.PID, t.To.App.PID))
	}
	failed := slices.IndexFunc(results, func(err error) bool { return err != nil })
	switch {
	case failed < 0:
		return "", nil
	case slices.Contains(results, nil):
		return fmt.Sprintf("Went only part of the way back: %v.", results[failed]), nil
	}
	return "", fmt.Errorf("cannot go back: %w", results[failed])
}

func (v *visit) restore(ctx context.Context, view state.View) error {
	first, err := proc.Find(v.Procs, proc.Ref(view.Pane))
	if err != nil {
		return errors.New("the pane has closed")
	}
	pane, err := v.Muxes.Locate(ctx, mux.Subject{Process: first})
	if err != nil {
		return err
	}
	clients, err := pane.Clients(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(clients, func(c mux.Client) bool { return c.PID == view.Client.PID })
	if i < 0 {
		return fmt.Errorf("the %s client has detached", pane.Place().Kind)
	}
	return pane.Focus(ctx, clients[i])
}
