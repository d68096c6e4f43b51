//go:build !darwin && !windows

package notify

import (
	"context"
	"slices"
	"time"

	bus "perch/core/sys/dbus"
	"perch/core/sys/doctor"
	"perch/core/sys/run"
)

// Examine says what the notification service can do.
func Examine(ctx context.Context, _ run.Runner) doctor.Finding {
	f := doctor.Finding{Name: "notifications", Status: doctor.Note, Detail: "no session bus here", Cure: "For notifications, start perch in a desktop session."}
	conn, err := bus.Connect()
	if err != nil {
		return f
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	server := &freedesktop{conn: conn}
	var abilities []string
	if server.call(ctx, service, "GetCapabilities").Store(&abilities) != nil {
		f.Status, f.Detail, f.Cure = doctor.Problem, "no notification service answers", "Start your desktop's, or one such as dunst or mako."
		return f
	}
	name, vendor, version, specification := "a service", "", "", ""
	_ = server.call(ctx, service, "GetServerInformation").Store(&name, &vendor, &version, &specification)
	f.Status, f.Detail, f.Cure = doctor.OK, name+" "+fit(version, 24)+": clicks and buttons", ""
	if !slices.Contains(abilities, "actions") {
		f.Status, f.Detail = doctor.Problem, name+" "+fit(version, 24)+": reports no clicks"
		f.Cure = "Use the menu or `perch next`, or a service such as dunst or mako."
	}
	if slices.Contains(abilities, "sound") {
		f.Detail += ", plays sounds"
	} else {
		f.Detail += ", plays no sounds"
	}
	return f
}

// Available reports whether a notification sent now would show.
func Available(ctx context.Context) bool {
	conn, err := bus.Connect()
	if err != nil {
		return false
	}
	defer conn.Close()
	return (&freedesktop{conn: conn}).meetLocked(ctx) == nil
}
