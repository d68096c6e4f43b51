package launchers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/store/state"
)

// arrival is how far a route took the person.
type arrival struct {
	desktop.Landing
	at state.Position
	// unraised is why the window did not come up.
	unraised error
}

// travel switches every multiplexer on a route and raises its window.
func (v *visit) travel(ctx context.Context, r route) (a arrival, err error) {
	for _, h := range r.hops {
		if err := h.pane.Focus(ctx, h.client); err != nil {
			return a, err
		}
		a.at.Views = append(a.at.Views, v.view(h.client.PID, h.inside.Session)...)
	}
	if a.Landing, a.unraised = v.survey.Raise(ctx, r.host); a.unraised == nil {
		a.at.Window, a.at.App = a.Window.ID, state.Process(r.host.App.Ref)
	}
	if a.TabChosen {
		a.at.Tab = state.Process(r.host.Tab.Ref)
	}
	return a, nil
}

// explain says how an arrival fell short. It is an error only if nothing at all was done.
func (v *visit) explain(ctx context.Context, d door, r route, a arrival) (note string, err error) {
	switch {
	case len(r.hops) > 0 && v.isOwn(ctx, r):
		return "", nil // the person has just typed in that terminal
	case a.unraised == nil:
		return a.Note, nil
	case len(r.hops) > 0:
		return fmt.Sprintf("Switched the attached %s client to it, but did not raise the window: %v.", r.hops[0].pane.Place().Kind, v.advise(a.unraised)), nil
	case a.TabChosen:
		return fmt.Sprintf("Switched to its tab, but did not raise the window: %v.", v.advise(a.unraised)), nil
	case d.attachable():
		return "", fmt.Errorf("a terminal shows it already, but %w", v.advise(a.unraised))
	case v.TerminalAdvice[d.agent.Harness] != "" && d.agent.Place.Kind == agent.PlaceTerminal:
		return "", fmt.Errorf("%w. %s", v.advise(a.unraised), v.TerminalAdvice[d.agent.Harness])
	}
	return "", v.advise(a.unraised)
}

// advise suggests GNOME's extension, the first time that it would have helped.
func (v *visit) advise(err error) error {
	if errors.Is(err, desktop.ErrNoWindowCalls) && v.create("window-calls-suggested") == nil {
		return fmt.Errorf("%w; the Window Calls extension (extensions.gnome.org/extension/4724) changes that", err)
	}
	return err
}

// create makes an empty file in Dir, and fails with fs.ErrExist if any perch process has made it before.
func (o *Jumper) create(name string) error {
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(o.Dir, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600) //nolint:gosec // perch's own folder
	if err != nil {
		return err
	}
	return file.Close()
}
