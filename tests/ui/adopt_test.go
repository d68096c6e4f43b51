package ui

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestAdoptionAsksChecksAndContinuesTheConversation(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		list, config := w.Watch("--all"), rig.Home+"/work-account"
		dir := w.Project("api")
		api := w.ClaudeIn(w.OnPty(rig.Shell()), rig.Launch{Dir: dir, Config: config, Args: []string{"--name", "api", "--verbose", "--permission-mode", "plan", "--append-system-prompt", "The word is s3cret."}})
		id := list.Await(rig.PID(api.PID), rig.State(agent.Idle)).ID
		exits(w, 3, "no saved conversation", "adopt", "--yes", "api")

		api.Say("do:slow remember the heron")
		list.Await(rig.ID(id), rig.State(agent.Working))
		exits(w, 3, "middle of a turn", "adopt", "--yes", "api")
		w.Release("heron")
		before := list.Await(rig.ID(id), rig.State(agent.Done))

		transcripts, _ := filepath.Glob(config + "/projects/*/" + before.SessionID + ".jsonl")
		w.Check(os.Rename(transcripts[0], transcripts[0]+".away"))
		w.WriteFile(transcripts[0], `{"type":"agent-name","agentName":"api"}`+"\n")
		exits(w, 3, "no saved conversation", "adopt", "--yes", "api")
		w.Check(os.Rename(transcripts[0]+".away", transcripts[0]))
		if result := w.Exec(rig.Command("env", "-u", "ANTHROPIC_API_KEY", "perch", "adopt", "--yes", "api")); result.Code != 3 || !strings.Contains(result.Stderr, "ANTHROPIC_API_KEY") {
			t.Errorf("with no key to resume with: %s", result)
		}
		exits(w, 3, "--yes", "adopt", "api")
		exits(w, 3, "any draft in its input box", "adopt", "--yes", "api")

		ask := func() *rig.Pty {
			asking := w.OnPty(rig.PerchCommand("adopt", "api"))
			w.AwaitScreen(asking, "[y/N]")
			return asking
		}
		asking := ask()
		for _, words := range []string{"will be stopped", "resumed", "carry over: --verbose, --permission-mode, --append-system-prompt.", "any draft"} {
			if !strings.Contains(asking.Stdout(), words) {
				t.Errorf("the question lacks %q:\n%s", words, asking.Screen())
			}
		}
		asking.Type(rig.Enter)
		w.AwaitScreen(asking, "nothing was changed")

		// A turn that starts while the question stands is not cut short.
		asking = ask()
		api.Say("do:slow and the egret")
		list.Await(rig.ID(id), rig.State(agent.Working))
		asking.Type("y" + rig.Enter)
		w.AwaitScreen(asking, "middle of a turn")
		w.Release("egret")
		list.Await(rig.ID(id), rig.PID(api.PID), rig.State(agent.Done), rig.Match{Words: "only watched", Holds: func(a agent.Agent) bool { return !a.Owned }})

		asking = ask()
		asking.Type("y" + rig.Enter)
		w.AwaitScreen(asking, "Adopted api")
		after := list.Await(rig.ID(id), rig.Place("host"), rig.State(agent.Idle))
		if rig.Alive(api.PID) || after.SessionID != before.SessionID || after.Cwd != dir || !after.Owned || len(list.Now().Agents) != 1 {
			t.Errorf("it was %+v, and the list is now %+v", before, list.Now().Agents)
		}
		awaitPeek(w, id, "remember the heron")
		exits(w, 0, "", "send", "api", "do:say carried on")
		list.Await(rig.ID(id), rig.Detail("carried on"))
		exits(w, 3, "already", "adopt", "--yes", "api")

		// Its flags came with it. A later resume has those that perch may store, and names the other.
		hasFlags := func(pid int, want string) {
			t.Helper()
			if got := w.Must("ps", "-ww", "-o", "args=", "-p", strconv.Itoa(pid)); !strings.Contains(got, want+" --resume=") {
				t.Errorf("it runs as %s", got)
			}
		}
		hasFlags(after.PID, "--verbose --permission-mode plan --append-system-prompt The word is s3cret.")
		exits(w, 0, "Stopped", "stop", "api")
		list.Await(rig.ID(id), rig.State(agent.Stopped))
		exits(w, 3, "it ran with --append-system-prompt", "resume", "api")
		if kept := traces("s3cret"); len(kept) > 0 {
			t.Errorf("a flag's value is kept in %v", kept)
		}
		exits(w, 0, "Resumed", "resume", "--anyway", "api")
		hasFlags(list.Await(rig.ID(id), rig.State(agent.Idle)).PID, "--verbose --permission-mode plan")
	})
}
