package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/godbus/dbus/v5"
)

// windowCalls is the GNOME Shell extension of that name. Without an extension, GNOME on Wayland
// lets no program list another's windows, or raise one without an activation token.
type windowCalls struct{ session Session }

var (
	_ Backend      = windowCalls{}
	_ fmt.Stringer = windowCalls{}
	_ curable      = windowCalls{}
)

func (windowCalls) String() string { return "GNOME's Window Calls extension" }

func (windowCalls) cure() string {
	return "A click can still raise GNOME Terminal, Ptyxis and Ghostty. For other terminals and for `perch open`, " +
		"install and turn on the Window Calls extension, from extensions.gnome.org."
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
	if err != nil {
		return err
	}
	_, err = g.call(ctx, "Activate", uint32(id))
	refusal, _ := errors.AsType[dbus.Error](err)
	if refusal.Name != "org.gnome.gjs.JSError.ReferenceError" {
		return err
	}
	// Its commit c2da096 broke every method but List. The click's activation token may have raised the window all the same.
	if await(ctx, callTimeout, func() bool {
		windows, _ := g.Windows(ctx)
		return slices.ContainsFunc(windows, func(now Window) bool { return now.ID == w.ID && now.Active })
	}) {
		return nil
	}
	return errors.New("this version of the Window Calls extension cannot raise windows; install the one from extensions.gnome.org")
}
