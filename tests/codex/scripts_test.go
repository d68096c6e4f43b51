//go:build linux

package codex_test

import (
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

func TestCodexOnItsDefaultModel(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.UseCodex(dir)
		w.Daemon()
		list := w.Watch()
		s := start(w, list, "plain", dir, "--no-daemon")
		s.await(rig.State(agent.Idle))
		approvals(s, dir)
		subagent(s, dir)
		questions(s)
		w.MustPerch("stop", s.id)

		// All that Codex can change in its drawing, in the narrowest pane.
		s = start(w, list, "odd", dir, "--no-daemon", "--no-alt-screen", "-c", "tui.animations=false", "-c", "tui.raw_output_mode=true", "-c", "tui.vim_mode_default=true")
		w.Tmux().Run("resize-window", "-t", "odd", "-x", "40", "-y", "30")
		s.await(rig.State(agent.Idle))
		s.send("do:slow")
		s.await(rig.State(agent.Working))
		w.MustPerch("interrupt", s.id)
		s.await(rig.State(agent.Idle))
		s.send("do:two touch a-name-that-is-too-long-for-forty-columns ||| touch short")
		s.allowBoth("touch a-name-that-is-too-long-for-forty-columns", "touch short")
		s.await(rig.State(agent.Done))
		s.send(model.KeepWorking + " do:ask")
		s.await(rig.Need(agent.NeedQuestion))
		s.pane.Type(shiftLeft)
		w.AwaitScreen(s.pane, "3. Other")
		w.MustPerch("interrupt", s.id)
		s.await(rig.State(agent.Idle))
	})
}

func approvals(s *session, dir string) {
	w := s.w
	// The first one to be allowed runs on while the other asks.
	const hold = "until [ -e go ]; do sleep 0.1; done; touch "
	s.send("do:two " + hold + "one ||| " + hold + "two")
	s.allowBoth(hold+"one", hold+"two")
	w.WriteFile(dir+"/go", "")
	s.await(rig.State(agent.Done))

	s.send(`do:tool exec const decoy = "ls"; await tools.exec_command({cmd: "touch " + 6 * 7, sandbox_permissions: "require_escalated", justification: decoy})`)
	s.wantYes(s.await(rig.Need(agent.NeedApproval), rig.Detail("touch 42")), "touch 42")
	// What submits a message, and what answers a question, must leave an approval open.
	for _, key := range []string{"1", "\r"} {
		s.pane.Type("\t\x01\x05" + key)
		w.AwaitScreen(s.pane, "q close")
		s.pane.Type("q")
		w.AwaitScreen(s.pane, "1. Yes, proceed")
	}
	s.answer("$ touch 42", "3", "--text", "do:say Another way")
	s.await(rig.State(agent.Done), rig.Detail("Another way"))

	long := "touch long" + strings.Repeat(" long", 3000) + " end"
	s.send("do:bash " + long)
	s.await(rig.Need(agent.NeedApproval), rig.Detail("touch long"))
	s.answer(long, "1")
	s.await(rig.State(agent.Done), rig.Detail(model.AfterTool))
	if !rig.Exists(dir, "one") || !rig.Exists(dir, "two") || rig.Exists(dir, "42") || !rig.Exists(dir, "end") {
		w.T.Fatal("what ran is not what was allowed")
	}
}

func subagent(s *session, dir string) {
	s.send(`do:tool collaboration.spawn_agent {"task_name":"kid","fork_turns":"none","message":"do:bash touch kid"}`)
	s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: touch kid"))
	s.answer("$ touch kid", "1")
	s.w.Eventually("the subagent's command to run", func() bool { return rig.Exists(dir, "kid") })
	s.await(rig.State(agent.Done))
}

func questions(s *session) {
	w := s.w
	s.send(model.KeepWorking + ` do:tool request_user_input_async {"questions":[` +
		`{"title":"Which size?","options":["Small","Large"]},{"title":"What name?"},{"title":"Which shape?","options":["Round"]}]}`)
	s.await(rig.Need(agent.NeedQuestion), rig.Detail("Which size?"))
	if p := s.prompt(); p.Text != "Which size?" || len(p.Options) != 3 || !strings.Contains(s.pane.Screen(), "3 questions") {
		w.T.Fatalf("want the question, still folded; got %+v", p)
	}
	s.answer("Which size?", "2")
	s.await(rig.Need(agent.NeedQuestion), rig.Detail("What name?"))
	s.answer("What name?", "1", "--text", "Bobbin")
	s.await(rig.Need(agent.NeedQuestion), rig.Detail("Which shape?"))
	s.answer("Which shape?", "2", "--text", "Oval")
	s.await(rig.State(agent.Working))
	w.Release(model.KeepWorking)
	s.await(rig.State(agent.Done))
	read := w.MustPerch("read", s.id, "-n", "4")
	w.WantIn(read, "Large", "Bobbin", "Oval")
	if strings.Contains(read, "question_reply") {
		w.T.Fatalf("the answers are not as the person gave them:\n%s", read)
	}

	// This turn ends at once, and Codex takes the options away.
	s.send("do:ask")
	w.Eventually("the turn to end", func() bool {
		_, after, _ := strings.Cut(s.pane.Screen(), model.Question)
		return strings.Contains(after, "Worked for")
	})
	s.await(rig.Need(agent.NeedQuestion), rig.Detail(model.Question))
	s.answer(model.Question, "2")
	s.await(rig.State(agent.Done), rig.Detail(model.Greeting))
	w.WantIn(w.MustPerch("read", s.id, "-n", "3"), model.Question, "Blue")
}
