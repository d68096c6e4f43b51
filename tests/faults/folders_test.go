//go:build linux

package faults_test

import (
	"os"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
)

const claudeDir = rig.Home + "/.claude"

// A folder that is moved gives no event for what is watched below it.
var removals = map[string]func(dir string) error{
	"deleted": os.RemoveAll,
	"moved":   func(dir string) error { return os.Rename(dir, dir+".old") },
}

func TestASessionOutlivesItsFolder(t *testing.T) {
	t.Parallel()
	for how, remove := range removals {
		for name, dir := range map[string]string{"config": claudeDir, "sessions": claudeDir + "/sessions"} {
			t.Run(name+"-"+how, func(t *testing.T) {
				rig.Run(t, func(w *rig.World) {
					alerts := recordAlerts(w)
					daemon(w)
					list := w.Watch()
					api := w.StandIn("api")
					before := ask(list, api, "make")
					alerts.are("make")

					w.Check(remove(dir))
					list.Await(rig.ID(before.ID), rig.State(agent.Unknown), rig.Detail("is gone"))
					api.WriteEntry()
					if after := list.Await(rig.ID(before.ID), rig.State(agent.Waiting)); after.WaitID != before.WaitID {
						t.Errorf("the wait was %s, and is now %s", before.WaitID, after.WaitID)
					}
					ask(list, api, "make install")
					alerts.are("make", "make install")
					if list.Ever(rig.State(agent.Stopped)) || list.Ever(rig.State(agent.Lost)) || len(list.Now().Agents) != 1 {
						t.Errorf("a live session was not always one live row: %+v", list.History())
					}
					api.End()
					list.Await(rig.ID(before.ID), rig.State(agent.Stopped))
				})
			})
		}
	}
}

func TestTranscriptsAreFollowedIntoANewFolder(t *testing.T) {
	t.Parallel()
	for how, remove := range removals {
		t.Run(how, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				alerts := recordAlerts(w)
				daemon(w)
				list := w.Watch()
				api := w.StandIn("api")
				ask(list, api, "make")
				alerts.are("make")

				w.Check(remove(claudeDir + "/projects"))
				api.Finish("Built.")
				list.Await(rig.PID(api.PID), rig.State(agent.Done), rig.Detail("Built."))
				alerts.are("make", "Built.")
			})
		})
	}
}

func TestJobsAreFoundInANewFolder(t *testing.T) {
	t.Parallel()
	for how, remove := range removals {
		t.Run(how, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				alerts := recordAlerts(w)
				daemon(w)
				list := w.Watch()
				at := time.Now().UTC().Format(time.RFC3339Nano)
				write := func() {
					w.WriteFile(claudeDir+"/jobs/7b5cb7c2/state.json", `{"state": "blocked", "tempo": "blocked", "needs": "Which port?",
						"name": "deploy", "createdAt": "`+at+`", "updatedAt": "`+at+`"}`)
				}
				write()
				job := rig.ID(list.Await(rig.State(agent.Waiting)).ID)
				alerts.are("Which port?")

				w.Check(remove(claudeDir + "/jobs"))
				list.Await(job, rig.State(agent.Stopped))
				write()
				list.Await(job, rig.State(agent.Waiting))
				ask(list, w.StandIn("api"), "make")
				alerts.are("Which port?", "make")
			})
		})
	}
}

func TestRealClaudeCodeKeepsItsRowWhenItsConfigFolderIsDeleted(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		daemon(w)
		list := w.Watch()
		api := w.Claude("api")
		api.Say("do:bash touch one")
		recorded := list.Await(rig.PID(api.PID), rig.State(agent.Waiting))
		row := rig.ID(recorded.ID)
		alerts.are("touch one")

		w.Eventually("the folder to go", func() bool { return os.RemoveAll(claudeDir) == nil })
		byScreen := rig.Match{Words: "a wait that its screen tells of", Holds: func(a agent.Agent) bool { return a.WaitID != recorded.WaitID }}
		list.Await(row, rig.State(agent.Waiting), byScreen)
		web := w.Claude("web")
		web.Say("do:bash touch two")
		list.Await(rig.PID(web.PID), rig.State(agent.Waiting))
		list.Await(row, rig.PID(api.PID))
		alerts.are("touch one", "touch two")
	})
}
