package rig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/godbus/dbus/v5"
)

// awaitSocket waits for a socket in the runtime folder, and returns its path.
func (w *World) awaitSocket(pattern string) string {
	w.T.Helper()
	var found []string
	w.Eventually("the socket "+pattern, func() bool {
		found, _ = filepath.Glob(filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), pattern))
		return len(found) > 0
	})
	return found[0]
}

// joinWayland gives everything started from now on the compositor's session.
func (w *World) joinWayland(desktop string) {
	w.T.Helper()
	w.Setenv("WAYLAND_DISPLAY", filepath.Base(w.awaitSocket("wayland-?")))
	w.Setenv("XDG_SESSION_TYPE", "wayland")
	w.Setenv("XDG_CURRENT_DESKTOP", desktop)
}

// Sway is a headless sway. Everything started after it has its variables.
type Sway struct{ w *World }

// Sway starts one.
func (w *World) Sway() *Sway {
	w.T.Helper()
	config := filepath.Join(w.T.TempDir(), "config")
	w.WriteFile(config, "xwayland disable\nswaybg_command -\n")
	w.Start(Cmd{
		Argv: []string{"sway", "--unsupported-gpu", "-c", config},
		Env:  []string{"WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1"},
	})
	w.joinWayland("sway")
	w.Setenv("SWAYSOCK", w.awaitSocket("sway-ipc.*.sock"))
	return &Sway{w}
}

type swayNode struct {
	Window
	Name    string
	Focused bool
	Nodes   []swayNode
}

func (n swayNode) leaves() []swayNode {
	if n.PID != 0 {
		return []swayNode{n}
	}
	var leaves []swayNode
	for _, child := range n.Nodes {
		leaves = append(leaves, child.leaves()...)
	}
	return leaves
}

// ActiveWindow is the window that has the focus.
func (s *Sway) ActiveWindow() Window {
	s.w.T.Helper()
	var tree swayNode
	s.w.Check(json.Unmarshal([]byte(s.w.Must("swaymsg", "-t", "get_tree")), &tree))
	leaves := tree.leaves()
	i := slices.IndexFunc(leaves, func(n swayNode) bool { return n.Focused })
	if i < 0 {
		return Window{}
	}
	return Window{ID: leaves[i].ID, PID: leaves[i].PID, Title: leaves[i].Name}
}

// Open starts a program on a workspace of its own, and waits for its window.
func (s *Sway) Open(workspace string, c Cmd) Window {
	s.w.T.Helper()
	s.w.Must("swaymsg", "workspace", workspace)
	s.w.Start(c)
	s.w.Eventually("a window of "+c.String(), func() bool { return s.ActiveWindow().ID != 0 })
	return s.ActiveWindow()
}

// GNOME starts GNOME Shell headless on Wayland, with no extension.
func (w *World) GNOME() {
	w.T.Helper()
	bus := w.SessionBus()
	shell := w.Start(Cmd{
		Argv: []string{"gnome-shell", "--headless", "--wayland", "--no-x11", "--sm-disable", "--virtual-monitor", "800x600"},
		// The shell insists on a system bus, but on none of its services.
		Env: []string{"DBUS_SYSTEM_BUS_ADDRESS=" + os.Getenv("DBUS_SESSION_BUS_ADDRESS"), "GSETTINGS_BACKEND=memory", "NO_AT_BRIDGE=1"},
	})
	w.awaitObject(shell, bus, "org.gnome.Shell", "/org/gnome/Shell")
	w.joinWayland("GNOME")
}

// KWin starts KWin on Wayland, with a virtual screen.
func (w *World) KWin() {
	w.T.Helper()
	bus := w.SessionBus()
	kwin := w.Start(Cmd{
		Argv: []string{"kwin_wayland", "--virtual", "--no-lockscreen", "--no-global-shortcuts", "--width", "800", "--height", "600"},
		Env:  []string{"KWIN_COMPOSE=Q"},
	})
	w.awaitObject(kwin, bus, "org.kde.KWin", "/Scripting")
	w.joinWayland("KDE")
}

func (w *World) awaitObject(owner *Process, bus *dbus.Conn, service string, path dbus.ObjectPath) {
	w.T.Helper()
	w.Eventually(service, func() bool {
		if !owner.Running() {
			w.T.Fatalf("%s ended: %v", owner.name, owner.Wait())
		}
		return bus.Object(service, path).Call("org.freedesktop.DBus.Introspectable.Introspect", 0).Err == nil
	})
}
