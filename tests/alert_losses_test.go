//go:build linux

package tests

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"

	"perch/core/agent"
	"perch/tests/rig"
)

// awaitNextNotify returns a wait for the next Notify call to cross the bus, answered or not.
func awaitNextNotify(w *rig.World) func() {
	conn, err := dbus.ConnectSessionBus()
	w.Check(err)
	w.Check(conn.BusObject().Call("org.freedesktop.DBus.Monitoring.BecomeMonitor", 0, []string{"member=Notify"}, uint32(0)).Err)
	messages := make(chan *dbus.Message, 16)
	conn.Eavesdrop(messages)
	return func() {
		w.Eventually("a call to the service", func() bool {
			return len(messages) > 0 && (<-messages).Headers[dbus.FieldMember].Value() == "Notify"
		})
	}
}

func TestTheStartAfterAQuitWithdrawsWhatAHungServiceKept(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		perch := w.Serve(rig.PerchCommand())
		list := w.Watch("--all")
		api, web := w.StandIn("api"), w.StandIn("web")
		api.Ask("make shown")
		d.AwaitNotification("make shown")

		service, awaitCall := d.PIDOf(rig.NotifierService), awaitNextNotify(w)
		w.Signal(service, syscall.SIGSTOP)
		w.Eventually("the service to stop", func() bool {
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", service))
			return strings.Contains(string(stat), ") T ")
		})
		web.Ask("make unanswered")
		list.Await(rig.PID(web.PID), rig.State(agent.Waiting))
		awaitCall()
		w.Must("perch", "quit")
		perch.Wait()

		w.Signal(service, syscall.SIGCONT)
		displayed := func() string { return strings.TrimSpace(w.Must("dunstctl", "count", "displayed")) }
		w.Eventually("both banners", func() bool { return displayed() == "2" })
		api.Work()
		web.Work()
		w.Serve(rig.PerchCommand())
		w.Eventually("both banners to go", func() bool { return displayed() == "0" })
	})
}

func TestOnEventHearsOfEveryWaitInALargeBurst(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const waits, heard = 150, rig.Home + "/heard"
		// The commands are held back until every wait has begun.
		w.WriteFile(rig.Home+"/.config/perch/config.toml",
			`on_event = ["sh", "-c", "until [ -e ~/go ]; do sleep 1; done; cat >> ~/heard"]`)
		var agents []*rig.StandIn
		for i := range waits {
			agents = append(agents, w.StandInIn(w.OnPty(rig.Shell()), fmt.Sprint("agent", i), rig.Launch{}))
		}
		w.Daemon()
		list := w.Watch("--all")
		for _, a := range agents {
			a.Ask("make")
		}
		w.Eventually("every wait", func() bool { return list.Now().Count(agent.GroupNeedsYou) == waits })
		w.WriteFile(rig.Home+"/go", "")
		w.Eventually("an event for each", func() bool {
			content, _ := os.ReadFile(heard)
			return strings.Count(string(content), "\n") == waits
		})
	})
}
