//go:build !darwin && !windows

package tray

import (
	"context"
	"time"

	"github.com/godbus/dbus/v5"

	"perch/core/bus"
)

const (
	watcher = "org.kde.StatusNotifierWatcher"
	// At login the panel may start a little after perch.
	panelGrace = 3 * time.Second

	noHost     = "No tray to show an icon in"
	noHostCure = "Notifications and the perch command still work, and the icon will appear if a tray starts. " + hostCure
	hostCure   = "On GNOME, turn on the AppIndicator extension; elsewhere, add a status notifier tray to the panel."
)

// awaitHost reports, as soon as it knows, whether there is a tray.
// The library would start a stray bus where there is none, and run unseen with no panel.
func awaitHost(ctx context.Context, actions Actions) bool {
	conn, err := bus.Connect()
	if err != nil {
		actions.Say("No tray icon and no notifications (" + err.Error() + "). The perch command still works; for the rest, start perch in a desktop session.")
		return false
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	changes := make(chan *dbus.Signal, 1)
	conn.Signal(changes)
	if bus.FollowOwner(conn, watcher) != nil {
		return false
	}
	grace := time.After(panelGrace)
	for {
		var present bool
		if err := conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, watcher).Store(&present); err != nil || present {
			return present
		}
		select {
		case <-changes:
		case <-grace:
			actions.Say(noHost + ". " + noHostCure)
			actions.Tell(noHost, noHostCure)
		}
	}
}
