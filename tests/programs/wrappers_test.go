//go:build linux

package programs_test

import (
	"fmt"
	"os"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// inProject puts a program where npx and bunx find a project's own.
func inProject(w *rig.World, c rig.Cmd) {
	w.T.Helper()
	w.WriteFile(c.Dir+"/package.json", "{}")
	w.Check(os.MkdirAll(c.Dir+"/node_modules/.bin", 0o700))
	w.Check(os.Symlink(w.Tool(c.Argv[0]), c.Dir+"/node_modules/.bin/"+c.Argv[0]))
}

// Gemini CLI asks before it runs the shell part of a custom command, and writes nothing of that in its chat.
func TestARestingAgentBehindDirenvAndNpxAsksOnItsScreenEvenInACrowd(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		gemini := w.UseAgent("gemini")
		inProject(w, gemini)
		w.WriteFile(rig.Home+"/.gemini/commands/mark.toml", `prompt = "do:say marked !{touch marked.txt}"`)
		w.Daemon()
		list := w.Watch("--all")
		pane := w.Tmux().NewSession("work")
		pane.Type(behind(gemini, "direnv", "exec", ".", "npx", "--offline").ShellLine() + rig.Enter)
		id := string(list.Await(rig.Harness("gemini"), inPane(pane), rig.State(agent.Idle)).ID)
		w.AwaitScreen(pane, "Type your message")
		w.MustPerch("send", id, "do:say ready")
		list.Await(inPane(pane), rig.State(agent.Done))
		w.MustPerch("send", "--raw", id, "/mark")
		list.Await(inPane(pane), rig.Need(agent.NeedApproval), rig.Detail("needs shell access"))
		if rows := list.Now().Agents; len(rows) != 1 {
			t.Errorf("one session gave %+v", rows)
		}

		for i := 1; !agent.IsCrowd(i); i++ {
			w.StandIn(fmt.Sprint("other", i))
		}
		w.MustPerch("answer", id, "1", "--fingerprint", w.AwaitPrompt(id, "marked.txt").Fingerprint)
		list.Await(inPane(pane), rig.State(agent.Done), rig.Detail("marked"))
	})
}
