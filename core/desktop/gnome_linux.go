package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/godbus/dbus/v5"
)

// windowCalls is the GNOME Shell extension of that name. Without an extension, GNOME on Wayland
// lets no program list or raise another's windows.
type windowCalls struct{ session Session }

var (
	_ Backend      = windowCalls{}
	_ fmt.Stringer = windowCalls{}
	_ curable      = windowCalls{}
)

func (windowCalls) String() string { return "GNOME's Window Calls extension" }

func (windowCalls) cure() string {
	return "Install and turn on the Window Calls extension, from extensions.gnome.org."
}

func (g windowCalls) call(ctx context.Context, method string, args ...any) (reply []any, err error) {
	err = withBus(ctx, g.session, func(ctx context.Context, b bus) error {
		call := b.call(ctx, "org.gnome.Shell", "/org/gnome/Shell/Extensions/Windows", "org.gnome.Shell.Extensions.Windows."+method, args...)
		reply = call.Body
		return call.Err
	})
	if refusal, ok := errors.AsType[dbus.Error](err); ok {
		switch refusal.Name {
		case "org.freedesktop.DBus.Error.UnknownMethod", "org.freedesktop.DBus.Error.UnknownObject",
			"org.freedesktop.DBus.Error.UnknownInterface", "org.freedesktop.DBus.Error.NoSuchObject":
			return nil, ErrNoWindowCalls
		}
	}
	if err != nil {
		return nil, fmt.Errorf("GNOME Shell: %w", err)
	}
	return reply, nil
}

func (g windowCalls) Windows(ctx context.Context) ([]Window, error) {
	reply, err := g.call(ctx, "List")
	if err != nil {
		return nil, err
	}
	var encoded string
	var listed []struct {
		ID    uint32 `json:"id"`
		PID   int    `json:"pid"`
		Title string `json:"title"`
		Focus bool   `json:"focus"`
	}
	err = dbus.Store(reply, &encoded)
	if err == nil {
		err = json.Unmarshal([]byte(encoded), &listed)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the list from Window Calls: %w", err)
	}
	var windows []Window
	for _, w := range listed {
		windows = append(windows, Window{ID: strconv.FormatUint(uint64(w.ID), 10), PID: w.PID, Title: w.Title, Active: w.Focus})
	}
	return windows, nil
}

func (g windowCalls) Raise(ctx context.Context, w Window) error {
	id, err := strconv.ParseUint(w.ID, 10, 32)
	if err == nil {
		_, err = g.call(ctx, "Activate", uint32(id))
	}
	return err
}
