//go:build linux

package programs_test

import (
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/tests/rig"
)

func inPane(pane *rig.Pane) rig.Match {
	return rig.Match{Words: "in pane " + pane.ID, Holds: func(a agent.Agent) bool { return strings.HasSuffix(a.Place.Target, ":"+pane.ID) }}
}

// behind is the command as another program starts it.
func behind(c rig.Cmd, words ...string) rig.Cmd {
	c.Argv = slices.Concat(words, c.Argv)
	return c
}

// sandboxed gives it pids of its own. A world does not let it mount /proc again.
func sandboxed(c rig.Cmd, options ...string) rig.Cmd {
	return behind(c, slices.Concat([]string{"bwrap", "--dev-bind", "/", "/", "--unshare-pid"}, options)...)
}

// say types a message by hand, for an agent that perch may not type into.
func say(w *rig.World, pane *rig.Pane, message string) {
	w.T.Helper()
	w.AwaitScreen(pane, rig.InputBox)
	pane.Type(message)
	w.AwaitScreen(pane, message)
	pane.Type(rig.Enter)
	w.AwaitHeard(message)
}

func TestASandboxedAgentGoesByItsFilesOrElseByItsScreen(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		claude := w.UseAgent("claude")
		w.Daemon()
		list := w.Watch("--all")
		shared, apart := w.Tmux().NewSession("shared"), w.Tmux().NewSession("apart")
		w.Must("cp", "-a", rig.Home+"/.claude", rig.Home+"/copy")
		shared.Type(sandboxed(claude, "--new-session").ShellLine() + rig.Enter)
		apart.Type(sandboxed(claude, "--bind", rig.Home+"/copy", rig.Home+"/.claude").ShellLine() + rig.Enter)

		id := string(list.Await(inPane(shared), rig.State(agent.Idle)).ID)
		w.AwaitScreen(shared, rig.InputBox)
		w.MustPerch("send", id, "do:bash touch shared.txt")
		list.Await(inPane(shared), rig.Need(agent.NeedApproval), rig.Detail("touch shared.txt"))
		w.MustPerch("answer", id, "1", "--fingerprint", w.AwaitPrompt(id, "shared.txt").Fingerprint)
		list.Await(inPane(shared), rig.State(agent.Done))

		list.Await(inPane(apart), rig.Detail(harness.Contained))
		say(w, apart, "do:slow do:bash touch apart.txt")
		list.Await(inPane(apart), rig.State(agent.Working))
		w.Release("apart.txt")
		id = string(list.Await(inPane(apart), rig.Need(agent.NeedApproval), rig.Detail("touch apart.txt")).ID)
		w.MustPerch("answer", id, "1", "--fingerprint", w.AwaitPrompt(id, "apart.txt").Fingerprint)
		list.Await(inPane(apart), rig.Detail(harness.Contained))
		if rows := list.Now(); len(rows.Agents) != 2 || len(rows.Problems) > 0 {
			t.Errorf("two sessions gave %+v", rows)
		}
	})
}
