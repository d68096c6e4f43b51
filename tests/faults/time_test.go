//go:build linux

package faults_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestASuspendedPerchBlocksNoCommandAndCatchesUp(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		perch := daemon(w)
		list := w.Watch()
		steady, busy, killed := w.StandIn("steady"), w.StandIn("busy"), w.StandIn("killed")
		ask(list, steady, "make")
		ask(list, busy, "npm test")
		lost := ask(list, killed, "go vet")
		alerts.are("make", "npm test", "go vet")

		w.Suspend(perch.PID)
		busy.Ask("answered in the meantime")
		busy.Ask("npm publish")
		w.Signal(killed.PID, syscall.SIGKILL)
		late := w.StandIn("late")
		late.Ask("cargo build")
		if now := w.Ls(); len(now.Agents) != 3 || len(rig.Rows(now, rig.State(agent.Waiting))) != 3 {
			t.Errorf("ls gives %+v", now)
		}
		if result := w.Perch("daemon"); result.Code != 0 || !strings.Contains(result.Stdout, "already running") {
			t.Errorf("a second start: %v", result)
		}

		w.Signal(perch.PID, syscall.SIGCONT)
		list.Await(rig.PID(busy.PID), rig.Detail("npm publish"))
		list.Await(rig.PID(late.PID), rig.State(agent.Waiting))
		list.Await(rig.ID(lost.ID), rig.State(agent.Lost))
		ask(list, steady, "make install")
		alerts.are("make", "npm test", "go vet", "npm publish", "cargo build", "make install")
	})
}

// State that lie ahead are what a clock that was set back leaves behind.
func TestMarksFromBeforeTheClockWasSetBackHideNoNewReply(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		api := w.StandIn("api")
		api.Finish("Seen long ago.")
		id := rig.Rows(w.Ls("--all"), rig.PID(api.PID))[0].ID
		ahead := time.Now().Add(3 * time.Hour).UTC().Format(time.RFC3339)
		w.WriteFile(stateFile, fmt.Sprintf(`{"version": 1, "first_run": %q, "seen": {%q: %[1]q}}`, ahead, id))
		daemon(w)
		list := w.Watch("--all")
		list.Await(rig.ID(id), rig.State(agent.Idle))

		ask(list, api, "make")
		alerts.are("make")
		api.Finish("Built.")
		list.Await(rig.ID(id), rig.State(agent.Done), rig.Detail("Built."))
		alerts.are("make", "Built.")
		w.Must("perch", "dismiss", "api")
		list.Await(rig.ID(id), rig.State(agent.Idle))
	})
}
