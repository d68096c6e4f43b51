//go:build linux

package codex_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/sys/proc"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

// One world for all of it, since the server's first start is dear.
func TestCodexWithItsSharedServer(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.UseCodex(dir)
		w.Must("codex", "app-server", "daemon", "start")
		w.Daemon()
		list := w.Watch("--all")
		wantAlive(w, 0)

		one, two := start(w, list, "one", dir), start(w, list, "two", dir)
		if row := one.await(rig.State(agent.Idle), rig.Place("tmux")); row.Harness != "codex" || row.Cwd != dir {
			t.Fatalf("got %+v", row)
		}
		two.await(rig.State(agent.Idle))
		wantAlive(w, 2)

		walk(one, dir)
		if client := w.Model.LastClient(); strings.Contains(client.Agent, "perch") || client.Originator != "codex-tui" {
			t.Fatalf("watching has changed what Codex sends: %+v", client)
		}
		if list.Ever(rig.PID(two.pid), rig.State(agent.Working)) {
			t.Fatal("the other terminal in the folder was taken for this one")
		}
		w.WantIn(w.MustPerch("doctor"), "0.177.3", "perch does not connect")

		resumed := outlive(two, dir)
		w.Signal(resumed.pid, syscall.SIGKILL)
		list.Await(rig.ID(agent.ID(resumed.id)), rig.State(agent.Lost))
		wantAlive(w, 1)

		launch(w, list)
		twin(one, dir)
		optIn(one)
	})
}

func walk(s *session, dir string) {
	w := s.w
	s.send("do:slow do:bash touch first")
	s.await(rig.State(agent.Working), rig.Title(model.Title+"first"))
	w.Release("touch first")
	s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: touch first"))
	w.Refuses("waiting at a prompt", "send", s.id, "1")
	s.answer("$ touch first", "1")
	s.await(rig.State(agent.Done), rig.Detail(model.AfterTool))

	s.send("do:write")
	s.await(rig.Need(agent.NeedApproval), rig.Detail("Edit: "), rig.Detail("new.txt"))
	s.answer("following edits", "3")
	s.await(rig.State(agent.Idle))
	if !rig.Exists(dir, "first") || rig.Exists(dir, "new.txt") {
		w.T.Fatal("only the command was approved")
	}

	s.switchMode("Plan mode")
	s.send("do:plan")
	s.await(rig.Need(agent.NeedPlan), rig.Detail("Split the parser"))
	s.answer("Implement this plan?", "3")
	s.await(rig.State(agent.Done))
	s.switchMode("Default mode")

	s.send("/quit do:slow\n!rm a.txt @a")
	w.AwaitHeard("/quit do:slow\n!rm a.txt @a")
	s.await(rig.State(agent.Working))
	w.MustPerch("interrupt", s.id)
	s.await(rig.State(agent.Idle))

	s.send("do:slow do:say At length")
	w.AwaitHeard("At length")
	s.await(rig.State(agent.Working))
	s.send("do:say Mind the Tests")
	w.Eventually("read to have the queued message", func() bool { return strings.Contains(w.MustPerch("read", s.id), "Mind the Tests") })
	w.Release("At length")
	s.await(rig.State(agent.Done), rig.Detail("Mind the Tests"))

	s.send("do:err")
	s.await(rig.State(agent.Failed), rig.Detail(model.ErrorMessage))
	w.WantIn(w.MustPerch("read", s.id, "-n", "20"), "do:slow do:bash touch first", "Shell: touch first", model.AfterTool, model.ErrorMessage)
}

