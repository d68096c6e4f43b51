package tests

import (
	"reflect"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

// listedSession starts perch and a session in ~/api, and takes the session through one approval, which puts it on the list at once.
func listedSession(w *rig.World) (*rig.Claude, *rig.Watcher, rig.Match) {
	w.T.Helper()
	w.Daemon()
	list := w.Watch()
	claude := w.Claude("api")
	claude.Say("do:bash")
	row := rig.ID(list.Await(rig.PID(claude.PID), rig.Need(agent.NeedApproval)).ID)
	claude.Answer("1")
	list.Await(row, rig.State(agent.Done))
	return claude, list, row
}

var calling = rig.Match{Words: "a call for the person", Holds: agent.Agent.WantsAttention}

// untilFileExists is a command that needs approval, and runs until the test writes the file.
func untilFileExists(path string) string {
	return "touch started; until [ -e " + path + " ]; do sleep 0.1; done"
}

func TestATurnGoesFromApprovalThroughWorkToDone(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		api := w.Claude("api")
		row := rig.PID(api.PID)

		prompt := "Tidy up do:bash " + untilFileExists("/tmp/go")
		api.Say(prompt)
		asking := list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("Bash: "+untilFileExists("/tmp/go")),
			rig.Group(agent.GroupNeedsYou), rig.Place("tmux"))
		entry := api.Entry()
		want := asking
		want.Harness = "claude"
		want.Name = entry.Name
		want.SessionID = entry.SessionID
		want.Cwd = w.Project("api")
		want.Repo = "api"
		want.Branch = "main"
		want.Account = ""
		want.Title = prompt
		want.Place.Target = "api:" + api.Pane.ID
		if !reflect.DeepEqual(asking, want) || asking.WaitID == "" {
			t.Errorf("the waiting row is\n%+v, want a wait id and\n%+v", asking, want)
		}

		api.Answer("1")
		if running := list.Await(row, rig.State(agent.Working), rig.Group(agent.GroupWorking)); running.WaitID != "" || running.Need != "" {
			t.Errorf("an approved command still waits: %+v", running)
		}

		w.WriteFile("/tmp/go", "")
		list.Await(rig.ID(asking.ID), rig.State(agent.Done), rig.Detail(model.AfterTool), rig.Group(agent.GroupFinished))
	})
}

func TestEachPromptOfATurnIsAWaitOfItsOwn(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, row := listedSession(w)

		api.Say("do:two")
		first := list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("touch one.txt"))
		api.Answer("1")
		second := list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("touch two.txt"))
		if first.WaitID == second.WaitID {
			t.Errorf("both prompts have the wait id %s", first.WaitID)
		}
		api.Answer("1")
		list.Await(row, rig.State(agent.Done))

		api.Say("do:write notes.txt")
		list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("notes.txt"))
		api.Answer("1")
		list.Await(row, rig.State(agent.Done))

		api.Say("do:ask")
		list.Await(row, rig.Need(agent.NeedQuestion), rig.Detail(model.Question), rig.Group(agent.GroupNeedsYou))
		api.Answer("1")
		list.Await(row, rig.State(agent.Done))
	})
}

func TestAPlanWaitsAsAPlan(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		api := w.Claude("api", "--permission-mode", "plan")

		api.Say("hello")
		list.Await(rig.PID(api.PID), rig.State(agent.Done))
		api.WritePlan("# Split the parser\n")
		api.Say("do:plan")
		list.Await(rig.PID(api.PID), rig.Need(agent.NeedPlan), rig.Group(agent.GroupNeedsYou))
	})
}

