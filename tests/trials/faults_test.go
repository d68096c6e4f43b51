//go:build linux

package trials_test

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func startSession(w *rig.World, program string) session {
	command := w.UseAgent(program)
	return session{World: w, agent: w.StartAgent(w.Tmux().NewSession("api"), command)}
}

// atInput has tmux run a command once, in that hook of the nth input from now.
func (s session) atInput(n int, hook, command string) {
	counted := fmt.Sprintf(`set-option -ga @inputs x ; if-shell -F '#{==:#{@inputs},%s}' "%s"`, strings.Repeat("x", n), command)
	s.Tmux().Run("set-option", "-g", "@inputs", "", ";", "set-hook", "-g", hook, counted)
}

// awaitTidy waits until the pane takes the person's keys again, and no buffer is left for their next paste.
func (s session) awaitTidy() {
	s.T.Helper()
	s.Eventually("the pane to be as it was", func() bool { return s.agent.Format("#{pane_input_off}") == "0" && s.Tmux().Run("list-buffers") == "" })
}

func TestATmuxThatStallsAroundTheKey(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		s := startSession(w, "claude")
		server, err := strconv.Atoi(s.agent.Format("#{pid}"))
		w.Check(err)
		stall := fmt.Sprintf("run-shell 'kill -STOP %d'", server)
		for _, hook := range []string{"after-load-buffer", "after-paste-buffer"} {
			file := hook + ".txt"
			s.agent.Perch("send", "do:bash touch "+file)
			// The third input is the answer, after the two arrows.
			s.atInput(3, hook, stall)
			answer := w.Start(rig.PerchCommand(s.agent.Allowing(s.agent.Prompt(file))...))
			w.Eventually("perch to say that it may have typed", func() bool { return strings.Contains(answer.Stderr(), "may have been typed") })
			w.Signal(server, syscall.SIGCONT)
			if result := answer.Wait(); result.Code != 0 || !strings.Contains(result.Stdout, "Answered") {
				t.Fatalf("the outcome should follow: %v", result)
			}
			w.Tmux().Run("set-hook", "-gu", hook)
			s.agent.Await(rig.State(agent.Done))
			s.awaitTidy()
			if !s.agent.Made(file) {
				t.Fatal("the command did not run")
			}
		}

		// Even a perch that is killed with its text in a buffer leaves nothing behind.
		s.atInput(1, "after-load-buffer", stall)
		send := w.Start(rig.PerchCommand("send", s.agent.ID, "do:say late"))
		w.Eventually("perch to say that it may have typed", func() bool { return strings.Contains(send.Stderr(), "may have been typed") })
		send.Stop(syscall.SIGKILL)
		w.Signal(server, syscall.SIGCONT)
		s.awaitTidy()

		// The same text is no draft of somebody else's.
		w.AwaitScreen(s.agent, "do:say late")
		s.agent.Perch("send", "do:say late")
		s.agent.Await(rig.State(agent.Done), rig.Detail("late"))
	})
}

func TestOnlyTheMessageIsSubmittedAndOnlyToALivingAgent(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		s := startSession(w, "gemini")
		s.atInput(1, "after-paste-buffer", "send-keys -t "+s.agent.Pane.ID+" привет")
		if result := w.Perch("send", s.agent.ID, "do:say mixed"); result.Code != 1 || !strings.Contains(result.Stderr, "left in its box") || w.Model.Heard("mixed") > 0 {
			t.Fatalf("the person's text should hold the message back: %v", result)
		}
		w.AwaitScreen(s.agent, "привет")
		s.awaitTidy()
		s.agent.Type(rig.CtrlU)
		w.AwaitScreen(s.agent, "Type your message")

		pid := s.agent.Await().PID
		send := s.interpose([]string{"send", s.agent.ID, "do:say unheard"}, []string{"after-load-buffer"}, stop.decides, func() { w.Signal(pid, syscall.SIGKILL) })
		if result := send.Wait(); result.Code != 1 || !strings.Contains(result.Stderr, "ended") {
			t.Fatalf("a dead agent takes nothing: %v", result)
		}
	})
}
