package doors_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"perch/tests/rig"
)

func TestSwayWithFoot(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		sway, tmux := w.Sway(), w.Tmux()
		server := w.Start(rig.Command("foot", "--server"))
		w.Eventually("foot's server", func() bool { return server.Socket() != "" })
		first := sway.Open("1", inside(rig.Shell(), "footclient"))
		api := sway.Open("2", inside(asker(w, "api"), "footclient"))
		pane := askIn(w, tmux.NewSession("web"), "web")
		row := waiting(list, "api")
		w.Must("swaymsg", "workspace", "1")

		exactly(w, withNoDesktop(open(row)))
		awaitActive(w, sway, api)
		exactly(w, withNoDesktop(rig.PerchCommand("back")))
		awaitActive(w, sway, first)

		succeeds(w, withNoDesktop(open(waiting(list, "web"))))
		awaitClients(w, tmux, pane)
		w.Eventually("a new foot", func() bool {
			active := sway.ActiveWindow()
			return active.PID != first.PID && strings.Contains(w.Exec(rig.Command("pgrep", "-x", "foot")).Stdout, strconv.Itoa(active.PID))
		})
	})
}

func TestKWinWithKonsoleTabs(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.KWin()
		t.Setenv("QT_QPA_PLATFORM", "wayland")
		w.Daemon()
		list := w.Watch()
		bus, err := dbus.ConnectSessionBus()
		w.Check(err)
		isActive := func(konsole *rig.Process) func() bool {
			return func() bool {
				active, _ := bus.Object("org.kde.konsole-"+strconv.Itoa(konsole.PID), "/konsole/MainWindow_1").GetProperty("org.qtproject.Qt.QWidget.isActiveWindow")
				return active.Value() == true
			}
		}
		konsole := w.Start(inside(asker(w, "api"), "konsole", "--separate", "-e"))
		row := waiting(list, "api")
		window := bus.Object(environ(w, row.PID, "KONSOLE_DBUS_SERVICE"), "/Windows/1")
		front := func() (tab int32) {
			w.Check(window.Call("org.kde.konsole.Window.currentSession", 0).Store(&tab))
			return tab
		}
		agentTab := front()
		w.Check(window.Call("org.kde.konsole.Window.newSession", 0).Err)
		w.Eventually("the new tab", func() bool { return front() != agentTab })
		other := w.Start(rig.Command("konsole", "--separate"))
		w.Eventually("the other window", isActive(other))

		// With the first of two scripts gone, KWin gives the next the number of the second.
		scripting := bus.Object("org.kde.KWin", "/Scripting")
		for _, name := range []string{"first", "second"} {
			w.WriteFile(rig.Home+"/"+name+".js", "")
			w.Check(scripting.Call("org.kde.kwin.Scripting.loadScript", 0, rig.Home+"/"+name+".js", name).Err)
		}
		w.Check(scripting.Call("org.kde.kwin.Scripting.unloadScript", 0, "first").Err)

		exactly(w, open(row))
		w.Eventually("the agent's window", isActive(konsole))
		w.Eventually("the agent's tab", func() bool { return front() == agentTab })
	})
}

func TestGNOMEWithNoExtension(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.GNOME()
		t.Setenv("TERMINAL", "foot")
		tmux := w.Tmux()
		w.Daemon()
		list := w.Watch()
		pane, notes := askIn(w, tmux.NewSession("api"), "api"), tmux.NewSession("notes")
		w.Start(inside(asker(w, "web"), "foot"))
		row := waiting(list, "api")

		succeeds(w, open(row))
		awaitClients(w, tmux, pane)

		for _, suggests := range []bool{true, false} {
			tmux.Run("switch-client", "-t", "=notes")
			awaitClients(w, tmux, notes)
			result := w.Exec(open(row))
			said := result.Stdout + result.Stderr
			if result.Code != 0 || !strings.Contains(said, "did not raise the window") || strings.Contains(said, "Window Calls") != suggests {
				t.Errorf("%v", result)
			}
			awaitClients(w, tmux, pane)
		}

		if result := w.Exec(open(waiting(list, "web"))); result.Code != 1 || !strings.Contains(result.Stderr, "GNOME") || !strings.Contains(result.Stderr, "left arrow") {
			t.Errorf("%v", result)
		}
	})
}