func TestEscLeavesASessionIdleAndCallsNobody(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, row := listedSession(w)
		endsQuietly := func(what string, press func(key string)) {
			t.Helper()
			from := len(list.History())
			press(rig.Esc)
			list.Await(row, rig.State(agent.Idle), rig.Group(agent.GroupIdle))
			w.Throughout(time.Second, what+" is neither done nor failed", func() bool {
				return !list.EverSince(from, row, rig.State(agent.Done)) && !list.EverSince(from, row, rig.State(agent.Failed))
			})
		}

		api.Say("do:bash touch refused.txt")
		list.Await(row, rig.Need(agent.NeedApproval))
		endsQuietly("a refusal", api.Answer)

		api.Say("do:bash " + untilFileExists("/tmp/never"))
		api.Answer("1")
		w.Eventually("the command to start", func() bool { return w.Exec(rig.Command("test", "-e", "api/started")).Code == 0 })
		list.Await(row, rig.State(agent.Working))
		endsQuietly("an interrupted command", api.Type)

		// The earlier reply is still the last one in the transcript, and must not pass for this turn's.
		api.Say("do:say All done.")
		list.Await(row, rig.State(agent.Done), rig.Detail("All done."))
		api.Say("do:slow")
		list.Await(row, rig.State(agent.Working))
		endsQuietly("an interrupt before any reply", api.Type)
	})
}

func TestAnAPIErrorIsAFailureUntilTheNextTurn(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, row := listedSession(w)

		api.Say("do:slow do:err 400")
		list.Await(row, rig.State(agent.Working))
		from := len(list.History())
		w.Release("do:err")
		list.Await(row, rig.State(agent.Failed), rig.Detail(model.ErrorMessage), rig.Group(agent.GroupNeedsYou))
		if list.EverSince(from, row, rig.State(agent.Done)) {
			t.Error("the failed turn showed as done first")
		}

		w.Must("perch", "dismiss", api.Entry().Name)
		list.Await(row, rig.State(agent.Failed), rig.Group(agent.GroupIdle))

		api.Say("do:say Back again.")
		list.Await(row, rig.State(agent.Done), rig.Detail("Back again."))
	})
}

func TestABackgroundShellIsNotWork(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, row := listedSession(w)

		api.Say(`do:tool Bash {"command": "` + untilFileExists("/tmp/never") + `", "run_in_background": true}`)
		api.Answer("1")
		api.AwaitStatus("shell")
		list.Await(row, rig.State(agent.Done), rig.Detail("background shell"))
	})
}

func TestAMenuThatThePersonOpenedCallsNobody(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, row := listedSession(w)
		w.Must("perch", "dismiss", api.Entry().Name)
		list.Await(row, rig.State(agent.Idle))
		from := len(list.History())

		api.Say("/status")
		api.AwaitStatus("waiting")
		list.Await(row, rig.State(agent.Idle), rig.Detail("menu"))
		api.AwaitScreen("esc to close")
		w.Throughout(time.Second, "no call while it is open", func() bool { return !list.EverSince(from, row, calling) })
		api.Type(rig.Esc)
		list.AwaitNone(row, rig.Detail("menu"))

		w.Throughout(time.Second, "no call", func() bool { return !list.EverSince(from, row, calling) })
	})
}

func TestASubagentsRequestIsItsSessionsWait(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, row := listedSession(w)

		api.Say(`do:tool Agent {"description": "Help", "subagent_type": "general-purpose", "prompt": "do:bash touch helper.txt"}`)
		list.Await(row, rig.Need(agent.NeedApproval), rig.Detail("Bash: touch helper.txt"))
		agreesWithTheListing(w, 1)
	})
}

func TestAQueuedPromptCarriesOnWithNoDoneBetween(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api, list, row := listedSession(w)
		api.Say("do:slow first")
		list.Await(row, rig.State(agent.Working))
		from := len(list.History())

		api.Type("\x1b[200~do:slow second\x1b[201~" + rig.Enter)
		api.AwaitScreen("queued")
		w.Release("first")
		w.AwaitHeard("second")
		list.Await(row, rig.State(agent.Working))
		if list.EverSince(from, row, calling) {
			t.Error("the session showed as finished between the two")
		}
	})
}
