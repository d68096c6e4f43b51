package tests

import (
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

func TestABackgroundJobThroughItsTurns(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		launch := rig.Launch{Dir: w.Project("api")}
		id := w.ClaudeJob(launch, "do:slow do:bash touch job.txt")
		row := rig.ID(list.Await(rig.Job(id), rig.State(agent.Working)).ID)

		w.Release("touch job.txt")
		list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("touch job.txt"), rig.Group(agent.GroupNeedsYou))

		// Nothing classifies this reply, so Claude Code itself still calls the job working.
		job := w.ClaudeAttach(w.Tmux().NewSession("viewer"), launch, id)
		job.Answer("1")
		list.Await(row, rig.State(agent.Done), rig.Detail(model.AfterTool), rig.Place(agent.PlaceBackground))

		job.Say("do:ask")
		list.Await(row, rig.Need(agent.NeedQuestion), rig.Detail(model.Question))
		job.Answer("1")
		list.Await(row, rig.State(agent.Done))

		job.Say("do:say needs input: which region?")
		list.Await(row, rig.Need(agent.NeedQuestion), rig.Detail("which region?"))

		job.Say("do:say result: deployed to Oslo")
		list.Await(row, rig.State(agent.Done), rig.Detail("deployed to Oslo"), rig.Group(agent.GroupFinished))

		job.Say("do:slow do:err 400")
		list.Await(row, rig.State(agent.Working))
		w.Release("do:err")
		list.Await(row, rig.State(agent.Failed), rig.Detail(model.ErrorMessage), rig.Group(agent.GroupFinished))

		// The daemon, a spare worker and the attach client were running all along.
		for _, snapshot := range list.History() {
			if len(snapshot.Agents) > 1 || len(snapshot.Problems) > 0 {
				t.Fatalf("one job gave %+v", snapshot)
			}
		}
	})
}

func TestAJobSurvivesItsWorkerAndComesBackAfterAStop(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		launch := rig.Launch{Dir: w.Project("api")}
		id := w.ClaudeJob(launch, "do:slow")
		w.AwaitHeard("do:slow")
		first := list.Await(rig.Job(id), rig.State(agent.Working), hasProcessOtherThan(0))
		row := rig.ID(first.ID)

		w.Signal(first.PID, syscall.SIGKILL)
		list.Await(row, rig.State(agent.Working), rig.PID(0))
		list.Await(row, hasProcessOtherThan(first.PID))
		for _, state := range []agent.State{agent.Failed, agent.Lost, agent.Done} {
			if list.Ever(row, rig.State(state)) {
				t.Errorf("the job showed as %s while its worker was being restarted", state)
			}
		}

		w.Must("claude", "stop", id)
		list.Await(row, rig.State(agent.Stopped), rig.Group(agent.GroupEarlier), rig.PID(0))

		// Claude Code restarts a job that used another model server only from the job's own folder.
		w.Start(w.ClaudeCommand(launch, "respawn", id))
		list.Await(row, hasProcessOtherThan(0), rig.Match{Words: "not ended", Holds: func(a agent.Agent) bool { return !a.State.Ended() }})
	})
}

func hasProcessOtherThan(pid int) rig.Match {
	return rig.Match{Words: "a pid other than " + strconv.Itoa(pid), Holds: func(a agent.Agent) bool { return a.PID != 0 && a.PID != pid }}
}

func TestJobsAfterTheDaemonAndItsWorkersAreKilled(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		launch := rig.Launch{Dir: w.Project("api")}
		running := rig.Job(w.ClaudeJob(launch, "do:slow"))
		asking := rig.Job(w.ClaudeJob(launch, "do:say needs input: which region?"))
		w.AwaitHeard("do:slow")
		list.Await(running, rig.State(agent.Working), hasProcessOtherThan(0))
		asked := list.Await(asking, rig.Need(agent.NeedQuestion))

		w.KillClaudeDaemon("")

		list.Await(running, rig.State(agent.Failed), rig.PID(0))
		if still := list.Await(asking, rig.Need(agent.NeedQuestion), rig.Detail("which region?"), rig.PID(0)); still.WaitID != asked.WaitID {
			t.Errorf("the same question became a new wait: %s, then %s", asked.WaitID, still.WaitID)
		}
		agreesWithTheListing(w, 2)
	})
}

