package desktop

import (
	"context"
	"errors"
	"os"
	"path/filepath"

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
		return System{Backend: x, Presence: func(ctx context.Context) Presence { return x.presence(ctx).or(saver.presence(ctx)) }}
	}
	system := System{Presence: saver.presence}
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
		system.Presence = func(ctx context.Context) Presence { return Presence{Locked: h.locked(ctx)} }
	default:
		if socket := swaySocket(s); socket != "" {
			system.Backend = sway{socket}
		} else {
			system.Lack = errors.New("perch cannot raise windows on this Wayland compositor")
		}
	}
	return system
}
