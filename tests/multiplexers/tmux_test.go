//go:build linux

package multiplexers

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func claudeIn(w *rig.World, term rig.Terminal, project string) *rig.Claude {
	w.T.Helper()
	return w.ClaudeIn(term, rig.Launch{Dir: w.Project(project)})
}

func awaitOn(w *rig.World, client int, pane *rig.Pane) {
	w.T.Helper()
	w.Eventually("the client to show "+pane.ID, func() bool { return pane.Tmux.Clients()[client] == pane.ID })
}

func TestOpenReachesAgentsOnTmuxServersOfTwoVersions(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		for _, server := range []*rig.Tmux{w.Tmux("-S", "/tmp/my.sock"), w.TmuxProgram(w.Tool("tmux"), "-L", "new")} {
			server.NewSession("mail")
			pane := server.NewSession("work").Split()
			id := listed(w, claudeIn(w, pane, "api").PID, "tmux", "work:"+pane.ID)
			client := server.Attach("mail")

			perch(w, "open", id)
			equal(w, "the client's pane", server.Clients()[client.PID], pane.ID)
		}
	})
}

func TestOpenMovesTheRightTmuxClient(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		server := w.Tmux()
		mail, first := server.NewSession("mail"), server.NewSession("work")
		pane := server.NewWindow("work")
		id := listed(w, claudeIn(w, pane, "api").PID, "tmux", "work:"+pane.ID)
		server.Run("new-session", "-d", "-t", "work", "-s", "view")
		onView, onMail := server.Attach("view"), server.Attach("mail")

		// From outside: the client that shows the session's group, though another was used last.
		shellOf(w, onMail)
		perch(w, "open", id)
		equal(w, "the view's pane", server.Clients()[onView.PID], pane.ID)
		equal(w, "the other client's pane", server.Clients()[onMail.PID], mail.ID)
		equal(w, "the unwatched member's pane", server.Run("display", "-p", "-t", "work:", "#{pane_id}"), first.ID)

		// Typed in a pane: the person's own client, though another is on the agent already.
		onMail.Type("perch open " + id + rig.Enter)
		awaitOn(w, onMail.PID, pane)
	})
}

func TestAttachShowsATmuxPaneInThisTerminal(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		server := w.TmuxProgram(w.Tool("tmux"), "-L", "new")
		first := server.NewSession("work")
		pane := server.NewWindow("work")
		api := claudeIn(w, pane, "api")
		id := listed(w, api.PID, "tmux", "work:"+pane.ID)

		term := w.OnPty(rig.Command("env", "-i", "HOME="+rig.Home, "TERM=xterm", rig.Bin+"/perch", "attach", id))
		awaitOn(w, term.PID, pane)
		w.AwaitScreen(term, "❯")
		term.Close()

		server.Run("select-window", "-t", first.ID)
		outer := w.Tmux().NewSession("outer")
		outer.Type("perch attach " + id + rig.Enter)
		w.AwaitScreen(outer, rig.InputBox)
		w.Tmux().Run("kill-server")
		w.Eventually("the client to go", func() bool { return len(server.Clients()) == 0 })
		equal(w, "the agent lives", rig.Alive(api.PID), true)
	})
}

func TestOpenFocusesBothLayersOfTmuxInsideTmux(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		outer, inner := w.Tmux(), w.Tmux("-L", "inner")
		outer.NewSession("desk")
		holder := outer.NewWindow("desk")
		// Started from the pane, the inner server inherits the outer one's variables.
		holder.Type("tmux -L inner -f /dev/null new -s work" + rig.Enter)
		w.Eventually("the inner client", func() bool { return len(inner.Clients()) == 1 })
		pane := inner.NewWindow("work")
		id := listed(w, claudeIn(w, pane, "api").PID, "tmux", "work:"+pane.ID)
		term := outer.Attach("desk")

		perch(w, "open", id)
		equal(w, "the outer client's pane", outer.Clients()[term.PID], holder.ID)
		w.AwaitScreen(holder, rig.InputBox)
	})
}

func TestAStoppedTmuxServerHoldsUpNothingElse(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		frozenPane := w.Tmux("-L", "frozen").NewSession("ice")
		frozen, api := claudeIn(w, frozenPane, "ice"), w.Claude("api")
		w.Tmux().NewSession("mail")
		client := w.Tmux().Attach("mail")
		server := number(w, frozenPane.Format("#{pid}"))
		w.Signal(server, syscall.SIGSTOP)
		defer w.Signal(server, syscall.SIGCONT)

		w.Daemon()
		list := w.Watch("--all")
		api.Say("do:bash")
		row := list.Await(rig.PID(api.PID), rig.State(agent.Waiting))
		perch(w, "open", string(row.ID))
		equal(w, "the client's pane", w.Tmux().Clients()[client.PID], api.Pane.ID)

		stuck := list.Await(rig.PID(frozen.PID), rig.Place("tmux"))
		w.Fails(rig.PerchCommand("open", string(stuck.ID)), 1, "kill -CONT")
		w.Eventually("a problem that names the cure", func() bool {
			return slices.ContainsFunc(list.Now().Problems, func(p agent.Problem) bool { return strings.Contains(p.Message, "kill -CONT") })
		})
		w.Signal(server, syscall.SIGCONT)
		listed(w, frozen.PID, "tmux", "ice:"+frozenPane.ID)
	})
}

func TestADoorToAPaneThatHasJustGoneSaysWhy(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		w.Tmux().NewSession("mail")
		api := w.Claude("api")
		api.Say("do:bash")
		id := string(w.Watch().Await(rig.PID(api.PID), rig.State(agent.Waiting)).ID)
		client := w.Tmux().Attach("mail")
		before := w.Tmux().Clients()[client.PID]

		w.Tmux().Run("kill-pane", "-t", api.Pane.ID)
		w.Eventually("the agent to end", func() bool { return !rig.Alive(api.PID) })
		w.Fails(rig.PerchCommand("open", id), 1, "has ended")
		w.Fails(rig.PerchCommand("peek", id), 1, "has ended")
		equal(w, "the client's pane", w.Tmux().Clients()[client.PID], before)
	})
}
