//go:build linux

package programs_test

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// asNixWraps returns a command that runs a program as Nix packages it: a script of its name, and the real one beside that.
func asNixWraps(w *rig.World, c rig.Cmd, program string) rig.Cmd {
	w.T.Helper()
	script, moved := rig.Home+"/nix/bin/"+c.Argv[0], rig.Home+"/nix/bin/."+c.Argv[0]+"-wrapped"
	w.WriteFile(script, fmt.Sprintf("#!/bin/bash\nexec -a \"$0\" %s \"$@\"\n", moved))
	w.Check(os.Symlink(program, moved))
	c.Argv = []string{script}
	return c
}

func TestAnAgentIsFoundBehindNixAndAWrapperWithATerminal(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		gemini := asNixWraps(w, w.UseAgent("gemini"), w.Tool("gemini"))
		w.Daemon()
		list := w.Watch("--all")
		pane := w.Tmux().NewSession("work")
		pane.Type("script -qc 'PS1=inner: bash --norc' /dev/null" + rig.Enter)
		w.AwaitScreen(pane, "\ninner:")
		pane.Type(gemini.ShellLine() + rig.Enter)
		id := string(list.Await(rig.Harness("gemini"), inPane(pane), rig.State(agent.Idle)).ID)
		w.AwaitScreen(pane, "Type your message")
		w.MustPerch("send", id, "do:bash touch wrapped.txt")
		list.Await(inPane(pane), rig.Need(agent.NeedApproval), rig.Detail("wrapped.txt"))
		w.Exits(rig.PerchCommand("peek", id, "--plain"), 0, "wrapped.txt")
		prompt := w.AwaitPrompt(id, "wrapped.txt")

		t.Log("no key is typed once the wrapper has lost the pane's keyboard")
		wrapper, err := strconv.Atoi(w.Must("pgrep", "-x", "script"))
		w.Check(err)
		w.Signal(wrapper, syscall.SIGSTOP)
		w.AwaitSuspended(wrapper)
		w.Exits(rig.PerchCommand("answer", id, "1", "--fingerprint", prompt.Fingerprint), 3)
	})
}

func TestAnAgentThatAnOldShellBecomesIsFound(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		claude := w.ClaudeCommand(rig.Launch{Dir: w.Project("api"), Config: rig.Home + "/.claude-work"})
		claude = asNixWraps(w, claude, w.Tool("claude"))
		pane := w.Tmux().NewSession("work")
		w.Daemon()
		list := w.Watch("--all")
		// Each listing is a scan, and a pid is new for two.
		for range 3 {
			w.Ls()
		}
		pane.Type("export CLAUDE_CONFIG_DIR=~/.claude-work; cd ~/api; exec " + claude.Argv[0] + rig.Enter)
		list.Await(rig.Harness("claude"), inPane(pane), rig.State(agent.Idle))
	})
}
