package doors_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"perch/tests/rig"
)

func TestAnXtermComesBackFromAnotherWorkspaceAndFromItsIcon(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		w.Daemon()
		list := w.Watch()
		terminal := d.Xterm(asker(w, "api"))
		other := d.Xterm(rig.Shell())
		row, id := waiting(list, "api"), strconv.Itoa(terminal.ID)

		for _, hide := range [][]string{{"xdotool", "windowminimize", "--sync", id}, {"xdotool", "set_desktop_for_window", id, "2"}} {
			w.Must(hide...)
			d.Activate(other)
			exactly(w, open(row))
			awaitActive(w, d, terminal)
		}
		if workspace := w.Must("xdotool", "get_desktop"); workspace != "2" {
			t.Errorf("on workspace %s", workspace)
		}
	})
}

func TestTheRightWindowOfAnEmulatorWithOneProcess(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		w.Daemon()
		list := w.Watch()
		first := d.Open(inside(rig.Shell(), "xfce4-terminal", "-x"))
		api := d.Open(inside(asker(w, "api"), "xfce4-terminal", "-x"))
		// Without WINDOWID, as in GNOME's terminals, only a title can tell.
		web := d.Open(inside(asker(w, "web"), "xfce4-terminal", "-x", "env", "-u", "WINDOWID"))
		if first.PID != api.PID || first.PID != web.PID {
			t.Fatalf("not one process: %+v", d.Windows())
		}

		for project, window := range map[string]rig.Window{"api": api, "web": web} {
			row := waiting(list, project)
			d.Activate(first)
			exactly(w, open(row))
			awaitActive(w, d, window)
			w.Eventually("its own title", func() bool { return !strings.Contains(d.ActiveWindow().Title, "perch-") })
		}
	})
}

func TestTheRightTabOfKitty(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithOpenGL()
		w.Daemon()
		list := w.Watch()
		const socket = "unix:/tmp/kitty"
		kitty := d.Open(inside(asker(w, "api"), "kitty", "-o", "allow_remote_control=yes", "--listen-on", socket, "--"))
		row := waiting(list, "api")
		w.Must("kitty", "@", "--to", socket, "launch", "--type=tab", "--title=notes", "sh")
		onNotes := func() bool { return d.ActiveWindow().Title == "notes" }
		w.Eventually("the new tab", onNotes)

		exactly(w, open(row))
		w.Eventually("the agent's tab", func() bool { return d.ActiveWindow().ID == kitty.ID && !onNotes() })
		exactly(w, rig.PerchCommand("back"))
		w.Eventually("the tab that was left", onNotes)
	})
}

func TestADisplayThatOnlyTheTerminalHasTheKeyTo(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		const key = "/tmp/key"
		w.Check(os.WriteFile(key, []byte("\xff\xff\x00\x00\x00\x00\x00\x12MIT-MAGIC-COOKIE-1\x00\x100123456789abcdef"), 0o600))
		x := w.Start(rig.Command("Xvfb", "-displayfd", "1", "-auth", key, "-nolisten", "tcp", "-noreset", "-extension", "GLX"))
		w.Eventually("the X server", func() bool { return strings.HasSuffix(x.Stdout(), "\n") })
		t.Setenv("DISPLAY", ":"+strings.TrimSpace(x.Stdout()))
		if result := w.Exec(rig.Command("xprop", "-root")); result.Code == 0 {
			t.Fatal("the display needs no key")
		}
		t.Setenv("XAUTHORITY", key)
		w.Start(rig.Command("openbox", "--startup", "xterm -T other"))
		active := func() string { return w.Exec(rig.Command("xdotool", "getactivewindow", "getwindowpid")).Stdout }
		w.Eventually("a window", func() bool { return active() != "" })
		terminal := w.Start(inside(asker(w, "api"), "xterm", "-iconic", "-e"))

		exactly(w, withNoDesktop(open(waiting(list, "api"))))
		if got := strings.TrimSpace(active()); got != strconv.Itoa(terminal.PID) {
			t.Errorf("the window of %s is active, not that of %d", got, terminal.PID)
		}
	})
}
