//go:build linux

package multiplexers

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/core/mux/tuios/tuiostest"
	"perch/core/sys/proc"
	"perch/tests/rig"
)

func TestAnAgentInTuios(t *testing.T) {
	eachGeneration(t, func(w *rig.World) {
		pane := newTuiosPane(w, "work")
		api := claudeIn(w, pane, "api")
		if tuiosCan(w, "list-agents") {
			pane.record(api.Entry().SessionID)
		}
		id := listed(w, api.PID, "tuios", pane.target())
		equal(w, "the state, whatever tuios says", rig.Rows(w.Ls("--all"), rig.PID(api.PID))[0].State, agent.Idle)
		equal(w, "the preview has the input box", strings.Contains(perch(w, "peek", id), "❯"), true)

		onWork, onMail := attachTuios(w, "work"), attachTuios(w, "mail")
		perch(w, "open", id)
		w.AwaitScreen(onWork, rig.InputBox)
		equal(w, "the other client stays", attachedInTuios(w, "mail") && onMail.Running(), true)
	})
}

func TestOpenSwitchesATuiosClient(t *testing.T) {
	withStandIn(t, tuiostest.Later, func(w *rig.World) {
		pane := newTuiosPane(w, "work")
		id := listed(w, claudeIn(w, pane, "api").PID, "tuios", pane.target())
		elsewhere := attachTuios(w, "mail")
		perch(w, "open", id)
		w.AwaitScreen(elsewhere, rig.InputBox)
		perch(w, "back")
		w.Eventually("the client to be back", func() bool { return attachedInTuios(w, "mail") })
		perch(w, "open", id)
		w.AwaitScreen(elsewhere, rig.InputBox)

		// Typed in a pane, it moves the person's own client, of three.
		w.Must("tuios", "new", "notes", "--detach")
		own := attachTuios(w, "mail")
		attachTuios(w, "notes")
		own.Type("perch open " + id + rig.Enter)
		w.AwaitScreen(own, rig.InputBox)
		equal(w, "the third client stays", attachedInTuios(w, "notes"), true)
	})
}

func TestOpenStartsOneTerminalOnATuiosPane(t *testing.T) {
	for g, command := range map[tuiostest.Generation]string{
		tuiostest.Older: "attach", tuiostest.LaterWithoutView: "attach", tuiostest.Later: "pane-view",
	} {
		t.Run(string(g), func(t *testing.T) {
			withStandIn(t, g, func(w *rig.World) {
				desktop := w.DesktopWithoutPanel()
				pane := newTuiosPane(w, "work")
				id := listed(w, claudeIn(w, pane, "api").PID, "tuios", pane.target())

				perch(w, "open", id)
				w.Eventually("a terminal", func() bool { return len(desktop.Windows()) == 1 })
				terminal := desktop.Windows()[0]
				w.Eventually("tuios "+command+" in it", func() bool {
					return slices.ContainsFunc(proc.Children(proc.System{}, terminal.PID), func(p proc.Process) bool {
						args, _ := proc.System{}.Args(p.PID)
						return p.Name == "tuios" && slices.Contains(args, command)
					})
				})
				equal(w, "in front", pane.inFront(), true)

				desktop.Xterm(rig.Shell())
				perch(w, "open", id)
				w.Eventually("the same terminal again", func() bool { return desktop.ActiveWindow().ID == terminal.ID })
				equal(w, "windows", len(desktop.Windows()), 2)
			})
		})
	}
}

func TestOpenFocusesBothLayersOfTmuxInsideTuios(t *testing.T) {
	eachGeneration(t, func(w *rig.World) {
		holder := newTuiosPane(w, "work")
		holder.Type("tmux -f /dev/null new -s nested" + rig.Enter)
		w.Eventually("the tmux client", func() bool { return len(w.Tmux().Clients()) == 1 })
		pane := w.Tmux().NewWindow("nested")
		api := claudeIn(w, pane, "api")
		if tuiosCan(w, "list-agents") {
			holder.record(api.Entry().SessionID)
		}
		id := listed(w, api.PID, "tmux", "nested:"+pane.ID)
		term := attachTuios(w, "work")

		perch(w, "open", id)
		w.AwaitScreen(term, rig.InputBox)
	})
}

func TestASessionThatLeavesItsTuiosPaneIsNoLongerThere(t *testing.T) {
	withStandIn(t, tuiostest.Later, func(w *rig.World) {
		w.Daemon()
		pane := newTuiosPane(w, "work")
		api := claudeIn(w, pane, "api")
		api.Say("remember this")
		session := api.Entry().SessionID
		listed(w, api.PID, "tuios", pane.target())
		api.AwaitStatus("idle")
		api.Say("/exit")
		w.Eventually("the agent to end", func() bool { return !rig.Alive(api.PID) })

		resumed := w.ClaudeIn(w.OnPty(rig.Shell()), rig.Launch{Dir: w.Project("api"), Args: []string{"--resume", session}})
		pane.record(session)
		listed(w, resumed.PID, agent.PlaceTerminal, "")

		// A job that the pane merely shows is not in it either.
		launch := rig.Launch{Dir: w.Project("api")}
		job := w.ClaudeJob(launch, "hello")
		pane.record(w.ClaudeAttach(pane, launch, job).Entry().SessionID)
		w.Watch("--all").Await(rig.Job(job), rig.Place(agent.PlaceBackground))
	})
}

func TestPerchNeverStartsTheTuiosDaemon(t *testing.T) {
	withStandIn(t, tuiostest.Later, func(w *rig.World) {
		api := claudeIn(w, w.OnPty(rig.Shell()), "api")
		pid, err := os.ReadFile(tuiostest.Socket() + ".pid")
		w.Check(err)
		daemon := number(w, string(pid))
		w.Signal(daemon, syscall.SIGKILL) // which leaves its socket behind
		w.Eventually("the daemon to end", func() bool { return !rig.Alive(daemon) })

		w.Fails(rig.PerchCommand("peek", listed(w, api.PID, agent.PlaceTerminal, "")), 1, "no multiplexer")
		equal(w, "problems", len(w.Ls().Problems), 0)
		wantError(w, tuiostest.Call("hello", nil, nil), "connection refused")
	})
}