// outlive closes a terminal at a prompt, and comes back to its thread by the door.
func outlive(s *session, dir string) *session {
	w := s.w
	s.send("do:bash " + rig.Bin + "/perch interrupt $CODEX_THREAD_ID 2>said; touch second")
	before := s.await(rig.Need(agent.NeedApproval), rig.Title(model.Title+"second"))
	w.Tmux().Run("kill-session", "-t", "two")
	job := s.list.Await(thread(before.SessionID), rig.Place(agent.PlaceBackground), rig.Need(agent.NeedApproval), rig.Detail("touch second"))
	s.list.AwaitNone(rig.ID(before.ID))
	w.Refuses("no screen", "prompt", string(job.ID))
	w.Refuses("cannot stop", "stop", string(job.ID))

	back := &session{w: w, list: s.list, pane: w.Tmux().NewSession("back")}
	back.pid = w.CodexIn(back.pane, rig.PerchCommand("attach", string(job.ID)))
	back.await(thread(before.SessionID), rig.Need(agent.NeedApproval))
	s.list.AwaitNone(rig.ID(job.ID))
	w.Eventually("the new terminal to show the approval", func() bool {
		return strings.Contains(w.Perch("prompt", back.id, "--json").Stdout, `"command"`)
	})
	back.answer("touch second", "1")
	back.await(rig.State(agent.Done))
	w.WantIn(w.Must("cat", filepath.Join(dir, "said")), "cannot steer itself")
	return back
}

func launch(w *rig.World, list *rig.Watcher) {
	id := strings.TrimSpace(w.MustPerch("new", "--agent", "codex", "--in", "tmux", "--name", "fresh", "--confirm", w.Project("untrusted"), "!touch no do:say Launched"))
	if row := list.Await(rig.ID(agent.ID(id)), rig.State(agent.Done), rig.Detail("Launched")); row.Name != "fresh" || !row.Owned {
		w.T.Fatalf("got %+v", row)
	}
	w.HeardOnceInPrivate("!touch no")
	w.MustPerch("send", "fresh", "do:slow do:say Cut short")
	row := list.Await(rig.ID(agent.ID(id)), rig.State(agent.Working))
	w.AwaitHeard("Cut short")
	w.MustPerch("stop", "fresh")
	list.Await(rig.ID(agent.ID(id)), rig.State(agent.Stopped))
	if list.Ever(thread(row.SessionID), rig.Place(agent.PlaceBackground)) {
		w.T.Fatal("the turn outlived the stop")
	}
}

// twin opens a terminal's conversation in a second one, and sets a subagent to work there.
func twin(first *session, dir string) {
	w := first.w
	failed := first.await(rig.State(agent.Failed))
	second := start(w, first.list, "twin", dir, "resume", failed.SessionID)
	second.await(thread(failed.SessionID), rig.State(agent.Idle))
	w.AwaitScreen(second.pane, "Ask Codex")
	typed := proc.LastInput(first.pane.Format("#{pane_tty}"))
	w.Eventually("a new span of input stamps", func() bool { return time.Since(typed.Truncate(8*time.Second)) > 9*time.Second })

	from := len(first.list.History())
	second.send(`do:tool collaboration.spawn_agent {"task_name":"kid","fork_turns":"none","message":"do:slow do:say Helped"}`)
	second.await(pendingOn(agent.OnTask), rig.Detail("A subagent"))
	w.Eventually("the turn to leave the screen", func() bool { return !strings.Contains(second.pane.Screen(), "esc to interrupt") })
	w.Refuses("would go on in its background server", "stop", second.id)
	w.Release("Helped")
	second.await(rig.State(agent.Done))
	w.MustPerch("stop", second.id)
	first.list.AwaitNone(rig.ID(agent.ID(second.id)), alive())
	first.neverSince(from, agent.Working)
	first.neverSince(from, agent.Done)
}

// optIn turns the connection on.
func optIn(s *session) {
	w := s.w
	w.WriteFile(filepath.Join(rig.Home, ".config/perch/config.toml"), "[connect]\ncodex = true\n")
	w.WantIn(w.MustPerch("doctor"), "User-Agent")
	s.send("do:bash touch third")
	s.await(rig.Need(agent.NeedApproval), rig.Detail("touch third"))
	s.answer("$ touch third", "1")
	s.await(rig.State(agent.Done))
	if client := w.Model.LastClient(); !strings.Contains(client.Agent, "perch") || client.Originator != "codex-tui" {
		w.T.Fatalf("perch belongs in the User-Agent only: %+v", client)
	}
}
