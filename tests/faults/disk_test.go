//go:build linux

package faults_test

import (
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// disk is a way for the state folder's own small tmpfs to refuse writes.
type disk struct{ spoil, mend, complaint string }

var disks = map[string]disk{
	"full": {"! cat /dev/zero >" + stateDir + "/ballast", "rm " + stateDir + "/ballast", "no space left"},
	// A second mount covers the first, which cannot be remounted while perch holds its log open for a crash.
	"read-only": {"mount --bind -o ro " + stateDir + " " + stateDir, "mount -o remount,bind,rw " + stateDir, "read-only"},
}

func onEachDisk(t *testing.T, story func(*rig.World, cell, disk)) {
	t.Parallel()
	for name, d := range disks {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				c := newCell(w)
				c.sh("mkdir -p " + stateDir + "; mount -t tmpfs -o size=256k,mode=700 small " + stateDir)
				story(w, c, d)
			})
		})
	}
}

func TestAFirstStartOnABadDiskWatchesAndSavesOnceItCan(t *testing.T) {
	onEachDisk(t, func(w *rig.World, c cell, d disk) {
		alerts := recordAlerts(w)
		c.sh(d.spoil)
		serve(w, c.command("perch", "daemon"))
		list := w.Watch()
		awaitProblem(w, list, "state", d.complaint)
		api := w.StandIn("api")
		ask(list, api, "make")
		alerts.are("make")
		api.Finish("Built.")
		alerts.are("make", "Built.")

		c.sh(d.mend)
		awaitNoProblem(w, list)
		if saved := contentOf(c.path(stateFile)); !strings.Contains(saved, ".claude") {
			w.T.Errorf("the config folder that was found is not saved: %q", saved)
		}
		if now := w.Ls(); len(rig.Rows(now, rig.PID(api.PID), rig.State(agent.Done))) != 1 {
			w.T.Errorf("the unseen reply is lost: %+v", now)
		}
		w.Eventually("the log to catch up", func() bool { return strings.Contains(contentOf(c.path(logFile)), d.complaint) })
		ask(list, api, "make install")
		alerts.are("make", "Built.", "make install")
	})
}

func TestAMarkThatCannotBeSavedFailsAndSpoilsNothing(t *testing.T) {
	onEachDisk(t, func(w *rig.World, c cell, d disk) {
		alerts := recordAlerts(w)
		serve(w, c.command("perch", "daemon"))
		list := w.Watch()
		api := w.StandIn("api")
		ask(list, api, "make")
		alerts.are("make")
		w.Eventually("the config folder to be saved", func() bool { return strings.Contains(contentOf(c.path(stateFile)), ".claude") })
		before := contentOf(c.path(stateFile))

		c.sh(d.spoil)
		if result := w.Exec(c.command("perch", "mute", "api")); result.Code != 1 || !strings.Contains(result.Stderr, d.complaint) {
			w.T.Errorf("mute: %v", result)
		}
		if now := contentOf(c.path(stateFile)); now != before {
			w.T.Errorf("the state file became %q", now)
		}
		ask(list, api, "make install")
		alerts.are("make", "make install")

		c.sh(d.mend + "; perch mute api")
		list.Await(rig.PID(api.PID), muted)
		alerts.are("make", "make install")
	})
}
