//go:build !darwin && !windows

package notify

import (
	"context"
	"slices"
	"time"

	bus "perch/core/sys/dbus"
	"perch/core/sys/doctor"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

// Examine says what the notification service can do.
func Examine(ctx context.Context, _ run.Runner) doctor.Finding {
	conn, err := bus.Connect()
	if err != nil {
		return finding(doctor.Note, "no session bus here", "For notifications, start perch in a desktop session.")
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	server := &freedesktop{conn: conn}
	var abilities []string
	if server.call(ctx, service, "GetCapabilities").Store(&abilities) != nil {
		return finding(doctor.Problem, "no notification service answers", "Start your desktop's, or one such as dunst or mako.")
	}
	name := "a service"
	var vendor, version, specification string
	_ = server.call(ctx, service, "GetServerInformation").Store(&name, &vendor, &version, &specification) // it can go unnamed
	name += " " + text.Fit(version, 24)
	sounds := "plays no sounds"
	if slices.Contains(abilities, "sound") {
		sounds = "plays sounds"
	}
	if !slices.Contains(abilities, "actions") {
		return finding(doctor.Problem, name+": reports no clicks, "+sounds, "Use the menu or `perch next`, or a service such as dunst or mako.")
	}
	return finding(doctor.OK, name+": clicks and buttons, "+sounds, "")
}

// Available reports whether a notification sent now would show.
func Available(ctx context.Context) bool {
	conn, err := bus.Connect()
	if err != nil {
		return false
	}
	defer conn.Close()
	return (&freedesktop{conn: conn}).findServiceLocked(ctx) == nil
}
