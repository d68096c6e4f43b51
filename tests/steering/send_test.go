//go:build linux

package steering_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAMessageArrivesWholeAndAsText(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		api := w.Claude("api")
		id := idOf(w, api)
		arrives := func(text, heard string) {
			w.T.Helper()
			send := rig.PerchCommand("send", id, "-")
			send.Stdin = text
			if result := w.Exec(send); result.Code != 0 {
				w.T.Fatalf("sending %.80q: %v", text, result)
			}
			w.AwaitHeard(heard)
			api.AwaitStatus("idle")
		}

		tap.types(pasted("hello")+submit, "send", id, "hello")
		w.AwaitHeard("hello")
		lines := "naïve 日本語 👩‍👩‍👧 🇸🇪\n  indented\n\nfour\nfive\n" + strings.Repeat("é😀 ", 300) + "end"
		arrives("\uFEFF"+strings.ReplaceAll(lines, "\n", "\r\n")+"\r\n", lines)
		if w.Model.Heard("<pasted_content") > 0 {
			w.T.Fatal("a message of a few lines should arrive as typed, not as quoted material")
		}
		arrives("日本語", "日本語")
		arrives("safe\x1b[201~\x03\x15 text", "safe[201~ text")
		arrives("!touch ran.txt", "!touch ran.txt")
		arrives(`look in C:\`, `look in C:\`)
		arrives("/tmp/notes is a path", "/tmp/notes is a path")
		large := "!touch ran.txt\n" + strings.Repeat("a line of a long text\n", 4600) + "the end"
		arrives(large, large)
		if exists("ran.txt") {
			w.T.Fatal("a message ran as a command")
		}

		tap.refuses("--raw", "send", id, "/clear")
		tap.refuses("--raw", "send", id, " \n/clear now")
		tap.refuses("would exit", "send", id, "exit")
		tap.refuses("empty", "send", id, "\x1b\n")
		tap.refuses("100 KB", "send", id, strings.Repeat("x", 100<<10+1))
		tap.refusesCommand("100 KB", rig.Command("sh", "-c", "yes | perch send "+id+" -"))
		if typed := tap.during(func() {
			if result := w.Perch("send", id[:6], "hi"); result.Code != 1 || !strings.Contains(result.Stderr, "whole name or id") {
				w.T.Fatalf("a prefix should not do: %v", result)
			}
		}); typed != "" {
			w.T.Fatalf("typed %q", typed)
		}

		w.MustPerch("send", id, "--raw", "!touch raw.txt")
		awaitFile(w, "raw.txt")
		api.AwaitStatus("idle")
		w.MustPerch("send", id, "--raw", "/rename gateway")
		w.Eventually("the new name", func() bool { return api.Entry().Name == "gateway" })

		sendOverGhostText(w, api, id)

		// Writers take turns, so that no two messages mix.
		var all sync.WaitGroup
		for i := range 3 {
			all.Go(func() { w.MustPerch("send", "gateway", fmt.Sprintf("do:say writer %d", i)) })
		}
		all.Wait()
		for i := range 3 {
			w.AwaitHeard(fmt.Sprintf("do:say writer %d", i))
		}
		api.AwaitStatus("idle")

		arrives("do:say the last word", "the last word")
		w.Eventually("read to give the last two turns", func() bool {
			var read struct{ Turns []agent.Turn }
			w.Check(json.Unmarshal([]byte(w.MustPerch("read", id, "--json", "-n", "2")), &read))
			return slices.EqualFunc(read.Turns, []string{"user: do:say the last word", "assistant: the last word"}, func(turn agent.Turn, want string) bool {
				return string(turn.Role)+": "+turn.Text == want
			})
		})
	})
}

func TestNothingIsTypedUnlessTheAgentHasTheKeyboard(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		w.Daemon()
		list := w.Watch("--all")
		// This editor leaves the screen as it was. It reads from within the agent's group, and then from a job of its own.
		w.WriteFile(rig.Bin+"/editor", "#!/bin/bash\nreads() { sh -c 'echo $$ >/tmp/$0; exec cat' $1 >/dev/null; }\nreads editing\nset -m\nreads paging\nexit 0\n")
		api := w.ClaudeIn(w.Tmux().NewSession("api"), rig.Launch{Dir: w.Project("api"), Env: []string{"EDITOR=" + rig.Bin + "/editor", "NO_COLOR=1"}})
		id := string(list.Await(rig.PID(api.PID), accepts(true)).ID)

		// With no colours, ghost text looks like a draft.
		sendOverGhostText(w, api, id)

		shell := api.Pane.Split()
		w.Tmux().Run("set-option", "-w", "-t", api.Pane.ID, "synchronize-panes", "on")
		w.Tmux().Run("copy-mode", "-t", api.Pane.ID)
		w.Tmux().Run("select-pane", "-t", shell.ID)
		tap.types(pasted("in copy mode")+submit, "send", id, "in copy mode")
		w.AwaitHeard("in copy mode")
		if buffers := w.Tmux().Run("list-buffers"); buffers != "" || api.Pane.Format("#{pane_in_mode}") != "1" {
			w.T.Fatalf("the person's copy mode and buffers should be as they were: %q", buffers)
		}
		w.Tmux().Run("copy-mode", "-q", "-t", api.Pane.ID, ";", "kill-pane", "-t", shell.ID)
		api.AwaitStatus("idle")

		api.Type("my draft")
		api.AwaitScreen("my draft")
		tap.refuses("draft", "send", id, "hello")
		api.Type("\x01") // to the start of the line, where the cursor of an empty box is
		w.Eventually("the cursor to move", func() bool { return api.Pane.Format("#{cursor_x}") == "2" })
		tap.refuses("draft", "send", id, "hello")
		api.Type("\x0b")
		api.AwaitScreen("? for shortcuts")

		api.Type("\x0f")
		api.AwaitScreen("detailed transcript")
		tap.refuses("something else", "send", id, "hello")
		api.Type("\x0f")
		api.AwaitScreen(rig.InputBox)

		api.Type("\x07")
		for _, stage := range [][2]string{{"/tmp/editing", "handed its terminal"}, {"/tmp/paging", "another program has its terminal"}} {
			w.Eventually(stage[0], func() bool { return w.Exec(rig.Command("test", "-s", stage[0])).Code == 0 })
			tap.refuses(stage[1], "send", id, "hello")
			w.Must("sh", "-c", "kill $(cat "+stage[0]+")")
		}
		api.AwaitScreen(rig.InputBox)

		w.Tmux().Run("select-pane", "-d", "-t", api.Pane.ID)
		tap.refuses("input turned off", "send", id, "hello")
		w.Tmux().Run("select-pane", "-e", "-t", api.Pane.ID)

		api.Type(rig.CtrlZ)
		api.AwaitScreen("Stopped")
		tap.refuses("suspended", "send", id, "touch shell.txt")
		list.Await(rig.PID(api.PID), accepts(false))

		// An agent that ends under ten seconds old leaves no row.
		w.Eventually("it to be listed", func() bool { return len(rig.Rows(w.Ls(), rig.PID(api.PID))) == 1 })

		// Its record outlives it and its tmux server, and names a pane that now holds a shell.
		w.Signal(api.PID, os.Kill)
		list.Await(rig.ID(agent.ID(id)), rig.State(agent.Lost), accepts(false))
		w.Tmux().Run("kill-server")
		tap.server.Wait()
		tap = tappedTmux(w)
		if pane := w.Tmux().NewSession("api"); pane.ID != api.Pane.ID || api.Entry().SessionID == "" {
			w.T.Fatal("the record should name the new pane")
		}
		tap.refuses("ended", "send", id, "touch shell.txt")
		tap.refuses("ended", "stop", id)
	})
}

func sendOverGhostText(w *rig.World, c *rig.Claude, id string) {
	w.T.Helper()
	c.Say("do:slow ghost")
	w.MustPerch("send", id, "first in the queue")
	c.AwaitScreen(rig.InputBox + "Press up")
	w.MustPerch("send", id, "second in the queue")
	w.Release("ghost")
	w.AwaitHeard("second in the queue")
	c.AwaitStatus("idle")
}

func accepts(want bool) rig.Match {
	return rig.Match{Words: fmt.Sprint("accepts_input ", want), Holds: func(a agent.Agent) bool { return a.AcceptsInput == want }}
}
