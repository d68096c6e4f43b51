//go:build linux

package steering_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/mux/tuios/tuiostest"
	"perch/core/sys/proc"
	"perch/tests/rig"
)

// traced runs perch under a tap, for where perch itself holds the terminal.
func traced(w *rig.World, args ...string) (result rig.Result, typed string) {
	command, tap := tapped(w, append([]string{"perch"}, args...)...)
	result = w.Exec(command)
	return result, tap.all()
}

func tracedRefusal(w *rig.World, reason string, args ...string) {
	w.T.Helper()
	if result, typed := traced(w, args...); result.Code != 3 || !strings.Contains(result.Stderr, reason) || typed != "" {
		w.T.Fatalf("perch %q: want a refusal with %q and nothing typed; typed %q, %v", args, reason, typed, result)
	}
}

func TestABackgroundJobIsSteeredAtItsOwnSize(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		job := w.ClaudeJob(rig.Launch{Dir: w.Project("api")}, "do:bash touch job.txt")
		worker := w.AwaitRow(rig.Job(job), rig.Need(agent.NeedApproval), accepts(true))
		size := func() string {
			process, err := proc.System{}.Get(worker.PID)
			w.Check(err)
			return fmt.Sprint(proc.TerminalSize(process.TTY))
		}
		before := size()

		prompt := w.AwaitPrompt(job, "touch job.txt")
		tracedRefusal(w, "waiting at a prompt", "send", job, "hello")
		tracedRefusal(w, "has changed", "answer", job, "1", "--fingerprint", "0")
		if result, typed := traced(w, answering(w, job, prompt, "Yes")...); result.Code != 0 || typed != probe+"1" {
			w.T.Fatalf("typed %q: %v", typed, result)
		}
		awaitFile(w, "job.txt")

		w.MustPerch("send", job, "do:say needs input: which port?")
		w.AwaitRow(rig.Job(job), rig.Need(agent.NeedQuestion))
		tracedRefusal(w, "in words", "prompt", job)
		w.MustPerch("send", job, "do:slow port 80")
		w.AwaitHeard("port 80")
		w.MustPerch("interrupt", job)
		if clients := w.Exec(rig.Command("pgrep", "-f", "claude attach")).Stdout; size() != before || clients != "" {
			w.T.Fatalf("the size went from %s to %s, and these clients are left: %q", before, size(), clients)
		}

		w.MustPerch("stop", job)
		w.AwaitRow(rig.Job(job), accepts(false))
		tracedRefusal(w, "cannot send", "send", job, "hello")
		for _, listed := range w.ClaudeListing("") {
			if listed.PID != 0 || rig.Alive(worker.PID) {
				w.T.Fatalf("a stopped job has a process: %+v", listed)
			}
		}
		if turns := w.MustPerch("read", job); !strings.Contains(turns, "[Bash: touch job.txt]") || !strings.Contains(turns, "which port?") {
			w.T.Fatalf("perch read printed %q", turns)
		}
	})
}

type tuiosPane struct {
	w  *rig.World
	id string
}

func (p tuiosPane) Type(keys string) {
	p.w.Check(tuiostest.Call("send-text", tuiostest.Params{"session": "work", "window": p.id, "text": keys}, nil))
}

func (p tuiosPane) Screen() string {
	var screen struct{ Content string }
	_ = tuiostest.Call("capture-pane", tuiostest.Params{"session": "work", "window": p.id}, &screen)
	return screen.Content
}

func TestATuiosPaneThatIsNotInFocus(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Check(tuiostest.Install(rig.Bin, tuiostest.Older))
		daemon, tap := tapped(w, "tuios", "daemon")
		w.Start(daemon)
		w.Eventually("the tuios daemon", func() bool { return tuiostest.Call("hello", tuiostest.Params{}, nil) == nil })
		w.Must("tuios", "new", "work", "--detach")
		var made struct {
			ID string `json:"window_id"`
		}
		w.Check(tuiostest.Call("new-window", tuiostest.Params{"session": "work", "focus": false}, &made))
		api := w.ClaudeIn(tuiosPane{w, made.ID}, rig.Launch{Dir: w.Project("api"), Untrusted: true})

		id := string(w.AwaitRow(rig.PID(api.PID), rig.Place("tuios"), rig.Need(agent.NeedDialog), accepts(true)).ID)
		tap.refuses("waiting at a prompt", "send", id, "hello")
		tap.types(probe+rig.Down+rig.Enter, answering(w, id, w.AwaitPrompt(id, "Trust this folder?"), "Yes, I trust")...)
		api.AwaitStatus("idle")

		tap.types(pasted("do:bash")+submit, "send", id, "do:bash")
		tap.types(probe+"1", answering(w, id, w.AwaitPrompt(id, "touch made.txt"), "Yes")...)
		awaitFile(w, "made.txt")
		api.AwaitStatus("idle")

		// Some builds of tuios spill the title where the cursor is.
		process, err := proc.System{}.Get(api.PID)
		w.Check(err)
		w.Check(os.WriteFile(process.TTY, []byte("\x1b7 Claude Code\x1b8"), 0))
		api.AwaitScreen(rig.InputBox + " Claude Code")
		w.MustPerch("send", id, "a b")
		w.AwaitHeard("a b")
		api.AwaitStatus("idle")

		api.Type("my draft")
		api.AwaitScreen("draft")
		tap.refuses("draft", "send", id, "hello")
	})
}
