package rig

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

//go:embed gnome.js
var gnomeScript string

// GNOMEShell is GNOME Shell on Wayland, with the AppIndicator extension, a pointer and a keyboard.
// Of Desktop's methods, those that need no X server work.
type GNOMEShell struct{ *Desktop }

// GNOMEShell starts one. Everything started after it has its variables.
func (w *World) GNOMEShell() *GNOMEShell {
	w.T.Helper()
	g := &GNOMEShell{&Desktop{w: w, Bus: w.SessionBus()}}
	g.banners = w.monitorBanners()
	w.Setenv("GSETTINGS_BACKEND", "keyfile")
	w.Setenv("NO_AT_BRIDGE", "1")
	w.WriteFile(Home+"/.config/glib-2.0/settings/keyfile",
		"[org/gnome/shell]\nenabled-extensions=['ubuntu-appindicators@ubuntu.com']\nwelcome-dialog-last-shown-version='999'\n"+
			"[org/gnome/desktop/interface]\nenable-animations=false\nenable-hot-corners=false\n"+
			"[org/gnome/terminal/legacy]\nshell-integration-enabled=true\n")
	w.WriteFile(Home+"/.local/share/gnome-shell/lock-warning-shown", "")
	shell := w.Start(Cmd{
		// Unsafe mode lets the test run scripts in the shell.
		Argv: []string{"gnome-shell", "--headless", "--wayland", "--no-x11", "--sm-disable", "--unsafe-mode", "--virtual-monitor", "1280x800"},
		Env:  []string{"DBUS_SYSTEM_BUS_ADDRESS=" + os.Getenv("DBUS_SESSION_BUS_ADDRESS")},
	})
	w.Eventually("GNOME Shell to finish starting", func() bool { return strings.Contains(shell.Stderr(), "GNOME Shell started") })
	w.joinWayland("GNOME")
	g.Eval(gnomeScript, nil)
	w.Eventually("the shell's services", func() bool { return g.owned(notificationsName) && g.owned(trayHostName) })
	g.Await("!Main.overview.visible")
	// Its own warning of unsafe mode would stand in front of all other banners.
	g.Eval("Main.messageTray.getSources().forEach(source => source.destroy())", nil)
	w.OnFailure("the shell", func() string {
		g.Screenshot("failure.png")
		return fmt.Sprintf("active: %q\ntexts: %q", g.ActiveTitle(), g.Strings("rig.texts()"))
	})
	return g
}

// Eval runs JavaScript in the shell, where `rig` has what gnome.js defines. The result may be nil.
func (g *GNOMEShell) Eval(script string, result any) {
	g.w.T.Helper()
	var ok bool
	var reply string
	g.w.Check(g.Bus.Object("org.gnome.Shell", "/org/gnome/Shell").Call("org.gnome.Shell.Eval", 0, script).Store(&ok, &reply))
	if !ok {
		g.w.T.Fatalf("%.200s: %s", script, reply)
	}
	if result != nil {
		g.w.Check(json.Unmarshal([]byte(reply), result))
	}
}

// Await waits until a JavaScript condition holds.
func (g *GNOMEShell) Await(condition string) {
	g.w.T.Helper()
	g.w.Eventually(condition, func() (holds bool) {
		g.Eval("Boolean("+condition+")", &holds)
		return holds
	})
}

// Strings evaluates a list of them.
func (g *GNOMEShell) Strings(script string) (list []string) {
	g.w.T.Helper()
	g.Eval(script, &list)
	return list
}

// ActiveTitle is the title of the window that has the focus.
func (g *GNOMEShell) ActiveTitle() (title string) {
	g.w.T.Helper()
	g.Eval("global.display.focus_window?.title ?? ''", &title)
	return title
}

// Click waits until the shell itself shows a text, on a banner or in a menu, and clicks it.
func (g *GNOMEShell) Click(text string) {
	g.w.T.Helper()
	g.click(fmt.Sprintf("rig.label(%q)", text))
}

// OpenMenu clicks the tray icon.
func (g *GNOMEShell) OpenMenu() {
	g.w.T.Helper()
	g.Await("rig.icon()?.menu.numMenuItems")
	g.click("rig.icon()")
	g.Await("rig.icon().menu.isOpen")
}

func (g *GNOMEShell) click(actor string) {
	g.w.T.Helper()
	g.Await("rig.pointAt(" + actor + ")")
	g.Eval("rig.click()", nil)
}

// Screenshot saves the screen as an Artifact.
func (g *GNOMEShell) Screenshot(name string) {
	g.w.T.Helper()
	camera := g.Bus.Object("org.gnome.Shell", "/org/gnome/Shell/Screenshot")
	g.w.Check(camera.Call("org.gnome.Shell.Screenshot.Screenshot", 0, false, false, g.w.Artifact(name)).Err)
}

// StartGNOMETerminal starts its server, which this bus does not do by itself.
func (g *GNOMEShell) StartGNOMETerminal() {
	g.w.T.Helper()
	g.startService("org.gnome.Terminal", "/usr/libexec/gnome-terminal-server")
}
