package tests

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/tests/rig"
)

const stateFolder = rig.Home + "/.local/state/perch"

// selfTestFinds wants that exit code, and findings that start with each text, spelled "status name: detail".
func selfTestFinds(w *rig.World, code int, wanted ...string) {
	w.T.Helper()
	printed := w.Exits(rig.PerchCommand("doctor", "--live", "--json"), code).Stdout
	var report struct {
		Findings []struct{ Name, Status, Detail, Cure string }
	}
	w.Check(json.Unmarshal([]byte(printed), &report))
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, f.Status+" "+f.Name+": "+f.Detail)
		if f.Detail == "" || f.Status == "failed" && f.Cure == "" {
			w.T.Errorf("no reason or no cure: %+v", f)
		}
	}
	w.T.Log(strings.Join(lines, "\n"))
	for _, want := range wanted {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, want) }) {
			w.T.Errorf("no %q", want)
		}
	}
	if strings.Contains(printed, rig.Home) || strings.Contains(printed, "secret") {
		w.T.Errorf("not safe to paste: %s", printed)
	}
	if rig.Exists(stateFolder, "self-test") {
		w.T.Error("the self-test left its folder")
	}
}

func TestTheSelfTestPassesOnADesktopAndFailsForEachThingBroken(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		live := rig.PerchCommand("doctor", "--live")
		w.Fails(live, 1, "none is running")
		daemon := w.Daemon()
		w.Fails(live, 1, "running as a daemon")
		daemon.Stop(syscall.SIGTERM)

		d := w.Desktop()
		mine := d.Xterm(rig.Command("sleep", "600"))
		d.Xterm(rig.Command("sleep", "601"))
		d.Activate(mine)
		w.WriteFile(rig.Home+"/secret/zellij", "#!/bin/sh\n")
		w.WriteFile(rig.Home+"/.bash_profile", "PATH=~/secret:$PATH\n")
		w.WriteFile(rig.Bin+"/xdg-open", "#!/bin/sh\ncp \"$1\" ~/opening && mv ~/opening ~/opened\n")
		w.WriteFile(settingsPath, "terminal = 'xterm'\n")
		w.Must("perch", "login", "on")
		program := copyOfPerch(w, rig.Home+"/copy/perch", func(program []byte) []byte { return program })
		tray := d.TrayOf(w.Serve(rig.Cmd{Argv: []string{program}, Bare: true, Env: []string{"PATH=" + rig.Bin + ":/usr/bin:/bin"}}))
		w.Eventually("the icon in the panel", tray.InPanel)
		leftNothing := func() {
			w.Eventually("the test's windows to close", func() bool { return len(d.Windows()) == 2 })
			d.AwaitNoNotification()
			if active := d.ActiveWindow(); active.ID != mine.ID {
				t.Errorf("the focus is on %+v", active)
			}
		}

		selfTestFinds(w, 0, "passed tray", "passed process", "passed exit", "passed file events", "passed icon", "passed login item", "passed terminal",
			"passed PATH", "passed window", "not_tried tab", "passed focus", "passed notification", "not_tried click")
		leftNothing()

		// From the menu it asks for a click, and opens its report.
		tray.AwaitStill()
		tray.Click(tray.Await("Run a self-test"))
		d.AwaitNotification("Click this notification")
		w.Must("dunstctl", "action")
		d.AwaitNotification("Self-test: 12 passed, 0 failed, 1 not tried")
		w.Eventually("the report to open", func() bool { return rig.Exists(rig.Home, "opened") })
		w.WantIn(w.Must("cat", rig.Home+"/opened"), "passed     click", "not tried  tab")

		d.StopPanel()
		d.StopNotifier()
		w.Must("xprop", "-root", "-remove", "_NET_SUPPORTING_WM_CHECK") // as with no window manager
		// The tray has the shell's PATH from its start, and the next login will not.
		w.WriteFile(rig.Home+"/.bash_profile", "")
		w.WriteFile(settingsPath, "terminal = ['xterm', '-e', 'env', 'PATH=/bin']\n")
		selfTestFinds(w, 1, "failed icon", "failed login item: at login, perch would not find zellij", "passed terminal", "failed PATH", "failed window", "failed notification")

		w.Check(os.Remove(program))
		w.WriteFile(program, "#!/no/such/interpreter\n")
		w.WriteFile(settingsPath, "terminal = 'ptyxis'\n")
		w.WriteFile(rig.Home+"/.config/autostart/perch.desktop", "Exec=/bin/false\n")
		w.WriteFile(stateFolder+"/perch.log", "panic: secret\n\tmain.go:1\n")
		selfTestFinds(w, 1, "failed tray", "failed process", "not_tried exit", "failed login item: /bin/false does not run", "failed terminal", "not_tried window")
	})
}

// These desktops run no panel and no notification service, which is why the self-test exits 1.
func TestTheSelfTestRaisesWindowsOnWayland(t *testing.T) {
	t.Parallel()
	t.Run("sway", func(t *testing.T) {
		rig.Run(t, func(w *rig.World) {
			sway := w.Sway()
			mine := sway.Open("1", rig.Command("foot", "sleep", "600"))
			w.Serve(rig.PerchCommand())
			selfTestFinds(w, 1, "passed terminal: foot", "passed PATH", "passed window", "passed focus")
			w.Eventually("the focus to be back", func() bool { return sway.ActiveWindow().ID == mine.ID })
		})
	})
	t.Run("KWin", func(t *testing.T) {
		rig.Run(t, func(w *rig.World) {
			w.KWin()
			w.Setenv("QT_QPA_PLATFORM", "wayland")
			w.Serve(rig.PerchCommand())
			selfTestFinds(w, 1, "passed terminal: konsole", "passed window", "not_tried tab: konsole gave each")
		})
	})
}
