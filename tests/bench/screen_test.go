//go:build bench && linux

package bench

import (
	"io"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"perch/tests/rig"
)

// terminal is an xterm on tmux. Its title is the session that it has drawn, so the X server can tell what is on screen.
type terminal struct {
	w             *rig.World
	d             *rig.Desktop
	x             *xgb.Conn
	window, other rig.Window
	root          xproto.Window
	active        xproto.Atom
}

// openTerminal shows a session that has no agent. It is in front, which is when perch has most to check.
func openTerminal(w *rig.World, d *rig.Desktop) *terminal {
	w.Tmux().NewSession("elsewhere")
	w.Tmux().Run("set", "-g", "set-titles", "on", ";", "set", "-g", "set-titles-string", "#S")
	t := &terminal{w: w, d: d, window: d.Xterm(w.Tmux().Command("attach", "-t", "elsewhere")), other: d.Xterm(rig.Shell())}
	d.Activate(t.window)
	xgb.Logger.SetOutput(io.Discard)
	var err error
	t.x, err = xgb.NewConn()
	w.Check(err)
	const name = "_NET_ACTIVE_WINDOW"
	atom, err := xproto.InternAtom(t.x, true, uint16(len(name)), name).Reply()
	w.Check(err)
	t.root = xproto.Setup(t.x).DefaultScreen(t.x).Root
	t.active = atom.Atom
	return t
}

func (t *terminal) property(window xproto.Window, name xproto.Atom) []byte {
	reply, err := xproto.GetProperty(t.x, false, window, name, xproto.GetPropertyTypeAny, 0, 64).Reply()
	t.w.Check(err)
	return reply.Value
}

func (t *terminal) shows(session string) bool {
	return string(t.property(xproto.Window(t.window.ID), xproto.AtomWmName)) == session &&
		int(xgb.Get32(t.property(t.root, t.active))) == t.window.ID
}

// timeClick clicks a line of the menu, and waits until the terminal is in front with that session.
func (t *terminal) timeClick(tray *rig.Tray, item rig.MenuItem, session string) time.Duration {
	clicked := time.Now()
	for tray.Click(item); !t.shows(session); time.Sleep(time.Millisecond) {
		if time.Since(clicked) > 10*time.Second {
			t.w.T.Fatalf("a click on %q did not bring up %s", item, session)
		}
	}
	return time.Since(clicked)
}

// leave shows the session with no agent again, behind another window.
func (t *terminal) leave() {
	t.w.Tmux().Run("switch-client", "-t", "elsewhere")
	t.d.Activate(t.other)
}

// timeMenu clicks the icon with the mouse, waits for the panel to show the menu, and closes it.
func (t *terminal) timeMenu(tray *rig.Tray) time.Duration {
	t.w.Must("xdotool", "mousemove", "16", "16", "sleep", "0.2")
	clicked := time.Now()
	for t.w.Must("xdotool", "click", "--delay", "0", "1"); !t.menuIsOpen(); time.Sleep(2 * time.Millisecond) {
		if time.Since(clicked) > 10*time.Second {
			t.w.T.Fatalf("the menu of %d did not open", tray.PID)
		}
	}
	took := time.Since(clicked)
	t.w.Must("xdotool", "sleep", "0.5", "key", "Escape")
	t.w.Eventually("the menu to close", func() bool { return !t.menuIsOpen() })
	return took
}

// menuIsOpen looks for a tall window that hangs below the icon, and that the window manager leaves alone.
func (t *terminal) menuIsOpen() bool {
	tree, err := xproto.QueryTree(t.x, t.root).Reply()
	t.w.Check(err)
	return slices.ContainsFunc(tree.Children, func(window xproto.Window) bool {
		a, err := xproto.GetWindowAttributes(t.x, window).Reply()
		if err != nil || !a.OverrideRedirect || a.MapState != xproto.MapStateViewable {
			return false
		}
		g, err := xproto.GetGeometry(t.x, xproto.Drawable(window)).Reply()
		return err == nil && g.X < 50 && g.Height > 200
	})
}
