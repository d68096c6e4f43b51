package rig_test

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAWorldHoldsNothingOfTheMachine(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		if names := strings.Fields(w.Must("ps", "-eo", "comm=")); !slices.Equal(names, []string{"bwrap", "test", "ps"}) {
			t.Errorf("processes: %q", names)
		}
		interfaces, err := net.Interfaces()
		w.Check(err)
		for _, i := range interfaces {
			if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
				t.Errorf("network interface %s is up", i.Name)
			}
		}
		for _, pattern := range []string{"/home/*/.claude*", "/root/.claude*", "/tmp/tmux-*", "/run/user/*/*"} {
			if found, _ := filepath.Glob(pattern); len(found) > 0 {
				t.Errorf("found %q", found)
			}
		}
		if os.WriteFile("stray", nil, 0o600) == nil {
			t.Error("the source is writable")
		}
	})
}

func TestClaudeCodeFollowsTheScript(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		claude := w.ClaudeIn(w.OnPty(rig.Shell()), rig.Launch{Dir: w.Project("api"), Config: rig.Home + "/.claude-work"})
		claude.Say("do:slow do:bash")
		claude.AwaitStatus("busy")
		w.Release("do:slow")
		claude.Answer("1")
		claude.AwaitStatus("idle")
		_, err := os.Stat(rig.Home + "/api/made.txt")
		w.Check(err)
	})
}

func TestTheDesktopReportsWindowsAndNotifications(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.Desktop()
		pane := w.Tmux("-L", "side").NewSession("work")
		first := d.Xterm(pane.Tmux.Command("attach"))
		second := d.Xterm(rig.Shell())
		if windows := d.Windows(); len(windows) != 2 || windows[0].PID != first.PID || d.ActiveWindow().ID != second.ID {
			t.Errorf("windows %+v, active %+v", windows, d.ActiveWindow())
		}
		pane.Type("echo $((6*7))" + rig.Enter)
		w.AwaitScreen(pane, "42")

		server := d.Bus.Object("org.freedesktop.Notifications", "/org/freedesktop/Notifications")
		notify := func(replaces uint32, summary string) rig.Notification {
			w.Check(server.Call("org.freedesktop.Notifications.Notify", 0,
				"rig", replaces, "", summary, "body", []string{"default", "Open"}, map[string]dbus.Variant{}, int32(0)).Err)
			return d.AwaitNotification(summary, "body")
		}
		notify(notify(0, "one").ID, "two")
		if len(d.Showing()) != 1 || len(d.Sent()) != 2 {
			t.Errorf("showing %v, sent %v", d.Showing(), d.Sent())
		}
		d.ClickNotification()
		d.AwaitNoNotification()

		id := notify(0, "three").ID
		w.Check(server.Call("org.freedesktop.Notifications.CloseNotification", 0, id).Err)
		d.AwaitNoNotification()
		if !slices.Equal(d.Withdrawn(), []uint32{id}) {
			t.Errorf("withdrawn %v, want %d", d.Withdrawn(), id)
		}
	})
}

func TestAStandInShowsEachState(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		list := w.Watch()
		loose := w.StandIn("api")
		paned := w.StandInIn(w.Tmux().NewSession("web"), "web", rig.Launch{Dir: "/tmp", Config: rig.Home + "/.claude-work"})
		list.Await(rig.PID(paned.PID), rig.Place("tmux"))
		for _, s := range []*rig.StandIn{loose, paned} {
			row := rig.PID(s.PID)
			list.Await(row, rig.State(agent.Idle))
			s.Work()
			list.Await(row, rig.State(agent.Working))
			s.Ask("make test")
			list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("make test"))
			s.Finish("All green.")
			list.Await(row, rig.State(agent.Done), rig.Detail("All green."))
			s.Idle()
			list.Await(row, rig.State(agent.Idle))
			s.End()
			list.AwaitNone(row)
		}
	})
}
