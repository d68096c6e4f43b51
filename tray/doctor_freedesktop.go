//go:build !darwin && !windows

package tray

import (
	"context"

	bus "perch/core/sys/dbus"
	"perch/core/sys/doctor"
)

// Examine says whether there is a tray to show an icon in.
func Examine(ctx context.Context) []doctor.Finding {
	conn, err := bus.Connect()
	if err != nil {
		return []doctor.Finding{{Name: "tray", Status: doctor.Note, Detail: "no session bus here", Cure: "For an icon, start perch in a desktop session."}}
	}
	defer conn.Close()
	var present bool
	if conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, watcher).Store(&present) != nil || !present {
		return []doctor.Finding{{Name: "tray", Status: doctor.Problem, Detail: "nothing on this desktop shows tray icons", Cure: hostCure}}
	}
	return []doctor.Finding{{Name: "tray", Status: doctor.OK, Detail: "a status notifier host is running"}}
}
