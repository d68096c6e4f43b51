package steer

import (
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/proc"
)

const hello = "\x1b[200~hello\x1b[201~"

func TestEnterFollowsOnlyTheTextItself(t *testing.T) {
	holding := box("hello")
	holding.Box.Holding = true
	for words, after := range map[string]harness.View{
		"a prompt came up":    approval("rm -r ."),
		"may be left":         holding,
		"does not show":       box("hello and the person's own"),
		"as it was pasted":    box(""),
		"so it was not submi": {},
	} {
		stage(t, func(s *scene) {
			s.onType = func(string) { s.view = after }
			s.came(s.sendHello(), words, hello)
		})
	}
}

func TestTextThatIsNotTakenIsReportedAndNotRepeated(t *testing.T) {
	stage(t, func(s *scene) {
		s.onType = func(string) { s.view = box("hello") }
		s.came(s.sendHello(), "did not take", hello, "\r")
	})
}

func TestTheProcessIsCheckedAtEachWrite(t *testing.T) {
	for words, now := range map[string]proc.Process{
		"ended":           {Ref: proc.Ref{PID: 7, Start: 99}, TTY: "/dev/pts/1", Group: 7, Foreground: 7},
		"suspended":       {Ref: proc.Ref{PID: 7, Start: 7}, TTY: "/dev/pts/1", Group: 7, Foreground: 7, Suspended: true},
		"another program": {Ref: proc.Ref{PID: 7, Start: 7}, TTY: "/dev/pts/1", Group: 7, Foreground: 3},
	} {
		stage(t, func(s *scene) {
			s.onLook = func(int) { s.run(now) }
			s.came(s.sendHello(), words)
		})
		stage(t, func(s *scene) {
			s.onType = func(string) { s.view = box("hello"); s.run(now) }
			s.came(s.sendHello(), words, hello)
		})
	}
}

func TestAWaitThatTheScreenDoesNotShowYetTakesNoText(t *testing.T) {
	stage(t, func(s *scene) {
		s.agent.State = agent.Waiting
		s.came(s.sendHello(), "waiting at a prompt")
	})
}

func TestAPromptThatChangesWhileItSettlesGetsNoKey(t *testing.T) {
	for _, change := range []func(s *scene){
		func(s *scene) { s.agent.WaitID = "next" },
		func(s *scene) { s.onLook = func(int) { s.view = approval("rm -r .") } },
		func(s *scene) { s.onLook = func(int) { s.view = box("") } },
	} {
		stage(t, func(s *scene) {
			fingerprint := s.asks("first", "ls")
			s.onLook = func(int) { change(s) }
			s.came(s.answer(fingerprint, 3), "has changed")
		})
	}
}

func TestALateRecordOfTheCallChangesNoFingerprint(t *testing.T) {
	stage(t, func(s *scene) {
		fingerprint := s.asks("first", "ls")
		s.agent.Local.Call.ID = "late"
		s.came(s.answer(fingerprint, 3), "", "3")
	})
}

func TestAnAnswerIsTypedOnce(t *testing.T) {
	stage(t, func(s *scene) {
		fingerprint := s.asks("first", "ls")
		s.onType = func(string) {}
		s.came(s.answer(fingerprint, 3), "did not close", "3")

		// The next prompt looks the same, and has another wait.
		s.onType = func(string) { s.agent.WaitID = "next" }
		s.came(s.answer(fingerprint, 3), "", "3")
		s.came(s.answer(fingerprint, 3), "has changed")
	})
}

func TestEnterWaitsForTheHighlight(t *testing.T) {
	stage(t, func(s *scene) {
		fingerprint := s.asks("first", "ls")
		s.view.Prompt.Options[1].Key, s.view.Prompt.Options[1].Toward = "", harness.Down
		s.onType = func(string) {}
		s.came(s.answer(fingerprint, 2), "did not react", string(harness.Down))
	})
}

func TestAButtonAnswersItsOwnCallByEffect(t *testing.T) {
	stage(t, func(s *scene) {
		decide := func(ask agent.Ask, allow bool) error { return s.gate.Decide(s.t.Context(), s.agent, ask, allow) }
		button := func(wait, command string) agent.Ask {
			s.asks(wait, command)
			ask, _ := s.agent.Ask()
			return ask
		}
		first := button("first", "ls")
		s.came(decide(first, true), "", "3")
		s.came(decide(button("second", "ls"), false), "", "2")

		third := button("third", "ls")
		s.came(decide(first, true), "moved on")
		s.came(decide(agent.Ask{Agent: s.agent.ID}, false), "moved on")
		s.view = approval("ls; rm -r .")
		s.came(decide(third, true), "that very command")
		spaced := button("spaced", "rm -r ./a")
		s.view = approval("rm -r . /a")
		s.came(decide(spaced, true), "that very command")
		s.view = approval("rm -r\n./a")
		s.came(decide(spaced, true), "", "3")
		s.came(decide(button("fourth", "ls\nrm -r ."), true), "that very command")
	})
}

func TestDialogsNeedLeave(t *testing.T) {
	stage(t, func(s *scene) {
		fingerprint := s.asks("first", "ls")
		s.came(s.gate.Trust(s.t.Context(), s.agent), "folder-trust")
		s.view.Shows = harness.ShowsDialog
		s.came(s.gate.Trust(s.t.Context(), s.agent), "folder-trust")
		s.came(s.answer(fingerprint, 3), "for a person")
		s.view.Prompt.Options[2].Effect = harness.Trusts
		s.came(s.gate.Trust(s.t.Context(), s.agent), "", "3")
	})
}

func TestAnInterruptThatWouldEraseADraftIsRefused(t *testing.T) {
	stage(t, func(s *scene) {
		s.keys.Interrupt, s.keys.InterruptClears, s.agent.State, s.view = []harness.Key{"\x03"}, true, agent.Working, box("mine")
		_, err := s.gate.Interrupt(s.t.Context(), s.agent)
		s.came(err, "would erase")
	})
}

func TestAProgramsOwnKeysInterruptAndQuit(t *testing.T) {
	stage(t, func(s *scene) {
		s.keys.Interrupt, s.keys.Quit, s.agent.State = []harness.Key{harness.Escape, harness.Escape}, "hello", agent.Working
		s.onType = func(string) {
			if len(s.typed) == 2 {
				s.agent.State = agent.Idle
			}
		}
		_, err := s.gate.Interrupt(s.t.Context(), s.agent)
		s.came(err, "", "\x1b", "\x1b")

		s.onType = func(input string) {
			if s.view = box("hello"); input == "\r" {
				s.table.Remove(s.agent.PID)
			}
		}
		_, err = s.gate.Stop(s.t.Context(), s.agent, DefaultGrace)
		s.came(err, "", hello, "\r")
	})
}
