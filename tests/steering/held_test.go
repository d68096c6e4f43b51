//go:build linux

package steering_test

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

// senderOf waits until a process other than before has taken an agent's held message on.
func senderOf(w *rig.World, id string, before int) (pid int) {
	w.T.Helper()
	w.Eventually("a sender after "+strconv.Itoa(before), func() bool {
		stored, _ := state.Store{Dir: rig.Home + "/.local/state/perch"}.Load()
		pid = stored.Held[agent.ID(id)].PID
		return pid != 0 && pid != before
	})
	return pid
}

func TestAHeldMessageGoesOnceAfterAGoodFinishOrIsHandedBack(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api := w.Claude("api")
		id := idOf(w, api)

		t.Log("it outlasts a wait and the end of its sender, and its finish calls nobody")
		w.MustPerch("send", id, "do:bash touch first.txt")
		prompt := w.AwaitPrompt(id, "first.txt")
		w.Refuses("as a command", "send", id, "--when-done", "/clear")
		const next = "do:slow do:say Second step"
		w.WantIn(w.MustPerch("send", id, "--when-done", next), "Held until")
		w.Refuses("earlier message", "send", id, "--when-done", "another")
		w.NotInPs("Second step")
		first := senderOf(w, id, 0)
		w.Signal(first, syscall.SIGKILL)
		w.Daemon()
		list := w.Watch()
		senderOf(w, id, first)
		list.Await(rig.State(agent.Waiting), rig.Holding(next))
		w.MustPerch(answering(w, id, prompt, "Yes")...)
		w.AwaitHeard("Second step")
		list.Await(rig.State(agent.Working), rig.Holding(""))
		if list.Ever(rig.State(agent.Done), rig.Match{Words: "outstanding", Holds: agent.Agent.Outstanding}) {
			t.Error("the finish that the message answered called the person")
		}

		t.Log("it goes at once to an agent that is free, never to a question, and comes back if the turn fails")
		w.WantIn(w.MustPerch("send", id, "--when-done", "Third step"), "Held until")
		w.Release("Second step")
		w.AwaitHeard("Third step")
		list.Await(rig.State(agent.Done), rig.Detail(model.Greeting), rig.Holding(""))
		w.WantIn(w.MustPerch("send", id, "--when-done", "do:say Should I go on?"), "Sent to")
		list.Await(rig.State(agent.Done), rig.Detail("go on?"))
		w.WantIn(w.MustPerch("send", id, "--when-done", "Never sent\nat all"), "Held until")
		w.MustPerch("dismiss", id)
		w.MustPerch("send", id, "do:err")
		list.Await(rig.State(agent.Failed), rig.HandedBack())
		if problems := w.Ls().Problems; len(problems) != 1 || !strings.Contains(problems[0].Message, "its turn failed") {
			t.Errorf("the problems are %v", problems)
		}
		w.WantIn(w.MustPerch("send", "--cancel", id), "Never sent\nat all")
		w.Fails(rig.PerchCommand("send", "--cancel", id), 1, "no message is held")

		if turns := w.MustPerch("read", id, "-n", "50"); strings.Count(turns, next) != 1 || strings.Contains(turns, "Never sent") {
			t.Errorf("the conversation is:\n%s", turns)
		}
	})
}

func TestAHeldMessageComesBackWithAnAlertWhenItsAgentEnds(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		w.Serve(rig.PerchCommand())
		list := w.Watch()
		api := w.StandInIn(w.Tmux().NewSession("api"), "api", rig.Launch{Dir: w.Project("api")})
		api.Work()
		id := string(list.Await(rig.State(agent.Working), accepts(true)).ID)
		w.WantIn(w.MustPerch("send", id, "--when-done", "Now the tests"), "Held until")
		api.End()
		d.AwaitNotification("held message was not sent", "it has ended", "--cancel "+id)
		list.Await(rig.HandedBack())
		w.MustPerch("dismiss", id)
		w.WantIn(w.MustPerch("send", "--cancel", id), "Now the tests")
	})
}