func TestASessionMovedToTheBackgroundIsOneIdleJob(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, terminal := listedSession(w)

		api.Type(rig.Left)
		w.Eventually("the terminal to park", func() bool { return api.Entry().ParkedJobID != "" })
		job := rig.Job(api.Entry().ParkedJobID)

		list.Await(job, rig.State(agent.Idle), hasProcessOtherThan(0))
		list.AwaitNone(terminal)
		agreesWithTheListing(w, 1)
		if list.Ever(terminal, rig.Group(agent.GroupEarlier)) || list.Ever(job, rig.Group(agent.GroupNeedsYou)) {
			t.Error("the move showed as an ending or a wait")
		}
	})
}

func TestOldJobsMakeNoGraveyard(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		launch := rig.Launch{Dir: w.Project("api")}
		old := rig.Job(w.ClaudeJob(launch, "do:say result: long ago"))
		w.Eventually("the job to finish", func() bool {
			listed := w.ClaudeListing("")
			return len(listed) == 1 && listed[0].State == "done"
		})

		perch := w.Daemon()
		list := w.Watch()
		list.Await(old, rig.State(agent.Idle), rig.Group(agent.GroupIdle))
		fresh := rig.Job(w.ClaudeJob(launch, "do:say result: just now"))
		list.Await(fresh, rig.State(agent.Done), rig.Detail("just now"))
		w.Eventually("the job to be recorded as done", func() bool {
			listed := w.ClaudeListing("")
			return len(listed) == 2 && listed[0].State == "done" && listed[1].State == "done"
		})

		w.KillClaudeDaemon("")
		list.Await(old, rig.PID(0), rig.Group(agent.GroupEarlier))
		unseen := list.Await(fresh, rig.PID(0), rig.Group(agent.GroupFinished))

		w.Must("perch", "dismiss", string(unseen.ID))
		list.Await(fresh, rig.Group(agent.GroupEarlier))

		exits(w, 0, words("next"), "No agent needs you")

		perch.Stop(syscall.SIGKILL)
		w.Daemon()
		if rows := w.Ls().In(agent.GroupEarlier); len(rows) != 2 {
			t.Errorf("after a restart, Earlier holds %+v", rows)
		}
		// perch removed neither job.
		agreesWithTheListing(w, 2)
	})
}

func TestAJobThatAsksStaysUntilItIsDismissed(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		backdate := func(pattern, day string) {
			paths, _ := filepath.Glob(filepath.Join(rig.Home, pattern))
			if len(paths) == 0 {
				t.Fatalf("nothing matches %s", pattern)
			}
			w.Must(append([]string{"sed", "-Ei", `s/"[0-9]{4}-[0-9]{2}-[0-9]{2}T/"` + day + `T/g`}, paths...)...)
		}
		perch := w.Daemon()
		job := rig.Job(w.ClaudeJob(rig.Launch{Dir: w.Project("api")}, "do:say needs input: which region?"))
		list := w.Watch()
		list.Await(job, rig.State(agent.Waiting))
		list.Stop(syscall.SIGTERM)
		perch.Stop(syscall.SIGTERM)
		w.KillClaudeDaemon("")
		if rows := rig.Rows(w.Ls(), job, rig.Group(agent.GroupNeedsYou)); len(rows) != 1 {
			t.Fatalf("on the day itself, the list is %+v", w.Ls())
		}

		// perch had first run before the job asked, so only a dismissal can put it away.
		backdate(".local/state/perch/*.json", "2020-01-01")
		backdate(".claude/jobs/*/state.json", "2020-01-03")
		backdate(".claude/projects/*/*.jsonl", "2020-01-03")
		rows := rig.Rows(w.Ls(), job, rig.Group(agent.GroupNeedsYou))
		if len(rows) != 1 {
			t.Fatalf("years later, the list is %+v", w.Ls())
		}
		w.MustPerch("dismiss", string(rows[0].ID))
		if len(rig.Rows(w.Ls(), job, rig.Group(agent.GroupEarlier))) != 1 {
			t.Errorf("once it is dismissed, the list is %+v", w.Ls())
		}
	})
}
