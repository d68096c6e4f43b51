//go:build linux

package steering_test

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/sys/proc"
	"perch/tests/rig"
)

func TestInterruptLeavesTheSessionOpenAndStopEndsIt(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		api := w.Claude("api")
		id := idOf(w, api)
		tap.refuses("no turn to interrupt", "interrupt", id)

		w.MustPerch("send", id, "do:slow first\nthought")
		w.AwaitHeard("do:slow first")
		if said := w.MustPerch("interrupt", id); !strings.Contains(said, "do:slow first") {
			w.T.Fatalf("the withdrawn message should be told: %q", said)
		}
		tap.refuses("no turn to interrupt", "interrupt", id)

		w.MustPerch("send", id, "do:slow second")
		if now := rig.Rows(w.Ls("--all"), rig.State(agent.Working)); len(now) != 1 {
			w.T.Fatal("the command after a send should see the turn that it began")
		}
		w.AwaitHeard("do:slow second")
		if said := w.MustPerch("send", id, "do:bash touch later.txt"); !strings.Contains(said, "Queued") {
			w.T.Fatalf("a message to a working agent is queued: %q", said)
		}
		w.Release("second")
		w.AwaitPrompt(id, "later.txt")
		tap.types(rig.Esc, "interrupt", id)
		api.AwaitStatus("idle")

		api.Say("do:slow third")
		api.Type("the person's draft")
		api.AwaitScreen("person's draft")
		api.AwaitStatus("busy")
		tap.types(rig.Esc, "interrupt", id)
		api.AwaitScreen("person's draft")

		tap.types("", "stop", id)
		if _, err := os.Stat(api.EntryPath()); rig.Alive(api.PID) || err == nil || exists("later.txt") {
			w.T.Fatal("it should have ended cleanly, with nothing approved")
		}
	})
}

func TestInlineWithVimKeysAndAStatusLine(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		w.WriteFile(rig.Home+"/.claude/settings.json",
			`{"permissions":{"defaultMode":"default"},"editorMode":"vim","statusLine":{"type":"command","command":"echo '❯ main'"}}`)
		api := w.ClaudeIn(w.Tmux().NewSession("api"), rig.Launch{Dir: w.Project("api"), Env: []string{"CLAUDE_CODE_NO_FLICKER=0"}})
		id := idOf(w, api)
		api.AwaitScreen("❯ main")

		w.MustPerch("send", id, "do:bash touch begun.txt; tail -f a.txt")
		tap.types(probe+"1", answering(w, id, w.AwaitPrompt(id, "tail -f"), "Yes")...)
		awaitFile(w, "begun.txt")
		api.AwaitScreen("-- INSERT --")
		tap.types(rig.Esc+rig.Esc, "interrupt", id)

		// In vim's other mode, typed letters would be commands.
		w.MustPerch("send", id, "dd is still text")
		w.AwaitHeard("dd is still text")
	})
}

func TestABareTerminalCanBeStoppedAndNotTypedInto(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		bare := w.ClaudeIn(w.OnPty(rig.Shell()), rig.Launch{Dir: w.Project("bare")})
		id := string(w.AwaitRow(rig.PID(bare.PID), rig.Place(agent.PlaceTerminal), accepts(false)).ID)
		tracedRefusal(w, "perch open "+id, "send", id, "hello")
		if said := w.MustPerch("stop", id, "--force"); rig.Alive(bare.PID) || !strings.Contains(said, "by force") {
			w.T.Fatalf("perch stop --force printed %q", said)
		}
	})
}

func TestWhatWillNotEndIsKilledAfterItsGrace(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		stubborn := w.Start(rig.Command("sh", "-c", `trap "echo asked" TERM; echo ready; while :; do sleep 0.05; done`))
		w.Eventually("the trap", func() bool { return stubborn.Stdout() != "" })
		process, err := proc.System{}.Get(stubborn.PID)
		w.Check(err)
		a := agent.Agent{ID: "stubborn", State: agent.Idle, PID: process.PID, Local: agent.Local{Start: process.Start}}
		gate := steer.Gate{
			Table: proc.System{}, LockFolder: func() (string, error) { return "/tmp", nil },
			List: func(context.Context, int) (agent.Snapshot, error) {
				return agent.Snapshot{Agents: []agent.Agent{a}}, nil
			},
		}
		w.Signal(a.PID, syscall.SIGSTOP)
		forced, err := gate.Stop(w.T.Context(), a, 3*time.Second)
		if result := stubborn.Wait(); err != nil || !forced || result.Stdout != "ready\nasked\n" {
			w.T.Fatalf("forced %t, error %v, %v", forced, err, result)
		}
	})
}
