package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/godbus/dbus/v5"
)

const (
	trayHostName      = "org.kde.StatusNotifierWatcher"
	notificationsName = "org.freedesktop.Notifications"
)

// Desktop is an X11 desktop: Xvfb, a session bus, openbox, dunst and xfce4-panel.
// Everything started after it, and the test itself, has its DISPLAY and its bus.
type Desktop struct {
	// Bus is the test's own connection.
	Bus *dbus.Conn

	w       *World
	panel   *Process
	dunst   *Process
	banners *bannerLog
}

// Desktop starts a desktop with a panel.
func (w *World) Desktop() *Desktop {
	w.T.Helper()
	d := w.DesktopWithoutPanel()
	d.StartPanel()
	return d
}

// DesktopWithoutPanel starts a desktop that has no tray host, like stock GNOME.
func (w *World) DesktopWithoutPanel() *Desktop {
	w.T.Helper()
	return w.startDesktop("-extension")
}

// DesktopWithOpenGL is DesktopWithoutPanel for programs that need OpenGL, such as kitty. It starts more slowly.
func (w *World) DesktopWithOpenGL() *Desktop {
	w.T.Helper()
	return w.startDesktop("+extension")
}

func (w *World) startScreen(glxFlag string) *Desktop {
	w.T.Helper()
	x := w.Start(Command("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", glxFlag, "GLX"))
	d := &Desktop{w: w, Bus: w.SessionBus()}
	w.Eventually("the X server", func() bool { return strings.HasSuffix(x.Stdout(), "\n") })
	for name, value := range map[string]string{
		"DISPLAY": ":" + strings.TrimSpace(x.Stdout()), "XDG_SESSION_TYPE": "x11", "XDG_CURRENT_DESKTOP": "XFCE",
		"NO_AT_BRIDGE": "1", "GSETTINGS_BACKEND": "memory", "LIBGL_ALWAYS_SOFTWARE": "1",
	} {
		w.Setenv(name, value)
	}
	d.banners = w.monitorBanners()
	return d
}

func (w *World) startDesktop(glxFlag string) *Desktop {
	w.T.Helper()
	w.Check(os.CopyFS(Home, desktopConfig()))
	d := w.startScreen(glxFlag)
	w.start(Command("openbox", "--sm-disable", "--startup", "touch /tmp/openbox-is-up"))
	d.StartNotifier()
	w.Eventually("the window manager", func() bool {
		_, err := os.Stat("/tmp/openbox-is-up")
		return err == nil
	})
	w.OnFailure("the desktop", func() string {
		d.Screenshot("failure.png")
		return fmt.Sprintf("active: %+v\nwindows: %+v", d.ActiveWindow(), d.Windows())
	})
	return d
}

// Welcomed is the file that keeps the tray from sending its first banner. A session bus comes with it.
const Welcomed = Home + "/.local/state/perch/welcomed"

// SessionBus starts a session bus with nothing on it, and connects to it. A Desktop has its own.
func (w *World) SessionBus() *dbus.Conn {
	w.T.Helper()
	w.Check(os.MkdirAll(filepath.Dir(Welcomed), 0o700))
	w.WriteFile(Welcomed, "")
	config := filepath.Join(w.T.TempDir(), "bus.conf")
	w.WriteFile(config, busConfig)
	daemon := w.Start(Command("dbus-daemon", "--nofork", "--print-address", "--config-file", config))
	w.Eventually("the session bus", func() bool { return strings.HasSuffix(daemon.Stdout(), "\n") })
	w.Setenv("DBUS_SESSION_BUS_ADDRESS", strings.TrimSpace(daemon.Stdout()))
	bus, err := dbus.ConnectSessionBus()
	w.Check(err)
	return bus
}

func (d *Desktop) owned(name string) bool {
	var owned bool
	return d.Bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned) == nil && owned
}

func (d *Desktop) startService(name string, argv ...string) *Process {
	d.w.T.Helper()
	p := d.w.start(Command(argv...))
	d.w.Eventually(name, func() bool {
		if !p.Running() {
			d.w.T.Fatalf("%s ended: %v", argv[0], p.Wait())
		}
		return d.owned(name)
	})
	return p
}

func (d *Desktop) stopService(name string, p *Process) {
	d.w.T.Helper()
	p.Stop(syscall.SIGTERM)
	d.w.Eventually(name+" to leave", func() bool { return !d.owned(name) })
}

// StartPanel starts the panel, and with it the tray host.
func (d *Desktop) StartPanel() {
	d.w.T.Helper()
	if !d.owned("org.xfce.Xfconf") {
		found, _ := filepath.Glob("/usr/lib/*/xfce4/xfconf/xfconfd")
		d.startService("org.xfce.Xfconf", append(found, "xfconfd")[0])
	}
	d.panel = d.startService(trayHostName, "xfce4-panel", "--disable-wm-check", "--sm-client-disable")
}

// StopPanel takes the tray host away.
func (d *Desktop) StopPanel() {
	d.w.T.Helper()
	d.stopService(trayHostName, d.panel)
}

// StartNotifier starts dunst; a new desktop has it running.
func (d *Desktop) StartNotifier() {
	d.w.T.Helper()
	d.dunst = d.startService(notificationsName, "dunst")
}

// StopNotifier ends dunst, and what it shows.
func (d *Desktop) StopNotifier() {
	d.w.T.Helper()
	d.stopService(notificationsName, d.dunst)
	d.banners.clear()
}

// ClickAt clicks the left mouse button at a point of the screen.
func (d *Desktop) ClickAt(x, y int) {
	d.w.T.Helper()
	d.w.Must("xdotool", "mousemove", strconv.Itoa(x), strconv.Itoa(y), "sleep", "0.2", "click", "1")
}

// Screenshot saves the screen as an Artifact, and returns its path in the world.
func (d *Desktop) Screenshot(name string) string {
	d.w.T.Helper()
	path := d.w.Artifact(name)
	d.w.Must("import", "-silent", "-window", "root", path)
	return path
}

// Names on the bus, for Desktop.PIDOf.
const (
	BusService = "org.freedesktop.DBus"
	// PanelService belongs to the panel's tray, which is a process of its own.
	PanelService    = trayHostName
	NotifierService = notificationsName
)

// PIDOf is the process that owns a name on the bus.
func (d *Desktop) PIDOf(service string) int {
	d.w.T.Helper()
	var pid uint32
	d.w.Check(d.Bus.BusObject().Call(BusService+".GetConnectionUnixProcessID", 0, service).Store(&pid))
	return int(pid)
}

// StopBus ends the session bus, and the panel and dunst with it.
func (d *Desktop) StopBus() {
	d.w.T.Helper()
	pid := d.PIDOf(BusService)
	d.w.Signal(pid, syscall.SIGTERM)
	d.w.Eventually("the bus to end", func() bool { return !Alive(pid) })
	for _, p := range []*Process{d.panel, d.dunst} {
		if p != nil {
			_ = p.cmd.Process.Kill() // most end by themselves
			p.Wait()
		}
	}
}

// StartBus starts a new session bus at the old address, with nothing on it. Sent and Showing begin afresh.
func (d *Desktop) StartBus() {
	d.w.T.Helper()
	d.Bus = d.w.SessionBus()
	d.banners = d.w.monitorBanners()
}
