package launchers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"perch/core/desktop"
	"perch/core/trip"
)

// travel switches every multiplexer on a route and raises its window.
func (v *visit) travel(ctx context.Context, r route) (to trip.Spot, note string, err error) {
	for _, h := range r.hops {
		if err := h.pane.Focus(ctx, h.client); err != nil {
			return to, "", err
		}
		to.Views = append(to.Views, v.view(h.client.PID, h.inside.Session)...)
	}
	landing, err := v.survey.Raise(ctx, r.host)
	if landing.TabChosen {
		to.Tab = trip.Process(r.host.Tab.Ref)
	}
	switch {
	case err == nil:
		to.Window, to.App = landing.Window.ID, trip.Process(r.host.App.Ref)
		return to, landing.Note, nil
	case v.isOwn(ctx, r):
		return to, "", nil // the person has just typed there
	case len(r.hops) > 0:
		return to, fmt.Sprintf("Switched the attached %s client to it, but did not raise the window: %v.", r.hops[0].pane.Place().Kind, v.advise(err)), nil
	case landing.TabChosen:
		return to, fmt.Sprintf("Switched to its tab, but did not raise the window: %v.", v.advise(err)), nil
	}
	return to, "", fmt.Errorf("cannot raise its window: %w", v.advise(err))
}

// advise suggests GNOME's extension, the first time that it would have helped.
func (v *visit) advise(err error) error {
	if errors.Is(err, desktop.ErrNoWindowCalls) && v.create("window-calls-suggested") == nil {
		return fmt.Errorf("%w; with the Window Calls extension (extensions.gnome.org/extension/4724) perch can", err)
	}
	return err
}

// create makes an empty file in Dir, and fails with fs.ErrExist if any perch process has made it before.
func (o *Opener) create(name string) error {
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(o.Dir, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600) //nolint:gosec // perch's own folder
	if err != nil {
		return err
	}
	return file.Close()
}
