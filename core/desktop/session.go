package desktop

import (
	"maps"
	"slices"
	"strings"
)

// Session holds the variables that lead to one graphical session.
type Session map[string]string

func sessionVariables() []string {
	return []string{
		"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
		"XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE",
	}
}

func (s Session) key() string { return s["DISPLAY"] + "\x00" + s["WAYLAND_DISPLAY"] }

// Environ returns the variables as NAME=value, for a program that is to open a window there.
func (s Session) Environ() []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		entries = append(entries, name+"="+s[name])
	}
	return entries
}

// Is reports whether the session's desktop has that name, such as "GNOME".
func (s Session) Is(desktop string) bool {
	return slices.ContainsFunc(strings.Split(s["XDG_CURRENT_DESKTOP"], ":"), func(name string) bool {
		return strings.EqualFold(name, desktop)
	})
}

// Wayland reports whether it is a Wayland session.
func (s Session) Wayland() bool { return s["WAYLAND_DISPLAY"] != "" }

// sessionOf returns the session that the first of these processes to have one started in, else perch's own.
func (d *Desktop) sessionOf(pids ...int) Session {
	if (Session{}).Graphical() {
		return d.Own // a system that needs no variables has only the one
	}
	for _, pid := range pids {
		env, _ := d.Procs.Env(pid, sessionVariables()...)
		maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
		theirs := Session(env)
		if !theirs.Graphical() {
			continue
		}
		if d.Own.Graphical() && !d.Own.sharesDisplay(theirs) {
			return theirs
		}
		// A terminal started by a service manager has the display, and often little else.
		merged := Session{}
		maps.Copy(merged, d.Own)
		maps.Copy(merged, theirs)
		return merged
	}
	return d.Own
}

func (s Session) sharesDisplay(other Session) bool {
	if s.Wayland() && other.Wayland() {
		return s["WAYLAND_DISPLAY"] == other["WAYLAND_DISPLAY"]
	}
	return s["DISPLAY"] == other["DISPLAY"]
}

// Session returns where a new window belongs: perch's own session, or failing that the first
// that one of these processes started in and that still runs.
func (d *Desktop) Session(pids ...int) (Session, error) {
	if d.Own.Graphical() {
		return d.Own, nil
	}
	for _, pid := range pids {
		if theirs := d.sessionOf(pid); theirs.Graphical() && theirs.running() {
			return theirs, nil
		}
	}
	return nil, errNoDisplay
}
