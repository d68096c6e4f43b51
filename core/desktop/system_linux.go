package desktop

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// Graphical reports whether the session names a display.
func (s Session) Graphical() bool { return s["DISPLAY"] != "" || s.Wayland() }

// running tells a live session from one that a long-lived process merely remembers.
func (s Session) running() bool {
	path := s["WAYLAND_DISPLAY"]
	if path == "" {
		conn, err := dialDisplay(context.Background(), s["DISPLAY"])
		return err == nil && conn.Close() == nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.runtimeDir(), path)
	}
	_, err := os.Stat(path)
	return err == nil
}

func systems(proc.Table, run.Runner) func(Session) System { return systemOf }

func systemOf(s Session) System {
	saver := screenSaver{s}
	if !s.Wayland() {
		x := x11{s}
		return System{Backend: x, Away: func(ctx context.Context) bool { return x.idle(ctx) || saver.away(ctx) }}
	}
	system := System{Away: saver.away}
	if s["DISPLAY"] != "" {
		system.Fallback = x11{s}
	}
	// These come first: a service manager keeps the sockets of an earlier login in its environment.
	switch {
	case s.Is("GNOME"):
		system.Backend = windowCalls{s}
	case s.Is("KDE"):
		system.Backend = kwin{s}
	case s["HYPRLAND_INSTANCE_SIGNATURE"] != "" && !s.Is("sway"):
		h := hyprlandOf(s)
		system.Backend = h
		system.Away = h.locked
	default:
		if socket := swaySocket(s); socket != "" {
			system.Backend = sway{socket}
		} else {
			system.Lack = errors.New("perch cannot raise windows on this Wayland compositor")
		}
	}
	return system
}

// screenSaver asks the services that lock a desktop.
type screenSaver struct{ session Session }

func (s screenSaver) away(ctx context.Context) bool {
	var away bool
	_ = withBus(ctx, s.session, func(ctx context.Context, b bus) error { // no answer is no proof
		away = locked(ctx, b) || idleInMutter(ctx, b)
		return nil
	})
	return away
}

func locked(ctx context.Context, b bus) bool {
	for _, owner := range []string{"freedesktop", "gnome", "xfce", "cinnamon", "mate"} {
		var active bool
		service := "org." + owner + ".ScreenSaver"
		if b.call(ctx, service, "/org/"+owner+"/ScreenSaver", service+".GetActive").Store(&active) == nil && active {
			return true
		}
	}
	return false
}

func idleInMutter(ctx context.Context, b bus) bool {
	const service = "org.gnome.Mutter.IdleMonitor"
	var idle uint64
	err := b.call(ctx, service, "/org/gnome/Mutter/IdleMonitor/Core", service+".GetIdletime").Store(&idle)
	return err == nil && idle >= uint64(longAway/time.Millisecond)
}
