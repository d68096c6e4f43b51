//go:build linux

package codex_test

import (
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

// It also runs a named model, which has a tool for each job.
func TestCodexWithAServerOfItsOwn(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.UseCodex()
		list := w.Watch("--all")
		s := start(w, list, "alone", dir, "--no-daemon", "-m", model.Named)
		s.await(rig.Need(agent.NeedDialog), rig.Detail("trust this folder"))
		s.answer("Trust this folder?", "1")
		s.await(rig.State(agent.Idle))

		run := w.Start(rig.Cmd{Argv: []string{"codex", "exec", "do:slow do:say scripted"}, Dir: dir})
		scripted := list.Await(rig.Place(agent.PlaceHeadless), rig.State(agent.Working), rig.Title("do:slow do:say scripted"))
		wantAlive(w, 2)
		w.Refuses("scripted run", "send", string(scripted.ID), "hello")
		w.Release("scripted")
		run.Wait()
		list.AwaitNone(rig.ID(scripted.ID), alive())

		const command = "until [ -e go ]; do sleep 0.1; done"
		s.send("do:bash " + command)
		s.await(rig.Need(agent.NeedApproval), rig.Detail(command))
		s.answer(command, "1")
		s.await(rig.State(agent.Working), rig.Detail(command))
		w.WriteFile(dir+"/go", "")
		s.await(rig.State(agent.Done), rig.Detail(model.AfterTool))

		s.send("do:two")
		s.allowBoth("touch one.txt", "touch two.txt")
		s.await(rig.State(agent.Done))

		s.send("do:err")
		s.await(rig.State(agent.Failed), rig.Detail(model.ErrorMessage))

		s.switchMode("Plan mode")
		s.send("do:ask")
		s.await(rig.Need(agent.NeedQuestion), rig.Detail(model.Question))
		s.answer(model.Question, "3", "--text", "Mauve")
		s.await(rig.State(agent.Done))
		w.AwaitScreen(s.pane, "note: Mauve")
		s.switchMode("Default mode")

		s.send("do:bash touch never")
		s.await(rig.Need(agent.NeedApproval), rig.Detail("touch never"))
		w.MustPerch("interrupt", s.id)
		s.await(rig.State(agent.Idle))

		s.send("do:bash touch killed")
		killed := s.await(rig.Need(agent.NeedApproval), rig.Detail("touch killed"))
		w.Signal(s.pid, syscall.SIGKILL)
		list.Await(rig.ID(killed.ID), rig.State(agent.Lost), rig.Group(agent.GroupNeedsYou))
		wantAlive(w, 0)

		// The rollout still ends on that call.
		again := start(w, list, "again", dir, "--no-daemon", "resume", killed.SessionID)
		again.await(thread(killed.SessionID), rig.State(agent.Idle))
		if list.Ever(rig.PID(again.pid), rig.State(agent.Waiting)) || rig.Exists(dir, "never") || rig.Exists(dir, "killed") {
			t.Fatal("a call outlived its turn")
		}
	})
}
