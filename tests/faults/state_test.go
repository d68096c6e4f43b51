//go:build linux

package faults_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

const torn = `{"version": 1, "seen": {"abc`

// awaitAside wants the torn file whole under another name, and the problem to last until that is deleted.
func awaitAside(w *rig.World, list *rig.Watcher) {
	w.T.Helper()
	awaitProblem(w, list, "state", "state.json.damaged-")
	aside, _ := filepath.Glob(stateFile + ".damaged-*")
	if len(aside) != 1 || contentOf(aside[0]) != torn {
		w.T.Fatalf("kept aside: %q", aside)
	}
	w.Check(os.Remove(aside[0]))
	awaitNoProblem(w, list)
}

func TestADamagedStateFileIsKeptAsideAtTheStart(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		w.WriteFile(stateFile, torn)
		daemon(w)
		list := w.Watch()
		awaitAside(w, list)

		api := w.StandIn("api")
		ask(list, api, "make")
		alerts.are("make")
		w.Must("perch", "mute", "api")
		list.Await(rig.PID(api.PID), muted)
	})
}

func TestAStateFileDamagedUnderARunningPerchIsWrittenAgainFromMemory(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		daemon(w)
		list := w.Watch()
		api, web := w.StandIn("api"), w.StandIn("web")
		ask(list, api, "make")
		ask(list, web, "npm test")
		alerts.are("make", "npm test")
		web.Finish("All green.")
		alerts.are("make", "npm test", "All green.")
		w.Must("perch", "mute", "api")
		list.Await(rig.PID(api.PID), muted)

		w.WriteFile(stateFile, torn)
		awaitAside(w, list)
		w.Must("perch", "quit")
		if now := w.Ls(); len(rig.Rows(now, rig.PID(api.PID), muted)) != 1 || len(rig.Rows(w.Ls("--all"), rig.PID(web.PID), rig.State(agent.Done))) != 1 {
			t.Errorf("the mute or the unseen reply is lost: %+v", now)
		}
		alerts.are("make", "npm test", "All green.")
	})
}

func TestANewerPerchsStateFileIsLeftAlone(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const newer = `{"version": 99, "seen": ["in another shape"]}`
		alerts := recordAlerts(w)
		w.WriteFile(stateFile, newer)
		daemon(w)
		list := w.Watch()
		awaitProblem(w, list, "state", "a newer perch")
		api := w.StandIn("api")
		ask(list, api, "make")
		for _, command := range [][]string{{"mute", "api"}, {"dismiss", "api"}} {
			if result := w.Perch(command...); result.Code != 1 || !strings.Contains(result.Stderr, "a newer perch") {
				t.Errorf("%s: %v", command, result)
			}
		}
		if now := contentOf(stateFile); now != newer {
			t.Fatalf("the file became %q", now)
		}

		w.Check(os.Rename(stateFile, rig.Home+"/state.json"))
		awaitNoProblem(w, list)
		ask(list, api, "make install")
		alerts.are("make", "make install")
	})
}
