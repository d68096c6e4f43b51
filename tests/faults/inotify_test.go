//go:build linux

package faults_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestWithInotifyUsedUpPerchPollsSaysSoAndGoesBackToEvents(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"max_inotify_instances", "max_inotify_watches"} {
		t.Run(limit, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				alerts := recordAlerts(w)
				c := newCell(w)
				// Each user namespace has its own limits under /proc/sys/user.
				c.sh("echo 0 >/proc/sys/user/" + limit)
				serve(w, c.command("perch", "daemon"))
				list := w.Watch()
				awaitProblem(w, list, "files", "raise fs.inotify")
				api := w.StandIn("api")
				ask(list, api, "make")
				ask(list, api, "make test")
				alerts.are("make", "make test")

				c.sh("echo 100 >/proc/sys/user/" + limit)
				awaitNoProblem(w, list)
				ask(list, api, "make install")
				alerts.are("make", "make test", "make install")
				if log := contentOf(logFile); strings.Count(log, "raise fs.inotify") != 1 {
					t.Errorf("the log does not say so once: %q", log)
				}
			})
		})
	}
}

func TestChangesLostInAFloodOfEventsAreFound(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		perch := daemon(w)
		list := w.Watch()
		api, web := w.StandIn("api"), w.StandIn("web")
		ask(list, api, "make")
		ask(list, web, "npm test")
		alerts.are("make", "npm test")

		w.Suspend(perch.PID)
		room, err := strconv.Atoi(strings.TrimSpace(contentOf("/proc/sys/fs/inotify/max_queued_events")))
		w.Check(err)
		// Each rename is two events, in a folder that says nothing of the sessions.
		names := []string{stateDir + "/tick", stateDir + "/tock"}
		w.WriteFile(names[0], "")
		for i := range room {
			w.Check(os.Rename(names[i%2], names[1-i%2]))
		}
		web.Ask("npm publish")
		w.Signal(perch.PID, syscall.SIGCONT)

		list.Await(rig.PID(web.PID), rig.State(agent.Waiting), rig.Detail("npm publish"))
		w.Eventually("the log to say so", func() bool { return strings.Contains(contentOf(logFile), "file events were lost") })
		awaitNoProblem(w, list)
		ask(list, api, "make install")
		alerts.are("make", "npm test", "npm publish", "make install")
	})
}
