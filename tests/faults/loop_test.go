//go:build linux

package faults_test

import (
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAFolderThatDoesNotAnswerCostsOnlyItsOwnRowItsBranch(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const stuckDir, fineDir = rig.Home + "/stuck", rig.Home + "/fine"
		for _, dir := range []string{stuckDir, fineDir} {
			w.WriteFile(dir+"/.git/HEAD", "ref: refs/heads/main\n")
		}
		perch := w.Start(rig.Command("strace", "-f", "-qq", "-o", "/dev/null", "-P", stuckDir+"/.git",
			"-e", "trace=newfstatat", "-e", "inject=newfstatat:delay_enter=600s", "perch", "daemon"))
		w.Eventually("perch's greeting", func() bool { return strings.Contains(perch.Stdout(), "watching") })
		list := w.Watch()
		stuck, fine := w.StandInWith("stuck", rig.Launch{Dir: stuckDir}), w.StandInWith("fine", rig.Launch{Dir: fineDir})
		if row := ask(list, stuck, "make"); row.Branch != "" {
			t.Errorf("the folder answered: %+v", row)
		}
		ask(list, fine, "npm test")
		list.Await(rig.PID(fine.PID), rig.Match{Words: "on main", Holds: func(a agent.Agent) bool { return a.Branch == "main" }})
		w.Eventually("the log to name the folder", func() bool {
			return strings.Contains(contentOf(logFile), "subject="+stuckDir)
		})
	})
}

func TestAStateFileDeletedUnderARunningPerchIsWrittenAgainFromMemory(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		daemon(w)
		list := w.Watch()
		api, web := w.StandIn("api"), w.StandIn("web")
		ask(list, api, "make")
		ask(list, web, "npm test")
		w.Must("perch", "mute", "api")
		list.Await(rig.PID(api.PID), muted)

		w.Check(os.Remove(stateFile))
		w.Must("perch", "mute", "web")
		list.Await(rig.PID(web.PID), muted)
		w.Must("perch", "quit")
		if now := w.Ls(); len(rig.Rows(now, muted)) != 2 {
			t.Errorf("a mute is lost: %+v", now)
		}
	})
}
