//go:build !darwin && !windows

package tray

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	bus "perch/core/sys/dbus"
	"perch/core/sys/doctor"
)

// TryIcon looks for this process's icon among the panel's, and fetches its menu as the panel does.
func TryIcon(ctx context.Context) doctor.Finding {
	const name = "icon"
	conn, err := bus.Connect()
	if err != nil {
		return doctor.Fail(name, "the tray has no session bus", "Quit perch, and start it on the desktop.", err)
	}
	defer conn.Close()
	if present, err := hasPanel(ctx, conn); !present {
		return doctor.Fail(name, "nothing on this desktop shows tray icons", trayCure, err)
	}
	item := fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", os.Getpid())
	if !doctor.Await(ctx, 10*time.Second, func() bool { return panelLists(ctx, conn, item) }) {
		return doctor.Fail(name, "the panel does not list it", "Restart the panel, or perch.", nil)
	}
	if err := conn.Object(item, "/StatusNotifierItem/menu").CallWithContext(ctx, "com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(1), []string{}).Err; err != nil {
		return doctor.Fail(name, "its menu does not answer", "Quit perch, and start it again.", err)
	}
	return doctor.Pass(name, "the panel lists it, and its menu answers")
}

func panelLists(ctx context.Context, conn *dbus.Conn, item string) bool {
	var owner string
	var listed []string
	if conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, item).Store(&owner) != nil ||
		conn.Object(watcher, "/StatusNotifierWatcher").CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, watcher, "RegisteredStatusNotifierItems").Store(&listed) != nil {
		return false
	}
	return slices.ContainsFunc(listed, func(entry string) bool {
		// A path follows the name, on GNOME after an @.
		name, _, _ := strings.Cut(strings.Replace(entry, "@", "/", 1), "/")
		return name == owner || name == item
	})
}
