//go:build linux

package multiplexers

import (
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/run"
	"perch/tests/rig"
)

// zellijSession has one client, in a tmux pane so that its screen can be read.
type zellijSession struct {
	w    *rig.World
	term *rig.Pane
	name string
}

// startZellij lets zellij choose the name, so that no argument ties the client to its session.
// The program is not on perch's PATH, and its sockets are in a folder that a bare environment does not know.
func startZellij(w *rig.World, host string) *zellijSession {
	w.T.Helper()
	w.T.Setenv("ZELLIJ_SOCKET_DIR", "/tmp/z")
	w.WriteFile(rig.Home+"/.config/zellij/config.kdl", "show_startup_tips false\nshow_release_notes false\n")
	w.WriteFile(rig.Home+"/.bashrc", `PS1='pane-$ZELLIJ_PANE_ID> '`)
	z := &zellijSession{w: w, term: w.Tmux().NewSession(host)}
	z.term.Type("exec " + w.Tool("zellij") + rig.Enter)
	w.AwaitScreen(z.term, "pane-0>")
	z.name = ask(w, z.term, "echo $ZELLIJ_SESSION_NAME")
	return z
}

// The person's keys. The tests set up with these, because a busy zellij can drop a command from outside.
const (
	zellijNewPane  = "\x1bn"
	zellijFloating = "\x1bf"
	zellijTabs     = "\x14"
)

// open presses the keys that make the pane with that id, and returns its shell.
func (z *zellijSession) open(id string, keys ...string) int {
	z.w.T.Helper()
	z.term.Type(keys[0])
	if keys[0] == zellijTabs {
		z.w.AwaitScreen(z.term, "Rename")
		z.term.Type(keys[1])
	}
	z.w.AwaitScreen(z.term, "pane-"+id+">")
	return shellOf(z.w, z.term)
}

func (z *zellijSession) do(action ...string) string {
	return z.w.Exec(rig.Command(append([]string{z.w.Tool("zellij"), "-s", z.name, "action"}, action...)...)).Stdout
}

func TestZellijIsSteppedToEveryKindOfPane(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		z := startZellij(w, "one")
		startZellij(w, "two")
		shells := []int{
			shellOf(w, z.term), z.open("1", zellijNewPane), z.open("2", zellijTabs, "n"), z.open("3", zellijNewPane),
			z.open("4", zellijFloating), z.open("5", zellijNewPane),
		}
		w.Eventually("the new name", func() bool {
			z.do("rename-session", "renamed")
			return locate(w, shells[0]).Place().Target == "renamed:0"
		})

		for _, i := range []int{0, 4, 2, 5, 1, 3} {
			pane := locate(w, shells[i])
			clients := clientsOf(w, pane)
			if len(clients) != 1 || clients[0].PID != panePID(w, z.term) || clients[0].OnPane {
				t.Fatalf("the clients of pane %d: %+v", i, clients)
			}
			w.Check(pane.Focus(t.Context(), clients[0]))
			equal(w, "the shell with the keyboard", shellOf(w, z.term), shells[i])
			showing, err := pane.(mux.Tracker).Showing(t.Context(), clients[0])
			w.Check(err)
			equal(w, "what the client shows", showing, shells[i])
		}
		pane := locate(w, shells[3])
		w.Eventually("the client to count as on the pane", func() bool { return clientsOf(w, pane)[0].OnPane })

		z.term.Type("exit" + rig.Enter)
		wantClosed(w, pane, shells[3])
	})
}

func TestAnAgentInZellij(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		z := startZellij(w, "desk")
		w.Tmux().Attach("desk")
		z.open("1", zellijNewPane)
		id := listed(w, claudeIn(w, z.term, "api").PID, "zellij", z.name+":1")

		z.open("2", zellijTabs, "n")
		perch(w, "open", id)
		w.AwaitScreen(z.term, rig.InputBox)

		perch(w, "back")
		w.AwaitScreen(z.term, "pane-2>")
		client := panePID(w, z.term)
		w.Tmux().Run("kill-session", "-t", "desk")
		w.Eventually("the client to end", func() bool { return !rig.Alive(client) })
		w.OnPty(rig.Cmd{Argv: rig.PerchCommand("attach", id).Argv, Env: []string{"TERM=xterm"}, Bare: true})
		w.Eventually("a new client on the agent's pane", func() bool { return strings.Contains(z.do("list-clients"), "terminal_1") })

		w.Fails(rig.PerchCommand("peek", id), 1, "this zellij cannot give a pane's screen exactly")
	})
}

func TestAHungZellijHoldsUpNothingElse(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		z := startZellij(w, "desk")
		shell := shellOf(w, z.term)
		stuck, api := claudeIn(w, z.term, "ice"), w.Claude("api")
		stuck.Say("do:bash")
		stuck.AwaitStatus("waiting")
		client := w.Tmux().Attach("desk")
		// With its socket's file replaced by one that accepts and never answers, the server is as good as hung.
		hang(w, "/tmp/z/0.43.1/"+z.name)
		wantError(w, locate(w, shell).Focus(t.Context(), mux.Client{}), run.ErrTimeout.Error())

		w.Daemon()
		list := w.Watch()
		id := string(list.Await(rig.PID(stuck.PID), rig.Place("zellij"), rig.State(agent.Waiting)).ID)
		opening := w.Start(rig.PerchCommand("open", id))
		api.Say("do:bash")
		perch(w, "open", string(list.Await(rig.PID(api.PID), rig.State(agent.Waiting)).ID))
		equal(w, "the client's pane", w.Tmux().Clients()[client.PID], api.Pane.ID)
		if result := opening.Wait(); result.Code != 1 || !strings.Contains(result.Stderr, run.ErrTimeout.Error()) {
			t.Errorf("the door to the hung zellij: %v", result)
		}

		server := subject(w, shell).Process.Parent
		w.Signal(server, syscall.SIGSTOP)
		w.Eventually("the server to stop", func() bool { return subject(w, server).Process.Suspended })
		w.Fails(rig.PerchCommand("open", id), 1, "kill -CONT")
	})
}

func hang(w *rig.World, socket string) {
	w.T.Helper()
	w.Check(os.Remove(socket))
	listener, err := net.Listen("unix", socket)
	w.Check(err)
	w.T.Cleanup(func() { listener.Close() })
}
