//go:build linux

package multiplexers

import (
	"os"
	"testing"

	"perch/core/mux"
	"perch/tests/rig"
)

// startScreen starts a session with two windows and leaves its client on the second.
// Its sockets are in a folder that a bare environment does not know.
func startScreen(w *rig.World) (term *rig.Pty, first, second int) {
	w.T.Helper()
	w.T.Setenv("SCREENDIR", rig.Home+"/screens")
	w.Check(os.Mkdir(rig.Home+"/screens", 0o700))
	w.WriteFile(rig.Home+"/.screenrc", "startup_message off\n")
	w.WriteFile(rig.Home+"/.bashrc", `PS1='window-$WINDOW> '`)
	term = w.OnPty(rig.Command("screen", "-S", "work"))
	w.AwaitScreen(term, "window-0>")
	first = shellOf(w, term)
	term.Type("screen" + rig.Enter)
	w.AwaitScreen(term, "window-1>")
	return term, first, shellOf(w, term)
}

func TestScreenMovesTheClientThatIsNamed(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		term, first, second := startScreen(w)
		w.Must("screen", "-S", "work", "-X", "sessionname", "renamed")
		w.Eventually("the new name", func() bool { return locate(w, first).Place().Target == "renamed:0" })
		other := attachedTo(w, locate(w, second))
		w.AwaitScreen(other, "window-1>")

		pane := locate(w, first)
		w.Check(pane.Focus(t.Context(), awaitClient(w, pane, term.PID)))
		// `screen -X` only posts its command, and the server may take keys before it.
		w.AwaitScreen(term, "window-0>")
		equal(w, "the moved client's shell", shellOf(w, term), first)
		equal(w, "the other client's shell", shellOf(w, other), second)

		other.Close()
		w.Eventually("one client", func() bool { return len(clientsOf(w, pane)) == 1 })
		term.Type("\x01:number 1" + rig.Enter + "\x010") // the two windows swap their numbers
		w.AwaitScreen(term, "window-1>")
		client := awaitClient(w, pane, term.PID)
		w.Check(pane.Focus(t.Context(), client))
		w.Check(mux.Confirm(t.Context(), pane, client))
		w.AwaitScreen(term, "window-0>")

		term.Type("exit" + rig.Enter)
		wantClosed(w, pane, first)
		term.Close()
		w.Eventually("no clients", func() bool { return len(clientsOf(w, locate(w, second))) == 0 })
	})
}

func TestAnAgentInScreen(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		term, first, _ := startScreen(w)
		api := claudeIn(w, term, "api")
		id := listed(w, api.PID, "screen", "work:1")
		leave := func() {
			term.Type("\x010")
			w.AwaitScreen(term, "window-0>")
			equal(w, "the shell with the keyboard", shellOf(w, term), first)
		}

		leave()
		perch(w, "open", id)
		api.AwaitScreen(rig.InputBox)
		api.Say("through open")

		leave()
		term.Close()
		api.Terminal = w.OnPty(rig.Cmd{Argv: rig.PerchCommand("attach", id).Argv, Env: []string{"TERM=xterm"}, Bare: true})
		api.AwaitScreen("through open")

		w.Fails(rig.PerchCommand("peek", id), 1, "this screen cannot give a pane's screen exactly")
	})
}
