package doors_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
)

// finished starts a stand-in in a terminal, and returns its row once it has an unseen turn.
func finished(list *rig.Watcher, s *rig.StandIn) agent.Agent {
	s.Work()
	list.Await(rig.PID(s.PID), rig.State(agent.Working))
	s.Finish("Done")
	return list.Await(rig.PID(s.PID), rig.State(agent.Done))
}

// staysUnseen keeps the person's last key fresh, which is proof of looking where nothing covers the agent.
func staysUnseen(w *rig.World, list *rig.Watcher, a agent.Agent, person rig.Terminal) {
	w.T.Helper()
	person.Type("x")
	w.Throughout(2500*time.Millisecond, "the turn is unseen", func() bool {
		return len(rig.Rows(list.Now(), rig.PID(a.PID), rig.State(agent.Done))) == 1
	})
}

func TestAPopupOverThePaneIsClosedOrTold(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tmux := w.Tmux()
		w.Daemon()
		list := w.Watch("--all")
		pane := tmux.NewSession("work")
		api := w.StandInIn(pane, "api", rig.Launch{})
		tmux.NewSession("scratch").Type("echo in-$((1+1))" + rig.Enter)
		person := tmux.Attach("work")

		w.Start(tmux.Command("display-popup", "-E", "echo draft-$((1+1)); cat"))
		w.AwaitScreen(person, "draft-2")
		row := finished(list, api)
		staysUnseen(w, list, row, person)
		w.Fails(open(row), 1, "a tmux popup covers it")
		list.Await(rig.PID(api.PID), rig.State(agent.Done))
		person.Type("-kept")
		w.AwaitScreen(person, "x-kept")
		tmux.Run("display-popup", "-C")

		// Closing one that only shows another session ends nothing.
		w.Start(tmux.Command("display-popup", "-E", "TMUX= tmux attach -t scratch"))
		w.AwaitScreen(person, "in-2")
		w.Eventually("the client in the popup", func() bool { return len(tmux.Clients()) == 2 })
		exactlyButForTheWindow(w, row)
		awaitClients(w, tmux, pane)
		person.Type("landed")
		w.AwaitScreen(pane, "landed")
	})
}

// exactlyButForTheWindow opens an agent whose client is on a bare pty.
func exactlyButForTheWindow(w *rig.World, a agent.Agent) {
	w.T.Helper()
	if result := w.Exec(open(a)); result.Code != 0 || strings.Contains(result.Stderr, "may not be") {
		w.T.Fatalf("%v", result)
	}
}

func TestAHiddenNeovimBufferIsUnseenAndIsSelected(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tmux := w.Tmux()
		w.Daemon()
		list := w.Watch("--all")
		tmux.NewSession("work")
		person := tmux.Attach("work")
		w.WriteFile(rig.Home+"/notes.txt", "my notes\n")
		person.Type(`nvim --clean -c 'terminal PS1=inner$((1+1)): bash --norc' -c startinsert` + rig.Enter)
		w.AwaitScreen(person, "inner2:")
		api := w.StandInIn(person, "api", rig.Launch{})
		const toNormalMode = "\x1c\x0e"
		person.Type(toNormalMode + ":edit notes.txt" + rig.Enter + "A")
		w.AwaitScreen(person, "-- INSERT --")

		row := finished(list, api)
		staysUnseen(w, list, row, person)
		exactlyButForTheWindow(w, row)
		person.Type("landed")
		w.AwaitScreen(person, "landed")
		w.AwaitScreen(person, "-- TERMINAL --")

		w.Must("perch", "back")
		w.AwaitScreen(person, "my notes")
		person.Type("Ay" + rig.Esc)
		w.AwaitScreen(person, "my notesxy")
		exactlyButForTheWindow(w, row)

		api.Work()
		list.Await(rig.PID(api.PID), rig.State(agent.Working))
		api.Finish("Done again")
		w.Eventually("a turn in the current buffer to be seen", func() bool {
			person.Type(" ") // the proof lasts only a few seconds
			return len(rig.Rows(list.Now(), rig.PID(api.PID), rig.State(agent.Idle))) == 1
		})

		w.WriteFile(rig.Home+"/float.lua", `local b = vim.api.nvim_create_buf(false, true)
			vim.api.nvim_buf_set_lines(b, 0, 1, false, {'afloat'})
			vim.api.nvim_open_win(b, true, {relative = 'editor', row = 2, col = 2, width = vim.o.columns - 4, height = vim.o.lines - 6})`)
		person.Type(toNormalMode + ":wall | luafile float.lua" + rig.Enter)
		w.AwaitScreen(person, "afloat")
		w.Fails(open(row), 1, "a floating window")
		if notes, _ := os.ReadFile(rig.Home + "/notes.txt"); string(notes) != "my notesxy\n" {
			t.Errorf("the file has %q", notes)
		}
	})
}
